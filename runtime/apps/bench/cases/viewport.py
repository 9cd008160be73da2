"""A frame of play, and starting and stopping it, beside writing matrices to Blender's objects."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....core.graph import Controller
from ....game import Game, main_scene_of
from ..agreement import check_matrices
from ..layouts import scattered
from ..motion import slots_in
from ..rows import Row
from ..run import Run
from ..scenes import add_objects, new_file, new_sphere
from ..timing import Timed, repeated

_PEER, _SHARED_MESHES = "plain writes", 4
# How far back the camera stands, in half sides of the cube of objects.
_VIEWS = {"from afar": 8.0, "from close by": 1.3}
_METHOD = (
    "Objects with no parent, and meshes of 80 triangles; nothing is drawn. Ours: the mean of many "
    "frames, each with a tick that moves and rotates the movers, the blend, the culling and the "
    "depsgraph update. Plain writes: setting matrix_world on each mover, from matrices that were "
    "worked out beforehand, and view_layer.update(). A start and stop includes Blender's "
    "rebuilding of the user's own scene."
)


def measure(run: Run) -> Iterator[Row]:
    count, many = run.sizes.objects, run.sizes.many
    yield from _frames(run, count, _SHARED_MESHES, stride=1, frames=48)
    yield from _frames(run, distinct := count // 5 + count // 200, distinct, stride=41, frames=48)
    yield from _frames(run, many, _SHARED_MESHES, stride=1, frames=16)
    shared = [(each, _SHARED_MESHES) for each in (count // 4, count, 4 * count)]
    for size, meshes in (*shared, (count // 4, count // 4), (count, count)):
        run.note(case := f"{size:,} objects, {meshes:,} meshes")
        scene, objects = _level(size, meshes)
        plain = _plain_writes(run, scene, objects)
        ours = {name: Timed(partial(_start_and_stop, scene, name)) for name in run.back_ends}
        for name, seconds in run.medians(ours, slow=True).items():
            yield Row("Start and stop", _METHOD, name, case, seconds, _PEER, plain, style="factor")


def _frames(run: Run, count: int, meshes: int, stride: int, frames: int) -> Iterator[Row]:
    """The rows for a level in which one object in `stride` moves."""
    scene, objects = _level(count, meshes)
    title = f"A frame of {count:,} objects, {meshes:,} meshes, {len(objects[::stride]):,} moving"
    for name, (view, distance) in itertools.product(run.back_ends, _VIEWS.items()):
        run.note(f"{count:,} objects, {name}, {view}")
        plain = _plain_writes(run, scene, objects[::stride])  # Just before, for the same noise.
        scene.camera.location.y = -distance * scattered(count).reach
        with Game(scene, kernels=name) as game:
            game.add_controller(_Drift(game, stride))
            frame, tick, kept = _times(run, game, frames)
        yield Row(title, _METHOD, name, f"{view}, {kept:.0%} kept", frame, _PEER, plain)
        yield Row(title, _METHOD, name, f"{view}, its tick alone", tick)


def _level(count: int, meshes: int) -> tuple[Any, list[Any]]:
    """The scene of a new file, and its objects."""
    scene, layout = new_file(), scattered(count)
    scene.camera = bpy.data.objects.new("0 Camera", bpy.data.cameras.new("Camera"))
    scene.camera.rotation_euler.x, scene.camera.data.clip_end = np.pi / 2, 20 * layout.reach
    objects = add_objects(scene, layout, [new_sphere(2) for _ in range(meshes)])
    scene.view_layers[0].update()
    return scene, objects


def _plain_writes(run: Run, scene: Any, movers: list[Any]) -> float:
    poses = [[obj.matrix_world @ Matrix.Rotation(k, 4, "Z") for obj in movers] for k in (0.1, 0)]

    def frame() -> None:
        poses.reverse()
        for obj, matrix in zip(movers, poses[0], strict=True):
            obj.matrix_world = matrix
        scene.view_layers[0].update()

    return run.medians({_PEER: repeated(frame, max(1, 2000 // len(movers)))}, slow=True)[_PEER]


class _Drift(Controller):
    """Moves and rotates one object in `stride`, each at its own rate, as a batch."""

    def __init__(self, game: Game, stride: int) -> None:
        self._graph, self._slots = main_scene_of(game).graph, slots_in(game)[::stride]
        self._rows = slice(len(self._slots)) if stride == 1 else self._slots
        self._steps = np.random.default_rng(1).normal(0.0, 0.02, (len(self._slots), 6))

    def update(self, dt: float) -> None:
        self._graph.nodes.channels[self._rows, :6] += self._steps
        self._graph.schedule(self._slots)


def _times(run: Run, game: Game, frames: int) -> tuple[float, float, float]:
    """Seconds for a frame and for its tick, and the share of the objects that culling keeps."""
    runtime = main_scene_of(game)
    camera: Any = runtime.cameras.current()
    display, views = runtime.show(), [runtime.cameras.view(camera)]
    layer = display.scene.view_layers[0]

    def frame() -> None:
        display.store_previous()
        game.step()
        display.present(0.5, views)
        layer.update()

    whole = run.medians({"frame": repeated(frame, frames)})["frame"]
    visible, culled = display.counts[:2]
    display.present()
    layer.update()
    instances = (each for each in layer.depsgraph.object_instances if each.is_instance)
    drawn = np.sort([each.matrix_world.translation[:] for each in instances], axis=0)
    places = np.sort(game.world_matrices()[:, :3, 3], axis=0)
    check_matrices(places, drawn, game.kernels, "what Blender would draw")
    tick = run.medians({"tick": repeated(game.step, frames)})["tick"]
    return whole, tick, visible / (visible + culled)


def _start_and_stop(scene: Any, kernels: str) -> None:
    with Game(scene, kernels=kernels) as game:
        main_scene_of(game).show().scene.view_layers[0].update()
    scene.view_layers[0].update()
