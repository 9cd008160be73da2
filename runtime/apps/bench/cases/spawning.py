"""Spawning and destroying in a large scene, beside Blender's link and remove."""

from collections.abc import Iterator
from typing import Any

import bpy

from ....game import Game
from ..agreement import check, check_matrices
from ..layouts import scattered
from ..rows import Row, faster
from ..run import Run, beside
from ..scenes import add_spheres, new_file
from ..timing import Timed

_PEER = "link and remove"
_PLACE = (3.0, 2.0, 1.0)
_SCRIPT = """
import bge

class Gun(bge.types.KX_PythonComponent):
    def start(self, args):
        self.shot = None

    def update(self):
        if self.shot is None:
            self.shot = self.object.scene.addObject({template!r}, self.object)
        else:
            self.shot = self.shot.endObject()
"""
_METHOD = (
    "One object is copied and placed, is there for a tick, and is removed. Ours: two whole calls "
    "of game.step(), with game.spawn() and destroy() before them, or with a component's "
    "addObject() and endObject() in them. Blender: copy(), link(), view_layer.update(), "
    "remove() and view_layer.update(). With rays, ours also updates the BVH after each step."
)


def measure(run: Run) -> Iterator[Row]:
    scene = new_file()
    template = add_spheres(scene, scattered(run.sizes.objects))[0]
    gun = bpy.data.objects.new("Gun", None)
    gun.location = _PLACE
    scene.collection.objects.link(gun)
    bpy.data.texts.new("gun.py").write(_SCRIPT.format(template=template.name))
    seen: list[Any] = []

    def in_blender() -> None:
        copy = template.copy()
        copy.location = _PLACE
        scene.collection.objects.link(copy)
        scene.view_layers[0].update()
        seen[:] = [copy.matrix_world.copy()]
        bpy.data.objects.remove(copy)
        scene.view_layers[0].update()

    with run.games(scene) as native, run.games(scene) as scripted:
        rounds = {}
        for name in run.back_ends:
            scripted[name].objects["Gun"].add_component("gun.Gun")
            rounds[name, "spawn"] = _Round(native[name], template.name)
            rounds[name, "addObject"] = _Round(scripted[name])
            rounds[name, "spawn, with rays"] = _Round(native[name], template.name, casts=True)
        contenders: dict[Any, Timed] = {key: Timed(each) for key, each in rounds.items()}
        times = run.medians(contenders | {_PEER: Timed(in_blender)}, slow=True)
        for each in rounds.values():
            each.check(seen[0])

    title = f"Spawn and destroy, among {run.sizes.objects:,} objects"
    for (name, case), each in rounds.items():
        target = None if each.casts else faster(1000)
        row = Row(title, _METHOD, name, case, times[name, case], target=target)
        yield beside(row, _PEER, times)


class _Round:
    """One spawn and destroy. With no `template`, the game's own component does the work."""

    def __init__(self, game: Game, template: str = "", casts: bool = False) -> None:
        self._game, self._template, self.casts = game, template, casts

    def __call__(self) -> None:
        self._remove(self._add())

    def check(self, matrix: Any) -> None:
        game, count = self._game, len(self._game.objects)
        copy = self._add()
        newest = max(game.objects, key=lambda obj: obj.id)
        check_matrices(newest.node.world, matrix, game.kernels, _PEER)
        counts = [len(game.objects)]
        self._remove(copy)
        counts.append(len(game.objects))
        check(counts == [count + 1, count], game.kernels, _PEER, "how many objects there are")

    def _add(self) -> Any:
        copy = self._game.spawn(self._template) if self._template else None
        if copy:
            copy.location = _PLACE
        self._step()
        return copy

    def _remove(self, copy: Any) -> None:
        if copy:
            copy.destroy()
        self._step()

    def _step(self) -> None:
        self._game.step()
        if self.casts:
            self._game.ray_cast((0, 0, 100), (0, 0, -1))
