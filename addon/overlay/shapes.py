"""Lines and rectangles, in whatever space is being drawn."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from .lines import Colour, Lines

Size = tuple[float, float]

# How much nearer a line on a surface is drawn: a share of its distance, or of the clipping range.
_NEARER, _NEARER_IF_ORTHOGRAPHIC = 0.004, 2e-5
_HIDDEN_ALPHA = 0.2
_VERTEX = """
void main() {
    uv = corner;
    gl_Position = transform * vec4(mix(box.xy, box.zw, corner), 0.0, 1.0);
}
"""


@contextlib.contextmanager
def pushed_matrices() -> Iterator[None]:
    stacks: Any = gpu.matrix
    with stacks.push_pop(), stacks.push_pop_projection():
        yield


def draw_lines(all_lines: list[Lines], size: Size) -> None:
    wrote_depth: Any = gpu.state.depth_mask_get()
    gpu.state.depth_mask_set(False)  # Or a hidden line, once drawn faintly, would count as seen.
    for lines in all_lines:
        with pushed_matrices():
            if lines.matrix is not None:
                gpu.matrix.multiply_matrix(Matrix(lines.matrix.tolist()))
            if lines.is_filled:
                _bring_nearer()
                gpu.state.depth_test_set("LESS_EQUAL")
                _draw(
                    gpu.shader.from_builtin("UNIFORM_COLOR"),
                    "TRIS",
                    lines.ends,
                    lines.colour,
                    lines.batch,
                )
                continue
            if lines.is_on_surface:
                _bring_nearer()
                gpu.state.depth_test_set("GREATER")
                stroke(lines.ends, (*lines.colour[:3], _HIDDEN_ALPHA), 1.0, size, lines.batch)
            gpu.state.depth_test_set("NONE" if lines.is_in_front else "LESS_EQUAL")
            stroke(lines.ends, lines.colour, lines.width, size, lines.batch)
    gpu.state.depth_test_set("NONE")
    gpu.state.depth_mask_set(wrote_depth)


def _bring_nearer() -> None:
    projection: Any = gpu.matrix.get_projection_matrix()
    is_orthographic = projection[3][3] != 0.0
    projection[2][3] += -_NEARER_IF_ORTHOGRAPHIC if is_orthographic else _NEARER * projection[2][3]
    gpu.matrix.load_projection_matrix(projection)


def stroke(
    ends: Any, colour: Colour, width: float, size: Size, batch: list[Any] | None = None
) -> None:
    """Draw lines into a target of that `size`. `batch` caches their copy on the GPU."""
    context: Any = bpy.context
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", size)
    shader.uniform_float("lineWidth", width * context.preferences.system.ui_scale)
    _draw(shader, "LINES", ends, colour, batch)


def _draw(shader: Any, kind: Any, ends: Any, colour: Colour, batch: list[Any] | None) -> None:
    shader.uniform_float("color", colour)
    gpu.state.blend_set("ALPHA")
    batch = [] if batch is None else batch
    if not batch:
        points: Any = np.ascontiguousarray(ends, np.float32).reshape(-1, 3)
        batch.append(batch_for_shader(shader, kind, {"pos": points}))
    batch[0].draw(shader)
    gpu.state.blend_set("NONE")


def fill(box: Sequence[float], colour: Colour) -> None:
    left, bottom, right, top = box
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    gpu.state.blend_set("ALPHA")
    corners = (left, bottom), (right, bottom), (left, top), (right, top)
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
    gpu.state.blend_set("NONE")


def quad_shader(fragment: str, **constants: str) -> Any:
    """A shader that fills `box` from `image`, and has those further constants, by their type."""
    types: Any = gpu.types
    between, info = types.GPUStageInterfaceInfo("playgraph_quad"), types.GPUShaderCreateInfo()
    between.smooth("VEC2", "uv")
    for name, kind in ({"transform": "MAT4", "box": "VEC4"} | constants).items():
        info.push_constant(kind, name)
    info.sampler(0, "FLOAT_2D", "image")
    info.vertex_in(0, "VEC2", "corner")
    info.vertex_out(between)
    info.fragment_out(0, "VEC4", "colour")
    info.vertex_source(_VERTEX)
    info.fragment_source(fragment)
    return gpu.shader.create_from_info(info)
