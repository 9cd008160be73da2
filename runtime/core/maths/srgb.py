"""The sRGB curve, for colours from 0 to 1."""

from typing import Any

import numpy as np


def encoded(linear: Any) -> Any:
    linear = np.clip(linear, 0.0, 1.0)
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def decoded(shown: Any) -> Any:
    shown = np.clip(shown, 0.0, 1.0)
    return np.where(shown < 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)


def premultiplied(pixels: Any) -> Any:
    """Bytes of sRGB with straight alpha, as linear floats that can be filtered and blended."""
    alpha = pixels[..., 3:].astype(np.float32) / 255
    colour = decoded(np.arange(256) / 255).astype(np.float32)[pixels[..., :3]]
    return np.concatenate([colour * alpha, alpha], -1)
