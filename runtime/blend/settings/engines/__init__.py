"""The engines that a game can come from, and the one table of how they differ."""

from .bricks import BrickRows
from .looks import LookRows
from .meshes import MeshRows
from .physics import PhysicsRows
from .row import Row
from .scripts import ScriptRows

ENGINE_ITEMS = (
    ("PLAYGRAPH", "Playgraph", "A game that was made here", 0),
    ("BGE", "Blender 2.7x", "The Blender Game Engine, up to 2.79", 1),
    ("UPBGE_02", "UPBGE 0.2", "UPBGE up to 0.2.5, which is built on Blender 2.7x", 2),
    ("UPBGE_03", "UPBGE 0.3+", "UPBGE from 0.3, which is built on Blender 2.8 or later", 3),
)


class Engine(ScriptRows, BrickRows, PhysicsRows, MeshRows, LookRows):
    """One column of the table. Code asks for a row, and never for the engine's name."""

    # Whether a game is an old engine's at all.
    is_old = Row(False, True, True, True)
    # Only the constraints of bones acted, so import turns off those of objects.
    ignores_object_constraints = Row(False, True, True, False)

    def __init__(self, column: int) -> None:
        self.column = column


ENGINES = {name: Engine(column) for name, _, _, column in ENGINE_ITEMS}
