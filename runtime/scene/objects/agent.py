"""An object that finds its way: `obj.navigate`, and the agent that it returns."""

from collections.abc import Callable
from typing import Any

import bpy
from mathutils import Vector

from ...blend.settings import NAVIGATION_FIELDS, SCENE_FIELDS, NavigationSettings
from ...core.animation.playback import BlendPlayback
from ...core.arrays import Floats
from ...core.checks import FixedAttributes, checked_choice, checked_numbers
from ...core.errors import InvalidValueError
from ...core.navigation.crowd import NOWHERE
from ...core.navigation.size import AgentSize
from ..entities.table import Entity
from ..navigation.agents import AgentRecord
from ..navigation.orders import Order
from ..runtime_scene import RuntimeScene
from .handle import Handle, find_entity, object_at

_MODES = "path", "seek", "flee"
_PLAIN = NavigationSettings()


def checked_size(runtime: RuntimeScene, owner: str, *sizes: Any) -> AgentSize:
    """The radius, height, step and slope, with the scene's in place of None."""
    runtime.check_open()
    size = runtime.navigation.size
    for name, value in zip(AgentSize._fields, sizes, strict=True):
        if value is not None:
            size = size._replace(
                **{name: SCENE_FIELDS[f"agent_{name}"].checked(owner, name, value)}
            )
    return size.usable()


def entity_or_point(runtime: RuntimeScene, owner: str, name: str, given: Any) -> Entity | Floats:
    if isinstance(given, Handle | str | bpy.types.Object):
        return find_entity(runtime, given)
    return checked_numbers(owner, name, given, (3,))


class Agent(FixedAttributes):
    """An object that is finding its way, as `obj.navigate` returns it."""

    def __init__(self, runtime: RuntimeScene, record: AgentRecord) -> None:
        self._runtime, self._record, self._rows = runtime, record, runtime.navigation.agents.rows

    def __repr__(self) -> str:
        return f"<Agent {self._record.entity.definition.name!r}, {self.status}>"

    @property
    def status(self) -> str:
        """One of "moving", "arrived", "blocked" (there is no way) and "stopped"."""
        if (row := self._record.row) == NOWHERE:
            return "stopped"
        rows = self._rows
        return (
            "arrived" if rows.has_arrived[row] else "blocked" if rows.is_cut_off[row] else "moving"
        )

    @property
    def velocity(self) -> Vector:
        """In world space, with no Z."""
        row, rows = self._record.row, self._rows
        moves = 0j if row == NOWHERE else (rows.actual if rows.is_body[row] else rows.velocity)[row]
        return Vector((moves.real, moves.imag, 0.0))

    @property
    def speed(self) -> float:
        return float(self.velocity.length)

    @property
    def remaining(self) -> float:
        """The length of the way that is left, from above."""
        return 0.0 if (row := self._record.row) == NOWHERE else float(self._rows.remaining[row])

    @property
    def path(self) -> list[Vector]:
        """The points ahead, from its feet on."""
        if (row := self._record.row) == NOWHERE:
            return []
        return list(map(Vector, self._runtime.navigation.agents.path(row).tolist()))

    @property
    def target(self) -> Any:
        """A game object or a point, or None once it has stopped."""
        record, rows = self._record, self._rows
        if record.row == NOWHERE or record.target:
            return record.target and object_at(self._runtime, record.target.slot)
        point = rows.target[record.row]
        return Vector((point.real, point.imag, rows.target_z[record.row]))

    @target.setter
    def target(self, target: Any) -> None:
        runtime, record = self._runtime, self._record
        runtime.table.slot_of(entity := record.entity)
        if record.row == NOWHERE:
            name = entity.definition.name
            raise InvalidValueError(f'"{name}" has stopped: call navigate() to start it again')
        checked = _checked_target(runtime, entity, target)
        runtime.navigation.stored.release(entity)
        runtime.navigation.agents.aim(record, checked)

    def stop(self) -> None:
        if self._record.row != NOWHERE and not self._runtime.graph.closed:
            self._runtime.navigation.stop(self._record.entity)


class Navigating(Handle):
    """The part of a game object that finds its way."""

    __slots__ = ()

    def navigate(
        self,
        target: Any,
        speed: float | None = None,
        *,
        mode: str | None = None,
        acceleration: float | None = None,
        turn_speed: float | None = None,
        distance: float | None = None,
        on_arrive: Callable[[Any], Any] | None = None,
        blend: BlendPlayback | None = None,
        forward: str | None = None,
        radius: float | None = None,
        height: float | None = None,
        step: float | None = None,
        slope: float | None = None,
        avoid: bool | None = None,
    ) -> Any:
        """Go to an object or a point, or flee from it, and return the `Agent`. None stops it.

        What is left out is as the object's Navigation panel has it.
        """
        self._check()
        runtime, entity, name = self._runtime, self._entity, self.name
        if target is None:
            return runtime.navigation.stop(entity)
        if not runtime.table.active[entity.slot]:
            raise InvalidValueError(f'"{name}" is hidden, so it goes nowhere; its copies can')
        given = {
            "mode": None if mode is None else checked_choice(name, "mode", mode, _MODES).upper(),
            "speed": speed, "acceleration": acceleration, "turn_speed": turn_speed,
            "distance": distance, "forward": forward, "avoid": avoid,
            "radius": radius, "height": height,
        }  # fmt: skip
        settings = {
            k: NAVIGATION_FIELDS[k].checked(name, k, e) for k, e in given.items() if e is not None
        }
        checked_size(runtime, name, None, None, step, slope)
        if not (blend is None or isinstance(blend, BlendPlayback)):
            wanted = "what play_blend() returned"
            raise InvalidValueError(f'"{name}": blend must be {wanted}, not {blend!r:.80}')
        own, blend = (
            entity.definition.settings.navigation or _PLAIN,
            blend or runtime.navigation.stored.blends.get(entity),
        )
        order = Order(own._replace(**settings), step, slope, self._arrival(on_arrive), blend)
        checked = _checked_target(runtime, entity, target)
        runtime.navigation.start(entity, checked, order)
        runtime.navigation.stored.release(entity)
        return self.agent

    @property
    def agent(self) -> Agent | None:
        """What `navigate` or its Navigation panel has started, until that stops."""
        self._check()
        self._runtime.navigation.start_stored()
        if not (record := self._runtime.navigation.agents.records.get(self._entity)):
            return None
        if not isinstance(record.handle, Agent):
            record.handle = Agent(self._runtime, record)
        return record.handle

    def _arrival(self, function: Any) -> Callable[[], None] | None:
        if function is None:
            return None
        if not callable(function):
            raise InvalidValueError(
                f'"{self.name}": on_arrive must be a function, not {function!r}'
            )
        owner = self._runtime.owner
        call = owner.script_callback(self.name, "on_arrive", function)

        def on_arrive() -> None:
            try:
                call(self)
            except Exception as error:  # Not a script's, which has been logged.
                owner.raise_later(error)

        return on_arrive


def _checked_target(runtime: RuntimeScene, agent: Entity, given: Any) -> Entity | Floats:
    name = agent.definition.name
    target = entity_or_point(runtime, name, "target", given)
    if target is agent:
        raise InvalidValueError(f'"{name}" cannot be its own target')
    return target
