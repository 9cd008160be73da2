"""The bricks of one object in play, their links and the object's state."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...blend.settings.bricks import KINDS, Logic
from ...blend.settings.fields import STATE_COUNT
from ...core.checks import checked_bits
from ...scene.entities.table import Entity, Group
from ...scene.objects import GameObject, object_at
from .brick import CLASSES
from .controllers import SCA_IController

if TYPE_CHECKING:
    from .scheduler import Bricks


class ObjectBricks:
    def __init__(
        self, bricks: Bricks, entity: Entity, original: ObjectBricks | None = None
    ) -> None:
        """Make its bricks. A copy takes `original`'s current settings, but the stored state."""
        self.bricks, self.entity = bricks, entity
        self.obj: GameObject = object_at(bricks.level.runtime, entity.slot)
        logic = entity.definition.settings.logic or Logic()
        self.state = logic.state
        inherited = original._groups[-1:] if original else ()
        # Where the objects that its bricks name are looked for: its own spawn or instance first.
        self._groups: tuple[Group, ...] = (entity.group, entity.group.host, *inherited)
        self.of: dict[str, dict[str, Any]] = {category: {} for category in KINDS}
        self.linked_from: dict[SCA_IController, None] = {}  # Those of other objects.
        self.walked_at = -1  # The last tick in which a Motion actuator set its character's walk.
        self._is_linked = self._has_started = False
        self._suspended_state: int | None = None
        for priority, stored in enumerate(logic.bricks):
            if original:
                values = vars(original.of[stored.category][stored.name]._settings)
            else:
                fields = KINDS[stored.category][stored.kind].fields
                values = {name: field.default for name, field in fields.items()} | stored.values
            key = stored.category, stored.kind
            kind = CLASSES.get((*key, stored.values.get("mode"))) or CLASSES[*key, ""]
            self.of[stored.category][stored.name] = kind(self, stored, values, priority)

    def find(self, obj: Any, prefers_own_group: bool = True) -> Entity | None:
        """The entity that a Blender object stands for here. It may have ended."""
        runtime = self.bricks.level.runtime
        definition, groups = runtime.converted.definitions.get(obj), (*self._groups, runtime.main)
        found = [each.entities[definition] for each in groups if definition in each.entities]
        return found[0 if prefers_own_group else -1] if found else None

    def start(self) -> None:
        self.link()
        self._has_started = True
        self.set_state(self.state)

    def link(self) -> None:
        if self._is_linked:
            return
        self._is_linked = True
        for controller in self.of["CONTROLLER"].values():
            for end in self.bricks.links.get((self.entity.definition.object, controller.name), ()):
                is_own = end.object == self.entity.definition.object
                entity = self.entity if is_own else self.find(end.object)
                if entity and not entity.alive:
                    continue
                other = entity and self.bricks.bricks_of(entity)
                if not other or (brick := other.of[end.category].get(end.name)) is None:
                    why = "has no such brick" if other else "is not in the scene"
                    what = f'the {end.category.lower()} "{end.name}" of "{end.object.name}"'
                    controller._report(f"is linked to {what}, which {why}")
                    continue
                is_sensor = end.category == "SENSOR"
                (controller._sensors if is_sensor else controller._actuators).append(brick)
                if other is not self:
                    other.linked_from[controller] = None

    def set_state(self, state: Any) -> None:
        """Switch controllers: on before off, so that a sensor of both goes on as it is."""
        self.state = int(checked_bits(self.obj.name, "state", state, STATE_COUNT))
        controllers = self.of["CONTROLLER"].values() if self._has_started else ()
        for is_on in (True, False):
            for controller in controllers:
                if bool(controller.state & self.state) == is_on:
                    controller._switch(is_on)

    def suspend(self, is_suspended: bool) -> None:
        """Leave every state, or go back to those that it was in."""
        if is_suspended and self._suspended_state is None:
            self._suspended_state = self.state
            self.set_state(0)
        elif not is_suspended and self._suspended_state is not None:
            self.set_state(self._suspended_state)
            self._suspended_state = None

    def remove(self) -> None:
        own = [brick for bricks in self.of.values() for brick in bricks.values()]
        for controller in self.of["CONTROLLER"].values():
            controller._switch(False)
            for brick in (*controller._sensors, *controller._actuators):
                brick._owner.linked_from.pop(controller, None)
        for controller in self.linked_from:
            for brick in own:
                controller._drop(brick)
        for brick in own:
            brick._on_removed()
        self.entity.on_property = None
