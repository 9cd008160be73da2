"""A camera in the world and its image: the planes that bound it, and the ray through a pixel."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..errors import InvalidValueError

# Unit camera axes that span less volume than this are flat to within float32 rounding.
_FLATTEST_AXES = 1e-6
# Stands in for a far plane at infinity, so that planes stay finite.
_ENDLESS = 1e30


@dataclass(frozen=True)
class Lens:
    """A camera's settings, named and meant as on `bpy.types.Camera`, whose defaults these are."""

    orthographic: bool = False
    lens: float = 50.0
    ortho_scale: float = 6.0
    sensor_width: float = 36.0
    sensor_height: float = 24.0
    sensor_fit: str = "AUTO"
    shift_x: float = 0.0
    shift_y: float = 0.0
    clip_start: float = 0.1
    clip_end: float = 1000.0


@dataclass(frozen=True, eq=False)
class View:
    """A camera's pose, frustum and image size. It looks down its -Z axis with Y up.

    The frustum is kept as its sides, not as a projection matrix: inverting one loses the far plane
    when the clip range is wide, and the direction of a ray when the eye is far from the origin.
    """

    width: int
    height: int
    axes: Floats  # (3, 3): the columns are the camera's X, Y and Z in the world.
    eye: Floats
    orthographic: bool
    # Left, right, bottom and top in camera space; at depth 1 unless orthographic.
    window: tuple[float, float, float, float]
    near: float
    far: float

    def __post_init__(self) -> None:
        left, right, bottom, top = self.window
        if not (np.isfinite(self.window).all() and left != right and bottom != top):
            raise InvalidValueError("The camera's field of view must be finite and not empty")
        if not math.isfinite(self.near + self.far):
            raise InvalidValueError(f"The clip range {self.near} to {self.far} must be finite")

    @classmethod
    def from_camera(
        cls,
        lens: Lens,
        matrix_world: ArrayLike,
        width: int,
        height: int,
        pixel_aspect: tuple[float, float] = (1.0, 1.0),
    ) -> View:
        """The view that Blender renders: the object's scale is dropped, mirror and shear kept."""
        _require_positive(width=width, height=height)
        _require_positive(pixel_aspect_x=pixel_aspect[0], pixel_aspect_y=pixel_aspect[1])
        if lens.sensor_fit not in ("AUTO", "HORIZONTAL", "VERTICAL"):
            raise InvalidValueError(
                f"sensor_fit must be AUTO, HORIZONTAL or VERTICAL, not {lens.sensor_fit!r}"
            )
        matrix = _checked_matrix(matrix_world, "The camera's matrix")
        axes = _unit_axes(matrix, "The camera")

        # `span` is the size of the side that the sensor fits, and the unit of both shifts.
        if lens.orthographic:
            span = lens.ortho_scale
        else:
            _require_positive(lens=lens.lens)
            vertical = lens.sensor_fit == "VERTICAL"
            span = (lens.sensor_height if vertical else lens.sensor_width) / lens.lens
        across, down = width * pixel_aspect[0], height * pixel_aspect[1]
        fitted = {"AUTO": max(across, down), "HORIZONTAL": across, "VERTICAL": down}
        half_x = 0.5 * span * across / fitted[lens.sensor_fit]
        half_y = 0.5 * span * down / fitted[lens.sensor_fit]
        x, y = lens.shift_x * span, lens.shift_y * span
        window = (x - half_x, x + half_x, y - half_y, y + half_y)
        eye = matrix[:3, 3]
        return cls(
            width, height, axes, eye, lens.orthographic, window, lens.clip_start, lens.clip_end
        )

    @classmethod
    def from_matrices(
        cls, view_matrix: ArrayLike, projection_matrix: ArrayLike, width: int, height: int
    ) -> View:
        """A viewport's view, from its `RegionView3D.view_matrix` and `window_matrix`."""
        _require_positive(width=width, height=height)
        view = _checked_matrix(view_matrix, "The view matrix")
        _unit_axes(view, "The view matrix")
        axes = np.linalg.inv(view[:3, :3]).astype(np.float64)
        x, y, z, w = _checked_matrix(projection_matrix, "The projection matrix").tolist()
        orthographic = w[2] == 0.0
        if not (x[0] and y[1] and (z[2] and w[3] if orthographic else z[2] + w[2])):
            raise InvalidValueError("The projection matrix is neither perspective nor orthographic")
        if orthographic:
            unit, offset_x, offset_y = w[3], -x[3], -y[3]
            near, far = (z[3] + unit) / z[2], (z[3] - unit) / z[2]
        else:
            unit, offset_x, offset_y = -w[2], x[2], y[2]
            near = z[3] / (z[2] - unit)
            # In float32, a wide clip range rounds to a projection with no far plane.
            far = z[3] / (z[2] + unit) if z[2] + unit < 0.0 else _ENDLESS
        window = (
            (offset_x - unit) / x[0],
            (offset_x + unit) / x[0],
            (offset_y - unit) / y[1],
            (offset_y + unit) / y[1],
        )
        return cls(width, height, axes, -axes @ view[:3, 3], orthographic, window, near, far)

    def pose(self) -> Floats:
        """(4, 4): from the camera's space to the world."""
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.axes, self.eye
        return matrix

    def projection(self) -> Floats:
        """The (4, 4) projection matrix, as OpenGL has it."""
        (left, right, bottom, top), near, far = self.window, self.near, self.far
        if near == far:
            raise InvalidValueError("near and far are the same")
        x, y = 2.0 / (right - left), 2.0 / (top - bottom)
        u, v, depth = 0.5 * x * (right + left), 0.5 * y * (top + bottom), near - far
        if self.orthographic:
            z = 0.0, 0.0, 2.0 / depth, (far + near) / depth
            return np.array(((x, 0, 0, -u), (0, y, 0, -v), z, (0, 0, 0, 1)))
        z = 0.0, 0.0, (far + near) / depth, 2.0 * far * near / depth
        return np.array(((x, 0, u, 0), (0, y, v, 0), z, (0, 0, -1, 0)))

    def planes(self) -> Floats:
        """Left, right, bottom, top, near and far (6, 4), with unit normals that point inward."""
        left, right = sorted(self.window[:2])
        bottom, top = sorted(self.window[2:])
        sides = [(1, 0, -left), (-1, 0, right), (0, 1, -bottom), (0, -1, top)]
        local = np.array(
            [(x, y, 0, edge) if self.orthographic else (x, y, -edge, 0) for x, y, edge in sides]
            + [(0, 0, -1, -self.near), (0, 0, 1, self.far)],
            np.float64,
        )
        normals = local[:, :3] @ np.linalg.inv(self.axes)
        planes = np.column_stack([normals, local[:, 3] - normals @ self.eye])
        planes /= np.linalg.norm(normals, axis=1, keepdims=True)
        return planes

    def corners(self) -> Floats:
        """(8, 3): of the near plane, then of the far one, each anticlockwise from bottom left."""
        left, right, bottom, top = self.window
        sides = (left, bottom), (right, bottom), (right, top), (left, top)
        local = [
            (x, y, -depth) if self.orthographic else (x * depth, y * depth, -depth)
            for depth in (self.near, self.far)
            for x, y in sides
        ]
        return np.asarray(np.array(local) @ self.axes.T + self.eye)

    def cropped(self, x: float, y: float, last_x: float, last_y: float) -> View:
        """The view of just those pixels, both ends included."""
        left, right, bottom, top = self.window
        across, down = (right - left) / self.width, (top - bottom) / self.height
        sides = left + x * across, left + (last_x + 1) * across
        return replace(self, window=(*sides, top - (last_y + 1) * down, top - y * down))

    def clipped(self, distance: float) -> View:
        """The view with its far plane just far enough to hold all within `distance` of the eye."""
        if distance == math.inf:
            return self
        depth = distance * float(np.linalg.norm(np.linalg.inv(self.axes)[2]))
        return replace(self, far=depth) if depth < self.far else self

    def pixels_of(self, points: Floats) -> Floats:
        """(..., 3): x and y as `pixel_ray` takes them, and the depth."""
        u, v, back = np.einsum("ij,...j->i...", np.linalg.inv(self.axes), points - self.eye)
        if not self.orthographic:
            depth = np.where(back < 0.0, -back, np.nan)
            u, v = u / depth, v / depth
        left, right, bottom, top = self.window
        x, y = (u - left) / (right - left) * self.width, (top - v) / (top - bottom) * self.height
        return np.stack((x - 0.5, y - 0.5, -back), axis=-1)

    def pixel_ray(self, x: float, y: float) -> tuple[Floats, Floats, float]:
        """Origin, unit direction and length of the ray from the near plane to the far plane.

        Pixels count from the top left, and the ray passes through (x + 0.5, y + 0.5).
        """
        if not all(isinstance(each, Real) and math.isfinite(each) for each in (x, y)):
            raise InvalidValueError(f"A pixel must be finite numbers, not ({x!r}, {y!r})")
        left, right, bottom, top = self.window
        # Measured from the middle, so that the centre pixel is exactly on the axis.
        u = 0.5 * (left + right) + ((x + 0.5) / self.width - 0.5) * (right - left)
        v = 0.5 * (bottom + top) - ((y + 0.5) / self.height - 0.5) * (top - bottom)
        if self.orthographic:
            start, step = self.axes @ np.array([u, v, -self.near]), -self.axes[:, 2]
        else:
            step = self.axes @ np.array([u, v, -1.0])
            start = self.near * step
        length = math.hypot(*step)
        return self.eye + start, step / length, max(self.far - self.near, 0.0) * length


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise InvalidValueError(f"A view's {name} must be more than zero, not {value}")


def _checked_matrix(values: ArrayLike, name: str) -> Floats:
    matrix = np.array(values, np.float64)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise InvalidValueError(f"{name} must be 4 by 4 and finite")
    return matrix


def _unit_axes(matrix: Floats, name: str) -> Floats:
    lengths = np.linalg.norm(matrix[:3, :3], axis=0)
    axes: Floats = matrix[:3, :3] / np.where(lengths > 0.0, lengths, 1.0)
    if abs(np.linalg.det(axes)) < _FLATTEST_AXES:
        raise InvalidValueError(f"{name} has zero scale on an axis, so it sees nothing")
    return axes
