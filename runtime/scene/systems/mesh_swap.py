"""Gives an entity another mesh or text. The BVH, solver and display catch up when asked."""

from collections.abc import Callable
from typing import Any

from ...blend.convert.channel import Channel
from ...blend.convert.text import TEXT, as_body
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from .animated_values import AnimatedValues

_TEXT_CHANNEL = Channel((), "", TEXT, is_custom=True)


class MeshSwap(EntityController):
    def __init__(
        self, context: Context, values: AnimatedValues, on_swapped: Callable[[Entity], None]
    ) -> None:
        super().__init__(context.table)
        self._values, self._on_swapped = values, on_swapped
        self._animated: dict[Entity, None] = {}  # Their text is a timer, or has keys.
        self.edited: dict[Any, Any] = {}  # By mesh: the play copy that is used in its place.
        self.users: dict[Any, dict[Entity, None]] = {}  # By mesh: those that have been given it.

    def set_mesh(self, entity: Entity, mesh: Any, is_forced: bool = False) -> None:
        """`is_forced` tells the systems even if it has that mesh already."""
        mesh = self.edited.get(mesh, mesh)
        self._set(entity, None if mesh == entity.definition.object.data else mesh, is_forced)

    def set_text(self, entity: Entity, body: str, is_forced: bool = False) -> None:
        is_own = body == entity.definition.body and not entity.edited
        self._set(entity, None if is_own else body, is_forced)

    def forget(self, blocks: set[Any]) -> None:
        """Give each entity that has one of those meshes its own back."""
        for mesh in [each for each in self.users if each in blocks]:
            for entity in list(self.users[mesh]):
                self.set_mesh(entity, entity.definition.object.data)
            self.users.pop(mesh, None)

    def enter(self, entities: list[Entity]) -> None:
        for entity in entities:
            definition = entity.definition
            if definition.type == "FONT":
                is_keyed = definition.animation and _TEXT_CHANNEL in definition.animation.channels
                if self.table.active[entity.slot] and (is_keyed or TEXT in definition.timers):
                    self._animated[entity] = None
                    self._update_text(entity)
                elif entity.own_properties is None:
                    self.set_text(entity, as_body(definition.properties[TEXT]))
            elif entity.swapped_data is not None:
                self.users.setdefault(entity.swapped_data, {})[entity] = None
            elif self.edited and definition.type == "MESH":
                self.set_mesh(entity, definition.object.data)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities if self._animated or self.users else ():
            self._animated.pop(entity, None)
            self.users.get(entity.swapped_data, {}).pop(entity, None)

    def update(self, dt: float) -> None:
        for entity in self._animated:
            self._update_text(entity)

    def _update_text(self, entity: Entity) -> None:
        if TEXT in entity.properties:
            if TEXT in entity.definition.timers:
                value = self.table.timer(entity, TEXT)
            else:
                value = self._values.value(entity, _TEXT_CHANNEL)
            self.set_text(entity, as_body(value))

    def _set(self, entity: Entity, data: Any, is_forced: bool = False) -> None:
        if is_forced or data != entity.swapped_data:
            self.users.get(entity.swapped_data, {}).pop(entity, None)
            if not isinstance(data, str | None):
                self.users.setdefault(data, {})[entity] = None
            entity.swapped_data, self.table.is_swapped[entity.slot] = data, data is not None
            self._on_swapped(entity)
