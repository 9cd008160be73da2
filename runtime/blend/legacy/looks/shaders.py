"""The old engine's lighting, as node groups. What belongs to a scene is read from its world."""

from functools import partial
from typing import Any

from ...settings.properties import WORLD_PREFIX
from .graph import Graph, Value, is_constant, is_socket

WHITE, BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
_KNEE, _LINEAR_KNEE, _SLOPE = 0.04045, 0.0031308, 12.92  # Of sRGB.
_LAST = {"Tint": WHITE, "Mist": 1.0}
_SHADELESS = {"Color": WHITE} | _LAST
_MATTE = {"Color": WHITE, "Intensity": 0.8, "Emit": 0.0, "Ambient": 1.0, "Unlit": BLACK}
_SPECULAR = {"Specular Color": WHITE, "Specular": 0.5, "Hardness": 50.0}


def surface(graph: Graph, inputs: dict[str, Value], is_shadeless: bool = False) -> Any:
    """The shader of an old material with those inputs."""
    if is_shadeless:
        return graph.group("BGE Shadeless", _SHADELESS, _shadeless, inputs)
    is_matte = is_constant(inputs.get("Specular", 0.0), 0.0)
    defaults = _MATTE | ({} if is_matte else _SPECULAR) | {"Normal": None} | _LAST
    name = "BGE Matte Material" if is_matte else "BGE Material"
    return graph.group(name, defaults, partial(_lit, is_matte=is_matte), inputs)


def of_world(graph: Graph, name: str) -> Any:
    """A custom property of the world of whichever scene is being drawn."""
    outputs = graph.node(
        "Attribute", attribute_type="VIEW_LAYER", attribute_name=WORLD_PREFIX + name
    )
    return outputs[0 if name.endswith("color") else 2]


def sky_towards(graph: Graph, direction: Value) -> Value:
    upness = graph.math("MULTIPLY_ADD", graph.node("SeparateXYZ", {0: direction})[2], 0.5, 0.5)
    colors = of_world(graph, "horizon_color"), of_world(graph, "zenith_color")
    return graph.mix("MIX", upness, *colors)


def as_color(graph: Graph, shader: Any, otherwise: Value) -> Value:
    """The colour that a shader gives. Only EEVEE can tell, so Cycles gets `otherwise`."""
    is_eevee = graph.node("ShaderToRGB", {0: graph.node("Emission", {0: WHITE})[0]})[0]
    color = graph.mix("MIX", is_eevee, otherwise, graph.node("ShaderToRGB", {0: shader})[0])
    color.node.inputs[0].default_value = 0.0  # Cycles drops the link, and reads this.
    return color


def from_srgb(graph: Graph, color: Value) -> Value:
    if not is_socket(color):
        return tuple(map(linear, color)) if isinstance(color, tuple) else linear(color)
    make = partial(graph.group, "From sRGB", {"Color": WHITE}, _from_srgb, {"Color": color})
    return graph.inverted(("linear", "sRGB"), color, make)


def to_srgb(graph: Graph, color: Any) -> Value:
    make = partial(graph.group, "To sRGB", {"Color": WHITE}, _to_srgb, {"Color": color})
    return graph.inverted(("sRGB", "linear"), color, make)


def linear(value: float) -> float:
    return value / _SLOPE if value <= _KNEE else float(((value + 0.055) / 1.055) ** 2.4)


def to_view(graph: Graph, vector: Value, kind: str = "NORMAL") -> Value:
    """From the world to the old view space, in which the camera looks down Z."""
    settings = {"vector_type": kind, "convert_from": "WORLD", "convert_to": "CAMERA"}
    seen = graph.node("VectorTransform", {0: vector}, **settings)[0]
    return graph.vector("MULTIPLY", seen, (1.0, 1.0, -1.0))


def _from_srgb(graph: Graph, inputs: dict[str, Value]) -> Value:
    color = inputs["Color"]
    above = graph.vector(
        "MULTIPLY_ADD", graph.vector("MAXIMUM", color, _KNEE), 1 / 1.055, 0.055 / 1.055
    )
    curved = graph.vector("SUBTRACT", graph.node("Gamma", {0: above, 1: 2.4})[0], _LINEAR_KNEE)
    return graph.vector("MULTIPLY_ADD", graph.vector("MINIMUM", color, _KNEE), 1 / _SLOPE, curved)


