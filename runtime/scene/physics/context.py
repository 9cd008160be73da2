"""The parts of a running scene that physics reads and writes."""

from typing import NamedTuple

from ...blend.convert.scene import ConvertedScene
from ...core.graph import SceneGraph
from ...core.time.clock import Clock
from ..entities.table import EntityTable, Group
from ..systems.animated_values import AnimatedValues
from ..systems.animation import AnimationSystem
from ..systems.bvh_sync import BvhSync
from ..systems.follow import FollowSystem
from ..systems.query_masks import QueryMasks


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
