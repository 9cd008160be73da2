"""A frame of play beside setting `matrix_world` on Blender's objects, depsgraph update included.

Run it on an otherwise idle machine: python benchmarks/viewport.py
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import bpy
import bmesh
import numpy as np
from mathutils import Matrix

import playgraph
from playgraph.runtime.game import main_scene_of

BACK_ENDS = ("numba", "numpy")
SPREAD = 100.0
# Where the camera is along Y, looking along it: it sees all of the objects, or about a quarter.
OUTSIDE, INSIDE = -8 * SPREAD, -1.3 * SPREAD


def mean_seconds(frame: Callable[[], Any], frames: int, rounds: int = 5) -> float:
    """The median of the rounds' means, so that work which is done only now and then counts."""
    frame()
    means = []
    for _ in range(rounds):
        started = time.perf_counter()
        for _ in range(frames):
            frame()
        means.append((time.perf_counter() - started) / frames)
    return statistics.median(means)


def rock(random: Any) -> Any:
    editable, mesh = bmesh.new(), bpy.data.meshes.new(f"Rock {len(bpy.data.meshes):05}")
    size = Matrix.Diagonal((*random.uniform(0.5, 1.0, 3), 1.0))
    bmesh.ops.create_icosphere(editable, subdivisions=2, radius=1, matrix=size)
    editable.to_mesh(mesh)
    editable.free()
    return mesh


def level(count: int, meshes: int) -> list[Any]:
    """A new file of that many objects, none with a parent."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    random, scene = np.random.default_rng(0), bpy.context.scene
    scene.camera = bpy.data.objects.new("0 Camera", bpy.data.cameras.new("Camera"))
    scene.camera.rotation_euler.x, scene.camera.data.clip_end = np.pi / 2, 20 * SPREAD
    rocks = [rock(random) for _ in range(meshes)]
    objects = [bpy.data.objects.new(f"{n:06}", rocks[n % meshes]) for n in range(count)]
    for obj, place in zip(objects, random.uniform(-SPREAD, SPREAD, (count, 3)), strict=True):
        obj.location = place
        scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    return objects


def plain_frame(movers: list[Any], frames: int) -> float:
    """The matrices are worked out beforehand: only the writes and the update are timed."""
    poses = [[obj.matrix_world @ Matrix.Rotation(k, 4, "Z") for obj in movers] for k in (0.1, 0)]

    def frame() -> None:
        poses.reverse()
        for obj, matrix in zip(movers, poses[0], strict=True):
            obj.matrix_world = matrix
        bpy.context.view_layer.update()

    return mean_seconds(frame, frames)


class Drift(playgraph.Controller):
    """Moves and turns each of the objects on its own, as a batch."""

    def __init__(self, game: Any, names: list[str]) -> None:
        self._graph = main_scene_of(game).graph
        self._slots = np.array([game.objects[name]._slot() for name in names])
        self._rows = slice(len(names)) if len(names) == len(game.objects) else self._slots
        self._steps = np.random.default_rng(1).normal(0.0, 0.02, (len(names), 6))

    def update(self, dt: float) -> None:
        self._graph.nodes.channels[self._rows, :6] += self._steps
        self._graph.schedule(self._slots)


def our_frame(movers: list[Any], back_end: str, camera_y: float, frames: int) -> tuple[float, ...]:
    """Seconds for the whole frame, and for the tick in it; and the share of objects written."""
    scene = bpy.context.scene
    scene.camera.location.y = camera_y
    with playgraph.Game(scene, kernels=back_end) as game:
        game.add_controller(Drift(game, [obj.name for obj in movers]))
        runtime = main_scene_of(game)
        display, views = runtime.show(), [runtime.cameras.view(runtime.cameras.current())]
        layer = display.scene.view_layers[0]

        def frame() -> None:
            display.store_previous()
            game.step()
            display.present(0.5, views)
            layer.update()

        seconds = mean_seconds(frame, frames)
        visible, culled = display.counts[:2]
        display.present()
        check(game, layer)
        return seconds, mean_seconds(game.step, frames), visible / (visible + culled)


def check(game: Any, layer: Any) -> None:
    layer.update()
    instances = (each for each in layer.depsgraph.object_instances if each.is_instance)
    drawn = np.array([each.matrix_world.translation[:] for each in instances])
    places = game.world_matrices()[[obj.type == "MESH" for obj in game.objects], :3, 3]
    assert np.allclose(np.sort(drawn, axis=0), np.sort(places, axis=0), atol=1e-3)


def frames_of(work: str, objects: list[Any], movers: list[Any], frames: int) -> None:
    for back_end in BACK_ENDS:
        for camera_y in (OUTSIDE, INSIDE):
            plain = plain_frame(movers, max(1, 2000 // len(movers)))
            ours, tick, share = our_frame(movers, back_end, camera_y, frames)
            times = (f"{seconds * 1e3:.3g} ms" for seconds in (plain, ours, tick))
            ratios = f"{plain / ours:.1f}x", f"{plain / (ours - tick):.1f}x"
            print("|", " | ".join((work, back_end, f"{share:.0%}", *times, *ratios)), "|")


def start_and_stop(count: int, meshes: int) -> None:
    """With the rebuilding of the user's own scene, which Blender does when it is shown again."""
    plain = plain_frame(level(count, meshes), 1)

    def cycle() -> None:
        with playgraph.Game(bpy.context.scene) as game:
            main_scene_of(game).show().scene.view_layers[0].update()
        bpy.context.view_layer.update()

    seconds = mean_seconds(cycle, 1, 3)
    print(f"| {count:,} | {meshes:,} | {seconds:.2f} s | {seconds / plain:.1f} |", flush=True)


if __name__ == "__main__":
    print(f"bpy {bpy.app.version_string}, NumPy {np.__version__}")
    print("| Work | Kernels | Kept | Plain | Frame | Its tick | Ratio | Without the tick |")
    print("|---" * 8 + "|")
    objects = level(10_000, 4)
    frames_of("10,000 movers, 4 meshes", objects, objects, 48)
    objects = level(2_050, 2_050)
    frames_of("2,000 still meshes and 50 movers, all different", objects, objects[::41], 48)
    objects = level(100_000, 4)
    frames_of("100,000 movers, 4 meshes", objects, objects, 16)
    print("\n| Objects | Meshes | Start and stop | In plain frames |\n|---|---|---|---|")
    for count, meshes in ((2_500, 4), (10_000, 4), (40_000, 4), (2_500, 2_500), (10_000, 10_000)):
        start_and_stop(count, meshes)
