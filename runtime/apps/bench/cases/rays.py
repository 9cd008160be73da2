"""Rays in batches, one at a time, and straight after everything has moved."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ....core.arrays import Floats
from ....game import Game
from .. import embree
from ..agreement import check_hits
from ..casting import as_pairs, batch_answers, cast_batch, one_by_one, single_answers
from ..layouts import Layout, random_rays, scattered
from ..motion import Motion, motion_in
from ..rows import NO_SLOWER, Row, faster, within
from ..run import Run, beside
from ..scenes import add_spheres, flattened, new_file, number_of
from ..timing import Timed

_SCENE, _TREE = "Scene.ray_cast", "BVHTree"
_BATCH_TARGETS = {"numba": within(1.5), "numpy": within(50)}
_SINGLE_TARGETS = {_SCENE: {"numba": faster(500), "numpy": faster(30)}, _TREE: {"numba": NO_SLOWER}}
_MOVED_TARGETS = {"numba": faster(100), "numpy": faster(30)}
# In one timed call, and checked. Scene.ray_cast takes milliseconds for each.
_SINGLES, _SCENE_SINGLES, _SCENE_CHECKED = 1000, 20, 200

_BATCH_METHOD = (
    "Random rays from within a cube of spheres, all trees built. Ours: game.ray_cast_many, which "
    "gives object, face, distance, position and normal. Embree: one flat mesh, not robust, asked "
    "only for the triangle, always on one thread."
)
_SINGLE_METHOD = (
    "The mean of a Python loop over those rays, all trees built: game.ray_cast with lists; "
    "Scene.ray_cast, and ray_cast of one mathutils.BVHTree of every triangle, with Vectors."
)
_MOVED_METHOD = (
    "Ours: new locations, by one array write or by setting location on each object, game.step() "
    "and game.ray_cast_many on one thread. Embree: a new scene from vertices that were moved "
    "beforehand, built on all cores, and the same rays."
)


def measure(run: Run) -> Iterator[Row]:
    scene, layout = new_file(), scattered(run.sizes.objects)
    mesh = add_spheres(scene, layout)[0].data
    with run.games(scene) as games:
        for part in (_batches, _singles, _after_moving):
            yield from part(run, games, layout, mesh)


def _batches(run: Run, games: dict[str, Game], layout: Layout, mesh: Any) -> Iterator[Row]:
    run.note("batches")
    rays, count = random_rays(run.sizes.ray_batch, layout.reach), len(layout.places)
    cases = {"one thread": 1, "all cores": None}
    contenders: dict[Any, Timed] = {
        (name, case): Timed(functools.partial(cast_batch, game, rays, threads))
        for name, game in games.items()
        for case, threads in cases.items()
    }
    if embree.is_installed():
        peer = embree.Embree(flattened(mesh, layout.places), rays)
        theirs = peer.answers(count)
        for (name, _), timed in contenders.items():
            check_hits(batch_answers(games[name], timed.call()), theirs, name, embree.NAME)
        contenders[embree.NAME] = Timed(peer.cast)
    times = run.medians(contenders)
    title = f"{run.sizes.ray_batch:,} rays, {count:,} spheres of {len(mesh.polygons)} triangles"
    for (case, threads), name in itertools.product(cases.items(), games):
        target = _BATCH_TARGETS[name] if threads == 1 else None
        row = Row(title, _BATCH_METHOD, name, case, times[name, case], target=target)
        yield beside(row, embree.NAME, times)


def _singles(run: Run, games: dict[str, Game], layout: Layout, mesh: Any) -> Iterator[Row]:
    run.note("one at a time")
    pairs = as_pairs(random_rays(run.sizes.ray_batch, layout.reach))
    vectors = [(Vector(origin), Vector(direction)) for origin, direction in pairs]
    vertices, triangles = flattened(mesh, layout.places)
    tree: Any = BVHTree.FromPolygons(vertices.tolist(), triangles.tolist(), all_triangles=True)
    scene: Any = bpy.context.scene
    in_scene = functools.partial(scene.ray_cast, bpy.context.evaluated_depsgraph_get())

    def scene_answer(origin: Any, direction: Any) -> tuple[int, float]:
        hit, position, _, _, obj, _ = in_scene(origin, direction)
        return (number_of(obj), (position - origin).length) if hit else (-1, np.inf)

    def tree_answer(origin: Any, direction: Any) -> tuple[int, float]:
        _, _, triangle, distance = tree.ray_cast(origin, direction)
        return (-1, np.inf) if triangle is None else (triangle // len(mesh.polygons), distance)

    checks = (_SCENE, scene_answer, _SCENE_CHECKED), (_TREE, tree_answer, _SINGLES)
    for peer, answer, count in checks:
        theirs = np.array([answer(*pair) for pair in vectors[:count]]).T
        for name, game in games.items():
            check_hits(single_answers(game, pairs[:count]), theirs, name, peer)
    times = run.medians(
        {
            _SCENE: one_by_one(in_scene, vectors, _SCENE_SINGLES),
            _TREE: one_by_one(tree.ray_cast, vectors, _SINGLES),
            **{name: one_by_one(game.ray_cast, pairs, _SINGLES) for name, game in games.items()},
        }
    )
    title = "One ray from Python, same scene"
    for (peer, targets), name in itertools.product(_SINGLE_TARGETS.items(), games):
        row = Row(title, _SINGLE_METHOD, name, ours=times[name], target=targets.get(name))
        yield beside(row, peer, times)


def _after_moving(run: Run, games: dict[str, Game], layout: Layout, mesh: Any) -> Iterator[Row]:
    run.note("after moving")
    rays = random_rays(run.sizes.rays_after_moving, layout.reach)
    motions = {name: motion_in(game, layout, 100) for name, game in games.items()}
    contenders: dict[Any, Timed] = {}
    for name, game in games.items():
        writes = {"as an array": motions[name].write, "one by one": _writer(game, motions[name])}
        for case, write in writes.items():
            contenders[name, case] = Timed(functools.partial(_move_and_cast, game, write, rays))
    ours = list(contenders)
    if embree.is_installed():
        flat = flattened(mesh, motions[run.back_ends[0]].places[1])
        theirs = embree.Embree(flat, rays).answers(len(layout.places))
        for (name, _), timed in contenders.items():
            motions[name].go_to(0)
            cast_batch(games[name], rays)
            check_hits(batch_answers(games[name], timed.call()), theirs, name, embree.NAME)
        contenders[embree.NAME] = Timed(lambda: embree.Embree(flat, rays).cast())
    times = run.medians(contenders, slow=True)
    title = f"Move every object, then {run.sizes.rays_after_moving:,} rays"
    for name, case in ours:
        row = Row(title, _MOVED_METHOD, name, case, times[name, case], target=_MOVED_TARGETS[name])
        yield beside(row, embree.NAME, times)


def _writer(game: Game, motion: Motion) -> Any:
    objects = sorted(game.objects, key=number_of)
    locations = [places.tolist() for places in motion.places]

    def write() -> None:
        motion.phase = 1 - motion.phase
        for obj, location in zip(objects, locations[motion.phase], strict=True):
            obj.location = location

    return write


def _move_and_cast(game: Game, write: Any, rays: tuple[Floats, Floats]) -> Any:
    write()
    game.step()
    return cast_batch(game, rays)
