"""The baked scene's world. A scene cannot change worlds in time, but a game can change scenes."""

from typing import Any

import numpy as np

from ...blend.convert.channel import Channel, channels_at
from .context import BakeContext
from .objects import BakedObjects
from .samples import Segment


def assign_world(bake: BakeContext, segments: dict[Segment, BakedObjects]) -> None:
    samples = bake.samples
    worlds: Any = {each: each.world and bake.originals.blocks.get(each.world) for each in segments}
    if (leading := next((each for each in segments if worlds[each]), None)) is None:
        return
    objects, world, copies = segments[leading], worlds[leading], segments[leading].copies
    columns = copies.shared_values(world, 0, samples.last_tick)
    ends = [*(each.first_tick for each in samples.segments[1:]), samples.last_tick + 1]
    for segment, end in zip(samples.segments, ends, strict=True):
        other = worlds[segment]
        if other == world:
            continue
        if not (plain_channels(world) and (other is None or plain_channels(other))):
            problem = f'it is baked with the world "{world.name}", since a scene has only one'
            bake.report.add(segment.scene.name, problem, "Render its frames with its own world")
            continue
        theirs = _plain_values(objects, other, segment.first_tick, end - 1)
        for channel, numbers in zip(plain_channels(world), theirs, strict=True):
            columns.setdefault(channel, np.full(samples.last_tick + 1, np.nan))
            columns[channel][segment.first_tick : end] = numbers
    find = objects.finder()
    copy = copies.fresh(world, 0, columns, find) if columns else copies.ids.shared(world, find)
    bake.scene.world = copy


def plain_channels(world: Any) -> list[Channel]:
    """The channels of red, green, blue and strength, if the world is nothing but one colour."""
    output = world.node_tree and world.node_tree.get_output_node("ALL")
    links = [link for socket in output.inputs for link in socket.links] if output else []
    if len(links) != 1 or (node := links[0].from_node).type != "BACKGROUND":
        return []
    if any(socket.is_linked for socket in node.inputs):
        return []
    found = [channels_at(("node_tree",), each, "default_value", False) for each in node.inputs[:2]]
    return found[0][:3] + found[1]


def _plain_values(objects: BakedObjects, world: Any, first: int, last: int) -> list[Any]:
    if world is None:
        return [0.0] * 4
    animated = objects.copies.shared_values(world, first, last)
    return [
        np.nan_to_num(animated.get(each, np.nan), nan=each.read(each.holder(world.node_tree)))
        for each in plain_channels(world)
    ]
