"""The images of an old game: finding them, and looking them up as the old engine did."""

from typing import Any

from ...convert.report import Report
from ..blocks import Blocks
from .graph import Graph, Value
from .model import Texture
from .shaders import from_srgb, to_srgb

_FLOAT_FORMATS = ".exr", ".hdr"


class Images:
    def __init__(self, blocks: Blocks, report: Report) -> None:
        self._blocks, self._report = blocks, report
        self._is_data: dict[Any, bool] = {}  # Of each that is used.

    @property
    def used(self) -> list[Any]:
        return list(self._is_data)

    def find(self, texture: Texture, user: Any, is_data: bool = False) -> Any:
        """A texture's image, or None with a line in the report."""
        if texture.is_cube_map:
            problem = f'its cube map "{texture.ref.name}" is left out'
            self._report.add(user, problem, "Use an Environment Texture node")
            return None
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
        """The colour, which is linear unless it is data, and the alpha."""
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
