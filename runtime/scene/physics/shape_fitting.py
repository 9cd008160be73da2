"""Collision shapes, fitted to an object's geometry as it is scaled, mirrored and sheared."""

import itertools
import math
import weakref
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.bodies import SIMULATED
from ...blend.convert.geometry import Geometry
from ...core.arrays import Floats, Ints
from .poses import compose
from .rapier import IDENTITY, Shape, ShapeDesc
from .sub_shapes import as_one_mesh

# Half the thickness that is given to something flat, in metres.
_THINNEST = 0.001
# Smaller than this, an object has no extent in that direction.
_NO_SIZE = 1e-6
# What has mass is this much smaller on each side. Between faces that touch exactly, as snapped
# ones do, Rapier finds a normal that may point sideways, and the body shoots off.
_INSET = 1e-4
# A body that rolls comes to just such a touch by itself. So Rapier is given a smaller shape and a
# margin, which rounds its rim: this share of its radius, up to the 4 cm that Blender uses.
_MARGIN, _MAX_MARGIN = 0.05, 0.04
_SAME_SIZE = 1e-4
_SAME_PLACE = 1e-5  # Metres. Objects whose shapes would differ by less can share one.
_LARGEST = 1e9  # Its volume and inertia would leave float32.
_MAX_CACHED = 4096  # A scale that is animated asks for a new shape in every tick.
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_ROUND = ("SPHERE", "CAPSULE", "CYLINDER", "CONE")


class Fitted(NamedTuple):
    """A fitted shape, or the problem with it, or both."""

    shape: Shape | None
    volume: Shape | None = None  # What holds its mass, if `shape` does not.
    problem: str = ""


class ShapeCache:
    """Shares a shape among objects of one geometry and scale, until that geometry is freed."""

    def __init__(self) -> None:
        # Each with its number, and its geometry's bounds, since a tuple has no weak references.
        self._cache: dict[Any, tuple[Fitted, int, weakref.ref[Floats]]] = {}
        self._gone: list[Any] = []  # Keys whose geometry has been freed.
        self._count = 0

    def fit(self, kind: str, geometry: Geometry, scale: Floats, body_type: str) -> Fitted:
        while self._gone:
            self._cache.pop(self._gone.pop(), None)
        has_mass = body_type in SIMULATED
        key = kind, id(geometry.bounds), _scale_key(scale, geometry.bounds), body_type
        if key not in self._cache:
            try:
                fitted = (_fit_body if has_mass else _fit)(kind, as_one_mesh(geometry), scale)
            except ValueError as error:
                fitted = Fitted(None, problem=f"its shape cannot be built ({error})")
            if (shape := fitted.shape) and body_type != "SENSOR":
                shape = _rounded(shape) if body_type == "RIGID_BODY" else shape
                shape = shape.for_dynamic() if has_mass else shape.for_static()
                fitted = fitted._replace(shape=shape)
            self._store(key, fitted, geometry)
        return self._cache[key][0]

    def _store(self, key: Any, fitted: Fitted, geometry: Geometry) -> None:
        cache, gone, self._count = self._cache, self._gone, self._count + 1
        bounds = weakref.ref(geometry.bounds, lambda _: gone.append(key))
        cache[key] = fitted, self._count, bounds
        # By age and not by how many there are, which would depend on when memory is freed.
        oldest, (_, number, _) = next(iter(cache.items()))
        if number <= self._count - _MAX_CACHED:
            del cache[oldest]


def _scale_key(scale: Floats, bounds: Floats) -> tuple[int, bytes]:
    """The same for most scales that differ only by rounding, as those of one bone's poses do."""
    size, reach = float(np.abs(scale).max()), float(np.abs(bounds).max())
    exponent = math.frexp(min(_SAME_SIZE * size, _SAME_PLACE / (reach or 1.0)))[1]
    return exponent, (np.ldexp(scale, -exponent).round() + 0.0).tobytes()


def _fit_body(kind: str, geometry: Geometry, scale: Floats) -> Fitted:
    full = _fit("CONVEX_HULL" if kind == "MESH" else kind, geometry, scale)
    if kind == "MESH" and full.shape and _fills(geometry, scale, full.shape):
        kind = "CONVEX_HULL"  # The same shape, with far steadier contacts than its triangles have.
    if kind == "SPHERE" or full.shape is None:
        return full
    return _fit(kind, geometry, scale, _INSET)._replace(volume=full.shape)


def _fills(geometry: Geometry, scale: Floats, hull: Shape) -> bool:
    """Whether its mesh is the surface of that hull, with no dent and no opening."""
    if hull.desc.kind != "convex_hull" or not len(geometry.triangles):
        return False
    own = _area_and_volume(geometry.vertices @ scale.T, geometry.triangles)
    return bool(np.allclose(own, _area_and_volume(*hull.hull()), rtol=_SAME_SIZE, atol=0.0))


