"""Drawing a scene off screen, and compositing that image into the region."""

import itertools
from typing import Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ..viewport.layers import Layer
from .lines import Lines
from .proxy_camera import ProxyCamera
from .shapes import draw_lines, pushed_matrices, quad_shader

_gpu: Any = gpu  # For what its stubs get wrong.
# The image is in sRGB already and the region encodes what it is given, so this decodes it.
# What exceeds its alpha is light that is added to the picture behind.
_FRAGMENT = """
vec3 decoded(vec3 shown) {
    vec3 curved = pow((shown + 0.055) / 1.055, vec3(2.4));
    return mix(shown / 12.92, curved, step(vec3(0.04045), shown));
}
void main() {
    vec4 texel = texture(image, uv);
    vec3 covering = decoded(min(texel.rgb / max(texel.a, 1e-4), vec3(1.0))) * texel.a;
    colour = vec4(covering + decoded(max(texel.rgb - texel.a, 0.0)), texel.a);
}
"""


class Offscreens:
    """A buffer for each layer, since EEVEE keeps what it drew in the last frame."""

    def __init__(self) -> None:
        self._buffers: list[Any] = []
        self._shader: Any = None
        self.camera = ProxyCamera()

    def prepare(self, layers: list[Layer]) -> None:
        """Make the buffers. During a draw that would unbind the region's, and lose the frame."""
        before, self._buffers = self._buffers, []
        for layer, buffer in zip(
            layers, itertools.chain(before, itertools.repeat(None)), strict=False
        ):
            size = int(layer.box.width), int(layer.box.height)
            fits = buffer and (buffer.width, buffer.height) == size
            self._buffers.append(buffer if fits else _gpu.types.GPUOffScreen(*size))

    def draw(self, number: int, layer: Layer, scene: Any, lines: list[Lines]) -> None:
        context: Any = bpy.context
        region, buffer = context.region, self._buffers[number]
        if layer.matrices:
            view, projection = (Matrix(each.tolist()) for each in layer.matrices)
        else:
            view, projection = region.data.view_matrix.copy(), region.data.window_matrix.copy()
        with buffer.bind():
            _gpu.state.active_framebuffer_get().clear(color=(0.0, 0.0, 0.0, 0.0))
        with self.camera.matching(layer.view, context.space_data, region):
            buffer.draw_view3d(
                scene, scene.view_layers[0], context.space_data, region, view, projection,
                do_color_management=True, draw_background=layer.is_opaque,
            )  # fmt: skip
        if lines:
            with buffer.bind(), pushed_matrices():
                gpu.matrix.load_matrix(view)
                gpu.matrix.load_projection_matrix(projection)
                draw_lines(lines, (buffer.width, buffer.height))
        self._composite(buffer.texture_color, layer)

    def close(self) -> None:
        self._buffers, self._shader = [], None
        self.camera.close()

    def _composite(self, texture: Any, layer: Layer) -> None:
        shader = self._shader = self._shader or quad_shader(_FRAGMENT)
        shader.bind()
        transform = gpu.matrix.get_projection_matrix() @ gpu.matrix.get_model_view_matrix()
        shader.uniform_float("transform", transform)
        shader.uniform_float("box", layer.box)
        shader.uniform_sampler("image", texture)
        gpu.state.depth_test_set("NONE")
        gpu.state.blend_set("ALPHA_PREMULT")
        corners = (0, 0), (1, 0), (0, 1), (1, 1)
        batch_for_shader(shader, "TRI_STRIP", {"corner": corners}).draw(shader)
        gpu.state.blend_set("NONE")
