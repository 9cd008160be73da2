"""The present value of whatever is animated, other than transforms. Nothing is stored per tick."""

from typing import Any

import numpy as np

from ...blend.convert.animation import Animation
from ...blend.convert.channel import Channel
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.parts import all_parts, is_material, split_material
from ...core.arrays import Floats
from ..entities.context import Context
from ..entities.table import Entity, Group
from ..entities.value_writer import Sample
from ..evaluation.solver import DepsgraphSolver

_NOTHING = Sample([], np.empty(0))


class AnimatedValues:
    """An entity with a player gets its values from that, apart from the driven ones."""

    def __init__(self, context: Context) -> None:
        self._context, self.depsgraph_solver = context, DepsgraphSolver(context, self.supplied)
        self._with_materials: dict[ObjectDef, Animation | None] = {}

    def whole_animation(self, definition: ObjectDef) -> Animation | None:
        """With its materials', which most objects share and so leave to the game's own clock."""
        if definition not in self._with_materials:
            reader = self._context.converted.animations
            self._with_materials[definition] = reader.read(
                definition.object, all_parts(definition.object)
            )
        return self._with_materials[definition]

    def forget(self, blocks: set[Any]) -> None:
        for definition in [each for each in self._with_materials if each.object in blocks]:
            del self._with_materials[definition]

    def on_timeline(self, block: Any, animation: Animation | None, group: Group) -> Sample:
        if animation is None:
            return _NOTHING
        return Sample(
            animation.channels, self._numbers(block, animation, group, animation.channels)
        )

    def supplied(self, entity: Entity) -> Sample:
        """What a proxy whose own actions have been stopped must be given."""
        if entity.player:
            return Sample(entity.player.keys, entity.player.values())
        return self.on_timeline(entity.definition.object, entity.definition.animation, entity.group)

    def for_display(self, entity: Entity) -> list[Sample]:
        """Always two, so that each has a writer of its own."""
        block, group = entity.definition.object, entity.group
        if not (entity.player or group.start_tick):
            return [self.supplied(entity), _NOTHING]
        animation = self.whole_animation(entity.definition)
        if not entity.player:
            return [self.on_timeline(block, animation, group), _NOTHING]
        driven = animation.driven if animation else _NOTHING.keys
        numbers = self._from_blender(block, group, driven) if driven else _NOTHING.numbers
        return [self.supplied(entity), Sample(driven, numbers)]

    def value(self, entity: Entity, channel: Channel, otherwise: Any = None) -> Any:
        """`otherwise` if nothing animates it."""
        definition = entity.definition
        animation = (
            self.whole_animation(definition) if is_material(channel.part) else definition.animation
        )
        if entity.player and not (animation and channel in animation.driven):
            number = entity.player.value(channel)
            return otherwise if number is None else _described(entity.player.keys, channel, number)
        return self.value_on_timeline(
            definition.object, animation, entity.group, channel, otherwise
        )

    def value_on_timeline(
        self,
        block: Any,
        animation: Animation | None,
        group: Group,
        channel: Channel,
        otherwise: Any,
    ) -> Any:
        if animation is None or channel not in animation.channels:
            return otherwise
        (number,) = self._numbers(block, animation, group, [channel]).tolist()
        return _described(animation.channels, channel, number)

    def _numbers(
        self, block: Any, animation: Animation, group: Group, channels: list[Channel]
    ) -> Floats:
        """The keyed channels must come first."""
        clock, keyed = self._context.clock, animation.keyed
        curves = np.array([keyed[each] for each in channels if each in keyed], np.intp)
        frames = np.full(len(curves), clock.frame(group.start_tick) * clock.remap)
        numbers = self._context.curve_table.evaluate(curves, frames)
        if left := channels[len(curves) :]:
            return np.concatenate((numbers, self._from_blender(block, group, left)))
        return numbers

    def _from_blender(self, block: Any, group: Group, keys: list[Any]) -> Floats:
        owners = {split_material(block, getattr(key, "part", ()))[0]: None for key in keys}
        return self.depsgraph_solver.evaluate(group, owners).evaluator.read(block, keys)


def _described(known: list[Any], channel: Channel, number: float) -> Any:
    """A channel made by hand equals the real one, but lacks its kind and limits."""
    described: Channel = known[known.index(channel)]
    return described.value_of(number)
