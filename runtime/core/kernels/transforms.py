"""The arrays that hold the scene graph, and the kernel that brings its matrices up to date.

An object and its parent-inverse node share one slot, the latter folded into `offset`:

    basis = T(location + delta) @ R(delta) @ R @ shear @ S(scale * delta)
    local = offset @ basis
    world = world[parent] @ local

Matrices are row-major float64, with the translation in the last column, as in mathutils.
"""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np

from ..arrays import Ints, grown
from ..maths.channels import REST_CHANNELS

# Flags for nodes that do not simply multiply. Of the first three, the highest counts.
POINT = 1  # Takes only the position of `vertex` from its parent, and its axes from `space`.
SLOW = 2  # Relative to a frame in `slow_frames` and not to its parent: a slow child between ticks.
SOLVED = 4  # `local` is supplied from outside, and is relative to `space`: a constrained object.
FRAMED = 8  # A root with an `offset`: a copy whose keys are in the space of its template's parent.

NONE = -1


class _Column(NamedTuple):
    """How an array of `NodeArrays` is made."""

    dtype: Any
    unused: Any  # The row of an unused slot, which gives the shape too.


_Flag = Annotated[Any, _Column(np.bool_, False)]
_Index = Annotated[Any, _Column(np.int32, NONE)]
_Serial = Annotated[Any, _Column(np.int64, 0)]
_Matrix = Annotated[Any, _Column(np.float64, np.eye(4))]


@dataclass(slots=True, init=False, repr=False, eq=False)
class Cells:
    """Flat views of some arrays, for code that handles one node. NumPy takes thrice as long."""

    channels: Any
    flags: Any
    generation: Any
    offset: Any
    parent: Any
    recompose: Any
    rotation_mode: Any
    scheduled: Any
    world: Any

    def view(self, nodes: "NodeArrays") -> None:
        for name in self.__slots__:
            setattr(self, name, memoryview(getattr(nodes, name).reshape(-1)))


class NodeArrays:
    """The graph's data, a row for each slot. Growing replaces the arrays, so nobody keeps them."""

    alive: _Flag
    generation: Annotated[Any, _Column(np.int32, 0)]  # Raised to make handles stale.
    parent: _Index
    first_child: _Index
    next_sibling: _Index
    previous_sibling: _Index
    relinked: _Flag  # Its parent is no longer the one it was created with.
    flags: Annotated[Any, _Column(np.uint8, 0)]
    space: _Index  # The ancestor that stands for the world: the empty instancing its collection.
    slow_row: _Index
    channels: Annotated[Any, _Column(np.float64, REST_CHANNELS)]
    rotation_mode: Annotated[Any, _Column(np.int8, 1)]
    offset: _Matrix
    local: _Matrix
    world: _Matrix
    bounds: Annotated[Any, _Column(np.float64, np.zeros((2, 3)))]  # Local lowest, highest corner.
    scheduled: _Flag
    recompose: _Flag  # Scheduled, and `local` too is out of date.
    unannounced: _Flag  # Written to since `on_scheduled` was last delivered.
    stamp: _Serial  # The `serial` of the last propagation that wrote `world`.
    searched: _Serial  # Scratch for the kernel.

    def __init__(self) -> None:
        for name, column in _COLUMNS.items():
            setattr(self, name, np.empty((0, *np.shape(column.unused)), column.dtype))
        self.slow_frames = np.empty((0, 4, 4))
        # By slot, but only for POINT nodes. Most scenes have none, and are spared its memory.
        self.vertex: Any = np.empty((0, 3))
        self.cells = Cells()  # This may be kept, but not its views.
        self.cells.view(self)
        self.serial = 0
        self.layout: Any = None  # Whatever a kernel worked out from the links and flags.
        self.structure = object()  # Stands for the links and flags as they are now.

    def restructured(self) -> None:
        """Say that links or flags have changed."""
        self.layout, self.structure = None, object()

    def set_vertex(self, slot: int, position: Any) -> None:
        if slot >= len(self.vertex):
            self.vertex = grown(self.vertex, len(self.alive))
        self.vertex[slot] = position

    def reserve(self, rows: int) -> None:
        if rows > (had := len(self.alive)):
            # A small scene grows by a quarter. A large one grows by a 32nd: more would copy less
            # often, but take the graph and the BVH past 1 KB an object.
            rows = max(rows, had + max(had // 32, min(had // 4 + 16, 256)))
            for name, column in _COLUMNS.items():
                setattr(self, name, grown(getattr(self, name), rows, column.unused))
            self.cells.view(self)


_COLUMNS = {name: each.__metadata__[0] for name, each in NodeArrays.__annotations__.items()}


class TransformKernels(Protocol):
    """What each back end provides for the scene graph."""

    def propagate(self, nodes: NodeArrays, scheduled: Ints) -> None:
        """Recompute `world` of the scheduled slots and all below, and first `local` if need be.

        Stamps each slot whose `world` it wrote with `nodes.serial`, and clears both marks.
        """
