"""The mesh of an object that has bitmap text, or only some faces that turn to the camera."""

from collections.abc import Callable
from typing import Any

import bmesh
import numpy as np

from ...blend.convert.bitmap_font import BitmapFont
from ...blend.convert.vertex_arrays import read
from ...blend.settings.faces import FaceSettings
from ...core.arrays import Floats32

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
