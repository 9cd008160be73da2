"""One old material, with its slots and its ramp, as a shader and an alpha."""

from typing import Any, NamedTuple

from .graph import Graph, Value, is_constant
from .model import Material, Mode, Ramp
from .shaders import BLACK, WHITE, as_color, horizon, surface
from .slots import Canvas, apply_fixed_slots, apply_slots

MIX_TYPES = (
    "MIX", "ADD", "MULTIPLY", "SUBTRACT", "SCREEN", "DIVIDE", "DIFFERENCE", "DARKEN", "LIGHTEN",
    "OVERLAY", "DODGE", "BURN", "HUE", "SATURATION", "VALUE", "COLOR", "SOFT_LIGHT", "LINEAR_LIGHT",
)  # fmt: skip
_INTERPOLATIONS = "LINEAR", "EASE", "B_SPLINE", "CARDINAL", "CONSTANT"
_NO_LIGHTS, _NO_SHADERS, _NO_RAMPS = 1 << 6, 1 << 7, 1 << 9
_RAMP_OF_NORMAL = 2
_TYPICAL_LIGHT = 0.7
_FIXED_AMBIENT = 0.2  # OpenGL's default, which the engine never changed.


class Surface(NamedTuple):
    """What a material gives."""

    shader: Any
    alpha: Value
    color: Value  # Linear, and as if lit from above: for where the shader's own cannot be had.
    normal: Value = None


def build_surface(
    canvas: Canvas, old: Material, given: dict[str, Value], is_transparent: bool
) -> Surface:
    """`given` has the inputs that replace the material's own: keyed ones, or a node's."""
    graph, pipeline = canvas.graph, canvas.pipeline
    is_glsl, values = pipeline.mode == "GLSL", old.values | given
    own = graph.node("ObjectInfo")
    is_painted = old.mode & (Mode.VERTEX_LIGHT | Mode.VERTEX_PAINT)
    painted = canvas.from_linear(graph.node("VertexColor")[0]) if is_painted else None
    if is_glsl and not is_transparent and "Alpha" not in given:
        values["Alpha"] = 1.0
    if old.mode & Mode.VERTEX_PAINT:
        values["Color"] = painted
    if is_glsl:
        apply_slots(canvas, old.slots, values)
    else:
        if old.uses_object_color:  # It took the place of the material's.
            values["Color"], values["Alpha"] = own["Color"], 1.0
        values |= {"Intensity": 1.0, "Hardness": old.values["Hardness"] / 4}
        apply_fixed_slots(canvas, old.slots, values)
    is_shadeless = bool(old.mode & Mode.SHADELESS or pipeline.switched_off & _NO_LIGHTS)
    if old.ramp and is_glsl and not is_shadeless and not pipeline.switched_off & _NO_RAMPS:
        values["Color"] = _ramped(graph, old.ramp, values)
    glows = is_glsl and not (is_shadeless or is_constant(values["Emit"], 0.0))
    if is_painted == Mode.VERTEX_LIGHT and glows:
        values["Unlit"] = graph.times(values["Color"], painted)
    share, mirrored = values.pop("Mirror", (0.0, BLACK))
    if not is_shadeless:
        share = graph.times(old.mirror_color, share)
        values["Color"] = graph.times(values["Color"], graph.vector("SUBTRACT", 1.0, share))
        if not is_constant(share, 0.0):
            values["Unlit"] = graph.vector(
                "MULTIPLY_ADD", mirrored, share, values.get("Unlit", 0.0)
            )
    if is_shadeless or (is_constant(values["Color"], 0.0) and not is_glsl):
        values["Color"] = graph.vector("ADD", values["Color"], values.pop("Unlit", BLACK))
        is_shadeless = True
    if old.uses_object_color and is_glsl:
        values["Tint"] = own["Color"]
    if pipeline.switched_off & _NO_SHADERS:
        values["Specular"] = 0.0
    alpha = values.pop("Alpha")
    for name in sorted(values.keys() - {"Hardness", "Normal", "Ambient"}):
        values[name] = canvas.to_linear(values[name])
    if not is_glsl:
        values["Ambient"] = canvas.to_linear(old.values["Ambient"] * _FIXED_AMBIENT)
    values["Mist"] = float(not (old.mode & Mode.NO_MIST and is_glsl))
    shader = surface(graph, values, is_shadeless)
    if is_glsl and not is_transparent:  # Its alpha showed the sky, and not what was behind it.
        shader, alpha = graph.mix_shaders(alpha, horizon(graph), shader), 1.0
    if old.uses_object_color:
        alpha = graph.math("MULTIPLY", alpha, own["Alpha"])
    color = graph.times(values["Color"], values.get("Tint", WHITE))
    if not is_shadeless:
        height = graph.node("SeparateXYZ", {0: graph.node("NewGeometry")["Normal"]})[2]
        color = graph.times(color, graph.math("MULTIPLY_ADD", height, 0.3, 0.5))
    return Surface(shader, alpha, color, values.get("Normal"))


def ramp_node(graph: Graph, ramp: Ramp, at: Value) -> Any:
    """The outputs of a Color Ramp node."""
    node = graph.new("ValToRGB", {0: at})
    band = node.color_ramp
    band.interpolation = _INTERPOLATIONS[ramp.interpolation % len(_INTERPOLATIONS)]
    band.elements.remove(band.elements[1])
    for index, (position, color) in enumerate(ramp.stops):
        stop = band.elements.new(position) if index else band.elements[0]
        stop.position, stop.color = position, color
    return node.outputs


def _ramped(graph: Graph, ramp: Ramp, values: dict[str, Value]) -> Value:
    geometry = graph.node("NewGeometry")
    normal = values.get("Normal") or geometry["Normal"]
    if ramp.source == _RAMP_OF_NORMAL:
        at = graph.vector("DOT_PRODUCT", geometry["Incoming"], normal)
    else:
        light = graph.node("BsdfDiffuse", {0: WHITE, "Normal": normal})[0]
        at = as_color(graph, light, _TYPICAL_LIGHT)
    color, alpha = ramp_node(graph, ramp, at)
    share = graph.math("MULTIPLY", alpha, ramp.factor)
    return graph.mix(MIX_TYPES[ramp.blend % len(MIX_TYPES)], share, values["Color"], color)