def _to_srgb(graph: Graph, inputs: dict[str, Value]) -> Value:
    color = inputs["Color"]
    curved = graph.node("Gamma", {0: graph.vector("MAXIMUM", color, _LINEAR_KNEE), 1: 1 / 2.4})[0]
    above = graph.vector("MULTIPLY_ADD", curved, 1.055, -0.055 - _KNEE)
    return graph.vector("MULTIPLY_ADD", graph.vector("MINIMUM", color, _LINEAR_KNEE), _SLOPE, above)


def _shadeless(graph: Graph, inputs: dict[str, Value]) -> Any:
    glow = graph.node("Emission", {0: graph.times(inputs["Color"], inputs["Tint"])})[0]
    return _finished(graph, glow, inputs["Mist"])


def _lit(graph: Graph, inputs: dict[str, Value], is_matte: bool) -> Any:
    color, tint, ambient = inputs["Color"], inputs["Tint"], inputs["Ambient"]
    is_unset = graph.math("LESS_THAN", graph.vector("LENGTH", inputs["Normal"]), 1e-6)
    own = graph.node("NewGeometry")["Normal"]
    normal = graph.vector("MULTIPLY_ADD", own, is_unset, inputs["Normal"])
    diffuse = graph.times(color, inputs["Intensity"])
    sky = graph.mix(
        "MIX", of_world(graph, "environment_from_sky"), WHITE, sky_towards(graph, normal)
    )
    environment = graph.times(sky, of_world(graph, "environment_energy"))
    # The ambient colour was added as it was, whatever the colour of the material.
    around = graph.vector("MULTIPLY_ADD", environment, diffuse, of_world(graph, "ambient_color"))
    glow = graph.vector("ADD", graph.times(color, inputs["Emit"]), inputs["Unlit"])
    glow = graph.times(graph.vector("MULTIPLY_ADD", around, ambient, glow), tint)
    lit = graph.node("BsdfDiffuse", {0: graph.times(diffuse, tint), "Normal": normal})[0]
    shader = graph.add_shaders(lit, graph.node("Emission", {0: glow})[0])
    if not is_matte:
        # The GGX lobe that is as wide as cos ** hardness, scaled to the same peak.
        spread = graph.math("DIVIDE", 2.8, graph.math("ADD", inputs["Hardness"], 2.0))
        peak = graph.math("MULTIPLY", graph.math("MULTIPLY", spread, 4 / 1.1), inputs["Specular"])
        shine = graph.times(graph.times(inputs["Specular Color"], peak), tint)
        lobe = {0: shine, "Roughness": graph.math("POWER", spread, 0.25), "Normal": normal}
        shader = graph.add_shaders(
            shader, graph.node("BsdfAnisotropic", lobe, distribution="GGX")[0]
        )
    return _finished(graph, shader, inputs["Mist"])


def _finished(graph: Graph, shader: Any, takes_mist: Value) -> Any:
    """Add mist, and show the surface only to the camera: no face used to light another."""
    is_on, start, depth, least, exponent = (
        of_world(graph, name)
        for name in ("mist", "mist_start", "mist_depth", "mist_intensity", "mist_exponent")
    )
    past = graph.math("SUBTRACT", graph.node("CameraData")["View Distance"], start)
    share = graph.math("DIVIDE", past, graph.math("MAXIMUM", depth, 1e-6), clamp=True)
    mist = graph.lerp(graph.math("POWER", share, exponent), least, 1.0)
    mist = graph.math("MULTIPLY", graph.math("MULTIPLY", mist, is_on), takes_mist)
    shader = graph.mix_shaders(mist, shader, horizon(graph))
    return graph.mix_shaders(graph.node("LightPath")["Is Camera Ray"], None, shader)


def horizon(graph: Graph) -> Any:
    return graph.node("Emission", {0: of_world(graph, "horizon_color")})[0]
