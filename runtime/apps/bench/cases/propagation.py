"""The transform kernel alone, beside the least that it could cost."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ....core.arrays import Ints
from ....core.graph import SceneGraph
from ..layouts import scattered
from ..motion import Motion, bare_graph
from ..rows import Row, within
from ..run import Run, beside
from ..timing import Timed

_COPY = "one copy"
_METHOD = (
    "A bare graph with four children to a node: scheduling and graph.propagate(). From the root, "
    "each matrix is multiplied; with all written, each is also composed from its channels. The "
    "peer is np.copyto of as many float64 matrices into an array that exists."
)


def measure(run: Run) -> Iterator[Row]:
    count = run.sizes.many
    layout = scattered(count, "wide")
    source, copy = np.ones((count, 4, 4)), np.ones((count, 4, 4))
    contenders: dict[Any, Timed] = {_COPY: Timed(lambda: np.copyto(copy, source))}
    cases = {"from the root": np.arange(1), "all written": np.arange(count)}
    for name in run.back_ends:
        graph, slots = bare_graph(layout, name)
        Motion(graph, slots, layout, 100).check(name)
        for case, written in cases.items():
            contenders[name, case] = Timed(functools.partial(_propagate, graph, written))
    times = run.medians(contenders)
    title = f"Propagation alone, {count:,} nodes"
    for case in cases:
        for name in run.back_ends:
            target = within(5) if name == "numba" else None
            row = Row(title, _METHOD, name, case, times[name, case], target=target, style="factor")
            yield beside(row, _COPY, times)


def _propagate(graph: SceneGraph, written: Ints) -> None:
    graph.schedule(written)
    graph.propagate()