def _area_and_volume(vertices: Floats, triangles: Ints) -> tuple[float, float]:
    first, second, third = (vertices - vertices.mean(axis=0))[triangles].transpose(1, 0, 2)
    normals = np.cross(second - first, third - first)
    return np.linalg.norm(normals, axis=1).sum() / 2, abs((normals * first).sum()) / 6


def _fit(kind: str, geometry: Geometry, scale: Floats, inset: float = 0.0) -> Fitted:
    bounds, lengths = geometry.bounds, np.linalg.norm(scale, axis=0)
    extent = bounds[1] - bounds[0]
    if (extent > _NO_SIZE).sum() < 2:
        return Fitted(None, problem="its mesh is empty, so it has no collision shape")
    if (extent * lengths > _NO_SIZE).sum() < 2:
        return Fitted(None, problem="it has zero scale, so it has no collision shape")
    if not np.abs(bounds * lengths).max() < _LARGEST:
        return Fitted(None, problem="it is too large to have a collision shape")
    middle, centre = bounds.mean(axis=0), scale @ bounds.mean(axis=0)
    if inset:
        scale = scale * (1.0 - 2.0 * inset / np.maximum(extent * lengths, 200.0 * inset))
        lengths = np.linalg.norm(scale, axis=0)
    corners = (bounds[_CORNERS, (0, 1, 2)] - middle) @ scale.T + centre
    has_mesh = len(geometry.triangles) > 0
    points = (geometry.vertices - middle) @ scale.T + centre if has_mesh else corners
    if not np.isfinite(points).all():
        return Fitted(None, problem="its mesh has a NaN, so it has no collision shape")
    is_thin = lengths.min() < _NO_SIZE
    problem = "it has zero scale on an axis, so it collides as flat" if is_thin else ""
    is_flat = kind == "MESH" and bool(inset) and _hull(points)[1]
    if kind == "MESH" and has_mesh and not is_flat:  # Parallel triangles pass through each other.
        triangles = geometry.triangles[:, :: -1 if np.linalg.det(scale) < 0.0 else 1]
        size = points.astype(np.float32), np.ascontiguousarray(triangles, np.uint32)
        return Fitted(Shape(ShapeDesc("trimesh", size)), problem=problem)

    half = extent * lengths / 2
    is_square = np.abs(scale - np.diag(np.diag(scale))).max() <= 1e-5 * lengths.max()
    if kind == "BOX" and not is_square:
        return Fitted(_hull(corners)[0], problem=problem)
    if kind == "BOX" or (kind in _ROUND and half.min() > _NO_SIZE):
        return Fitted(Shape(_primitive(kind, half, centre, scale[2, 2] < 0.0)), problem=problem)
    shape, is_flat = _hull(points)
    flat = f"it is flat, so its {kind.lower().replace('_', ' ')} is a thin plate" * is_flat
    return Fitted(shape, problem=problem or flat)


def _primitive(kind: str, half: Floats, centre: Floats, is_upside_down: bool) -> ShapeDesc:
    """A primitive as Blender sizes it, but about the centre of the bounds, not the origin."""
    (x, y, z), (u, v, w) = np.maximum(half, _THINNEST).tolist(), centre.tolist()
    radius, place = max(x, y), ((u, v, w), IDENTITY[1])
    if kind == "BOX":
        return ShapeDesc("cuboid", (x, y, z), place)
    if kind == "SPHERE" or (kind == "CAPSULE" and z <= radius):
        return ShapeDesc("ball", (max(radius, z),), place)
    if kind == "CAPSULE":
        return ShapeDesc("capsule_z", (z - radius, radius), place)
    root = math.sqrt(0.5)
    upright = root, -root if is_upside_down else root, 0.0, 0.0
    return ShapeDesc(kind.lower(), (z, radius), (place[0], upright))


def _rounded(shape: Shape) -> Shape:
    """A cylinder or a cone of the same size, as a smaller one with a margin."""
    if (kind := shape.desc.kind) not in ("cylinder", "cone"):
        return shape
    (half, radius), pose = shape.desc.size, shape.desc.pose
    margin = min(_MARGIN * radius, half / 2, _MAX_MARGIN)
    if kind == "cylinder":
        return Shape(ShapeDesc("round_cylinder", (half - margin, radius - margin, margin), pose))
    inradius = 2.0 * half * radius / (radius + math.hypot(radius, 2.0 * half))
    ratio = 1.0 - margin / inradius
    pose = compose(pose, ((0.0, margin - half * (1.0 - ratio), 0.0), IDENTITY[1]))
    return Shape(ShapeDesc("round_cone", (half * ratio, radius * ratio, margin), pose))


def _hull(points: Floats) -> tuple[Shape, bool]:
    """The hull of those points, and whether it had to be thickened."""
    centred = points - points.mean(axis=0)
    directions = np.linalg.eigh(centred.T @ centred)[1].T
    thin = directions[np.ptp(centred @ directions.T, axis=0) < _THINNEST / 10]
    for direction in thin * _THINNEST:
        points = np.concatenate((points - direction, points + direction))
    return Shape(ShapeDesc("convex_hull", (points.astype(np.float32),))), len(thin) > 0
