"""What all the parts of the stage share."""

from typing import NamedTuple

from ...blend.convert.scene import ConvertedScene
from ...core.animation.curve_table import CurveTable
from ...core.graph import SceneGraph
from ...core.time.clock import Clock
from .table import EntityTable, Group


class Context(NamedTuple):
    converted: ConvertedScene
    graph: SceneGraph
    clock: Clock
    curve_table: CurveTable
    table: EntityTable
    main: Group  # The scene's own objects.
