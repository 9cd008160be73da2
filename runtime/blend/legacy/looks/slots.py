"""Texture slots as nodes, by the formulas of the old engine's shaders."""

import math
from typing import Any, NamedTuple

from .graph import Graph, Value
from .images import Images
from .model import Coordinates, Pipeline, Slot
from .shaders import BLACK, from_srgb, to_srgb, to_view

_GREY_WEIGHTS = 0.35, 0.45, 0.2
_COLORS = "Color", "Specular Color", "Horizon", "Zenith"
_NO_EXTRA_TEXTURES = 1 << 11
_BUMP_HEIGHT = 0.1


class Canvas(NamedTuple):
    """What is needed to build one material or world."""

    owner: Any
    graph: Graph
    images: Images
    pipeline: Pipeline
    uv_maps: frozenset[str] = frozenset()  # Those to name. Any other stands for the active one.

    def uv(self, name: str) -> Any:
        if name in self.uv_maps:
            return self.graph.node("UVMap", uv_map=name)[0]
        return self.graph.node("TexCoord")["UV"]

    def from_linear(self, color: Any) -> Value:
        """A colour in the space that the old engine did its sums in."""
        return color if self.pipeline.is_linear else to_srgb(self.graph, color)

    def to_linear(self, color: Value) -> Value:
        return color if self.pipeline.is_linear else from_srgb(self.graph, color)


def apply_slots(canvas: Canvas, slots: list[Slot], values: dict[str, Value]) -> None:
    """Blend each slot into the values of a material, as GLSL did."""
    stencil: Value = 1.0
    for slot in slots:
        if canvas.pipeline.switched_off & _NO_EXTRA_TEXTURES:
            kept = {name: each for name, each in slot.factors.items() if name in ("Color", "Alpha")}
            slot = slot._replace(factors=kept)
        is_data = slot.texture.is_normal_map and "Color" not in slot.factors
        at = _coordinates(canvas, slot, values.get("Normal"))
        if at is not None and (image := canvas.images.find(slot.texture, canvas.owner, is_data)):
            at = at if slot.texture.is_cube_map else mapped(canvas.graph, slot, at)
            if "Normal" in slot.factors:
                values["Normal"] = _normal(canvas, slot, image, at, stencil, values.get("Normal"))
            color, alpha = canvas.images.sample(canvas.graph, image, slot.texture, at)
            stencil = blend_slot(canvas, slot, color, alpha, stencil, values)


def blend_slot(
    canvas: Canvas, slot: Slot, color: Value, alpha: Value, stencil: Value, values: dict[str, Value]
) -> Value:
    """Blend a slot's linear colour into the values. Returns the stencil for the next slots."""
    graph, has_alpha = canvas.graph, slot.texture.has_alpha
    stored = to_srgb(graph, color)  # These options worked on the numbers in the image.
    if slot.is_negative:
        stored = graph.node("Invert", {1: stored})[0]
        alpha = graph.math("SUBTRACT", 1.0, alpha) if has_alpha else 1.0
    grey = graph.vector("DOT_PRODUCT", stored, _GREY_WEIGHTS)
    amount = grey if slot.is_intensity or not has_alpha else alpha
    if slot.is_stencil:
        stencil = amount = graph.math("MULTIPLY", grey if slot.is_intensity else alpha, stencil)
    if slot.is_intensity:
        stored, cover = slot.color, amount
    else:
        cover = stencil if "Alpha" in slot.factors else amount if has_alpha else 1.0
    color = from_srgb(graph, stored) if canvas.pipeline.is_linear else stored
    for name, factor in slot.factors.items():
        strength = graph.math("MULTIPLY", abs(factor), stencil)
        if name in _COLORS:
            share = graph.math("MULTIPLY", cover, strength)
            values[name] = graph.mix(slot.blend, share, values[name], color)
        elif name == "Mirror":
            if slot.texture.is_cube_map:
                values[name] = graph.math("MULTIPLY", cover, strength), color
        elif name != "Normal":
            target = slot.value * (128.0 if name == "Hardness" else 1.0)
            share = graph.math("MULTIPLY", amount, strength)
            share = graph.math("SUBTRACT", 1.0, share) if factor < 0 else share
            signed = graph.math("MULTIPLY", strength, math.copysign(1.0, factor))
            values[name] = _blend_number(graph, slot.blend, share, signed, values[name], target)
    return stencil


def apply_fixed_slots(canvas: Canvas, slots: list[Slot], values: dict[str, Value]) -> None:
    """Blend each slot as Multitexture did: over the lit colour, so that Mix hid the lighting."""
    graph = canvas.graph
    for slot in slots:
        at = _coordinates(canvas, slot, None)
        if at is None or not (image := canvas.images.find(slot.texture, canvas.owner)):
            continue
        shift = tuple(offset * size for offset, size in zip(slot.offset, slot.size, strict=True))
        at = _transformed(graph, at, shift, slot.size)
        color, alpha = canvas.images.sample(graph, image, slot.texture, at)
        color, lit, unlit = to_srgb(graph, color), values["Color"], values.get("Unlit", BLACK)
        if slot.is_negative:
            color = graph.node("Invert", {1: color})[0]
        if slot.blend == "MULTIPLY" or "Alpha" in slot.factors:
            lit, unlit = graph.times(lit, color), graph.times(unlit, color)
        elif slot.blend in ("ADD", "SCREEN", "SUBTRACT"):
            color = graph.vector("SUBTRACT", color, 0.5 * (slot.blend == "ADD"))
            unlit = graph.vector("SUBTRACT" if slot.blend == "SUBTRACT" else "ADD", unlit, color)
        else:
            share = alpha if slot.texture.has_alpha else slot.factors.get("Color", 1.0)
            lit, unlit = graph.mix("MIX", share, lit, BLACK), graph.mix("MIX", share, unlit, color)
        values["Color"], values["Unlit"] = lit, unlit
        if "Alpha" in slot.factors and slot.blend == "MIX":
            values["Alpha"] = alpha
        elif slot.texture.has_alpha:
            values["Alpha"] = graph.math("MULTIPLY", values["Alpha"], alpha)


