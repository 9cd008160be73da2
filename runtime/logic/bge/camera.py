"""A camera. Its picture is the window, and screen positions run from 0 to 1 from the top left."""

import math
from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ...core.arrays import Floats
from ...core.checks import checked_number, checked_numbers
from ...core.errors import InvalidValueError
from ...core.spatial import View
from ...scene.objects import entity_of, slot_of
from .arguments import as_triple
from .game_object import KX_GameObject
from .proxy import as_point
from .rays import cast_ray, ray_length
from .values import Value, kept, switch


class KX_Camera(KX_GameObject):
    __slots__ = ("_viewport",)

    _viewport: tuple[int, int, int, int]

    INSIDE, INTERSECT, OUTSIDE = range(3)

    lens, ortho_scale = Value("data.lens"), Value("data.ortho_scale")
    near, far = Value("data.clip_start"), Value("data.clip_end")
    shift_x, shift_y = Value("data.shift_x"), Value("data.shift_y")
    perspective = switch("data.type", "PERSP", "ORTHO")
    frustum_culling, activityCulling, lodDistanceFactor = kept(True), kept(False), kept(1.0)

    @property
    def fov(self) -> float:
        """The field of view in degrees, across the sensor's width."""
        return math.degrees(2.0 * math.atan(0.5 * self._obj.value("data.sensor_width") / self.lens))

    @fov.setter
    def fov(self, fov: float) -> None:
        half = 0.5 * math.radians(checked_number(self.name, "fov", fov, 0.001, 180.0))
        self.lens = 0.5 * self._obj.value("data.sensor_width") / math.tan(half)

    @property
    def projection_matrix(self) -> Matrix:
        view = view_of(self)
        try:
            return Matrix(view.projection().tolist())
        except InvalidValueError as error:
            raise InvalidValueError(f'"{self.name}" sees nothing: {error}') from None

    def getCameraToWorld(self) -> Matrix:
        """Its world matrix, without its scale."""
        return Matrix(view_of(self).pose().tolist())

    def getWorldToCamera(self) -> Matrix:
        return Matrix(np.linalg.inv(view_of(self).pose()).tolist())

    camera_to_world = property(getCameraToWorld)
    world_to_camera = modelview_matrix = property(getWorldToCamera)

    def pointInsideFrustum(self, point: Any) -> bool:
        return bool(self._depths(as_triple(self.name, "point", point)).min() >= 0.0)

    def sphereInsideFrustum(self, centre: Any, radius: float) -> int:
        lowest = self._depths(as_triple(self.name, "centre", centre)).min()
        radius = checked_number(self.name, "radius", radius, 0.0)
        if lowest < -radius:
            return self.OUTSIDE
        return self.INSIDE if lowest >= radius else self.INTERSECT

    def boxInsideFrustum(self, box: Any) -> int:
        """Where a box is, which is given as its eight corners."""
        is_inside = self._depths(checked_numbers(self.name, "box", box, (8, 3))) >= 0.0
        if not is_inside.any(axis=0).all():
            return self.OUTSIDE
        return self.INSIDE if is_inside.all() else self.INTERSECT

    def getScreenPosition(self, object: Any) -> tuple[float, float]:
        """Project it. What is behind a perspective camera comes out on the other side."""
        view, point = view_of(self), as_point(self, "object", object)
        u, v, back = np.linalg.solve(view.axes, point - view.eye).tolist()
        if not view.orthographic:
            u, v = u / (-back or 1e-30), v / (-back or 1e-30)
        left, right, bottom, top = view.window
        return (u - left) / (right - left), (top - v) / (top - bottom)

    def getScreenVect(self, x: float, y: float) -> Vector:
        """The direction from that point of the near plane towards the camera."""
        view = view_of(self)
        start, direction, _ = self._screen_ray(view, x, y)
        if view.orthographic:
            direction = (start - view.eye) / (np.linalg.norm(start - view.eye) or 1.0)
        return Vector((-direction).tolist())

    def getScreenRay(
        self, x: float, y: float, dist: float = math.inf, property: str | None = None
    ) -> Any:
        view = view_of(self)
        start, direction, _ = self._screen_ray(view, x, y)
        origin = start if view.orthographic else view.eye
        length = ray_length(self, dist) or math.inf
        hit = cast_ray(self, origin.tolist(), direction.tolist(), length, property)
        return hit and self._adapter.wrap(entity_of(hit.object))

    @property
    def useViewport(self) -> bool:
        return self._bge_entity in self._viewports()

    @useViewport.setter
    def useViewport(self, is_used: bool) -> None:
        if is_used:
            whole = 0, 0, *self._adapter.level.session.input.size
            self._viewports()[self._bge_entity] = getattr(self, "_viewport", whole)
        else:
            self._viewports().pop(self._bge_entity, None)

    def setViewport(self, left: int, bottom: int, right: int, top: int) -> None:
        """Set the sides of its viewport, in pixels from the bottom left."""
        sides = checked_numbers(self.name, "a viewport", (left, bottom, right, top), (4,))
        left, bottom, right, top = map(int, sides)
        if right <= left or top <= bottom:
            raise InvalidValueError(
                f'"{self.name}": the viewport {left, bottom, right, top} is empty; '
                "give its left, bottom, right and top"
            )
        self._viewport = left, bottom, right, top
        self.useViewport = self.useViewport

    def setOnTop(self) -> None:
        """Draw its viewport last. One that is turned on later is on top in any case."""
        viewports, entity = self._viewports(), self._bge_entity
        if entity in viewports:
            viewports[entity] = viewports.pop(entity)

    def _viewports(self) -> dict[Any, Any]:
        slot_of(self._obj)
        return self._adapter.level.viewports

    def _depths(self, points: Any) -> Floats:
        """(..., 6): how far each point is inside each plane of the frustum."""
        planes = view_of(self).planes()
        return np.asarray(np.asarray(points) @ planes[:, :3].T + planes[:, 3])

    def _screen_ray(self, view: View, x: Any, y: Any) -> tuple[Floats, Floats, float]:
        x, y = checked_number(self.name, "x", x), checked_number(self.name, "y", y)
        return view.pixel_ray(x * view.width - 0.5, y * view.height - 0.5)


def view_of(camera: KX_Camera) -> View:
    """What the camera sees in the window."""
    slot_of(camera._obj)
    cameras, size = camera._adapter.runtime.cameras, camera._adapter.level.session.input.size
    try:
        return cameras.view(camera._bge_entity, size, square_pixels=True)
    except InvalidValueError as error:
        raise InvalidValueError(f'"{camera.name}": {error}') from None
