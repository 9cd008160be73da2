"""Culling through the BVH, beside a test of every box."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator
from typing import Any

from ....game import main_scene_of
from .. import boxes
from ..layouts import scattered
from ..rows import Row, faster
from ..run import Run, beside
from ..scenes import add_spheres, new_file, number_of
from ..timing import Timed

_TARGETS = {"numba": faster(10), "numpy": faster(2)}
_METHOD = (
    "Nothing moves, and the tree is built. To ids: SpatialIndex.cull, from six planes to a sorted "
    "array, which is the peer's work too. To objects: game.visible_objects(), from the camera to "
    "a list. Both peers test world boxes that were worked out beforehand. Every box is the fastest "
    "test that we could write in NumPy: one float32 product, in blocks that fit the cache. Plain "
    "NumPy is the textbook one, in float64."
)


def measure(run: Run) -> Iterator[Row]:
    scene, layout = new_file(), scattered(run.sizes.many)
    peer = boxes.Boxes(layout.places, add_spheres(scene, layout)[0].data)
    planes = boxes.add_camera(scene, layout, peer)
    contenders: dict[Any, Timed] = {boxes.NAME: Timed(lambda: peer.cull(planes))}
    contenders[boxes.PLAIN] = Timed(lambda: peer.cull_plainly(planes))
    peer.check(peer.cull_plainly(planes).tolist(), planes, boxes.PLAIN)
    with run.games(scene) as games:
        for name, game in games.items():
            to_ids = functools.partial(main_scene_of(game).bvh.index().cull, planes)
            peer.check(to_ids().tolist(), planes, name)  # With no parents, a slot is a number.
            peer.check(map(number_of, game.visible_objects()), planes, name)
            contenders[name, "to ids"] = Timed(to_ids)
            contenders[name, "to objects"] = Timed(game.visible_objects)
        times = run.medians(contenders)
    title = f"Cull {run.sizes.many:,} objects, {boxes.PERCENT_IN_VIEW}% in view"
    for case, name in itertools.product(("to ids", "to objects"), run.back_ends):
        row = Row(title, _METHOD, name, case, times[name, case], target=_TARGETS[name])
        yield beside(row, boxes.NAME, times)
        yield beside(dataclasses.replace(row, target=None), boxes.PLAIN, times)
