"""The baked scene's world. A scene cannot change worlds in time, but a game can change scenes."""

from typing import Any

import numpy as np

from ...blend.convert.channel import Channel, channels_at
from .context import BakeContext
from .curves import Columns
from .objects import BakedObjects
from .take import Act


def give_world(bench: BakeContext, acts: dict[Act, BakedObjects]) -> None:
    take = bench.take
    worlds: dict[Act, Any] = {act: bench.originals.blocks.get(act.world) for act in acts}  # type: ignore[arg-type]
    leading = next((act for act in acts if worlds[act]), None)
    if leading is None:
        return
    objects, world = acts[leading], worlds[leading]
    columns = objects.copies.shared_values(world, 0, take.last_tick)
    ends = [*(act.first_tick for act in take.acts[1:]), take.last_tick + 1]
    for act, end in zip(take.acts, ends, strict=True):
        other = worlds[act]
        if other == world:
            continue
        if not (plain_channels(world) and (other is None or plain_channels(other))):
            problem = f'it is baked with the world "{world.name}", since a scene has only one'
            take.report.add(act.scene.name, problem, "Render its frames with its own world")
            continue
        theirs = _plain_values(objects, other, act.first_tick, end - 1)
        for channel, numbers in zip(plain_channels(world), theirs, strict=True):
            columns.setdefault(channel, np.full(take.last_tick + 1, np.nan))
            columns[channel][act.first_tick : end] = numbers
    find = objects.finder()
    copies = objects.copies
    bench.scene.world = (
        copies.fresh(world, 0, columns, find) if columns else copies.shared(world, find)
    )


def plain_channels(world: Any) -> list[Channel]:
    """Red, green, blue and strength, if the world is nothing but one colour."""
    output = world.node_tree and world.node_tree.get_output_node("ALL")
    links = [link for socket in output.inputs for link in socket.links] if output else []
    if len(links) != 1 or (node := links[0].from_node).type != "BACKGROUND":
        return []
    if any(socket.is_linked for socket in node.inputs):
        return []
    colour, strength = (
        channels_at(("node_tree",), s, "default_value", False) for s in node.inputs[:2]
    )
    return colour[:3] + strength


def _plain_values(objects: BakedObjects, world: Any, first: int, last: int) -> list[Any]:
    if world is None:
        return [0.0] * 4
    animated: Columns = objects.copies.shared_values(world, first, last)
    return [
        np.nan_to_num(animated.get(each, np.nan), nan=each.read(each.holder(world.node_tree)))
        for each in plain_channels(world)
    ]
