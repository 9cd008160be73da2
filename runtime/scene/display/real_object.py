"""A real object: an ordinary Blender object, as opposed to an instance, that shows one entity."""

from enum import IntEnum
from typing import Any

from ...blend.convert.animation import Animation
from ...blend.convert.parts import MATERIALS, Part, is_material, part_of
from ...blend.convert.text import write_body
from ..copies.id_copies import assign_mesh
from ..copies.play_copies import original_of, plain, play_copy_of
from ..entities.table import Entity
from .display_copies import DisplayCopies
from .materials import materials_of
from .value_interpolation import BlendedWriter

_DATA = ("data",)
ZERO_SCALE = [[0.0] * 4] * 3 + [[0.0, 0.0, 0.0, 1.0]]


class State(IntEnum):
    """How it is shown. Unlike linking and `hide_viewport`, these rebuild no depsgraph relations."""

    HIDDEN = 0  # By the eye, which has Blender go through the whole scene.
    SHRUNK = 1  # To nothing: as cheap as a move, but only for a shape that nothing reads.
    SHOWN = 2


class RealObject:
    """A copy of an object, and its private data. For the world, the scene is the object."""

    def __init__(self, copies: DisplayCopies, entity: Entity, obj: Any) -> None:
        self._copies, self._definition, self.group = copies, entity.definition, entity.group
        self.object = obj
        self.private: dict[Part, Any] = {}
        self.writers = BlendedWriter(self._own_part), BlendedWriter(self._own_part)
        self.state = State.HIDDEN
        self.is_linked = False
        self.scene: Any = None  # That it is in, or is to be in once it shows.
        self.readers = 0  # How many pointers to it there are in other objects,
        self.skins = 0  # ...and how many of those are of skins that can be culled.
        self.hide_render = False  # As it is while it is shown.
        self.has_own_shape = True  # Else its data is not seen, and need not be animated.
        self._data: Any = None
        self._shown_mesh: Any = None  # One of the display's, in place of any other.
        self._source = self._definition.object  # What it is a copy of.

    @property
    def is_pointed_at(self) -> bool:
        return self.readers > 0

    def swap_data(self, data: Any, animation: Animation | None) -> None:
        """Give it a mesh or a text, or with None its own. `animation` is that of the mesh."""
        original = self._definition.object
        # A play copy may have been edited since our own copy of it was made.
        if data == self._data and not (play_copy_of(data) and self._mesh_key() in self.private):
            return
        self._data = data
        if self._definition.type == "FONT":
            write_body(self._own_part(_DATA), data, original.data)
            return
        for writer in self.writers:  # They have to look for their values' holders again.
            writer.restore()
        key = self._mesh_key()
        stale = self.private.pop(key, None) if play_copy_of(data) else None
        if animation and key not in self.private:
            self.private[key] = self._copies.private(data, self.group)
        self.show_mesh(self._shown_mesh)
        if stale:
            self._copies.remove(stale)

    def show_mesh(self, mesh: Any) -> None:
        """Give it a mesh of the display, or with None the one that its entity has."""
        self._shown_mesh, own = mesh, self._data or self._definition.object.data
        mesh = mesh or self.private.get(self._mesh_key()) or self._copies.shared(own)
        assign_mesh(self.object, mesh)
        self._fill_slots()

    def replace_object(self, obj: Any, source: Any) -> list[Any]:
        """Become `obj`, a copy of the play copy `source`. Returns its spare private data."""
        for writer in self.writers:
            writer.restore()
        self.writers = BlendedWriter(self._own_part), BlendedWriter(self._own_part)
        before, self.object, self._source = self.object, obj, source
        is_mesh = self._definition.type == "MESH"
        keys = [key for key in self.private if is_material(key) or (key == _DATA and not is_mesh)]
        spare = [self.private.pop(key) for key in keys]
        if is_mesh:
            assign_mesh(obj, before.data)
            self._fill_slots()
        elif obj.data:
            self._data = None
            self._own_part(_DATA)
        return spare

    def release_materials(self) -> None:
        """Have the writers look for its materials again, since a play copy may stand for one."""
        if any(map(is_material, self.private)):
            for writer in self.writers:
                writer.restore()

    def _mesh_key(self) -> Part:
        return _DATA if self._data is None else ("mesh", self._data.session_uid)

    def _fill_slots(self) -> None:
        """Refill the material slots, which Blender drops for good when a mesh lacks them."""
        authored = plain(self._source).material_slots
        for index, slot in enumerate(self.object.material_slots[: len(authored)]):
            material = authored[index].material
            private = self._keeps_slot(index) and self.private.get((MATERIALS, index, "material"))
            slot.link = "OBJECT" if private else authored[index].link
            if slot.link == "OBJECT":
                slot.material = private or (material and self._copies.shared(material))
        self._copies.use_play_materials(self.object)

    def _keeps_slot(self, index: Any) -> bool:
        """Whether that slot still has the material that the object's own values are meant for."""
        authored = self._definition.object.material_slots
        now = materials_of(plain(self._source), self._data)
        is_there = index < min(len(now), len(authored))
        return is_there and bool(original_of(now[index]) == authored[index].material)

    def _own_part(self, part: Part) -> Any:
        """A part to write to. Data, a material or the world is copied when first animated."""
        is_world = self._definition.type == "WORLD"
        if not (part or is_world):
            return self.object
        if not (self.has_own_shape or is_material(part) or self._data is not None):
            return None
        key = () if is_world else part[:3] if is_material(part) else part[:1]
        is_replaced = self._data is not None and self._definition.type == "MESH"
        original = part_of(self._definition.object, key)
        if is_material(key):
            if not self._keeps_slot(key[1]):
                return None
            if copy := self._copies.play_copy(original):
                return part_of(copy, part[len(key) :])
        elif self._shown_mesh:
            return None
        elif is_replaced:
            if original_of(self._data) != original:
                return None
            original, key = self._data, self._mesh_key()
        elif key and self._definition.type != "MESH":
            original = plain(self._source).data
        length = 1 if is_replaced and not is_material(key) else len(key)
        if key not in self.private:
            self.private[key] = copy = self._copies.private(original, self.group)
            if is_world:
                self.object.world = copy
            elif is_material(key):
                slot = part_of(self.object, key[:2])
                slot.link, slot.material = "OBJECT", copy
            else:
                self.object.data = copy
        return part_of(self.private[key], part[length:])
