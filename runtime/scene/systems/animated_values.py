"""The current values of what is animated, other than transforms. They are computed on request."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...blend.convert.animation import Animation, Key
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
    def __init__(self, context: Context) -> None:
        self._context, self.depsgraph_solver = context, DepsgraphSolver(context, self._undriven)
        self._with_materials: dict[ObjectDef, Animation | None] = {}

    def whole_animation(self, definition: ObjectDef) -> Animation | None:
        """Its animation with its materials', which unspawned objects leave to the game's clock."""
        if definition not in self._with_materials:
            reader, obj = self._context.converted.animations, definition.object
            self._with_materials[definition] = reader.read(obj, all_parts(obj))
        return self._with_materials[definition]

    def forget(self, blocks: set[Any]) -> None:
        for definition in [each for each in self._with_materials if each.object in blocks]:
            del self._with_materials[definition]

    def on_timeline(self, block: Any, animation: Animation | None, group: Group) -> Sample:
        if animation is None:
            return _NOTHING
        channels = animation.channels
        return Sample(channels, self._numbers(block, animation, group, channels))

    def for_proxy(self, entity: Entity) -> Sample:
        """The values to write to a proxy whose own actions have been stopped."""
        if entity.player:
            return Sample(entity.player.keys, entity.player.values())
        return self.on_timeline(entity.definition.object, entity.definition.animation, entity.group)

    def last(self, entity: Entity) -> Sample:
        """The values that it keeps once it is destroyed, those of its drivers included."""
        sample, animation = self.for_proxy(entity), entity.definition.animation
        driven = [key for key in animation.driven if isinstance(key, Channel)] if animation else []
        if not (entity.player and driven):
            return sample
        values = dict(zip(sample.keys, sample.numbers, strict=True))
        numbers = self._from_blender(entity.definition.object, entity.group, driven)
        values |= zip(driven, numbers, strict=True)
        return Sample(list(values), np.array(list(values.values())))

    def _undriven(self, entities: list[Entity]) -> list[Sample]:
        """`for_proxy` for each, without what the proxy's own drivers give it."""
        clock, samples = self._context.clock, {}
        alike: dict[ObjectDef, list[Entity]] = {}
        for entity in entities:
            if not entity.player:
                alike.setdefault(entity.definition, []).append(entity)
        for definition, copies in alike.items():
            if animation := definition.animation:
                keys, keyed = animation.undriven, animation.keyed
                curves = np.array(
                    [row for key, row in keyed.items() if not isinstance(key, int)], np.intp
                )
                frames = clock.frames(np.array([each.group.start_tick for each in copies]))
                pairs = np.tile(curves, len(copies)), np.repeat(frames * clock.remap, len(curves))
                rows = self._context.curve_table.evaluate(*pairs).reshape(len(copies), len(curves))
                for entity, numbers in zip(copies, rows, strict=True):
                    if layered := keys[len(curves) :]:
                        rest = self._from_blender(definition.object, entity.group, layered)
                        numbers = np.concatenate((numbers, rest))
                    samples[entity] = Sample(keys, numbers)
        return [samples.get(each) or self.for_proxy(each) for each in entities]

    def for_display(self, entity: Entity) -> list[Sample]:
        """The values to show: always two samples, so that each has a writer of its own."""
        block, group = entity.definition.object, entity.group
        if not (entity.player or group.start_tick):
            return [self.for_proxy(entity), _NOTHING]
        animation = self.whole_animation(entity.definition)
        if not entity.player:
            return [self.on_timeline(block, animation, group), _NOTHING]
        driven = animation.driven if animation else _NOTHING.keys
        numbers = self._from_blender(block, group, driven) if driven else _NOTHING.numbers
        return [self.for_proxy(entity), Sample(driven, numbers)]

    def value(self, entity: Entity, channel: Channel, default: Any = None) -> Any:
        """A channel's value: by its driver, else the player, else the timeline, else `default`."""
        definition, player = entity.definition, entity.player
        of_material = is_material(channel.part)
        animation = self.whole_animation(definition) if of_material else definition.animation
        if player and not (animation and channel in animation.driven):
            number = player.value(channel)
            return default if number is None else _typed_value(player.keys, channel, number)
        return self.value_on_timeline(definition.object, animation, entity.group, channel, default)

    def value_on_timeline(
        self, block: Any, animation: Animation | None, group: Group, channel: Channel, default: Any
    ) -> Any:
        if animation is None or channel not in animation.channels:
            return default
        (number,) = self._numbers(block, animation, group, [channel]).tolist()
        return _typed_value(animation.channels, channel, number)

    def _numbers(
        self, block: Any, animation: Animation, group: Group, channels: list[Channel]
    ) -> Floats:
        """The channels' values at the group's frame. The keyed channels must come first."""
        clock, keyed = self._context.clock, animation.keyed
        curves = np.array([keyed[each] for each in channels if each in keyed], np.intp)
        frames = np.full(len(curves), clock.frame(group.start_tick) * clock.remap)
        numbers = self._context.curve_table.evaluate(curves, frames)
        if left := channels[len(curves) :]:
            return np.concatenate((numbers, self._from_blender(block, group, left)))
        return numbers

    def _from_blender(self, block: Any, group: Group, keys: Sequence[Key]) -> Floats:
        owners = {split_material(block, getattr(key, "part", ()))[0]: None for key in keys}
        return self.depsgraph_solver.evaluate(group, owners).evaluator.read(block, keys)


def _typed_value(known: list[Any], channel: Channel, number: float) -> Any:
    """A number as the known channel's value. An equal one made by hand lacks kind and limits."""
    return known[known.index(channel)].value_of(number)
