"""A tick with every object keyed, beside Blender changing frame."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..agreement import check_against_blender
from ..layouts import scattered
from ..rows import Row
from ..run import Run, beside
from ..scenes import add_spheres, new_file
from ..timing import Timed

_FRAME_SET = "frame_set"
# Far enough apart that the run ends while the curves still move.
_KEYED_FRAMES = (1, 6000, 13_000, 25_000)
_METHOD = (
    "Each object has an action with four Bezier keys on location and rotation. Ours: game.step() "
    "at one frame a tick. Blender: Scene.frame_set to the next frame."
)


def measure(run: Run) -> Iterator[Row]:
    scene, random = new_file(), np.random.default_rng(4)
    scene.frame_end = _KEYED_FRAMES[-1]
    for obj in add_spheres(scene, scattered(run.sizes.objects)):
        for frame in _KEYED_FRAMES:
            obj.location, obj.rotation_euler = random.uniform(-3, 3, (2, 3))
            obj.keyframe_insert("location", frame=frame)
            obj.keyframe_insert("rotation_euler", frame=frame)
    frames = itertools.count(2)
    with run.games(scene, scene.render.fps) as games:
        ours = {name: Timed(game.step) for name, game in games.items()}
        times = run.medians({_FRAME_SET: Timed(lambda: scene.frame_set(next(frames))), **ours})
        for game in games.values():
            scene.frame_set(1 + game.tick)
            check_against_blender(game, "Blender", 1e-4)
    title = f"A tick with {run.sizes.objects:,} keyed objects"
    for name in run.back_ends:
        yield beside(Row(title, _METHOD, name, ours=times[name]), _FRAME_SET, times)
