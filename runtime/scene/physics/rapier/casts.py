"""What a body's shape meets along a straight line, passing through all of it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ....core.maths.scalar_rotation import Triple
from .library import Contact, Pose, Shape, interaction, isometry, key_of, rapier, triple
from .world import RigidBody


class Caster:
    """Lines are measured from where the body is. A touch's `when` is the share of the way."""

    def __init__(
        self,
        rigid: RigidBody,
        colliders: Sequence[tuple[Shape, Pose]],
        groups: tuple[int, int],
        meets_solids: bool,
    ) -> None:
        self._world, self._own, self._groups = rigid._world, rigid.handle, interaction(groups)
        place, flags = rigid.native.position, rapier.QueryFilterFlags
        self._shapes = [(solid.shape, place * isometry(pose)) for solid, pose in colliders]
        self._flags = flags.empty() if meets_solids else flags.EXCLUDE_SOLIDS

    def all(self, start: Triple, way: Triple, ignored: Collection[int]) -> Iterator[Contact]:
        """The first touch with each key, in the order in which they come."""
        passed: set[int] = set()

        def is_new(_: Any, collider: Any) -> bool:
            return (key := key_of(collider)) not in passed and key not in ignored

        while touch := self._first(start, way, is_new):
            passed.add(touch.other)
            yield touch

    def one(self, start: Triple, way: Triple, key: int) -> Contact | None:
        return self._first(start, way, lambda _, collider: key_of(collider) == key)

    def _first(self, start: Triple, way: Triple, accepts: Any) -> Contact | None:
        only = rapier.QueryFilter(self._flags, self._groups, None, self._own, accepts)
        cast, options = self._world.query_pipeline.cast_shape, rapier.ShapeCastOptions(1.0)
        hits = [
            cast(rapier.Isometry3(at.translation + start, at.rotation), way, shape, options, only)
            for shape, at in self._shapes
        ]
        if not any(hits):
            return None
        handle, hit = min(filter(None, hits), key=lambda each: each[1].time_of_impact)
        key, normal = key_of(self._world.colliders[handle]), hit.normal1.to_tuple()
        return Contact(key, triple(hit.witness1), normal, when=hit.time_of_impact)
