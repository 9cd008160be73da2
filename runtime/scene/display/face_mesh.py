"""The mesh of an object that has bitmap text, or only some faces that turn to the camera."""

from collections.abc import Callable
from typing import Any

import bpy
import bmesh
import numpy as np

from ...blend.convert.bitmap_font import BitmapFont, font_node
from ...blend.convert.text import TEXT
from ...blend.convert.vertex_arrays import read
from ...blend.settings.faces import PLAIN_FACES, FaceSettings, read_faces
from ...core.arrays import Floats32
from ...core.graph import SceneGraph
from ..copies.play_copies import original_of, plain, play_copy_of
from ..entities.table import Entity
from .materials import materials_of

_LINE_SPACING = 1.2


class FaceMesh:
    """Fills a mesh of the display from an entity's, and moves the vertices that turn."""

    def __init__(self, mesh: Any) -> None:
        self.mesh = mesh
        self.filled_with: Any = None  # For the owner to tell when to fill it again.
        self.turning: dict[str, Any] = {}  # By orientation, its vertices.
        self._rest: Floats32 = np.empty((0, 3), np.float32)

    def fill(
        self,
        source: Any,
        settings: list[FaceSettings],
        font: Callable[[int], BitmapFont],
        text: str,
    ) -> None:
        """`settings` and `font` are by material slot."""
        parts = bmesh.new()
        parts.from_mesh(source)
        drawn_uvs = next((each.name for each in source.uv_layers if each.active_render), "")
        by_orientation: dict[str, list[Any]] = {}
        for face in list(parts.faces):
            own, faces = settings[slot := min(face.material_index, len(settings) - 1)], [face]
            if own.is_text:
                faces = _letters(face, parts.loops.layers.uv.get(drawn_uvs), font(slot), text)
                bmesh.ops.delete(parts, geom=[face], context="FACES")
            by_orientation.setdefault(own.orientation, []).extend(faces)
        by_orientation.pop("NORMAL", None)
        for name, faces in by_orientation.items():
            by_orientation[name] = bmesh.ops.split(parts, geom=faces, use_only_faces=True)["geom"]
        parts.verts.index_update()
        self.turning = {
            name: np.array(
                [each.index for each in made if isinstance(each, bmesh.types.BMVert)], int
            )
            for name, made in by_orientation.items()
        }
        parts.to_mesh(self.mesh)
        parts.free()
        self.mesh.update()
        self._rest = read(self.mesh.vertices, "co", 3)

    def turn(self, matrices: dict[str, Any]) -> None:
        """Move the vertices of each orientation by its column-major matrix."""
        positions = self._rest.copy()
        for name, vertices in self.turning.items():
            positions[vertices] = positions[vertices] @ matrices[name][:3, :3]
        self.mesh.vertices.foreach_set("co", positions.ravel())
        self.mesh.update()


class FaceSources:
    """Reads what entities' meshes, materials and properties ask of their faces."""

    def __init__(self, graph: SceneGraph) -> None:
        self._graph = graph
        self._used: dict[Any, set[FaceSettings]] = {}  # By object and mesh.
        self._fonts: dict[Any, BitmapFont] = {}

    def used(self, entity: Entity) -> set[FaceSettings]:
        """The settings that its faces have."""
        key = entity.definition.object, (mesh := mesh_of(entity))
        if key not in self._used or play_copy_of(mesh) or entity.edited:
            settings = _settings(entity)
            slots = np.unique(read(plain(mesh).polygons, "material_index", 1, np.int32))
            self._used[key] = {settings[at] for at in slots.clip(0, len(settings) - 1)}
        return self._used[key]

    def is_special(self, entity: Entity) -> bool:
        return bool(self.used(entity) - {PLAIN_FACES})

    def fill(self, own: FaceMesh, entity: Entity, with_turning: bool) -> bool:
        """Fill a mesh again if the text or the mesh has changed, and return whether it had."""
        mesh = mesh_of(entity)
        is_text = any(each.is_text for each in self._used[entity.definition.object, mesh])
        text = _as_text(self._graph.client(entity.slot).get(TEXT, "")) if is_text else ""
        if own.filled_with == (state := (text, getattr(play_copy_of(mesh), "version", 0))):
            return False
        own.filled_with, settings = state, _settings(entity)
        if not with_turning:
            settings = [each._replace(orientation="NORMAL") for each in settings]
        own.fill(plain(mesh), settings, lambda at: self._font(_materials(entity)[at]), text)
        return True

    def _font(self, material: Any) -> BitmapFont:
        if material not in self._fonts:
            node = font_node(plain(material))
            self._fonts[material] = BitmapFont(node and node.image)
        return self._fonts[material]


def is_any_special() -> bool:
    """Whether any material of the file turns its faces, or makes text of them."""
    return any(read_faces(plain(each)) != PLAIN_FACES for each in bpy.data.materials)


def mesh_of(entity: Entity) -> Any:
    return entity.swapped_data or entity.definition.object.data


def _materials(entity: Entity) -> list[Any]:
    obj = plain(entity.edited or entity.definition.object)
    return [original_of(each) for each in materials_of(obj, mesh_of(entity))]


def _settings(entity: Entity) -> list[FaceSettings]:
    return [read_faces(plain(each)) for each in _materials(entity)] or [PLAIN_FACES]


def _as_text(value: Any) -> str:
    """A property as the old engine wrote it."""
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:f}" if isinstance(value, float) else str(value)


def _letters(face: Any, uvs: Any, font: BitmapFont, text: str) -> list[Any]:
    heights, letters = [each.co.y for each in face.verts], []
    for glyph in font.layout(text, _LINE_SPACING * (max(heights) - min(heights))):
        letters.append(face.copy())
        (across, up), (x, y), (u, v) = glyph[:3]
        for loop in letters[-1].loops:
            point = loop.vert.co
            point.xy = point.x * across + x, point.y * up + y
            if uvs:
                uv = loop[uvs].uv
                uv.xy = uv.x * across + u, (uv.y * up + v) * font.v_scale
    return letters
