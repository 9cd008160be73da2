"""Telling a closed mesh that is a room from one that is a block."""

import numpy as np

from ..arrays import Floats, Ints
from ..maths.matrices import affine_inverse, transformed_boxes
from .shells import Shells

_SMALLEST = np.array((1.5, 2.0, 2.0))  # In metres, by size: what is smaller is never walked in.


def large_shells(shape: Shells, scale: Floats) -> Ints:
    """Those that could be rooms."""
    sizes = np.sort((shape.boxes[:, 1] - shape.boxes[:, 0]) * scale)
    return np.flatnonzero((sizes > _SMALLEST).all(axis=1))


def is_room(boxes: Floats, room: int, place: Floats, contents: Floats) -> bool:
    """Whether a shell has other things in it: another shell, or one of the boxes in `contents`."""
    low, high = boxes[room]
    if ((boxes[:, 0] > low) & (boxes[:, 1] < high)).all(axis=1).any():
        return True
    matrix = np.vstack((place, (0.0, 0.0, 0.0, 1.0)))[None]
    outer = transformed_boxes(matrix, boxes[None, room])[0][..., None]
    is_within = (contents[0, :2] > outer[0, :2] + 0.01) & (contents[1, :2] < outer[1, :2] - 0.01)
    inner = contents[..., is_within[0] & is_within[1]]
    inner = inner[..., inner[1, 2] < outer[1, 2]]
    inverse = affine_inverse(matrix)[0]
    centres = inner.mean(axis=0).T @ inverse[:3, :3].T + inverse[:3, 3]
    return bool(((centres >= low) & (centres < high)).all(axis=1).any())
