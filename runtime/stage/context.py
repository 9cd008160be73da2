"""What all the parts of the stage share."""

from typing import NamedTuple

from ..controllers.clock import Clock
from ..controllers.curve_bank import CurveBank
from ..convert.scene import ConvertedScene
from ..graph import SceneGraph
from .roster import Group, Roster


class Context(NamedTuple):
    converted: ConvertedScene
    graph: SceneGraph
    clock: Clock
    bank: CurveBank
    roster: Roster
    main: Group  # The scene's own objects.