def mapped(graph: Graph, slot: Slot, at: Any) -> Value:
    """Coordinates after a slot's rotation, size and offset, which are about the image's centre."""
    if slot.rotation:
        turn = {"Vector": at, "Center": (0.5, 0.5, 0.0), "Angle": slot.rotation}
        at = graph.node("VectorRotate", turn, rotation_type="Z_AXIS")[0]
    pairs = zip(slot.offset, slot.size, strict=True)
    return _transformed(graph, at, tuple(o + 0.5 - 0.5 * size for o, size in pairs), slot.size)


def _transformed(graph: Graph, at: Any, shift: tuple[float, ...], size: tuple[float, ...]) -> Value:
    if (shift[:2], size[:2]) == ((0.0, 0.0), (1.0, 1.0)):
        return at
    return graph.node("Mapping", {"Vector": at, "Location": shift, "Scale": size})[0]


def _coordinates(canvas: Canvas, slot: Slot, normal: Value) -> Any:
    """Where the image is looked up, from 0 to 1. None for coordinates that a game did not have."""
    graph = canvas.graph
    if slot.texture.is_cube_map and slot.coordinates != Coordinates.REFLECTION:
        return None
    if slot.coordinates == Coordinates.UV:
        return canvas.uv(slot.uv_map)
    geometry, own = graph.node("NewGeometry"), graph.node("TexCoord")
    normal = normal or geometry["Normal"]
    match slot.coordinates:
        case Coordinates.GENERATED:
            return own["Generated"]
        case Coordinates.OBJECT | Coordinates.TANGENT:
            vector = own["Object"]  # The game ignored the object that the slot named.
        case Coordinates.GLOBAL:
            vector = geometry["Position"]
        case Coordinates.NORMAL:
            vector = to_view(graph, normal)
        case Coordinates.REFLECTION:
            ray = graph.vector("MULTIPLY", geometry["Incoming"], -1.0)
            vector = graph.vector("REFLECT", ray, normal)
            if slot.texture.is_cube_map:
                return vector
            vector = to_view(graph, vector)
        case _:
            return None
    return graph.vector("MULTIPLY_ADD", vector, 0.5, 0.5)


def _normal(canvas: Canvas, slot: Slot, image: Any, at: Any, stencil: Value, before: Value) -> Any:
    graph, factor = canvas.graph, slot.factors["Normal"]
    color = canvas.images.sample(graph, image, slot.texture, at, is_data=True)[0]
    if not slot.texture.is_normal_map:  # White was low, where it is now high.
        inputs = {"Strength": stencil, "Distance": abs(factor) * _BUMP_HEIGHT, "Height": color}
        return graph.node("Bump", inputs | {"Normal": before}, invert=factor > 0)[0]
    if factor < 0:
        color = graph.vector("MULTIPLY_ADD", color, (-1.0, -1.0, 1.0), (1.0, 1.0, 0.0))
    strength = graph.math("MULTIPLY", min(abs(factor), 1.0), stencil)
    normal = graph.node("NormalMap", {0: strength, 1: color}, space=slot.normal_space)[0]
    if before is None:
        return normal
    tilt = graph.vector("SUBTRACT", normal, graph.node("NewGeometry")["Normal"])
    return graph.vector("NORMALIZE", graph.vector("ADD", before, tilt))


def _blend_number(
    graph: Graph, blend: str, share: Value, strength: Value, before: Value, target: float
) -> Value:
    part = graph.math("MULTIPLY", share, target)
    match blend:
        case "MIX":
            return graph.lerp(share, before, target)
        case "MULTIPLY":
            rest = graph.math("SUBTRACT", 1.0, strength)
            return graph.math("MULTIPLY", graph.math("ADD", rest, part), before)
        case "SCREEN":
            rest = graph.math("SUBTRACT", 1.0, strength)
            dark = graph.math("ADD", rest, graph.math("MULTIPLY", share, 1.0 - target))
            return graph.lerp(dark, 1.0, before)
        case "ADD":
            return graph.math("ADD", before, part)
        case "SUBTRACT":
            return graph.math("MAXIMUM", graph.math("SUBTRACT", before, part), 0.0)
        case "LIGHTEN":
            return graph.math("MAXIMUM", before, part)
        case "DIFFERENCE":
            gap = graph.math("ABSOLUTE", graph.math("SUBTRACT", before, target))
            return graph.lerp(share, before, gap)
        case "DARKEN" | "DIVIDE":
            operation = "MINIMUM" if blend == "DARKEN" else blend
            return graph.lerp(share, before, graph.math(operation, before, target))
    return before
