"""Components that move their objects, beside the same loop over bpy's objects."""

import itertools
from collections.abc import Iterator
from typing import Any

import bpy
from mathutils import Vector

from ..agreement import check_against_blender
from ..layouts import scattered
from ..rows import Row, faster
from ..run import Run, beside
from ..scenes import add_spheres, new_file
from ..timing import Timed

_PEER = "bpy and depsgraph"
_STEP = (1 / 1024, -1 / 512, 1 / 256)  # Exact in float32, so that both sides add up alike.
# What a component does, and what the loop does to each object.
_CASES = {
    "p = p + step": (
        "self.object.worldPosition = self.object.worldPosition + STEP",
        "obj.location = obj.location + STEP",
    ),
    "p += step": ("self.object.worldPosition += STEP", "obj.location += STEP"),
    "p.z += step": ("self.object.worldPosition.z += 1 / 256", "obj.location.z += 1 / 256"),
}
_SCRIPT = """
import bge
from mathutils import Vector

STEP = Vector({step})

class Mover(bge.types.KX_PythonComponent):
    def update(self):
        {line}
"""
_LOOP = """
def tick():
    for obj in objects:
        {line}
    layer.update()
"""
_METHOD = (
    "Objects with no parent. Ours: game.step(), in which each object's component reads and writes "
    "its worldPosition. Blender: one loop that does the same to each object's location, which is "
    "bpy's cheapest way, and view_layer.update()."
)


def measure(run: Run) -> Iterator[Row]:
    title = f"A tick of {run.sizes.components:,} components"
    for case, lines in _CASES.items():
        run.note(case)
        times = _times(run, *lines)
        for name in run.back_ends:
            row = Row(title, _METHOD, name, case, times[name], target=faster(3))
            yield beside(row, _PEER, times)


def _times(run: Run, ours: str, theirs: str) -> dict[str, float]:
    scene = new_file()
    objects = add_spheres(scene, scattered(run.sizes.components))
    bpy.data.texts.new("mover.py").write(_SCRIPT.format(step=_STEP, line=ours))
    names: dict[str, Any] = {"objects": objects, "layer": scene.view_layers[0]}
    names["STEP"] = Vector(_STEP)
    exec(_LOOP.format(line=theirs), names)
    ticks = itertools.count()
    with run.games(scene) as games:
        for obj in itertools.chain.from_iterable(game.objects for game in games.values()):
            obj.add_component("mover.Mover")
        contenders = {name: Timed(game.step) for name, game in games.items()}
        times = run.medians(contenders | {_PEER: Timed(names["tick"], ticks.__next__)})
        done = next(ticks)
        for game in sorted(games.values(), key=lambda each: each.tick):
            game.step(max(0, done - game.tick))
            for _ in range(game.tick - done):
                names["tick"]()
            done = game.tick
            check_against_blender(game, _PEER)
    return times
