"""The authored transforms of many objects, read a whole property at a time."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InvalidValueError
from ...core.maths.channels import CHANNEL_COUNT, CHANNELS


class Transforms(NamedTuple):
    """The authored transforms, a row for each object."""

    channels: Floats
    rotation_modes: Ints
    parent_inverses: Floats


def read_transforms(objects: list[Any]) -> Transforms:
    everything = bpy.data.objects
    places = {obj: place for place, obj in enumerate(everything)}
    rows = np.array([places[obj] for obj in objects], np.intp)

    def read(name: str, width: int, dtype: Any = np.float32) -> Any:
        values = np.empty((len(places), width), dtype)
        everything.foreach_get(name, values.ravel())
        values = values[rows]
        if not np.isfinite(values).all():
            obj = objects[int(np.isfinite(values).all(axis=1).argmin())]
            raise InvalidValueError(f'"{obj.name}" cannot be played: its {name} is NaN or infinite')
        return values

    channels = np.zeros((len(objects), CHANNEL_COUNT))
    for name, columns in CHANNELS.items():
        channels[:, columns] = read(name, columns.stop - columns.start)
    inverses = read("matrix_parent_inverse", 16).reshape(-1, 4, 4).transpose(0, 2, 1)
    inverses[:, 3] = (0.0, 0.0, 0.0, 1.0)
    return Transforms(channels, read("rotation_mode", 1, np.int32)[:, 0], inverses.astype(float))
