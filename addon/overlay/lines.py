"""The overlay's lines: bounds, the BVH, parent links, the frustum and the last ray."""

import colorsys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...runtime.core.arrays import Floats, Ints
from ...runtime.core.graph import Relation
from ...runtime.core.kernels.transforms import NONE
from ...runtime.scene.objects import entity_of, slot_of
from ...runtime.session.level import Level
from ..viewport.game_view import GameView

Colour = tuple[float, float, float, float]

PICKED: Colour = 1.0, 0.63, 0.16, 1.0
_DRAWN, _CULLED = (0.3, 0.9, 0.4, 0.7), (1.0, 0.25, 0.2, 0.5)
_FRUSTUM, _FROZEN = (1.0, 0.9, 0.3, 0.9), (0.4, 0.9, 1.0, 0.9)
_HIT, _MISS, _NORMAL = (1.0, 0.3, 0.9, 1.0), (0.7, 0.7, 0.7, 1.0), (0.3, 1.0, 1.0, 1.0)
_NORMAL_LINK, _SLOW_LINK = (1.0, 1.0, 1.0, 0.9), (1.0, 0.35, 0.6, 1.0)
_LINKS: dict[Relation, Colour] = {
    Relation.VERTEX: (0.3, 1.0, 0.4, 1.0),
    Relation.TRIANGLE: (0.3, 1.0, 0.4, 1.0),
    Relation.BONE: (0.35, 0.65, 1.0, 1.0),
    Relation.PATH: (1.0, 0.9, 0.3, 1.0),
}
# Corners go round the bottom and then round the top, as those of `View.corners` do.
_CORNERS = np.array([(x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))], bool)
_EDGES = [0, 1, 1, 2, 2, 3, 3, 0, 4, 5, 5, 6, 6, 7, 7, 4, 0, 4, 1, 5, 2, 6, 3, 7]
_MAX_MISS_LENGTH = 1000.0


class Lines(NamedTuple):
    """Line segments of one colour and width."""

    ends: Any  # (2 * N, 3)
    colour: Colour
    width: float = 1.0
    is_in_front: bool = False
    is_on_surface: bool = False  # Drawn a little nearer, and faintly where it is hidden.
    is_filled: bool = False  # Then `ends` are the corners of triangles that lie on a surface.
    matrix: Any = None  # That takes `ends` to world space.
    batch: list[Any] | None = None  # Of `ends` that last: where their copy on the GPU is kept.


def lines_of(view: GameView) -> Iterator[Lines]:
    settings, runtime = view.settings, view.runtime
    if settings.show_bounds:
        runtime.bvh.index()  # The bounds of what deforms.
        drawn = runtime.table.drawn() & view.display.has_shape
        yield Lines(_boxes(view, np.flatnonzero(drawn & view.display.wanted)), _DRAWN)
        yield Lines(_boxes(view, np.flatnonzero(drawn & ~view.display.wanted)), _CULLED)
    if settings.show_bvh:
        for level, boxes in enumerate(runtime.bvh.index().levels()[: settings.bvh_levels]):
            colour = colorsys.hsv_to_rgb((0.55 + 0.15 * level) % 1.0, 0.7, 1.0)
            yield Lines(_corners(boxes)[:, _EDGES], (*colour, 0.8), max(1.0, 2.5 - level / 2))
    if settings.show_links:
        yield from _links(view)
    if frozen := view.frusta.frozen:
        yield Lines(frozen.corners()[_EDGES], _FROZEN, 2.0)
    elif settings.show_frustum and (camera := view.frusta.of_game(view.blend)):
        yield Lines(camera.corners()[_EDGES], _FRUSTUM, 2.0)
    if settings.show_ray and runtime.last_ray:
        yield from _ray(*runtime.last_ray)
    if view.selected and view.selected.alive:
        if entity_of(view.selected).definition.deforms:
            runtime.bvh.index()
        yield Lines(_boxes(view, np.array([slot_of(view.selected)]), 0.15), PICKED, 2.0, True)


def script_lines(level: Level) -> list[Lines]:
    """The lines that scripts have drawn with `drawLine`."""
    by_colour: dict[Any, list[Any]] = {}
    for start, end, colour in level.lines:
        by_colour.setdefault(colour, []).extend((start, end))
    return [Lines(np.array(ends), colour, 1.5) for colour, ends in by_colour.items()]


def _corners(boxes: Any) -> Floats:
    return np.asarray(np.where(_CORNERS, boxes[:, None, 1], boxes[:, None, 0]))


def _boxes(view: GameView, slots: Ints, smallest: float = 0.0) -> Floats:
    """The edges of those objects' bounds. One that has none gets a cube of half-side `smallest`."""
    bounds = view.runtime.graph.nodes.bounds[slots]
    bounds[~bounds.any(axis=(1, 2))] = [[-smallest], [smallest]]
    matrices = view.display.matrices(slots)
    corners = _corners(bounds) @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    return np.asarray(corners[:, _EDGES])


def _links(view: GameView) -> Iterator[Lines]:
    runtime = view.runtime
    graph, slots = runtime.graph, runtime.table.active_slots()
    slots = slots[graph.nodes.parent[slots] != NONE]
    pairs = np.column_stack((slots, graph.nodes.parent[slots]))
    ends = view.display.matrices(pairs.ravel())[:, :3, 3].reshape(-1, 2, 3)
    is_slow = graph.nodes.slow_row[slots] != NONE
    is_normal = ~is_slow
    for relation, colour in _LINKS.items():
        related = [slot for slot, each in graph.anchors.items() if each is relation]
        rows = np.isin(slots, related) & ~is_slow
        is_normal &= ~rows
        yield Lines(ends[rows], colour, 2.0, True)
    yield Lines(ends[is_slow], _SLOW_LINK, 2.0, True)
    yield Lines(ends[is_normal], _NORMAL_LINK, 2.0, True)


def _ray(origin: Floats, direction: Floats, distance: float, hit: Any) -> Iterator[Lines]:
    if hit is None:
        end = origin + direction / np.linalg.norm(direction) * min(distance, _MAX_MISS_LENGTH)
        yield Lines(np.array([origin, end]), _MISS, 2.0)
    else:
        position, normal = np.array(hit)
        yield Lines(np.array([origin, position]), _HIT, 2.0)
        size = 0.05 * np.linalg.norm(position - origin)
        yield Lines(np.array([position, position + size * normal]), _NORMAL, 3.0, True)
