"""The parts of a running scene that physics reads and writes."""

from typing import Any, NamedTuple

from ...blend.convert.object_def import ObjectDef
from ...blend.convert.scene import ConvertedScene
from ...core.graph import SceneGraph
from ...core.time.clock import Clock
from ..entities.table import Entity, EntityTable, Group
from ..systems.animated_values import AnimatedValues
from ..systems.animation import AnimationSystem
from ..systems.bvh_sync import BvhSync
from ..systems.follow import FollowSystem
from ..systems.poses import PoseSystem
from ..systems.query_masks import QueryMasks
from ..systems.skins import Skins


class PhysicsContext(NamedTuple):
    converted: ConvertedScene
    graph: SceneGraph
    clock: Clock
    table: EntityTable
    main: Group  # The scene's own objects.
    values: AnimatedValues
    animator: AnimationSystem
    following: FollowSystem
    bvh: BvhSync
    masks: QueryMasks
    poses: PoseSystem
    skins: Skins

    def report(self, definition: ObjectDef, problem: str, advice: str) -> None:
        self.converted.report.add(definition.object, problem, advice)

    def find(self, owner: Entity, obj: Any) -> Entity | None:
        """The living entity that `owner` means by a Blender object: a copy means its own copy."""
        entity = owner.group.find(self.converted.definitions.get(obj), self.main)
        return entity if entity and entity.alive else None
