"""The bricks of one scene. A tick runs the due sensors, then controllers, then actuators."""

from __future__ import annotations

import contextlib
import random
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from ...blend.convert.temporary_ids import is_valid
from ...blend.settings.bricks import End
from ...core.errors import PlaygraphError
from ...core.graph import Nodes, Rank
from ...scene.entities.table import Entity, EntityController
from ...session.level import Level
from ...session.scripts.consent import ASK_FOR_CONSENT
from ...session.scripts.runner import ScriptRunner
from .motion_batch import MotionBatch, MotionBatches
from .object_bricks import ObjectBricks
from .pointer import Pointer
from .region_sensors import survey
from .sensor_broadphase import SensorBroadphase
from .wake_queue import WakeQueue

if TYPE_CHECKING:
    from ..bge.api import Bge
    from ..bge.scene import KX_Scene
    from .actuator import SCA_IActuator
    from .brick import SCA_ILogicBrick
    from .controllers import SCA_IController
    from .sound import SCA_SoundActuator

_BY_RANK = attrgetter("_rank")


class Bricks(EntityController):
    def __init__(self, level: Level) -> None:
        super().__init__(level.runtime.table)
        self.level, self._clock = level, level.runtime.clock
        self.alarms = WakeQueue(level)
        self.lookout, self.pointer = SensorBroadphase(level, self.alarms), Pointer(self)
        # By object and controller: the sensors and actuators, each with its object.
        self.links: dict[tuple[Any, str], dict[End, None]] = {}
        self.due_controllers: dict[SCA_IController, None] = {}
        self.working: dict[SCA_IActuator, None] = {}
        self.signals: dict[SCA_IActuator, bool] = {}  # For when actuators next run.
        self.orphans: dict[SCA_IActuator, None] = {}  # Their last controller has gone off.
        self.sounding: dict[SCA_SoundActuator, None] = {}  # Those that are heard from a place.
        self._in_order: list[SCA_IActuator | MotionBatch] | None = []
        self._convoys = MotionBatches(level.runtime.graph)
        self._boards: dict[Entity, ObjectBricks] = {}
        self._waiting: list[Entity] = []
        self._rng: dict[tuple[Any, ...], random.Random] = {}
        self._scripts: contextlib.ExitStack | None = None
        level.runtime.graph.callbacks.add(self, Rank.BRICKS)

    @property
    def tick(self) -> int:
        return self._clock.tick

    @cached_property
    def api(self) -> Bge:
        """Not before the first tick: a restart builds the scene, and then makes a new `bge`."""
        return self.level.session.runner().api  # type: ignore[return-value]

    @cached_property
    def scene(self) -> KX_Scene:
        return self.api.scene_of(self.level)

    def admit(self, entities: list[Entity]) -> None:
        # Without those of libraries that have been freed.
        self.links = {key: ends for key, ends in self.links.items() if is_valid(key[0])}
        for definition in dict.fromkeys(
            each.definition for each in entities if each.definition.settings.logic
        ):
            self._read_links(definition.object, definition.settings.logic)
        self.enter(entities)

    def enter(self, entities: list[Entity]) -> None:
        for entity in entities:
            self.lookout.on_altered(entity)
            if entity.definition.settings.logic and self.table.active[entity.slot]:
                self._waiting.append(entity)

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        twins = self.table.of(copies)
        for original, twin in zip(self.table.of(originals), twins, strict=True):
            if twin.definition.settings.logic:
                self._boards[twin] = ObjectBricks(self, twin, self.board_of(original))
        self.enter(twins)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            self.on_altered(entity)
            if board := self._boards.pop(entity, None):
                board.remove()
                for actuator in board.of["ACTUATOR"].values():
                    self._stop(actuator)
                    self.signals.pop(actuator, None)

    def close(self) -> None:
        while self._boards:
            self._boards.popitem()[1].remove()

    def board_of(self, entity: Entity) -> ObjectBricks:
        if entity not in self._boards:
            self._boards[entity] = ObjectBricks(self, entity)
        return self._boards[entity]

    def rng_of(self, brick: SCA_ILogicBrick) -> random.Random:
        """Copies of an object share one, or all would do the same."""
        seed, name = brick._set.seed, brick._board.entity.definition.name
        if (key := (name, brick._stored.category, brick.name, seed)) not in self._rng:
            session = self.level.session
            began = session.tick - self._clock.tick  # So that a restarted scene plays differently.
            self._rng[key] = random.Random(seed) if seed else session.rng.stream(f"{began} {key}")
        return self._rng[key]

    def enter_scripts(self) -> ScriptRunner:
        """Once for all the Python controllers of a tick, and not at all in a tick with none."""
        runner = self.level.session.runner()
        if self._scripts is None:
            self._scripts = contextlib.ExitStack()
            self._scripts.enter_context(runner.running(self.level))
            runner.api.before_logic(self.level)
        return runner

    def reorder(self) -> None:
        self._in_order = None

    def update(self, dt: float) -> None:
        waiting, self._waiting = self._waiting, []
        for entity in waiting:
            if entity.alive:
                self.board_of(entity).start()
        self._run_sensors()
        if self.due_controllers:
            self._run_controllers()
        if (self.working or self.signals) and self.level.is_open:
            self._run_actuators()
        while self.orphans and self.level.is_open:
            actuator = self.orphans.popitem()[0]
            if not (actuator._controllers or actuator.invalid):
                actuator._on_orphaned()

    def place_sounds(self) -> None:
        if self.sounding:
            self.sounding = {each: None for each in self.sounding if each._follow()}

    def _run_sensors(self) -> None:
        self.lookout.wake_sensors()
        self.pointer.wake_sensors()
        tick = self._clock.tick
        survey(due := self.alarms.take_due(tick))
        for sensor in due:
            if sensor._controllers:
                sensor._evaluate(tick)

    def _run_controllers(self) -> None:
        due, self.due_controllers = sorted(self.due_controllers, key=_BY_RANK), {}
        try:
            for controller in due:
                if controller._is_on:
                    if controller._is_new:
                        controller._is_new = False
                    controller._run()
                controller._fired_by.clear()
        finally:
            if scripts := self._scripts:
                self._scripts = None
                scripts.close()

    def _run_actuators(self) -> None:
        signals, working = self.signals, self.working
        for actuator, is_on in signals.items():
            if is_on != (actuator in working) or not (is_on or actuator._IGNORES_REPEATS):
                working[actuator] = self._in_order = None
        if self._in_order is None:
            self._in_order = self._convoys.formed(sorted(working, key=_BY_RANK), signals)
        self.signals = {}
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
                    actuator._complain(f"did nothing: {error}")
            self._stop(actuator)

    def on_altered(self, entity: Entity) -> None:
        self.lookout.on_altered(entity)
        self.alarms.announce(entity)
        if board := self._boards.get(entity):
            for actuator in board.of["ACTUATOR"].values():
                actuator._on_owner_altered()

    def _stop(self, actuator: SCA_IActuator) -> None:
        if actuator in self.working:
            del self.working[actuator]
            self._in_order = None

    def _read_links(self, obj: Any, logic: Any) -> None:
        for link in logic.links:
            ends = [each._replace(object=each.object or obj) for each in link]
            controller, other = ends if ends[0].category == "CONTROLLER" else ends[::-1]
            self.links.setdefault((controller.object, controller.name), {})[other] = None
        for brick in logic.bricks if not self.level.session.allows_scripts else ():
            if (brick.category, brick.kind) == ("CONTROLLER", "PYTHON"):
                problem = f'its Python controller "{brick.name}" was skipped'
                report = self.level.runtime.converted.report
                report.add(obj, problem, ASK_FOR_CONSENT)
