"""F-curves as tables, and the kernel that evaluates them as Blender does.

A curve of K keys is K + 1 pieces in a row: the line before the first key, a piece from each key to
the next, and the line after the last key. Frames and coefficients are float32, rounded as Blender
rounds them, so that a step in a curve falls on the same side of a frame.
"""

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints

Records: TypeAlias = NDArray[Any]

# Blender's own numbers, as `foreach_get` gives them and as .blend files store them.
CONSTANT, LINEAR, BEZIER = range(3)
BACK, BOUNCE, CIRC, CUBIC, ELASTIC, EXPO, QUAD, QUART, QUINT, SINE = range(3, 13)
EASE_AUTO, EASE_IN, EASE_OUT, EASE_IN_OUT = range(4)
NO_CYCLES, REPEAT, REPEAT_OFFSET, MIRROR = range(4)

# Between the first key and the last, a frame this close to a key takes that key's value.
SNAP_DISTANCE = np.float32(1e-4)

# A search for a Bezier's parameter ends at a step this small, which float32 could not show.
SOLVED_STEP = 1e-7
# Enough for the slowest case, a vertical tangent, where each step removes a third of the error.
MOST_SOLVER_STEPS = 48

CURVE = np.dtype(
    [
        ("first", np.int32),  # The piece before the first key.
        ("last", np.int32),  # The piece after the last key.
        ("recent", np.int32),  # The piece last used, which is tried first. The kernel writes it.
        ("cycles", np.int32),  # A row of the CYCLES table, or -1.
    ]
)

# With t from 0 to 1: frame = origin + x1 t + x2 t^2 + x3 t^3, value = y0 + y1 t + y2 t^2 + y3 t^3.
# An eased piece holds the straight line between its keys: x1 is its duration and y1 its change.
PIECE = np.dtype(
    [
        ("low", np.float32),  # Frames strictly between these two are in this piece and snap
        ("high", np.float32),  # to no key.
        ("origin", np.float32),
        ("rate", np.float32),  # 1 / duration.
        ("x1", np.float32),
        ("x2", np.float32),
        ("x3", np.float32),
        ("y0", np.float32),
        ("y1", np.float32),
        ("y2", np.float32),
        ("y3", np.float32),
        # LINEAR where the frame is all but linear in t, whatever the value does; BEZIER where t
        # must be searched for; else the kind of easing.
        ("kind", np.int32),
    ]
)

# The key at each piece's origin. It is seldom read, so it stays out of the piece's cache line.
KEY = np.dtype(
    [
        ("snapped_value", np.float32),
        ("easing", np.int32),  # Never EASE_AUTO.
        ("back", np.float32),
        ("amplitude", np.float32),
        ("period", np.float32),
    ]
)

CYCLES = np.dtype(
    [
        ("start", np.float32),  # The frames of the first and last keys, which differ.
        ("end", np.float32),
        ("rise", np.float32),  # The last key's value less the first's.
        ("mode_before", np.int32),
        ("count_before", np.int32),  # 0 is for ever.
        ("mode_after", np.int32),
        ("count_after", np.int32),
    ]
)


class CurveKernels(Protocol):
    """What each back end provides for F-curves."""

    def evaluate(
        self,
        curves: Records,
        pieces: Records,
        keys: Records,
        cycles: Records,
        ids: Ints,
        frames: Floats,
    ) -> Floats:
        """The value of `curves[ids[row]]` at `frames[row]`, for each row. Ids may repeat."""
