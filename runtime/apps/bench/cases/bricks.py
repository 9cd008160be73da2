"""Logic bricks that move their objects, beside components that do; and bricks that wait."""

from collections.abc import Iterator
from typing import Any

import bpy

from ....blend.settings import KINDS, Brick, End, Logic, store_logic
from ..agreement import check_matrices
from ..layouts import scattered
from ..rows import NO_SLOWER, Row, within
from ..run import Run
from ..scenes import add_spheres, new_file
from ..timing import Timed

_STEP = (1 / 1024, -1 / 512, 1 / 256)
_SCRIPT = f"""
import bge

class Mover(bge.types.KX_PythonComponent):
    def update(self):
        self.object.applyMovement({_STEP}, True)
"""
_MOVING = (
    "game.step() for objects with no parent that each move along their own axes. Ours: by Always, "
    "And and Motion bricks. The peer: by a component each, which calls applyMovement."
)
_IDLE = (
    "game.step() for objects that each have a sensor of every kind but Random, linked to an And "
    "and a Motion actuator, while nothing happens. The peer has ten such objects."
)
_FEW = 10
_WAITING: dict[str, Any] = {
    "DELAY": {"delay": 10**9},
    "KEYBOARD": {"key": "W"},
    "RAY": {"distance": 0.01},
}


def measure(run: Run) -> Iterator[Row]:
    count = run.sizes.components
    for case, pulses in (("Always", False), ("Always, pulsing", True)):
        run.note(case)
        new_file()
        bpy.data.texts.new("mover.py").write(_SCRIPT)
        always = Brick("SENSOR", "ALWAYS", "Always", {"pulse_true": pulses})
        times = _times(run, _scene(count, [always]), _scene(count, []), "mover.Mover")
        for name, (ours, theirs) in times.items():
            title = f"A tick of {count:,} Motion actuators"
            yield Row(title, _MOVING, name, case, ours, "components", theirs, NO_SLOWER)
    run.note("idle")
    new_file()
    kinds = [each for each in KINDS["SENSOR"] if each != "RANDOM"]
    sensors = [Brick("SENSOR", kind, kind, _WAITING.get(kind, {})) for kind in kinds]
    times = _times(run, _scene(count, sensors), _scene(_FEW, sensors))
    for name, (ours, theirs) in times.items():
        title = f"A tick of {count:,} objects with idle bricks"
        yield Row(title, _IDLE, name, "", ours, f"{_FEW} objects", theirs, within(1.25))


def _scene(count: int, sensors: list[Brick]) -> Any:
    scene = bpy.data.scenes.new("Bricks")
    first, *others = add_spheres(scene, scattered(count))
    if sensors:
        gate, motion = End("CONTROLLER", "And"), End("ACTUATOR", "Motion")
        links = *((End("SENSOR", each.name), gate) for each in sensors), (gate, motion)
        moving = Brick("ACTUATOR", "MOTION", "Motion", {"location": _STEP})
        store_logic(first, Logic((*sensors, Brick("CONTROLLER", "AND", "And", {}), moving), links))
        for obj in others:
            obj.playgraph.logic = first.playgraph.logic
    return scene


def _times(run: Run, scene: Any, other: Any, component: str = "") -> dict[str, tuple[float, float]]:
    """Both scenes' times by back end. With a `component` for the other, they must end up alike."""
    with run.games(scene) as games, run.games(other) as peers:
        for game in peers.values() if component else ():
            for obj in game.objects:
                obj.add_component(component)
        sides = {
            (name, side): each[name] for side, each in enumerate((games, peers)) for name in games
        }
        for game in sides.values():
            game.step(2)
        times = run.medians({key: Timed(game.step) for key, game in sides.items()})
        for name, game in games.items() if component else ():
            game.step(max(0, peers[name].tick - game.tick))
            peers[name].step(game.tick - peers[name].tick)
            check_matrices(game.world_matrices(), peers[name].world_matrices(), name, "components")
    return {name: (times[name, 0], times[name, 1]) for name in games}
