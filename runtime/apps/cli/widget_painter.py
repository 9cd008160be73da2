"""Drawing the UI's draw list over a picture, with no GPU. It blends as the window does."""

from pathlib import Path
from typing import Any

import numpy as np

from ...core.maths.srgb import decoded, premultiplied
from ...session.ui.draw_list import Box, Shape, Text
from .text_masks import text_masks


def paint_widgets(pixels: Any, shapes: list[Shape], folder: Path) -> None:
    """`pixels` are (height, width, 4) from the top, linear and premultiplied."""
    height, width = pixels.shape[:2]
    masks = text_masks([each for each in shapes if isinstance(each, Text)], width, folder)
    for shape in shapes:
        if isinstance(shape, Text):
            top, mask = next(masks)
            rows, columns = _clipped(top, len(mask), height), np.arange(width)
            cover = mask[rows - top, :, None]
        else:
            left, top, across, down = shape.rect
            rows, columns = _clipped(top, down, height), _clipped(left, across, width)
            cover = _cover(shape, columns - left + 0.5, rows - top + 0.5)
        alpha, part = shape.color[3], np.ix_(rows, columns)
        front = cover * np.append(decoded(shape.color[:3]) * alpha, alpha)
        pixels[part] = front + pixels[part] * (1 - front[..., 3:])


def _clipped(start: int, count: int, limit: int) -> Any:
    return np.arange(max(0, start), min(start + count, limit))


def _cover(box: Box, x: Any, y: Any) -> Any:
    """How much a box covers the pixels with these centres, times its picture."""
    _, _, width, height = box.rect
    past_x = (abs(x - width / 2) - width / 2 + box.radius)[None, :]
    past_y = (abs(y - height / 2) - height / 2 + box.radius)[:, None]
    corner = np.hypot(np.maximum(past_x, 0), np.maximum(past_y, 0))
    inside = box.radius - corner - np.minimum(np.maximum(past_x, past_y), 0)
    cover = np.clip(inside + 0.5, 0, 1)
    if box.border:
        cover *= np.clip(box.border - inside + 0.5, 0, 1)
    if box.picture is None:
        return cover[..., None]
    texels = premultiplied(box.picture.mipmap(width, height))
    texels = _sampled(_sampled(texels, y / height).swapaxes(0, 1), x / width).swapaxes(0, 1)
    return texels * cover[..., None]


def _sampled(rows: Any, shares: Any) -> Any:
    """Rows interpolated at those shares of the way through them."""
    at = np.clip(shares * len(rows) - 0.5, 0, len(rows) - 1)
    low = at.astype(int)
    weight = (at - low).astype(np.float32)[:, None, None]
    return rows[low] * (1 - weight) + rows[np.minimum(low + 1, len(rows) - 1)] * weight
