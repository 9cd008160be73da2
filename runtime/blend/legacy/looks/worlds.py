"""An old world: its sky as nodes, and its ambient light and mist as properties for materials."""

from typing import Any

from ...settings.properties import WORLD_PREFIX
from .graph import Graph, Value
from .images import Images
from .model import Coordinates, Pipeline, World
from .shaders import of_world
from .slots import Canvas, blend_slot, mapped

_BLEND, _REAL, _PAPER = 1, 2, 4
_NO_ENVIRONMENT = 1 << 18
_PROJECTIONS: dict[int, str] = {
    Coordinates.ANGULAR: "MIRROR_BALL",
    Coordinates.EQUIRECTANGULAR: "EQUIRECTANGULAR",
}


def store_world(world: Any, old: World, pipeline: Pipeline, images: Images) -> None:
    canvas = Canvas(world, Graph.of(world, bool(world.library)), images, pipeline)
    graph, values, is_glsl = canvas.graph, dict(old.values), pipeline.mode == "GLSL"
    if not is_glsl or pipeline.switched_off & _NO_ENVIRONMENT:
        values["environment_energy"] = 0.0
    for name, value in values.items():
        key, is_color = WORLD_PREFIX + name, isinstance(value, tuple)
        # Without GLSL, the engine still took these colours for linear.
        world[key] = canvas.to_linear(value) if is_color and is_glsl else value
        if is_color:
            world.id_properties_ui(key).update(subtype="COLOR", min=0.0, soft_max=1.0)
    color = _sky(canvas, old) if is_glsl else of_world(graph, "horizon_color")
    is_seen = graph.node("LightPath")["Is Camera Ray"]  # A sky lit nothing by itself.
    background = graph.node("Background", {0: color, 1: is_seen})[0]
    graph.finish(graph.new("OutputWorld", {0: background}))


def _sky(canvas: Canvas, old: World) -> Value:
    graph = canvas.graph
    coordinates = graph.node("TexCoord")
    if old.sky & _PAPER:
        height = graph.node("SeparateXYZ", {0: coordinates["Window"]})[1]
        height = graph.math("MULTIPLY_ADD", height, 2.0, -1.0)
    else:
        height = graph.node("SeparateXYZ", {0: coordinates["Generated"]})[2]
    halved = graph.math("MULTIPLY_ADD", height, 0.5, 0.5)
    values = {
        "Horizon": canvas.from_linear(of_world(graph, "horizon_color")),
        "Zenith": canvas.from_linear(of_world(graph, "zenith_color")),
        "Blend": graph.math("ABSOLUTE", height) if old.sky & _REAL else halved,
    }
    stencil: Value = 1.0
    for slot in old.slots:
        if not (image := canvas.images.find(slot.texture, canvas.owner)):
            continue
        if (projection := _PROJECTIONS.get(slot.coordinates)) and not slot.texture.is_cube_map:
            color = graph.node("TexEnvironment", image=image, projection=projection)[0]
            alpha = 1.0
        else:
            is_cube = slot.texture.is_cube_map
            at = coordinates["Generated"] if is_cube else mapped(graph, slot, coordinates["Window"])
            color, alpha = canvas.images.sample(graph, image, slot.texture, at)
        stencil = blend_slot(canvas, slot, color, alpha, stencil, values)
    blend = values["Blend"] if old.sky & _BLEND else 0.0
    return canvas.to_linear(graph.mix("MIX", blend, values["Horizon"], values["Zenith"]))
