"""The bricks of one scene. A tick runs the due sensors, then controllers, then actuators."""

import contextlib
import random
from functools import cached_property
from operator import attrgetter
from typing import Any

from ...blend.convert.temporary_ids import is_valid
from ...blend.settings.bricks import End
from ...core.errors import PlaygraphError
from ...core.graph import Nodes, Rank
from ...scene.entities.table import Entity, EntityController
from ...session.level import Level
from ...session.scripts.consent import ASK_FOR_CONSENT
from ...session.scripts.runner import ScriptRunner
from ..bge.api import Bge
from ..bge.scene import KX_Scene
from ..bge.scene_adapter import SceneAdapter
from .actuator import SCA_IActuator
from .brick import SCA_ILogicBrick
from .controllers import SCA_IController
from .motion_batch import MotionBatch, MotionBatches
from .mouse_over_sensor import MousePicker
from .movement_sensor import Movers
from .near_radar_sensors import find_overlaps
from .object_bricks import ObjectBricks
from .obstacles import Obstacles
from .sensor_broadphase import SensorBroadphase
from .wake_queue import WakeQueue

_BY_RANK = attrgetter("_rank")
# The order in which the old engines evaluated sensors. Kinds that are not named come at 3.
_SENSOR_ORDER = {"ACTUATOR": 0, "KEYBOARD": 1, "MOUSE": 2, "COLLISION": 4, "NEAR": 4, "RADAR": 4}


def _sort_as_fired(due: list[SCA_IController]) -> None:
    """Put each object's controllers where the first of their sensors fired. Ties stay in order."""
    first: dict[tuple[Any, ...], int] = {}
    for controller in due:
        place = first.get(group := controller._rank[:2], len(_SENSOR_ORDER))
        for sensor in controller._fired_by:
            place = min(place, _SENSOR_ORDER.get(sensor._stored.kind, 3))
        first[group] = place
    due.sort(key=lambda each: (each._rank[0], first[each._rank[:2]]))


