"""Reading back a picture that Blender has written."""

from typing import Any

import bpy
import numpy as np


def load_pixels(path: str) -> tuple[Any, Any]:
    """A new image data-block, and its (height, width, 4) pixels from the bottom."""
    image: Any = bpy.data.images.load(path)
    width, height = image.size
    pixels = np.empty((height, width, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return image, pixels
