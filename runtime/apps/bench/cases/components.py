"""Components that move their objects, beside the same loop over bpy's objects, and each other."""

import itertools
from collections.abc import Iterator
from typing import Any

import bpy
from mathutils import Vector

from ..agreement import check_against_blender, check_matrices
from ..layouts import scattered
from ..rows import NO_SLOWER, Row, faster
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
_NATIVE_SCRIPT = """
import playgraph
from mathutils import Vector

STEP = Vector({step})

class Mover(playgraph.Component):
    def update(self, dt):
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
_NATIVE_METHOD = (
    "Objects with no parent, half of them spawned. Both sides: game.step(), in which each object's "
    "component moves it. Ours is a playgraph.Component, and the peer a KX_PythonComponent that "
    "does the same to worldPosition."
)


def measure(run: Run) -> Iterator[Row]:
    title = f"A tick of {run.sizes.components:,} components"
    for case, lines in _CASES.items():
        run.note(case)
        times = _times(run, *lines)
        for name in run.back_ends:
            row = Row(title, _METHOD, name, case, times[name], target=faster(3))
            yield beside(row, _PEER, times)
    for count in (run.sizes.components, 10 * run.sizes.components):
        title = f"A tick of {count:,} native components"
        for case, (line, _) in _CASES.items():
            for member in ("location", "world_position")[: 1 + (count == run.sizes.components)]:
                run.note(label := case.replace("p ", f"{member} ").replace("p.", f"{member}."))
                times = _native_times(run, count, line.replace("worldPosition", member), line)
                for name in run.back_ends:
                    row = Row(title, _NATIVE_METHOD, name, label, times[name], target=NO_SLOWER)
                    yield beside(row, "bge", {"bge": times[f"bge {name}"]})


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


def _native_times(run: Run, count: int, ours: str, theirs: str) -> dict[str, float]:
    scene = new_file()
    add_spheres(scene, scattered(count // 2))
    bpy.data.texts.new("native.py").write(_NATIVE_SCRIPT.format(step=_STEP, line=ours))
    bpy.data.texts.new("mover.py").write(_SCRIPT.format(step=_STEP, line=theirs))
    with run.games(scene) as natives, run.games(scene) as peers:
        for games, component in ((natives, "native.Mover"), (peers, "mover.Mover")):
            for game in games.values():
                for obj in list(game.objects):
                    obj.add_component(component)
                    game.spawn(obj)
        contenders = {name: Timed(game.step) for name, game in natives.items()}
        contenders |= {f"bge {name}": Timed(game.step) for name, game in peers.items()}
        times = run.medians(contenders)
        for name, native in natives.items():
            last = max(native.tick, peers[name].tick)
            for game in (native, peers[name]):
                game.step(last - game.tick)
            check_matrices(native.world_matrices(), peers[name].world_matrices(), name, "bge")
    return times
