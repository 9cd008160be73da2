"""A camera. Its picture is the window, and screen positions run from 0 to 1 from the top left."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ...core.arrays import Floats
from ...core.checks import checked_number, checked_numbers
from ...core.errors import InvalidValueError
from ...core.spatial import View
from ...scene.objects import entity_of, runtime_of, slot_of
from .arguments import as_triple
from .game_object import KX_GameObject
from .values import Switch, Value


class KX_Camera(KX_GameObject):
    __slots__ = ("_viewport",)

    _viewport: tuple[int, int, int, int]

    INSIDE, INTERSECT, OUTSIDE = range(3)

    lens, ortho_scale = Value("data.lens"), Value("data.ortho_scale")
    near, far = Value("data.clip_start"), Value("data.clip_end")
    shift_x, shift_y = Value("data.shift_x"), Value("data.shift_y")
    perspective = Switch("data.type", "PERSP", "ORTHO")

    @property
    def fov(self) -> float:
        """In degrees, across the sensor's width."""
        return math.degrees(2.0 * math.atan(0.5 * self._obj.value("data.sensor_width") / self.lens))

    @fov.setter
    def fov(self, fov: float) -> None:
        half = 0.5 * math.radians(checked_number(self.name, "fov", fov, 0.001, 180.0))
        self.lens = 0.5 * self._obj.value("data.sensor_width") / math.tan(half)

    @property
    def projection_matrix(self) -> Matrix:
        view = self._view()
        try:
            return Matrix(view.projection().tolist())
        except InvalidValueError as error:
            raise InvalidValueError(f'"{self.name}" sees nothing: {error}') from None

    def getCameraToWorld(self) -> Matrix:
        """Without the camera's scale."""
        return Matrix(self._view().pose().tolist())

    def getWorldToCamera(self) -> Matrix:
        return Matrix(np.linalg.inv(self._view().pose()).tolist())

    camera_to_world = property(getCameraToWorld)
    world_to_camera = modelview_matrix = property(getWorldToCamera)

    def pointInsideFrustum(self, point: Any) -> bool:
        return bool(self._heights(as_triple(self.name, "point", point)).min() >= 0.0)

    def sphereInsideFrustum(self, centre: Any, radius: float) -> int:
        lowest = self._heights(as_triple(self.name, "centre", centre)).min()
        radius = checked_number(self.name, "radius", radius, 0.0)
        if lowest < -radius:
            return self.OUTSIDE
        return self.INSIDE if lowest >= radius else self.INTERSECT

    def boxInsideFrustum(self, box: Any) -> int:
        """`box` is its eight corners."""
        is_inside = self._heights(checked_numbers(self.name, "box", box, (8, 3))) >= 0.0
        if not is_inside.any(axis=0).all():
            return self.OUTSIDE
        return self.INSIDE if is_inside.all() else self.INTERSECT

    def getScreenPosition(self, object: Any) -> tuple[float, float]:
        """What is behind a perspective camera is projected through its eye, to the other side."""
        view = self._view()
        u, v, back = np.linalg.solve(view.axes, self._point("object", object) - view.eye).tolist()
        if not view.orthographic:
            u, v = u / (-back or 1e-30), v / (-back or 1e-30)
        left, right, bottom, top = view.window
        return (u - left) / (right - left), (top - v) / (top - bottom)

    def getScreenVect(self, x: float, y: float) -> Vector:
        """From that point of the near plane towards the camera: against the line of sight."""
        view = self._view()
        start, direction, _ = self._sight(view, x, y)
        if view.orthographic:
            direction = (start - view.eye) / (np.linalg.norm(start - view.eye) or 1.0)
        return Vector((-direction).tolist())

    def getScreenRay(
        self, x: float, y: float, dist: float = math.inf, property: str | None = None
    ) -> Any:
        view = self._view()
        start, direction, _ = self._sight(view, x, y)
        origin = start if view.orthographic else view.eye
        length = self._length(dist) or math.inf
        hit = self._cast(origin.tolist(), direction.tolist(), length, property)
        return hit and self._scene._wrap(hit.object)

    @property
    def useViewport(self) -> bool:
        return entity_of(self._obj) in self._viewports()

    @useViewport.setter
    def useViewport(self, is_used: bool) -> None:
        if is_used:
            whole = 0, 0, *self._scene._level.session.input.size
            self._viewports()[entity_of(self._obj)] = getattr(self, "_viewport", whole)
        else:
            self._viewports().pop(entity_of(self._obj), None)

    def setViewport(self, left: int, bottom: int, right: int, top: int) -> None:
        """In pixels from the bottom left."""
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
        """A viewport that is turned on later is on top in any case."""
        viewports, entity = self._viewports(), entity_of(self._obj)
        if entity in viewports:
            viewports[entity] = viewports.pop(entity)

    def _viewports(self) -> dict[Any, Any]:
        slot_of(self._obj)
        return self._scene._level.viewports

    def _view(self) -> View:
        slot_of(self._obj)
        cameras, size = runtime_of(self._obj).cameras, self._scene._level.session.input.size
        try:
            return cameras.view(entity_of(self._obj), size, square_pixels=True)
        except InvalidValueError as error:
            raise InvalidValueError(f'"{self.name}": {error}') from None

    def _heights(self, points: Any) -> Floats:
        """(..., 6): how far each point is inside each plane of the frustum."""
        planes = self._view().planes()
        return np.asarray(np.asarray(points) @ planes[:, :3].T + planes[:, 3])

    def _sight(self, view: View, x: Any, y: Any) -> tuple[Floats, Floats, float]:
        x, y = checked_number(self.name, "x", x), checked_number(self.name, "y", y)
        return view.pixel_ray(x * view.width - 0.5, y * view.height - 0.5)
