"""Live particles, beside as many objects that keyframes move."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import bpy
import bmesh

from ....blend.versions import action_curves, assign_action
from ....core.errors import DisagreementError
from ....game import Game, main_scene_of
from ..layouts import scattered
from ..rows import Row, under
from ..run import Run
from ..scenes import add_objects, new_file, new_mesh, new_sphere
from ..timing import repeated

_PEER, _LIFETIME, _ROCKETS = "keyframed objects", 40, 500
_FEW = 10  # Their cost is what any tick or frame costs.
_METHOD = (
    "Particles are born and die all the time, and each shows a mesh of 20 triangles, or a Halo. "
    "The objects share that mesh, have no parent, and play one action that moves them in a line. "
    "Spawned emitters are copies of a hidden one; moving ones play that action too, and what they "
    "cost as objects is included. A frame is a tick, the blend, the writes and the depsgraph "
    "update, for a camera that sees it all; nothing is drawn."
)


def measure(run: Run) -> Iterator[Row]:
    for count in run.sizes.objects, run.sizes.many:
        run.note(f"{count:,} particles")
        peers, mesh = new_file(), new_sphere(1)
        rockets = min(_ROCKETS, max(1, count // 20))
        _add_movers(peers, count, mesh, action := _line(mesh))
        cases = {
            "one emitter": (_emitting(count, mesh), 0),
            "one emitter, Halo": (_emitting(count, None), 0),
            "one emitter, drag": (_emitting(count, mesh, drag_factor=0.5), 0),
            f"{rockets} spawned emitters": (_emitting(count // rockets, mesh), rockets),
            f"{rockets} moving ones": (_emitting(count // rockets, mesh, action), rockets),
        }
        floor = _emitting(_FEW, mesh)
        peers.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        peers.camera.location.z = 8 * scattered(count).reach
        peers.camera.data.clip_end = 2 * peers.camera.location.z
        for scene, spawns in (*cases.values(), (floor, 0)):
            scene.camera, scene.objects[0].hide_viewport = peers.camera, bool(spawns)
        for name in run.back_ends:
            with Game(peers, kernels=name) as peer:
                for case, (scene, spawns) in cases.items():
                    with Game(scene, kernels=name) as game:
                        _fill(game, spawns, count)
                        yield from _rows(run, game, peer, f"{count:,} live particles", case)
                with Game(floor, kernels=name) as game:
                    rows = _rows(run, game, peer, f"{count:,} live particles", f"only {_FEW}")
                    yield from (dataclasses.replace(each, target=None) for each in rows)


def _rows(run: Run, game: Game, peer: Game, title: str, case: str) -> Iterator[Row]:
    for what, call in {"tick": lambda each: each.step, "frame": _frame}.items():
        # Enough ticks for the work that only some of them do.
        calls = {each: repeated(call(each), 2 * run.sizes.crowd_ticks) for each in (game, peer)}
        ours, theirs = run.medians(calls).values()
        label = f"{case}, {what}"
        yield Row(
            title, _METHOD, game.kernels, label, ours, _PEER, theirs, under(20), style="share"
        )


def _frame(game: Game) -> Callable[[], None]:
    runtime: Any = main_scene_of(game)
    display, views = runtime.show(), [runtime.cameras.view(runtime.cameras.current())]

    def frame() -> None:
        display.store_previous()
        game.step()
        display.present(0.5, views)
        display.scene.view_layers[0].update()

    return frame


def _line(mesh: Any) -> Any:
    """The animation data of an object that moves in a line for ever."""
    obj: Any = bpy.data.objects.new("Line", mesh)
    for frame in (1, 1_000_000):
        obj.delta_location = (frame / 100,) * 3
        obj.keyframe_insert("delta_location", frame=frame)
    for curve in action_curves(obj.animation_data.action, obj.animation_data):
        curve.keyframe_points[0].interpolation = "LINEAR"
    return obj.animation_data


def _add_movers(scene: Any, count: int, mesh: Any, action: Any) -> None:
    for obj in add_objects(scene, scattered(count), [mesh]):
        assign_action(obj.animation_data_create(), action)


def _emitting(count: int, mesh: Any, action: Any = None, **values: float) -> Any:
    """A scene with a looping emitter that keeps `count` alive."""
    scene = bpy.data.scenes.new("Particles")
    obj: Any = bpy.data.objects.new("Emitter", new_mesh(bmesh.ops.create_cube, size=1.0))
    scene.collection.objects.link(obj)
    settings = obj.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    values |= {"count": count, "frame_end": 1 + _LIFETIME, "lifetime": _LIFETIME}
    for name, value in (values | {"factor_random": 1.0}).items():
        setattr(settings, name, value)
    if mesh:
        settings.render_type, settings.instance_object = "OBJECT", bpy.data.objects["Line"]
    obj.playgraph.animation_start = "LOOP"
    if action:
        assign_action(obj.animation_data_create(), action)
    return scene


def _fill(game: Game, spawns: int, count: int) -> None:
    """Play until as many die as are born. The copies start in different ticks."""
    for number in range(spawns):
        game.spawn(main_scene_of(game).converted.scene.objects[0]).location.x = number
        game.step(int(number % 10 == 0))
    game.step(round((_LIFETIME + 1) / main_scene_of(game).emitters.step))
    if abs((live := len(game.particle_positions())) - count) > 0.05 * count:
        raise DisagreementError(f"{live:,} particles are alive, and {count:,} should be")
