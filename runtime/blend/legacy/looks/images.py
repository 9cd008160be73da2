"""The images of an old game: finding them, and looking them up as the old engine did."""

from typing import Any

import numpy as np

from ...convert.report import Report
from ..blocks import Blocks
from .graph import Graph, Value
from .model import Texture
from .shaders import from_srgb, sky_towards, to_srgb

_FLOAT_FORMATS = ".exr", ".hdr"
_X, _Y, _Z, _NEG_X, _NEG_Y, _NEG_Z = map(tuple, [*np.eye(3).tolist(), *(-np.eye(3)).tolist()])
# The tiles of a cube map, by rows from the bottom: the axis that each faces, its right and its up.
_TILES = (
    (_NEG_Z, _X, _Y), (_Z, _X, _NEG_Y), (_Y, _X, _Z),
    (_NEG_X, _Y, _Z), (_NEG_Y, _NEG_X, _Z), (_X, _NEG_Y, _Z),
)  # fmt: skip


class Images:
    def __init__(self, blocks: Blocks, report: Report) -> None:
        self._blocks, self._report = blocks, report
        self._is_data: dict[Any, bool] = {}  # Of each that is used.

    @property
    def used(self) -> list[Any]:
        return list(self._is_data)

    def find(self, texture: Texture, user: Any, is_data: bool = False) -> Any:
        """A texture's image, or None with a line in the report."""
        if texture.is_cube_map and texture.is_rendered:
            problem = f'its realtime cube map "{texture.ref.name}" reflects only the sky'
            self._report.add(user, problem, "Use a Glossy BSDF and a light probe")
        if texture.is_tiled:
            problem = f'it shows the whole of "{texture.ref.name}", and not one of its tiles'
            self._report.add(user, problem, "Pick the tile with a Mapping node")
        found = self._blocks.find(texture.image or texture.ref)
        if found is None:
            problem = f'its texture "{texture.ref.name}" is not in the file'
            self._report.add(user, problem, "Choose another image")
            return None
        image = found if texture.image else getattr(found, "image", None)
        if image and image not in self._is_data:
            self._is_data[image] = is_data
            if image.source != "GENERATED" and not image.filepath.lower().endswith(_FLOAT_FORMATS):
                image.colorspace_settings.name = "Non-Color" if is_data else "sRGB"
            if image.alpha_mode == "STRAIGHT":  # Or what is transparent would be black.
                image.alpha_mode = "CHANNEL_PACKED"
        return image

    def sample(
        self, graph: Graph, image: Any, texture: Texture, at: Value, is_data: bool = False
    ) -> tuple[Value, Value]:
        """The colour, linear unless it is data, and the alpha. A cube map takes a direction."""
        if texture.is_cube_map and texture.is_rendered:
            return sky_towards(graph, at), 1.0
        if texture.is_cube_map:
            at = graph.group("BGE Cube Map", {"Direction": None}, _in_cube_map, {"Direction": at})
        color, alpha = graph.node(
            "TexImage",
            {0: at},
            image=image,
            interpolation="Linear" if texture.is_smooth else "Closest",
            extension="EXTEND" if texture.is_clamped else "REPEAT",
        )
        if is_data != self._is_data[image]:
            color = (to_srgb if is_data else from_srgb)(graph, color)
        return color, alpha


def _in_cube_map(graph: Graph, inputs: dict[str, Value]) -> Value:
    x, y, z = graph.node("SeparateXYZ", {0: graph.vector("ABSOLUTE", inputs["Direction"])})
    longest = graph.math("MAXIMUM", graph.math("MAXIMUM", x, y), z)
    on_cube, at = graph.vector("DIVIDE", inputs["Direction"], longest), (0.0, 0.0, 0.0)
    for index, axes in enumerate(_TILES):
        facing, right, up = (graph.vector("DOT_PRODUCT", on_cube, axis) for axis in axes)
        centre = (index % 3 + 0.5) / 3, (index // 3 + 0.5) / 2, 0.0
        within = graph.node("CombineXYZ", {0: right, 1: up})[0]
        # A little less than the tile, so that its neighbours do not bleed in.
        place = graph.vector("MULTIPLY_ADD", within, (0.498 / 3, 0.498 / 2, 0.0), centre)
        at = graph.mix("MIX", graph.math("GREATER_THAN", facing, 0.9999), at, place)
    return at
