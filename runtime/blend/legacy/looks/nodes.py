"""Old material nodes as today's. A group is built in place, and only what the output uses."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ..model import Ref
from .graph import Value, is_socket
from .model import Material, Node
from .reading_materials import GROUP, GROUP_INPUT, GROUP_OUTPUT, OUTPUT, REROUTE
from .shaders import BLACK, WHITE, as_color, to_view
from .slots import Canvas
from .surfaces import MIX_TYPES, Surface, build_surface, ramp_node

_MATH = (
    "ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "SINE", "COSINE", "TANGENT", "ARCSINE", "ARCCOSINE",
    "ARCTANGENT", "POWER", "LOGARITHM", "MINIMUM", "MAXIMUM", "ROUND", "LESS_THAN", "GREATER_THAN",
    "MODULO", "ABSOLUTE",
)  # fmt: skip
_VECTOR_MATH = (
    "ADD", "SUBTRACT", "ADD", "DOT_PRODUCT", "CROSS_PRODUCT", "NORMALIZE", "REFLECT", "MULTIPLY",
)  # fmt: skip
_NORMALIZED = 2, 4, 5
# Those whose sockets are the same today, with the settings that make them so.
_UNCHANGED: dict[int, tuple[str, dict[str, str]]] = {
    105: ("RGBToBW", {}), 117: ("Squeeze", {}), 119: ("Invert", {}), 120: ("SeparateColor", {}),
    121: ("CombineColor", {}), 122: ("HueSaturation", {}), 163: ("Gamma", {}),
    165: ("BrightContrast", {}), 183: ("SeparateColor", {"mode": "HSV"}),
    184: ("CombineColor", {"mode": "HSV"}), 188: ("SeparateXYZ", {}), 189: ("CombineXYZ", {}),
}  # fmt: skip
_MATERIAL_INPUTS = {
    0: "Color", 1: "Specular Color", 2: "Intensity", 3: "Normal", 5: "Ambient", 6: "Emit",
    9: "Alpha",
}  # fmt: skip
# Late in 0.2, UPBGE gave the plain and the extended node more inputs, in another order.
_LATER_COUNTS = 7, 14
_LATER_INPUTS = {
    0: "Color", 1: "Intensity", 2: "Specular Color", 3: "Specular", 6: "Normal", 8: "Ambient",
    9: "Emit", 12: "Alpha",
}  # fmt: skip
_DIFFUSE, _SPECULAR = 1, 2
_SPACES = "WORLD", "OBJECT", "CAMERA"


class OldNodes:
    """Builds the nodes of one material, or of one use of a group."""

    def __init__(
        self,
        canvas: Canvas,
        nodes: list[Node],
        material: Callable[[Ref], Material],
        is_transparent: bool,
        note: Callable[[str], None],
        outer: Callable[[int], Any] | None = None,
    ) -> None:
        self._canvas, self._graph, self._nodes = canvas, canvas.graph, nodes
        self._material, self._is_transparent, self._note = material, is_transparent, note
        self._outer, self._built = outer, dict[int, list[Any]]()

    def surface(self) -> Surface:
        output = next(each for each in self._nodes if each.type == OUTPUT)
        alpha = self._input(output, 1) if self._is_transparent else 1.0
        return self._as_surface(self._raw(output, 0))._replace(alpha=alpha)

    def _raw(self, node: Node, index: int) -> Any:
        """An input. Lit colours stay a `Surface` for as long as they can, so Cycles shows them."""
        value, link = node.inputs[index] if index < len(node.inputs) else (0.0, None)
        if link is None or link[0] >= len(self._nodes):
            return value
        if link[0] not in self._built:
            self._built[link[0]] = []  # A cycle ends here.
            self._built[link[0]] = list(self._outputs(self._nodes[link[0]]))
        outputs = self._built[link[0]]
        found = outputs[link[1]] if link[1] < len(outputs) else None
        found = found() if callable(found) else found
        return value if found is None else found

    def _input(self, node: Node, index: int) -> Value:
        value = self._raw(node, index)
        if isinstance(value, Surface):
            return self._canvas.from_linear(as_color(self._graph, value.shader, value.color))
        return value

    def _inputs(self, node: Node) -> list[Value]:
        return [self._input(node, index) for index in range(len(node.inputs))]

    def _linked(self, node: Node, index: int) -> Value:
        is_linked = index < len(node.inputs) and node.inputs[index].link
        return self._input(node, index) if is_linked else None

    def _as_surface(self, value: Any) -> Surface:
        if isinstance(value, Surface):
            return value
        color = self._canvas.to_linear(value)
        is_seen = self._graph.node("LightPath")["Is Camera Ray"]
        return Surface(self._graph.node("Emission", {0: color, 1: is_seen})[0], 1.0, color)

    def _outputs(self, node: Node) -> Any:
        graph, (first, second) = self._graph, node.options
        if node.is_muted or node.type == REROUTE:
            linked = [index for index, each in enumerate(node.inputs) if each.link]
            colors = [index for index in linked if isinstance(node.inputs[index].value, tuple)]
            return [self._raw(node, index) for index in (colors or linked)[:1]]
        if node.type == GROUP_INPUT and self._outer:
            return [partial(self._outer, index) for index in range(len(node.outputs))]
        if node.type == GROUP:
            return self._group(node)
        if node.type in _UNCHANGED:
            kind, settings = _UNCHANGED[node.type]
            return graph.node(kind, dict(enumerate(self._inputs(node))), **settings)
        match node.type:
            case 104 | 109 | 110 | 111 | 175 | 182 | 186 | 187 if node.data is None:
                pass  # The file has lost its settings.
            case 100 | 118:
                return self._material_node(node)
            case 101 | 102:
                constant = graph.new("RGB" if node.type == 101 else "Value", label=node.name)
                graph.feed(constant.outputs[0], node.outputs[0])
                return constant.outputs
            case 103:
                return [self._mix(node)]
            case 104:
                return ramp_node(graph, node.data, self._input(node, 0))
            case 106:
                return self._texture(node)
            case 107:
                own = graph.vector("NORMALIZE", node.outputs[0])
                dot = graph.vector("DOT_PRODUCT", self._input(node, 0), own)
                return own, graph.math("MULTIPLY", dot, -1.0)
            case 108:
                return self._geometry(*node.data or ("", ""))
            case 109:
                return [self._mapping(node)]
            case 110 | 111:
                return self._curves(node)
            case 114:
                view, *lengths = graph.node("CameraData")
                return graph.vector("MULTIPLY", view, (1.0, 1.0, -1.0)), *lengths
            case 115:
                operation = _MATH[first % len(_MATH)]
                inputs = dict(enumerate(self._inputs(node)))
                return graph.node("Math", inputs, operation=operation, use_clamp=bool(second & 1))
            case 116:
                return self._vector_math(first % len(_VECTOR_MATH), self._inputs(node))
            case 127 | 160:
                normal = self._linked(node, 1)
                inputs = {0: self._input(node, 0), 1: normal and self._to_world(normal)}
                return graph.node("Fresnel" if node.type == 127 else "LayerWeight", inputs)
            case 175:
                space = ("TANGENT", "OBJECT", "WORLD", "OBJECT", "WORLD")[node.data[0] % 5]
                inputs = dict(enumerate(self._inputs(node)))
                return [self._from_world(graph.node("NormalMap", inputs, space=space)[0])]
            case 182:
                kind, start, end = (each % 3 for each in node.data)
                return graph.node(
                    "VectorTransform", {0: self._input(node, 0)}, convert_from=_SPACES[start],
                    convert_to=_SPACES[end], vector_type=("VECTOR", "POINT", "NORMAL")[kind],
                )  # fmt: skip
            case 186:
                return self._lamp(node)
            case 187:
                return [self._canvas.uv(node.data[1])]
            case 194:  # UPBGE's Object Data.
                return [graph.node("ObjectInfo")["Color"]]
            case 195:  # UPBGE's Time.
                frame, rate = (
                    graph.node("Attribute", attribute_type="VIEW_LAYER", attribute_name=name)[2]
                    for name in ("frame_float", "render.fps")
                )
                return [graph.math("DIVIDE", frame, rate)]
            case 196:  # UPBGE's Parallax, which only shifts its coordinates a little.
                return [self._input(node, 0)]
        self._note(node.name)
        return []

    def _group(self, node: Node) -> list[Any]:
        output = next((each for each in node.data if each.type == GROUP_OUTPUT), None)
        if output is None:
            self._note(node.name)
            return []
        inner = OldNodes(
            self._canvas, node.data, self._material, self._is_transparent, self._note,
            partial(self._raw, node),
        )  # fmt: skip
        return [partial(inner._raw, output, index) for index in range(len(output.inputs))]

    def _material_node(self, node: Node) -> list[Any]:
        if node.data is None:
            return []
        old, parts = self._material(node.data), node.options[0]
        names = _LATER_INPUTS if len(node.inputs) in _LATER_COUNTS else _MATERIAL_INPUTS
        linked = {name: self._linked(node, index) for index, name in names.items()}
        given = {name: value for name, value in linked.items() if value is not None}
        if "Normal" in given:
            given["Normal"] = self._to_world(given["Normal"])
        build = partial(build_surface, self._canvas, is_transparent=self._is_transparent)
        matte = build(old, given | {"Specular": 0.0})
        dull = dict.fromkeys(("Intensity", "Emit", "Ambient"), 0.0)
        shine = build(replace(old, ramp=None), given | dull)._replace(color=BLACK)
        whole = build(old, given)
        color = {_DIFFUSE: matte, _SPECULAR: shine, 0: BLACK}.get(parts & 3, whole)
        normal = self._from_world(whole.normal or self._graph.node("NewGeometry")["Normal"])
        return [color, whole.alpha, normal, matte, shine, WHITE]

    def _mix(self, node: Node) -> Any:
        graph, blend = self._graph, MIX_TYPES[node.options[0] % len(MIX_TYPES)]
        factor, pair = self._input(node, 0), (self._raw(node, 1), self._raw(node, 2))
        if blend in ("MIX", "ADD") and any(isinstance(each, Surface) for each in pair):
            first, second = map(self._as_surface, pair)
            kept = first.shader if blend == "MIX" else None
            shader = graph.mix_shaders(factor, kept, second.shader)
            if blend == "ADD":
                shader = graph.add_shaders(first.shader, shader)
            return Surface(shader, 1.0, graph.mix(blend, factor, first.color, second.color))
        colors = self._input(node, 1), self._input(node, 2)
        if node.options[1] & 1 and is_socket(colors[1]):  # By the second colour's alpha.
            factor = graph.math("MULTIPLY", factor, colors[1].node.outputs.get("Alpha", 1.0))
        return graph.mix(blend, factor, *colors, clamp_result=bool(node.options[1] & 2))

    def _texture(self, node: Node) -> list[Any]:
        canvas, graph, texture = self._canvas, self._graph, node.data
        if not (
            image := texture and canvas.images.find(texture, canvas.owner, texture.is_normal_map)
        ):
            return []
        vector = self._input(node, 0)
        unit = partial(graph.vector, "MULTIPLY_ADD", vector, 0.5, 0.5)
        at = graph.inverted(("unit", "signed"), vector, unit)
        if texture.is_cube_map:
            at = self._to_world(vector)
            if not canvas.pipeline.has_world_space_nodes:  # That took it to point inwards.
                at = graph.vector("MULTIPLY", at, -1.0)
        raw = canvas.images.sample(graph, image, texture, at, is_data=True)[0]
        color, alpha = canvas.images.sample(graph, image, texture, at)
        normal = graph.vector("MULTIPLY_ADD", raw, (2.0, -2.0, 2.0), (-1.0, 1.0, -1.0))
        return [alpha, raw if texture.is_normal_map else canvas.from_linear(color), normal]

    def _geometry(self, uv_map: str, colors: str) -> list[Any]:
        graph = self._graph
        geometry, painted = graph.node("NewGeometry"), graph.node("VertexColor", layer_name=colors)

        def signed(unit: Any) -> Value:
            make = partial(graph.vector, "MULTIPLY_ADD", unit, 2.0, -1.0)
            return graph.inverted(("signed", "unit"), unit, make)

        view = graph.vector("MULTIPLY", geometry["Incoming"], -1.0)
        return [
            geometry["Position"],
            to_view(graph, geometry["Position"], "POINT"),
            view if self._canvas.pipeline.has_world_space_nodes else to_view(graph, view),
            signed(graph.node("TexCoord")["Generated"]),
            signed(self._canvas.uv(uv_map)),
            self._from_world(geometry["Normal"]),
            *painted,
            graph.math("SUBTRACT", 1.0, geometry["Backfacing"]),
        ]

    def _lamp(self, node: Node) -> list[Any]:
        """A lamp as the file has it. No node can read its shadow, or how far its light reaches."""
        graph, (light, position, direction) = self._graph, node.data
        ray = direction or graph.vector("SUBTRACT", graph.node("NewGeometry")["Position"], position)
        unit = graph.vector("NORMALIZE", ray)
        unit = unit if self._canvas.pipeline.has_world_space_nodes else to_view(graph, unit)

        def lost(output: str) -> float:
            self._note(f"{node.name}: {output}")
            return 1.0

        shadow, reach = partial(lost, "Shadow"), partial(lost, "Visibility Factor")
        if direction:
            return [light, unit, 1.0, shadow, 1.0]
        return [light, unit, graph.vector("LENGTH", ray), shadow, reach]

    def _mapping(self, node: Node) -> Value:
        kind, limits, location, rotation, scale, least, most = node.data
        inputs = {0: self._input(node, 0), 1: location, 2: rotation, 3: scale}
        kind = ("POINT", "TEXTURE", "VECTOR", "NORMAL")[kind % 4]
        vector = self._graph.node("Mapping", inputs, vector_type=kind)[0]
        vector = self._graph.vector("MAXIMUM", vector, least) if limits & 1 else vector
        return self._graph.vector("MINIMUM", vector, most) if limits & 2 else vector

    def _curves(self, node: Node) -> Any:
        kind = "VectorCurve" if node.type == 110 else "RGBCurve"
        made = self._graph.new(kind, dict(enumerate(self._inputs(node))))
        for curve, points in zip(made.mapping.curves, node.data, strict=False):
            if len(points) > 1:
                curve.points[0].location, curve.points[1].location = points[0], points[-1]
                for point in points[1:-1]:
                    curve.points.new(*point)
        made.mapping.update()
        return made.outputs

    def _vector_math(self, number: int, inputs: list[Value]) -> tuple[Value, Value]:
        graph, operation = self._graph, _VECTOR_MATH[number]
        result = inputs[0] if operation == "NORMALIZE" else graph.vector(operation, *inputs)
        if operation == "DOT_PRODUCT":
            return BLACK, result
        if number not in _NORMALIZED:
            return result, graph.vector("DOT_PRODUCT", graph.vector("ABSOLUTE", result), 1 / 3)
        return graph.vector("NORMALIZE", result), graph.vector("LENGTH", result)

    def _from_world(self, normal: Any) -> Value:
        """A normal as old nodes had it: in view space, and pointing inwards."""
        graph = self._graph
        if self._canvas.pipeline.has_world_space_nodes:
            return normal
        inward = partial(graph.vector, "MULTIPLY", to_view(graph, normal), -1.0)
        return graph.inverted(("inward", "outward"), normal, inward)

    def _to_world(self, normal: Value) -> Value:
        graph = self._graph
        if self._canvas.pipeline.has_world_space_nodes:
            return graph.vector("NORMALIZE", normal)
        inputs = {0: graph.vector("MULTIPLY", normal, (-1.0, -1.0, 1.0))}
        spaces = {"vector_type": "NORMAL", "convert_from": "CAMERA", "convert_to": "WORLD"}
        outward = graph.node("VectorTransform", inputs, **spaces)[0]
        return graph.inverted(("outward", "inward"), normal, lambda: outward)
