"""Playgraph and Blender doing the same work in one process, with their answers compared.

Run it on an otherwise idle machine: python benchmarks/beside_blender.py
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import bpy
import bmesh
import numpy as np

import playgraph

COUNT = 10_000
BACK_ENDS = ("numba", "numpy")
FOLLOWERS: dict[str, dict[str, Any]] = {
    "Position, lag": {},
    "Position, spring": {"spring": (2, 0.5)},
    "Position and rotation, lag": {"rotation": True},
    "Position, rotation and scale, lag": {"rotation": True, "scale": True},
}


def median_seconds(work: Callable[[int], Any], repeats: int) -> float:
    work(0)  # Compiles, and builds whatever is built on first use.
    times = []
    for repeat in range(1, repeats + 1):
        started = time.perf_counter()
        work(repeat)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def spheres(spread: float) -> list[Any]:
    """A new file of objects that share one sphere of 320 triangles."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    editable, mesh = bmesh.new(), bpy.data.meshes.new("Sphere")
    bmesh.ops.create_icosphere(editable, subdivisions=3, radius=1)
    editable.to_mesh(mesh)
    editable.free()
    objects = [bpy.data.objects.new(f"{number:05}", mesh) for number in range(COUNT)]
    places = np.random.default_rng(0).uniform(-spread, spread, (COUNT, 3))
    for obj, place in zip(objects, places, strict=True):
        obj.location = place
        bpy.context.scene.collection.objects.link(obj)
    return objects


def row(work: str, back_end: str, ours: float, blenders: float) -> None:
    cells = (
        work,
        back_end,
        f"{ours * 1e3:.3g} ms",
        f"{blenders * 1e3:.3g} ms",
        f"{blenders / ours:.0f}x",
    )
    print(f"| {' | '.join(cells)} |", flush=True)


def tree() -> None:
    objects = spheres(spread=2)
    for number, obj in enumerate(objects[1:]):
        obj.parent = objects[number // 4]
    scene, theirs = bpy.context.scene, np.empty((COUNT, 4, 4), np.float32)

    def in_blender(repeat: int) -> None:
        objects[0].location = (repeat % 10, 0, 0)
        bpy.context.view_layer.update()
        bpy.data.objects.foreach_get("matrix_world", theirs.ravel())

    for back_end in BACK_ENDS:
        blenders = median_seconds(in_blender, 30)
        with playgraph.Game(scene, kernels=back_end) as game:
            root = game.objects[objects[0].name]

            def tick(repeat: int, game: Any = game, root: Any = root) -> Any:
                root.location = (repeat % 10, 0, 0)
                game.step()
                return game.world_matrices()

            def tick_and_query(repeat: int, game: Any = game, tick: Any = tick) -> None:
                tick(repeat)
                game.ray_cast((0, 0, 100), (0, 0, -1))

            row(
                "Tick, root moved, every matrix read", back_end, median_seconds(tick, 300), blenders
            )
            row(
                "The same, then the BVH refitted",
                back_end,
                median_seconds(tick_and_query, 100),
                blenders,
            )
            in_blender(3)
            order = [int(obj.name) for obj in game.objects]
            assert np.allclose(tick(3), theirs.transpose(0, 2, 1)[order], atol=1e-4)


def rays() -> None:
    spheres(spread=100)
    scene, depsgraph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    random = np.random.default_rng(1)
    origins, directions = random.uniform(-100, 100, (201, 3)), random.normal(size=(201, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    pairs = list(zip(origins.tolist(), directions.tolist(), strict=True))
    expected = [scene.ray_cast(depsgraph, *pair)[4] for pair in pairs]
    for back_end in BACK_ENDS:
        blenders = median_seconds(lambda n: scene.ray_cast(depsgraph, *pairs[n]), 200)
        with playgraph.Game(scene, kernels=back_end) as game:
            ours = median_seconds(lambda n, game=game: game.ray_cast(*pairs[n]), 200)
            row("One ray", back_end, ours, blenders)
            hits = [game.ray_cast(*pair) for pair in pairs]
            assert [hit and hit.object.name for hit in hits] == [o and o.name for o in expected]


def keyed() -> None:
    random = np.random.default_rng(2)
    for obj in (objects := spheres(spread=100)):
        for frame in (1, 60, 130, 250):
            obj.location, obj.rotation_euler = random.uniform(-3, 3, (2, 3))
            obj.keyframe_insert("location", frame=frame)
            obj.keyframe_insert("rotation_euler", frame=frame)
    scene = bpy.context.scene
    for back_end in BACK_ENDS:
        blenders = median_seconds(lambda repeat: scene.frame_set(2 + repeat), 20)
        with playgraph.Game(scene, rate=scene.render.fps, kernels=back_end) as game:
            ours = median_seconds(lambda _, game=game: game.step(), 200)
            row("Tick, keyed location and rotation", back_end, ours, blenders)
            scene.frame_set(1 + game.tick)
            theirs = [objects[int(obj.name)].matrix_world for obj in game.objects]
            assert np.allclose(game.world_matrices(), theirs, atol=1e-4)


def follower_times(game: Any, options: dict[str, Any]) -> tuple[float, float, float]:
    """A tick with all following the last object, one with all its children, and all written to."""
    *others, leader = game.objects
    graph, slots = game._engine.graph, np.arange(COUNT)

    def tick(repeat: int) -> None:
        leader.location = leader.rotation_euler = (0.01 * repeat, 0.02 * repeat, 0)
        leader.scale = (1 + 0.001 * repeat,) * 3
        game.step()

    def rewrite(_: int) -> None:
        graph.schedule(slots)
        graph.propagate()

    for obj, angles in zip(others, np.random.default_rng(3).normal(size=(COUNT, 3)), strict=True):
        obj.rotation_euler = angles
    written = median_seconds(rewrite, 100)
    for obj in others:
        obj.set_parent(leader, keep_transform=False)
    children = median_seconds(tick, 100)
    as_children = game.world_matrices()
    for obj in others:
        obj.set_parent(None, keep_transform=False)
        obj.follow(leader, offset=obj.location, rotation_offset=obj.rotation_euler, **options)
    following = median_seconds(tick, 100)
    game.step(300)
    assert np.allclose(game.world_matrices()[:, :3, 3], as_children[:, :3, 3], atol=1e-3)
    return following, children, written


def followers() -> None:
    spheres(spread=100)
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Leader", None))
    print("\n| Followers | Kernels | Tick | Children | Written to |\n|---|---|---|---|---|")
    for back_end in BACK_ENDS:
        for name, options in FOLLOWERS.items():
            with playgraph.Game(bpy.context.scene, kernels=back_end) as game:
                ours, children, written = follower_times(game, options)
            cells = f"{ours * 1e3:.3g} ms", f"{ours / children:.1f}x", f"{ours / written:.1f}x"
            print(f"| {name} | {back_end} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print(f"bpy {bpy.app.version_string}, NumPy {np.__version__}, {COUNT:,} objects, medians")
    print("| Work | Kernels | Playgraph | Blender | Ratio |\n|---|---|---|---|---|")
    tree()
    rays()
    keyed()
    followers()
