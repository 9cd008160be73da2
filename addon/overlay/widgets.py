"""Drawing the UI's draw list in a region."""

import weakref
from typing import Any

import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...runtime.core.maths.srgb import decoded, premultiplied
from ...runtime.session.ui.assets import Picture
from ...runtime.session.ui.draw_list import Box, Shape, Text
from .shapes import quad_shader

_gpu: Any = gpu  # For what its stubs get wrong.
# `inside` is the distance from a rounded rectangle's edge. The screenshot's painter has the same.
_FRAGMENT = """
void main() {
    vec2 size = abs(box.zw - box.xy);
    vec2 past = abs(uv - 0.5) * size - size / 2.0 + edge.x;
    float inside = edge.x - length(max(past, 0.0)) - min(max(past.x, past.y), 0.0);
    float cover = clamp(inside + 0.5, 0.0, 1.0);
    if (edge.y > 0.0) cover *= clamp(edge.y - inside + 0.5, 0.0, 1.0);
    vec2 texel = 0.5 / vec2(textureSize(image, 0));
    colour = texture(image, clamp(uv, texel, 1.0 - texel)) * tint * cover;
}
"""
_WHITE = Picture(np.full((1, 1, 4), 255, np.uint8))


class WidgetPainter:
    """Owns the shader, and a texture for each picture for as long as a game has that."""

    def __init__(self) -> None:
        self._shader: Any = None
        self._batch: Any = None
        self._textures: weakref.WeakKeyDictionary[Picture, Any] = weakref.WeakKeyDictionary()

    def draw(self, shapes: list[Shape], left: int, top: int, size: tuple[int, int]) -> None:
        """Draw into a rectangle of the region, whose pixels count up from the bottom."""
        before = _gpu.state.scissor_get()
        _gpu.state.scissor_test_set(True)
        _gpu.state.scissor_set(left, top - size[1], *size)
        try:
            for shape in shapes:
                if isinstance(shape, Text):
                    font = shape.font.select(shape.size)
                    blf.color(font, *shape.color)
                    blf.position(font, left + shape.x, top - shape.y, 0)
                    blf.draw(font, shape.text)
                else:
                    self._draw_box(shape, left + shape.rect.left, top - shape.rect.top)
        finally:
            _gpu.state.scissor_set(*before)
            _gpu.state.scissor_test_set(False)
            gpu.state.blend_set("NONE")

    def close(self) -> None:
        self._shader = self._batch = None
        self._textures.clear()

    def _draw_box(self, box: Box, left: int, top: int) -> None:
        if self._shader is None:
            self._shader = quad_shader(_FRAGMENT, tint="VEC4", edge="VEC2")
            corners = (0, 0), (1, 0), (0, 1), (1, 1)
            self._batch = batch_for_shader(self._shader, "TRI_STRIP", {"corner": corners})
        shader, (_, _, width, height), alpha = self._shader, box.rect, box.color[3]
        texture = self._texture(box.picture or _WHITE, width, height)
        shader.bind()
        transform = gpu.matrix.get_projection_matrix() @ gpu.matrix.get_model_view_matrix()
        shader.uniform_float("transform", transform)
        shader.uniform_float("box", (left, top, left + width, top - height))
        shader.uniform_float("tint", (*(decoded(box.color[:3]) * alpha), alpha))
        shader.uniform_float("edge", (box.radius, box.border))
        shader.uniform_sampler("image", texture)
        gpu.state.blend_set("ALPHA_PREMULT")
        self._batch.draw(shader)

    def _texture(self, picture: Picture, width: int, height: int) -> Any:
        pixels, textures = picture.mipmap(width, height), self._textures.setdefault(picture, {})
        if (size := pixels.shape[1::-1]) not in textures:
            data = _gpu.types.Buffer("FLOAT", pixels.size, premultiplied(pixels).ravel())
            textures[size] = _gpu.types.GPUTexture(size, format="RGBA16F", data=data)
        return textures[size]
