"""One Blender object that shows one entity at a time."""

from enum import IntEnum
from typing import Any

from ...blend.convert.animation import Animation
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.parts import MATERIALS, Part, is_material, part_of
from ...blend.convert.text import write_body
from ..copies.id_copies import assign_mesh
from ..entities.table import Group
from .display_copies import DisplayCopies
from .materials import materials_of
from .value_interpolation import BlendedWriter


class State(IntEnum):
    """Linking, unlinking and `hide_viewport` all rebuild Blender's relations; these do not."""

    HIDDEN = 0  # By the eye, which has Blender go through the whole scene.
    SHRUNK = 1  # To nothing: as cheap as a move, but only for a shape that nothing reads.
    SHOWN = 2


class RealObject:
    """The scene's world is one too, with the scene in place of the object."""

    def __init__(
        self, copies: DisplayCopies, definition: ObjectDef, group: Group, obj: Any
    ) -> None:
        self._copies, self._definition, self.group = copies, definition, group
        self.object = obj
        self.private: dict[Part, Any] = {}
        self.writers = BlendedWriter(self._own_part), BlendedWriter(self._own_part)
        self.state = State.HIDDEN
        self.is_linked = False
        self.is_pointed_at = False
        self.hide_render = False  # As it is while it is shown.
        self.has_own_shape = True  # Else its data is not seen, and need not be animated.
        self._shape: Any = None

    def reshape(self, shape: Any, animation: Animation | None) -> None:
        """Give it a mesh or a text, or with None its own. `animation` is that of the mesh."""
        original = self._definition.object
        if shape == self._shape:
            return
        self._shape = shape
        if self._definition.type == "FONT":
            write_body(self._own_part(("data",)), shape, original.data)
            return
        for writer in self.writers:  # They have to look for their values' holders again.
            writer.restore()
        way: Part = ("data",) if shape is None else ("mesh", shape.session_uid)
        if animation and way not in self.private:
            self.private[way] = self._copies.private(shape, self.group)
        assign_mesh(
            self.object, self.private.get(way) or self._copies.shared(shape or original.data)
        )
        self._fill_slots()

    def _fill_slots(self) -> None:
        """Blender drops the slots that a mesh lacks, and does not bring them back with the next."""
        authored = self._definition.object.material_slots
        for index, slot in enumerate(self.object.material_slots[: len(authored)]):
            material = authored[index].material
            private = self._keeps_slot(index) and self.private.get((MATERIALS, index, "material"))
            slot.link = "OBJECT" if private else authored[index].link
            if slot.link == "OBJECT":
                slot.material = private or (material and self._copies.shared(material))

    def _keeps_slot(self, index: Any) -> bool:
        """Whether that slot still has the material that the object's own values are meant for."""
        original = self._definition.object
        now = materials_of(original, self._shape)
        return index < len(now) and bool(now[index] == original.material_slots[index].material)

    def _own_part(self, part: Part) -> Any:
        """Data, a material or the world is copied for an object when it is first animated on it."""
        is_world = self._definition.type == "WORLD"
        if not (part or is_world):
            return self.object
        if not (self.has_own_shape or is_material(part) or self._shape is not None):
            return None
        way = () if is_world else part[:3] if is_material(part) else part[:1]
        is_replaced = self._shape is not None and self._definition.type == "MESH"
        if is_replaced and not (is_material(way) and self._keeps_slot(way[1])):
            return None
        if way not in self.private:
            copy = self._copies.private(part_of(self._definition.object, way), self.group)
            self.private[way] = copy
            if is_world:
                self.object.world = copy
            elif is_material(way):
                slot = part_of(self.object, way[:2])
                slot.link, slot.material = "OBJECT", copy
            else:
                self.object.data = copy
        return part_of(self.private[way], part[len(way) :])
