"""The scene graph: nodes in arrays, their parent relations, dirty tracking and callbacks."""

from .callbacks import Rank
from .controller import STAGES, Controller, Solver
from .graph import SceneGraph
from .node import Node, Nodes, place_of, slots_of
from .relations import Relation

__all__ = [
    "STAGES",
    "Controller",
    "Node",
    "Nodes",
    "Rank",
    "Relation",
    "SceneGraph",
    "Solver",
    "place_of",
    "slots_of",
]
