"""Components: script classes that are attached to objects."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np

from ..core.errors import InvalidValueError, NotFoundError, PlaygraphError
from ..core.graph import Nodes, Rank, links
from ..core.kernels.transforms import NONE
from ..scene.entities.table import Entity, EntityController
from ..scene.objects import find_entity, object_at
from .component import Component, check_class, new_component
from .messages import Message
from .scripts.arguments import component_arguments, unfit_arguments
from .scripts.consent import ASK_FOR_CONSENT
from .scripts.errors import as_error, describe
from .scripts.runner import SCRIPT_EXCEPTIONS

if TYPE_CHECKING:
    from .level import Level


def _is_float_for_int(value: Any, default: Any) -> bool:
    """Whether a float was given for an int. A default of 2 often means any number, so it fits."""
    return type(default) is int and isinstance(value, float)


@dataclass(eq=False, slots=True)
class ComponentRecord:
    """One component on one entity."""

    entity: Entity
    name: str
    args: dict[str, Any]  # Only those that differ from the script's.
    kind: type | None = None  # Where it was given as a class, and not by name.
    instance: Any = None
    is_native: bool = False  # A `Component`, and not one of `bge`'s.
    has_on_message: bool = False
    is_made: bool = False  # From before its `__init__`, which may ask for its siblings.
    has_started: bool = False
    is_stopped: bool = False


class Components(EntityController):
    """The controller that starts, updates and disposes of all the components of a level."""

    def __init__(self, level: Level) -> None:
        super().__init__(level.runtime.table)
        self._level, self._runtime, self._session = level, level.runtime, level.session
        self.records: dict[Entity, list[ComponentRecord]] = {}
        self._running: dict[ComponentRecord, None] = {}  # Oldest first, started or not.
        self._order: list[ComponentRecord] | None = None  # The same, as they take turns.
        self.paused: set[Entity] = set()  # Whose logic is suspended.
        self._is_listening = self._has_waiting = self._has_native = False

    def attach_stored(self, entities: list[Entity]) -> None:
        for entity in entities:
            definition = entity.definition
            for name, args in definition.settings.components:
                if self._session.allows_scripts:
                    self._attach(ComponentRecord(entity, name, args))
                else:
                    problem = f'its component "{name}" was skipped'
                    self._runtime.converted.report.add(definition.object, problem, ASK_FOR_CONSENT)

    def add(self, entity: Entity, name: Any, args: Any) -> Any:
        """Attach a component, and return its instance. If its script fails, raise and add none."""
        owner = entity.definition.name
        if not (isinstance(name, str | type) and isinstance(args, dict)):
            raise InvalidValueError(
                f'"{owner}": a component needs a class, or a name such as "module.Class", and a '
                f"dict of arguments, not {name!r} and {args!r}"
            )
        kind = name if isinstance(name, type) else None
        name = f"{kind.__module__}.{kind.__name__}" if kind else name
        runner, record = self._session.runner(), ComponentRecord(entity, name, dict(args), kind)
        with runner.running(self._level):
            try:
                self._instantiate(record)
            except SCRIPT_EXCEPTIONS as error:
                location = runner.modules.location_of(error)
                if location is None and isinstance(error, PlaygraphError):
                    raise type(error)(f'"{owner}": {error}') from None
                raise as_error(describe(owner, name, location, error), error) from error
        known = getattr(type(record.instance), "args", {})
        if unknown := [key for key in args if key not in known]:
            raise InvalidValueError(
                f'"{owner}": {name} has no argument {unknown[0]!r}; '
                f"it has {', '.join(map(repr, known)) or 'none'}"
            )
        for key in unfit_arguments(known, args):
            if not _is_float_for_int(args[key], known[key]):
                raise InvalidValueError(
                    f'"{owner}": {key!r} of {name} must be like {known[key]!r}, not {args[key]!r}'
                )
        self._attach(record)
        return record.instance

    def instances(self, entity: Entity) -> list[Any]:
        """An entity's components, made now if not yet started, so a spawner can set them up."""
        for record in self.records.get(entity, ()):
            if not (record.is_made or record.is_stopped):
                self._try(record, self._instantiate)
        return [each.instance for each in self.records.get(entity, ()) if each.instance is not None]

    def update(self, dt: float) -> None:
        if not self._running:
            return
        runner, engine = self._session.runner(), self._runtime.converted.engine
        with runner.running(self._level):
            runner.api.before_logic(self._level)
            turns = self._turns()
            if engine.components_start_together:
                self._start_waiting()
            self._run(turns, dt)
            if engine.components_start_together:
                self._start_waiting()

    def update_paused(self, dt: float) -> None:
        """Run those that go on while their scene is paused."""
        if self._has_waiting and not self._runtime.converted.engine.is_old:
            for record in self._turns():  # Only its class can tell whether it is one of those.
                if not (record.is_made or record.is_stopped):
                    self._try(record, self._instantiate)
        if not self._has_native:
            return
        turns = [
            each for each in self._turns() if each.is_native and each.instance.runs_while_paused
        ]
        if turns:
            self._level.begin_drawing("paused")
            with self._session.runner().running(self._level):
                self._run(turns, dt)

    def _run(self, turns: list[ComponentRecord], dt: float) -> None:
        messages, engine = self._session.received, self._runtime.converted.engine
        for record in turns:
            if self.paused and record.entity in self.paused:
                continue
            if not (record.has_started or record.is_stopped):
                self._try(record, self._start)
                if not (record.is_native or engine.component_updates_as_it_starts):
                    continue
            if messages and record.has_on_message:
                self._deliver(record, messages.of(record.entity))
            try:
                if record.is_stopped:
                    continue
                if record.is_native:
                    record.instance.update(dt)
                else:
                    record.instance.update()
            except SCRIPT_EXCEPTIONS as error:
                self._report(record, error)

    def _deliver(self, record: ComponentRecord, messages: list[Message]) -> None:
        for message in messages:
            try:
                if not record.is_stopped:
                    record.instance.on_message(message)
            except SCRIPT_EXCEPTIONS as error:
                self._report(record, error)

    def _turns(self) -> list[ComponentRecord]:
        """The order of this tick. As in UPBGE, it changes only when components come or go."""
        if self._order is None:
            self._order = list(self._running)
            if self._runtime.converted.engine.components_run_deepest_first:
                parents = self._runtime.graph.nodes.parent
                above = parents[[each.entity.slot for each in self._order]]
                depths = np.zeros(len(above), int)
                while (has_parent := above != NONE).any():
                    depths += has_parent
                    above[has_parent] = parents[above[has_parent]]
                if depths.any():
                    self._order = [
                        self._order[i] for i in np.argsort(-depths, kind="stable").tolist()
                    ]
        return self._order

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        for original, copy in zip(self.table.of(originals), self.table.of(copies), strict=True):
            for each in self.records.get(original, ()):
                self._attach(ComponentRecord(copy, each.name, each.args, each.kind))

    def before_destroy(self, root: Entity) -> None:
        """Dispose of a subtree's components while it can be read. What they unparent survives."""
        nodes = self._runtime.graph.nodes
        for slot in links.subtree(nodes, root.slot).tolist():
            entity = self.table.by_slot[slot]
            at = entity.slot  # An earlier `dispose` may have destroyed it.
            if entity in self.records and root.slot in (at, *links.ancestors(nodes, at)):
                self._dispose(entity)

    def leave(self, entities: list[Entity]) -> None:
        self.paused.difference_update(entities)
        for entity in entities:
            for record in self.records.pop(entity, ()):
                self._stop(record)

    def close(self) -> None:
        for entity in list(self.records):
            self._dispose(entity)
        self.leave(list(self.records))

    def _attach(self, record: ComponentRecord) -> None:
        if not self._is_listening:  # Until now a spawn has paid nothing for components.
            self._is_listening = True
            self._runtime.graph.callbacks.add(self, Rank.COMPONENTS)
        self.records.setdefault(record.entity, []).append(record)
        if self.table.active[record.entity.slot]:
            self._running[record], self._order, self._has_waiting = None, None, True

    def _instantiate(self, record: ComponentRecord) -> None:
        runner, obj = self._session.runner(), object_at(self._runtime, record.entity.slot)
        record.is_made = True
        kind = record.kind or runner.modules.load_class(record.name)
        if issubclass(kind, Component):
            check_class(kind)
            record.instance = new_component(kind, obj, self._session.game)
            record.is_native = self._has_native = True
            record.has_on_message = kind.on_message is not Component.on_message
        else:
            record.instance = runner.api.new_component(kind, obj)

    def _start_waiting(self) -> None:
        """Start the waiting components, but not what they spawn, or a chain might never end."""
        has_waiting, self._has_waiting = self._has_waiting, False
        for record in self._turns() if has_waiting else ():
            if not (record.has_started or record.is_stopped):
                self._try(record, self._start)

    def _start(self, record: ComponentRecord) -> None:
        if record.instance is None:
            self._instantiate(record)
        instance, record.has_started = record.instance, True
        arguments = self._arguments(record, type(instance).args)
        if record.is_native:
            instance.args = arguments
        instance.start(arguments)

    def _arguments(self, record: ComponentRecord, defaults: Any) -> Any:
        arguments = component_arguments(defaults, record.args)
        for key in unfit_arguments(defaults, record.args):
            if _is_float_for_int(record.args[key], defaults[key]):
                arguments[key] = record.args[key]
            else:
                problem = f"{key!r} of {record.name} no longer fits the script, so has its default"
                advice = "Reload the component, and set it again"
                self._runtime.converted.report.add(record.entity.definition.object, problem, advice)
        for key in record.args.keys() & arguments.keys():
            if not record.is_native:
                arguments[key] = self._session.runner().api.argument(arguments[key])
            elif isinstance(arguments[key], bpy.types.Object):
                arguments[key] = self._object_meant(record.entity, arguments[key])
        return arguments

    def _object_meant(self, entity: Entity, obj: Any) -> Any:
        """The game object for a picked one: a copy that came with `entity`, or else the scene's."""
        runtime = self._runtime
        found = entity.group.find(runtime.converted.definitions.get(obj), runtime.main)
        if found and not found.alive:
            return None
        with contextlib.suppress(NotFoundError):
            found = runtime.templates.complete(found) if found else find_entity(runtime, obj)
        return found and object_at(runtime, found.slot)

    def _dispose(self, entity: Entity) -> None:
        for record in self.records.get(entity, ()):
            was_running = record.has_started and not record.is_stopped
            self._stop(record)
            if was_running:
                self._try(record, lambda each: each.instance.dispose())

    def _try(self, record: ComponentRecord, action: Callable[[ComponentRecord], Any]) -> None:
        """Run a step of a component's life. An error stops it, since it is then only half made."""
        with self._session.runner().running(self._level):
            try:
                action(record)
            except SCRIPT_EXCEPTIONS as error:
                self._stop(record)
                self._report(record, error)

    def _report(self, record: ComponentRecord, error: BaseException) -> None:
        kind = None if record.instance is None else type(record.instance)
        self._session.runner().report(record.entity.definition.name, record.name, error, kind)

    def _stop(self, record: ComponentRecord) -> None:
        record.is_stopped = True
        self._running.pop(record, None)
        self._order = None
