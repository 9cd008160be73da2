"""The scene graph: nodes in arrays, their parent relations, dirty tracking and callbacks."""

from .callbacks import Rank
from .controller import STAGES, Controller, Solver
from .graph import SceneGraph
from .node import Node, Nodes, graph_and_slot, slots_of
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
    "graph_and_slot",
    "slots_of",
]
