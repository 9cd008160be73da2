"""The import of Rapier, and conversions between its types and plain values."""

from collections.abc import Collection
from typing import Any, NamedTuple

from ....core.maths.scalar_rotation import NO_ROTATION, Quat, Triple

try:
    import rapier3d as _library

    MISSING = ""
except ImportError as error:
    _library, MISSING = None, str(error) or type(error).__name__
rapier: Any = _library

Pose = tuple[Triple, Quat]
IDENTITY: Pose = (0.0, 0.0, 0.0), NO_ROTATION


class Contact(NamedTuple):
    """A point at which a body touches another, or a cast hits it."""

    other: int  # Its key.
    point: Triple
    normal: Triple  # From the other towards this one.
    impulse: float = 0.0
    body: Any = None  # Rapier's handle, from a sweep. Sub-shapes share their object's key.
    time: float = 0.0  # Of a swept contact: in ticks from the end of the step.


def isometry(pose: Pose) -> Any:
    return rapier.Isometry3(tuple(pose[0]), rapier.Rotation3(*pose[1]))


def pose_of(body: Any) -> Pose:
    x, y, z, w = body.rotation.to_tuple()
    return body.translation.to_tuple(), (w, x, y, z)


def interaction(groups: tuple[int, int]) -> Any:
    return rapier.InteractionGroups(*map(rapier.Group, groups))


def solid_filter(groups: Any, ignored: Collection[int], own: Any = None) -> Any:
    """A filter by those `interaction` groups that skips sensors, `ignored` keys and `own`."""
    passes = (lambda _, collider: key_of(collider) not in ignored) if ignored else None
    return rapier.QueryFilter(rapier.QueryFilterFlags.EXCLUDE_SENSORS, groups, None, own, passes)


def key_of(body_or_collider: Any) -> int:
    return int(body_or_collider.user_data) - 1


def triple(point: Any) -> Triple:
    return point.x, point.y, point.z
