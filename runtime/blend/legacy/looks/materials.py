"""Building a node material from an old one."""

from typing import Any

from ...convert.report import Report
from ..blocks import Blocks
from ..faces import store_faces
from ..model import Ref
from .graph import Graph, Value, is_constant
from .images import Images
from .model import Blend, Looks, Material, Mode, Pipeline
from .nodes import OldNodes
from .reading_materials import OUTPUT
from .slots import Canvas
from .surfaces import Surface, build_surface

_NO_NODES = 1 << 10
_CYCLES_OUTPUT = 124


class MaterialWriter:
    """`keyed` names the inputs that some action changes. Each gets a node of that name."""

    def __init__(
        self, looks: Looks, blocks: Blocks, images: Images, report: Report, keyed: set[str]
    ) -> None:
        self._looks, self._blocks, self._images = looks, blocks, images
        self._report, self._keyed = report, keyed

    def write(self, material: Any, old: Material, pipeline: Pipeline, users: list[Any]) -> None:
        """`users` are the objects that have the material."""
        kinds = {node.type for node in old.nodes}
        if _CYCLES_OUTPUT in kinds and OUTPUT not in kinds:
            return  # Blender has kept it.
        graph, is_glsl = Graph.of(material, bool(self._blocks.library)), pipeline.mode == "GLSL"
        canvas = Canvas(material, graph, self._images, pipeline, _other_uv_maps(users))
        is_transparent = bool(old.mode & Mode.TRANSPARENCY)
        if not is_glsl:
            is_transparent = bool(old.blend or (is_transparent and old.mode & Mode.Z_TRANSPARENCY))
        if OUTPUT in kinds and is_glsl and not pipeline.switched_off & _NO_NODES:
            surface = self._from_nodes(canvas, old, is_transparent)
        else:
            keyed = sorted(self._keyed) if old.ref else ()
            given = {name: _keyed_input(graph, name, old.values[name]) for name in keyed}
            if not is_transparent:
                given.pop("Alpha", None)
            surface = build_surface(canvas, old, given, is_transparent)
        alpha = _coverage(graph, old, surface.alpha if is_glsl or is_transparent else 1.0)
        clear = graph.node("BsdfTransparent")[0]
        shader = graph.mix_shaders(alpha, clear, surface.shader)
        if old.blend == Blend.ADD and not old.is_invisible:
            shader = graph.add_shaders(clear, surface.shader)
        graph.finish(graph.new("OutputMaterial", {0: shader}))
        images = [node for node in graph.tree.nodes if node.type == "TEX_IMAGE"]
        if images:  # Solid shading shows the active one.
            graph.tree.nodes.active = images[0]
        # Object colour alone made a material transparent, but only while it faded. Most never do,
        # and EEVEE sorts a blended material by its objects' origins.
        fades = old.mode & Mode.SHADELESS or any(each.color[3] < 1.0 for each in users)
        is_blended = (is_transparent or fades) and not is_constant(surface.alpha, 1.0)
        is_cut = old.blend in (Blend.CLIP, Blend.COVERAGE) or old.is_invisible
        is_blended = not is_cut and (is_blended or old.blend == Blend.ADD)
        material.surface_render_method = "BLENDED" if is_blended else "DITHERED"
        material.use_transparency_overlap = is_transparent or old.blend == Blend.ADD
        material.use_transparent_shadow = True
        is_culled = old.is_one_sided and not old.is_wire
        material.use_backface_culling = material.use_backface_culling_shadow = is_culled
        if hasattr(material, "cycles"):  # It would darken normal maps, in Cycles alone.
            material.cycles.use_bump_map_correction = False
        if old.is_invisible:
            material.diffuse_color[3] = 0.0
        store_faces(material, old.orientation, old.is_text, self._report)

    def _from_nodes(self, canvas: Canvas, old: Material, is_transparent: bool) -> Surface:
        def note(name: str) -> None:
            self._report.add(canvas.owner, f'its node "{name}" is left out', "Replace it")

        return OldNodes(canvas, old.nodes, self._inner, is_transparent, note).surface()

    def _inner(self, ref: Ref) -> Material:
        """The material of a Material node. Of one in another file, Blender keeps the colour."""
        if ref in self._looks.materials:
            return self._looks.materials[ref]
        plain = Material()
        if linked := self._blocks.present(ref):
            plain.values["Color"] = tuple(linked.diffuse_color[:3])
        return plain


def _keyed_input(graph: Graph, name: str, value: Any) -> Any:
    socket = graph.new(
        "RGB" if isinstance(value, tuple) else "Value", name=name, label=name
    ).outputs[0]
    graph.feed(socket, value)
    return socket


def _coverage(graph: Graph, old: Material, alpha: Value) -> Value:
    """How much of what is behind a face it hides, from the camera or from a lamp."""
    if old.is_invisible:
        return 0.0
    if old.blend == Blend.CLIP and not is_constant(alpha, 1.0):
        alpha = graph.math("GREATER_THAN", alpha, 0.5)
    if old.is_wire:
        edges = graph.node("Wireframe", {0: 1.0}, use_pixel_size=True)[0]
        alpha = graph.math("MULTIPLY", alpha, edges)
    is_shadow = graph.node("LightPath")["Is Shadow Ray"]
    if old.mode & Mode.ONLY_CASTS:
        return graph.math("MULTIPLY", alpha, is_shadow)
    if not old.casts_shadows:
        return graph.math("MULTIPLY", alpha, graph.math("SUBTRACT", 1.0, is_shadow))
    return alpha


def _other_uv_maps(users: list[Any]) -> frozenset[str]:
    meshes = {each.data for each in users if each.type == "MESH"}
    return frozenset(uv.name for mesh in meshes for uv in mesh.uv_layers if not uv.active_render)
