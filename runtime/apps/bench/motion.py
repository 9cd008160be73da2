"""Moving many objects at once, as keyed animation does, in a game or in a bare graph."""

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.graph import SceneGraph
from ...core.kernels import load_kernels
from ...core.kernels.transforms import NONE
from ...core.maths.channels import CHANNELS
from ...core.maths.forest import Forest
from ...game import Game, main_scene_of
from .agreement import check_matrices
from .layouts import Layout, translations
from .scenes import numbers_by_row

_STEP = 0.1  # Metres: a run, at 60 ticks a second.
# Blender holds locations in float32, whose rounding adds up along a chain.
_CHAIN_ERROR = 0.02


class Motion:
    """Takes a share of the objects a step away and back again, by turns."""

    def __init__(self, graph: SceneGraph, slots: Ints, layout: Layout, percent: int) -> None:
        """`slots` has the slot of each object of the layout."""
        self._graph, self._all_slots = graph, slots
        movers = layout.movers(percent)
        movers = movers[np.argsort(slots[movers])]
        away = layout.places.copy()
        away[movers] += np.random.default_rng(3).uniform(-_STEP, _STEP, (len(movers), 3))
        self.places = layout.places, away
        self._slots = slots[movers]
        self._locations = [layout.locations(places)[movers] for places in self.places]
        self.phase = 0

    def write(self) -> None:
        self.phase = 1 - self.phase
        write_locations(self._graph, self._slots, self._locations[self.phase])

    def go_to(self, phase: int) -> None:
        self.phase = 1 - phase
        self.write()

    def check(self, kernels: str) -> None:
        """Check both positions, ending at the start. No other Motion may have objects away."""
        for phase in (1, 0):
            self.go_to(phase)
            self._graph.update()
            ours, wanted = (
                self._graph.nodes.world[self._all_slots],
                translations(self.places[phase]),
            )
            check_matrices(ours, wanted, kernels, "the places written", _CHAIN_ERROR)


def write_locations(graph: SceneGraph, slots: Ints, locations: Floats) -> None:
    graph.nodes.channels[slots, CHANNELS["location"]] = locations
    graph.schedule(slots)


def slots_in(game: Game) -> Ints:
    return main_scene_of(game).table.active_slots()[np.argsort(numbers_by_row(game))]


def motion_in(game: Game, layout: Layout, percent: int) -> Motion:
    return Motion(main_scene_of(game).graph, slots_in(game), layout, percent)


def bare_graph(layout: Layout, kernels: str) -> tuple[SceneGraph, Ints]:
    """A graph with no game around it, and its slots: depth first, as conversion makes them."""
    slots = Forest(layout.parents).position.astype(np.intp)
    parents = np.empty_like(slots)
    parents[slots] = np.where(layout.parents == NONE, NONE, slots[layout.parents])
    graph = SceneGraph(load_kernels(kernels))
    graph.add([""] * len(slots), parents)
    write_locations(graph, slots, layout.locations(layout.places))
    graph.start()
    return graph, slots
