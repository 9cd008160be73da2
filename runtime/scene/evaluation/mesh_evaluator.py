"""Evaluates the geometry of a rigid object with another mesh or text, in a scene of its own."""

from typing import Any

from ...blend.convert.geometry import Geometry, mesh_geometry
from ...blend.convert.instanced import evaluated_geometry
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.scene import ConvertedScene
from ...blend.convert.temporary_ids import TemporaryIds
from ...blend.convert.text import write_body
from ..copies.id_copies import assign_mesh
from ..copies.play_copies import plain
from ..copies.temporary_scenes import evaluation_scene, set_frame
from .static_geometry import is_bare_mesh, isolated_copy

_STYLE = "font", "font_bold", "font_italic", "font_bold_italic", "align_x", "align_y", "overflow"


class MeshEvaluator:
    def __init__(self, converted: ConvertedScene) -> None:
        self._converted = converted
        self._temp_ids = TemporaryIds()
        self._scene: Any = None
        self._copies: dict[ObjectDef, Any] = {}  # Kept, so that no change rebuilds relations.
        self._restyled: set[ObjectDef] = set()

    def geometry(self, definition: ObjectDef, data: Any, edited: Any = None) -> Geometry:
        """`edited` is a play copy of a text object, whose font and layout count."""
        if is_bare_mesh(definition, data):
            return mesh_geometry(plain(data))
        copy = self._copy_of(definition)
        if definition.type == "FONT":
            if edited or definition in self._restyled:
                self._restyled.add(definition)
                self._restyle(copy.data, plain(plain(edited or definition.object).data))
            write_body(copy.data, data, definition.object.data)
        else:
            assign_mesh(copy, data)
        set_frame(self._scene, self._converted.scene.frame_start)
        return evaluated_geometry([copy], self._scene.view_layers[0].depsgraph)[copy]

    def free_proxies(self) -> None:
        self._scene, self._copies = None, {}
        self._temp_ids.clear()

    def _restyle(self, text: Any, like: Any) -> None:
        for name in _STYLE:
            if getattr(text, name) != getattr(like, name):
                setattr(text, name, getattr(like, name))

    def _copy_of(self, definition: ObjectDef) -> Any:
        if definition not in self._copies:
            self._scene = self._scene or evaluation_scene(self._temp_ids, self._converted.scene)
            copy = self._copies[definition] = isolated_copy(self._temp_ids, definition.object)
            if definition.type == "FONT":
                copy.data = self._temp_ids.copy(copy.data)
            self._scene.collection.objects.link(copy)
        return self._copies[definition]
