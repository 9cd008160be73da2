"""The arrays that hold the scene graph, and the kernel that brings its matrices up to date.

An object and its parent-inverse node share one slot, the latter folded into `offset`:

    basis = T(location + delta) @ R(delta) @ R @ shear @ S(scale * delta)
    local = offset @ basis
    world = world[parent] @ local

Matrices are row-major float64, with the translation in the last column, as in mathutils.
"""

from typing import Any, Protocol

import numpy as np

from ..arrays import Ints, grown
from ..maths.channels import CHANNEL_COUNT, REST_CHANNELS

# Flags for nodes that do not simply multiply. Of the first three, the highest counts.
POINT = 1  # Takes only the position of `vertex` from its parent, and its axes from `space`.
HELD = 2  # Hangs from a frame in `held` and not from its parent: a slow child between ticks.
PINNED = 4  # `local` is supplied from outside, and is relative to `space`: a constrained object.
FRAMED = 8  # A root with an `offset`: a copy whose keys are in the space of its template's parent.

NONE = -1

# Name: the shape of a row, its type, and its value in an unused slot.
_COLUMNS: dict[str, tuple[tuple[int, ...], Any, Any]] = {
    "alive": ((), np.bool_, False),
    "generation": ((), np.int32, 0),
    "parent": ((), np.int32, NONE),
    "first_child": ((), np.int32, NONE),
    "next_sibling": ((), np.int32, NONE),
    "previous_sibling": ((), np.int32, NONE),
    "relinked": ((), np.bool_, False),
    "flags": ((), np.uint8, 0),
    "space": ((), np.int32, NONE),
    "held_row": ((), np.int32, NONE),
    "channels": ((CHANNEL_COUNT,), np.float64, REST_CHANNELS),
    "rotation_mode": ((), np.int8, 1),
    "offset": ((4, 4), np.float64, np.eye(4)),
    "local": ((4, 4), np.float64, np.eye(4)),
    "world": ((4, 4), np.float64, np.eye(4)),
    "bounds": ((2, 3), np.float64, 0.0),
    "scheduled": ((), np.bool_, False),
    "recompose": ((), np.bool_, False),
    "unannounced": ((), np.bool_, False),
    "stamp": ((), np.int64, 0),
    "searched": ((), np.int64, 0),
}


class Cells:
    """Flat views of some arrays, for code that handles one node. NumPy takes thrice as long."""

    __slots__ = (
        "channels", "flags", "generation", "offset", "parent", "recompose", "rotation_mode",
        "scheduled", "world",
    )  # fmt: skip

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
    """One row per slot in each array. Growing replaces the arrays, so nobody keeps them."""

    alive: Any
    generation: Any  # Raised when the node is destroyed, which makes its handles stale.
    parent: Any
    first_child: Any
    next_sibling: Any
    previous_sibling: Any
    relinked: Any  # Its parent is no longer the one it was created with.
    flags: Any
    space: Any  # The ancestor that stands for the world: the empty that instances its collection.
    held_row: Any
    channels: Any
    rotation_mode: Any
    offset: Any
    local: Any
    world: Any
    bounds: Any  # The lowest and highest corner, in the node's own space.
    scheduled: Any
    recompose: Any  # Scheduled, and `local` too is out of date.
    unannounced: Any  # Written to since `on_scheduled` was last delivered.
    stamp: Any  # The `serial` of the last propagation that wrote `world`.
    searched: Any  # Scratch for the kernel.

    def __init__(self) -> None:
        for name, (shape, dtype, _) in _COLUMNS.items():
            setattr(self, name, np.empty((0, *shape), dtype))
        self.held = np.empty((0, 4, 4))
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
            for name, (_, _, fill) in _COLUMNS.items():
                setattr(self, name, grown(getattr(self, name), rows, fill))
            self.cells.view(self)


class TransformKernels(Protocol):
    def propagate(self, nodes: NodeArrays, scheduled: Ints) -> None:
        """Recompute `world` of the scheduled slots and all below, and first `local` if need be.

        Stamps each slot whose `world` it wrote with `nodes.serial`, and clears both marks.
        """
