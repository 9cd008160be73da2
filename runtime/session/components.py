"""The components of one scene in play: one controller that starts, updates and disposes of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..core.errors import InvalidValueError, PlaygraphError
from ..core.graph import Nodes, Rank, links
from ..scene.entities.table import Entity, EntityController
from ..scene.objects import object_at
from .scripts.arguments import component_arguments, unfit_arguments
from .scripts.consent import ASK_FOR_CONSENT
from .scripts.errors import as_error, describe
from .scripts.runner import SCRIPT_EXCEPTIONS

if TYPE_CHECKING:
    from .level import Level


def _nothing() -> None:
    pass


def _is_finer(value: Any, default: Any) -> bool:
    """A default of `2` often stands for any number, so 2.5 is let through."""
    return type(default) is int and isinstance(value, float)


@dataclass(eq=False, slots=True)
class ComponentRecord:
    entity: Entity
    name: str
    args: dict[str, Any]  # Only those that differ from the script's.
    instance: Any = None
    update: Callable[[], Any] = _nothing
    is_made: bool = False  # From before its `__init__`, which may ask for its siblings.
    has_started: bool = False
    is_stopped: bool = False


class Components(EntityController):
    def __init__(self, level: Level) -> None:
        super().__init__(level.runtime.table)
        self._level, self._runtime, self._session = level, level.runtime, level.session
        self.records: dict[Entity, list[ComponentRecord]] = {}
        self._waiting: dict[ComponentRecord, None] = {}
        self._running: dict[ComponentRecord, None] = {}
        self._is_listening = False

    def attach_stored(self, entities: list[Entity]) -> None:
        for entity in entities:
            for name, args in entity.definition.settings.components:
                if self._session.allows_scripts:
                    self._attach(ComponentRecord(entity, name, args))
                else:
                    self._runtime.converted.report.add(
                        entity.definition.object,
                        f'its component "{name}" was skipped',
                        ASK_FOR_CONSENT,
                    )

    def add(self, entity: Entity, name: Any, args: Any) -> Any:
        """A script that cannot be loaded is the caller's error, and nothing is added."""
        owner = entity.definition.name
        if not (isinstance(name, str) and isinstance(args, dict)):
            raise InvalidValueError(
                f'"{owner}": a component needs a name such as "module.Class" and a dict of '
                f"arguments, not {name!r} and {args!r}"
            )
        runner, attached = self._session.runner(), ComponentRecord(entity, name, dict(args))
        with runner.running(self._level):
            try:
                self._make(attached)
            except SCRIPT_EXCEPTIONS as error:
                location = runner.modules.location_of(error)
                if location is None and isinstance(error, PlaygraphError):
                    raise type(error)(f'"{owner}": {error}') from None
                raise as_error(describe(owner, name, location, error), error) from error
        known = getattr(type(attached.instance), "args", {})
        if unknown := [key for key in args if key not in known]:
            raise InvalidValueError(
                f'"{owner}": {name} has no argument {unknown[0]!r}; '
                f"it has {', '.join(map(repr, known)) or 'none'}"
            )
        for key in unfit_arguments(known, args):
            if not _is_finer(args[key], known[key]):
                raise InvalidValueError(
                    f'"{owner}": {key!r} of {name} must be like {known[key]!r}, not {args[key]!r}'
                )
        self._attach(attached)
        return attached.instance

    def instances(self, entity: Entity) -> list[Any]:
        """Made now if they have not started yet, so that a spawner can set them up."""
        for attached in self.records.get(entity, ()):
            if not (attached.is_made or attached.is_stopped):
                self._try(attached, self._make)
        return [each.instance for each in self.records.get(entity, ()) if each.instance is not None]

    def update(self, dt: float) -> None:
        if not (self._running or self._waiting):
            return
        runner = self._session.runner()
        with runner.running(self._level):
            runner.api.before_logic(self._level)
            self._start_waiting()
            for attached in tuple(self._running):
                try:
                    attached.update()
                except SCRIPT_EXCEPTIONS as error:
                    self._report(attached, error)
            self._start_waiting()

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        for original, copy in zip(self.table.of(originals), self.table.of(copies), strict=True):
            for each in self.records.get(original, ()):
                self._attach(ComponentRecord(copy, each.name, each.args))

    def before_destroy(self, root: Entity) -> None:
        """While their objects can still be read. What one of them unparents is spared."""
        nodes = self._runtime.graph.nodes
        for slot in links.subtree(nodes, root.slot).tolist():
            entity = self.table.by_slot[slot]
            if entity in self.records and root.slot in (
                entity.slot,
                *links.ancestors(nodes, entity.slot),
            ):
                self._dispose(entity)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            for attached in self.records.pop(entity, ()):
                self._stop(attached)

    def close(self) -> None:
        for entity in list(self.records):
            self._dispose(entity)
        self.leave(list(self.records))

    def _attach(self, attached: ComponentRecord) -> None:
        if not self._is_listening:  # Until now a spawn has paid nothing for components.
            self._is_listening = True
            self._runtime.graph.callbacks.add(self, Rank.COMPONENTS)
        self.records.setdefault(attached.entity, []).append(attached)
        if self.table.active[attached.entity.slot]:
            self._waiting[attached] = None

    def _make(self, attached: ComponentRecord) -> None:
        runner, obj = self._session.runner(), object_at(self._runtime, attached.entity.slot)
        attached.is_made = True
        attached.instance = runner.api.new_component(runner.modules.load_class(attached.name), obj)

    def _start_waiting(self) -> None:
        """One round only: what these spawn waits, or a chain of spawners would never end."""
        for attached in tuple(self._waiting):
            if not attached.is_stopped:
                del self._waiting[attached]
                self._try(attached, self._start)

    def _start(self, attached: ComponentRecord) -> None:
        if attached.instance is None:
            self._make(attached)
        instance, attached.has_started = attached.instance, True
        instance.start(self._arguments(attached, type(instance).args))
        if not attached.is_stopped:
            # Looked up on each call, since a component may swap its own `update`.
            attached.update = lambda: instance.update()
            self._running[attached] = None

    def _arguments(self, attached: ComponentRecord, defaults: Any) -> Any:
        arguments = component_arguments(defaults, attached.args)
        for key in unfit_arguments(defaults, attached.args):
            if _is_finer(attached.args[key], defaults[key]):
                arguments[key] = attached.args[key]
            else:
                self._runtime.converted.report.add(
                    attached.entity.definition.object,
                    f"{key!r} of {attached.name} no longer fits the script, so has its default",
                    "Reload the component, and set it again",
                )
        return arguments

    def _dispose(self, entity: Entity) -> None:
        for attached in self.records.get(entity, ()):
            was_running = attached.has_started and not attached.is_stopped
            self._stop(attached)
            if was_running:
                self._try(attached, lambda each: each.instance.dispose())

    def _try(self, attached: ComponentRecord, action: Callable[[ComponentRecord], Any]) -> None:
        """A failure here stops it, since it is then only half made."""
        with self._session.runner().running(self._level):
            try:
                action(attached)
            except SCRIPT_EXCEPTIONS as error:
                self._stop(attached)
                self._report(attached, error)

    def _report(self, attached: ComponentRecord, error: BaseException) -> None:
        kind = None if attached.instance is None else type(attached.instance)
        self._session.runner().report(attached.entity.definition.name, attached.name, error, kind)

    def _stop(self, attached: ComponentRecord) -> None:
        attached.is_stopped, attached.update = True, _nothing
        self._waiting.pop(attached, None)
        self._running.pop(attached, None)