class Bricks(EntityController):
    def __init__(self, level: Level) -> None:
        super().__init__(level.runtime.table)
        self.level, self._clock = level, level.runtime.clock
        self.engine = level.runtime.converted.engine
        self.wake_queue = WakeQueue(level)
        self.movers = Movers(level.runtime.graph)
        self.obstacles = Obstacles(level)
        self.broadphase = SensorBroadphase(level, self.wake_queue)
        self.picker = MousePicker(level, self.wake_queue, lambda: self.adapter.active_camera())
        # By object and controller: the sensors and actuators, each with its object.
        self.links: dict[tuple[Any, str], dict[End, None]] = {}
        self.due_controllers: dict[SCA_IController, None] = {}
        self.active: dict[SCA_IActuator, None] = {}  # They run in each tick, until they stop.
        self.signals: dict[SCA_IActuator, bool] = {}  # For when actuators next run.
        self.last_signals: dict[SCA_IActuator, bool] | None = None  # Once a sensor asks for them.
        self.orphans: dict[SCA_IActuator, None] = {}  # Their last controller has gone off.
        self._in_order: list[SCA_IActuator | MotionBatch] | None = []
        self._batches = MotionBatches(level.runtime.graph)
        self._by_entity: dict[Entity, ObjectBricks] = {}
        self._waiting: list[Entity] = []
        self._new_keys: list[str] = []  # Of the Keyboard sensors that came since the last tick.
        self._rng: dict[tuple[Any, ...], random.Random] = {}
        self._scripts: contextlib.ExitStack | None = None
        level.runtime.graph.callbacks.add(self, Rank.BRICKS)

    @property
    def tick(self) -> int:
        return self._clock.tick

    @cached_property
    def api(self) -> Bge:
        """The play's `bge`. Not read before the first tick, since a restart makes a new one."""
        return self.level.session.runner().api  # type: ignore[return-value]

    @cached_property
    def scene(self) -> KX_Scene:
        return self.api.adapter.scene_of(self.level)

    @cached_property
    def adapter(self) -> SceneAdapter:
        return self.api.adapter.adapter_of(self.level)

    def admit(self, entities: list[Entity]) -> None:
        # Without those of libraries that have been freed.
        self.links = {key: ends for key, ends in self.links.items() if is_valid(key[0])}
        for definition in dict.fromkeys(each.definition for each in entities):
            if definition.settings.logic:
                self._read_links(definition.object, definition.settings.logic)
        self.enter(entities)

    def enter(self, entities: list[Entity]) -> None:
        self.obstacles.enter(entities)
        for entity in entities:
            self.broadphase.on_altered(entity)
            if entity.definition.settings.logic and self.table.active[entity.slot]:
                self._waiting.append(entity)

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        entities = self.table.of(copies)
        for original, copy in zip(self.table.of(originals), entities, strict=True):
            if copy.definition.settings.logic:
                self._by_entity[copy] = ObjectBricks(self, copy, self.bricks_of(original))
        self.enter(entities)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            self.on_altered(entity)
            self.obstacles.leave(entity)
            if bricks := self._by_entity.pop(entity, None):
                bricks.remove()
                for actuator in bricks.of["ACTUATOR"].values():
                    self._stop(actuator)
                    self.signals.pop(actuator, None)

    def close(self) -> None:
        while self._by_entity:
            self._by_entity.popitem()[1].remove()

    def bricks_of(self, entity: Entity) -> ObjectBricks:
        if entity not in self._by_entity:
            self._by_entity[entity] = ObjectBricks(self, entity)
        return self._by_entity[entity]

    def rng_of(self, brick: SCA_ILogicBrick) -> random.Random:
        """A brick's random numbers. Copies of an object share them, or all would do the same."""
        seed, name = brick._settings.seed, brick._owner.entity.definition.name
        if (key := (name, brick._stored.category, brick.name, seed)) not in self._rng:
            session = self.level.session
            began = session.tick - self._clock.tick  # So that a restarted scene plays differently.
            self._rng[key] = random.Random(seed) if seed else session.rng.stream(f"{began} {key}")
        return self._rng[key]

    def enter_scripts(self) -> ScriptRunner:
        """Get ready to run scripts: once for all the Python controllers of a tick, if any."""
        runner = self.level.session.runner()
        if self._scripts is None:
            self._scripts = contextlib.ExitStack()
            self._scripts.enter_context(runner.running(self.level))
            runner.api.before_logic(self.level)
        return runner

    def draw_obstacles(self) -> None:
        self.obstacles.draw()

    def reorder(self) -> None:
        self._in_order = None

    def sense(self, dt: float) -> None:
        """Run the sensors and controllers."""
        while self._new_keys:
            if self._new_keys.pop() == self.level.session.exit_key:
                self.level.session.exit_key = "NONE"
        waiting, self._waiting = self._waiting, []
        for entity in waiting:
            if entity.alive:
                self.bricks_of(entity).start()
        self._run_sensors()
        if self.last_signals:
            self.last_signals = {}
        if self.due_controllers:
            self._run_controllers()

    def act(self, dt: float) -> None:
        """Run the actuators."""
        if (self.active or self.signals) and self.level.is_open:
            self._run_actuators()
        while self.orphans and self.level.is_open:
            actuator = self.orphans.popitem()[0]
            if not (actuator._controllers or actuator.invalid):
                actuator._on_orphaned()

    def _run_sensors(self) -> None:
        self.broadphase.wake_sensors()
        self.picker.wake_sensors()
        self.movers.wake_sensors()
        tick = self._clock.tick
        find_overlaps(due := self.wake_queue.take_due(tick))
        for sensor in due:
            if sensor._controllers:
                sensor._evaluate(tick)

    def _run_controllers(self) -> None:
        due, self.due_controllers = sorted(self.due_controllers, key=_BY_RANK), {}
        if self.engine.controllers_run_as_fired:
            _sort_as_fired(due)
        runs_anyway = self.engine.fired_controller_runs
        try:
            for controller in due:
                if controller._is_on or (runs_anyway and not controller.invalid):
                    if controller._is_new:
                        controller._is_new = False
                    controller._run()
                controller._fired_by.clear()
        finally:
            if scripts := self._scripts:
                self._scripts = None
                scripts.close()

    def _run_actuators(self) -> None:
        signals, active = self.signals, self.active
        for actuator, is_on in signals.items():
            if is_on != (actuator in active) or not (is_on or actuator._IGNORES_REPEATS):
                active[actuator] = self._in_order = None
        if self._in_order is None:
            self._in_order = self._batches.formed(sorted(active, key=_BY_RANK), signals)
        self.signals = {}
        if self.last_signals is not None:
            self.last_signals = signals
            for actuator in signals:
                self.wake_queue.announce(actuator)
        self._run_each(self._in_order, signals)

    def _run_each(self, actuators: list[Any], signals: dict[SCA_IActuator, bool]) -> None:
        for actuator in actuators:
            if type(actuator) is MotionBatch:
                if not actuator.advance():
                    for member in actuator.members:
                        member._on_owner_altered()
                    self._run_each(actuator.members, signals)
                continue
            try:
                if actuator._update(signals.get(actuator)):
                    continue
            except (PlaygraphError, ReferenceError) as error:  # The second, for a freed library.
                if not actuator.invalid:
                    actuator._report(f"did nothing: {error}")
            self._stop(actuator)

    def on_altered(self, entity: Entity) -> None:
        self.broadphase.on_altered(entity)
        self.wake_queue.announce(entity)
        if bricks := self._by_entity.get(entity):
            for actuator in bricks.of["ACTUATOR"].values():
                actuator._on_owner_altered()

    def _stop(self, actuator: SCA_IActuator) -> None:
        if actuator in self.active:
            del self.active[actuator]
            self._in_order = None

    def _read_links(self, obj: Any, logic: Any) -> None:
        for link in logic.links:
            ends = [each._replace(object=each.object or obj) for each in link]
            controller, other = ends if ends[0].category == "CONTROLLER" else ends[::-1]
            self.links.setdefault((controller.object, controller.name), {})[other] = None
        if self.engine.sensor_takes_exit_key:
            self._new_keys += [b.values.get("key") for b in logic.bricks if b.kind == "KEYBOARD"]
        for brick in logic.bricks if not self.level.session.allows_scripts else ():
            if (brick.category, brick.kind) == ("CONTROLLER", "PYTHON"):
                problem = f'its Python controller "{brick.name}" was skipped'
                self.level.runtime.converted.report.add(obj, problem, ASK_FOR_CONSENT)
