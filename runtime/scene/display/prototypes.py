"""The prototypes that instancers draw: one for all the objects that look alike."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import bpy

from ...blend.convert.dependencies import FOR_DISPLAY
from ...blend.convert.geometry import makes_instances
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.scene import ConvertedScene
from ..copies.id_copies import assign_mesh
from ..copies.play_copies import original_of, plain
from ..entities.table import Entity
from ..evaluation.static_geometry import shape_key
from .context import DisplayContext
from .display_copies import DisplayCopies
from .draw_settings import affects_drawing, has_extras
from .materials import materials_of
from .node_groups import NodeGroups
from .packing import fill_pack, packing_key
from .randomness import read_random_from_instancer

# An instancer takes time for the square of the prototypes that it uses, and each instancer that is
# written takes about as long as 100 of them.
_SET_SIZE = 256
# Fewer different meshes than this are not worth packing.
_SMALLEST_PACK = 32

Index = tuple[int, int]  # A set, and a prototype in it.


class PrototypeSet(NamedTuple):
    """The prototypes that one instancer can draw."""

    object: Any  # In no scene. It evaluates to one instance of each prototype.
    size: int


class Prototypes:
    """Makes the prototypes, in sets, and finds the one that draws an entity."""

    def __init__(
        self, converted: ConvertedScene, context: DisplayContext, copies: DisplayCopies
    ) -> None:
        self._converted, self._temp_ids, self._copies = converted, context.temp_ids, copies
        self._settings, self._materials = context.settings, context.settings.materials
        self._play_materials = context.play_materials
        self.node_groups = NodeGroups(context.temp_ids)
        self.sets: list[PrototypeSet] = []
        self._indices: dict[ObjectDef, Index] = {}
        self._swapped: dict[tuple[ObjectDef, Any], Index | None] = {}  # By object and mesh.
        self._alike: dict[Any, Index] = {}  # By key.
        self._growing: tuple[int, Any] | None = None  # A set with room, and its collection.
        self.read_random: set[ObjectDef] = set()
        self._randomised: dict[Any, Any] = {}

    def index_of(self, entity: Entity) -> Index | None:
        """The entity's prototype, or None if it needs a real object."""
        definition, mesh = entity.definition, entity.swapped_data
        if self.read_random and self.has_lost_random(entity):
            return None
        if mesh is None or definition not in self._indices:
            return self._indices.get(definition)
        if (definition, mesh) not in self._swapped:
            key = self._key(definition, mesh)
            if key and key not in self._alike:
                self._alike[key] = self._grow(definition.object, mesh)
            if key and self._materials.reads(materials_of(definition.object, mesh)).random:
                self.read_random.add(definition)
            self._swapped[definition, mesh] = self._alike.get(key)
        return self._swapped[definition, mesh]

    def has_lost_random(self, entity: Entity) -> bool:
        """Whether it is drawn with a script's copy of a material that reads its random number."""
        if not (self._play_materials.shown and entity.definition in self.read_random):
            return False
        materials = materials_of(entity.definition.object, entity.swapped_data)
        return any(self._play_materials.shown_for(original_of(e)) for e in materials if e)

    def needs_real_object(self, definition: ObjectDef, key: Any, mesh: Any = None) -> bool:
        """Whether an object on which that is animated needs a real object."""
        if affects_drawing(key) and key.is_custom and not (key.part or key.path):
            return self._materials.reads(materials_of(definition.object, mesh)).properties
        return affects_drawing(key)

    def build(self, wanted: Iterable[ObjectDef]) -> None:
        alike: dict[Any, list[ObjectDef]] = {}
        for definition in wanted:
            if definition.type == "MESH" and (key := self._key(definition)):
                alike.setdefault(key, []).append(definition)
        packs: dict[Any, list[list[ObjectDef]]] = {}
        for (_, style, materials, _), definitions in alike.items():
            obj, reads = definitions[0].object, self._materials.reads(materials)
            self.read_random.update(definitions if reads.random else ())
            # The pieces of a pack have no object of their own.
            reads_object = any(reads._replace(object_space=False))
            is_plain = style == self._settings.plain_style and not (obj.modifiers or reads_object)
            key = packing_key(obj.data) if is_plain and len(alike) >= _SMALLEST_PACK else None
            packs.setdefault(key and (key, materials), []).append(definitions)
        listed = packs.pop(None, [])
        for families in packs.values():
            if len(families) < _SMALLEST_PACK:
                listed += families
            else:
                self._add(families, self._packed)
        self._add(listed, self._listed)
        self._alike |= {key: self._indices[definitions[0]] for key, definitions in alike.items()}

    def _key(self, definition: ObjectDef, mesh: Any = None) -> Any:
        """A key that is equal for meshes that one prototype can draw. None if no prototype can."""
        obj, animation = definition.object, definition.animation
        if definition.deforms or self._converted.dependencies.is_moving_mesh(mesh):
            return None
        channels = animation.channels if animation else ()
        is_animated = (self.needs_real_object(definition, each, mesh) for each in channels)
        if (mesh or obj.data).is_editmode or any(is_animated):
            return None
        reads = self._materials.reads(materials := materials_of(obj, mesh))
        if has_extras(obj) or reads.instancer_properties:  # Neither reaches an instance of ours.
            return None
        if reads.random and not self._can_give_random(obj, materials):
            return None
        style = self._settings.style(obj)
        return shape_key(definition, mesh), style, materials, reads.properties and definition

    def _can_give_random(self, obj: Any, materials: tuple[Any, ...]) -> bool:
        varies = self._converted.dependencies.varies
        return not (
            self._materials.reads(materials).random_in_group
            or makes_instances(obj)
            or any(varies(each, FOR_DISPLAY) for each in materials if each)
        )

    def _add(self, families: list[list[ObjectDef]], make: Callable[[Any, list[Any]], Any]) -> None:
        for start in range(0, len(families), _SET_SIZE):
            some = families[start : start + _SET_SIZE]
            for prototype, family in enumerate(some):
                self._indices.update(dict.fromkeys(family, (len(self.sets), prototype)))
            make(self._new_set(len(some)), [family[0].object for family in some])

    def _new_set(self, size: int) -> Any:
        mesh = self._temp_ids.own(bpy.data.meshes.new("~Playgraph Prototypes"))
        holder = self._temp_ids.own(bpy.data.objects.new(mesh.name, mesh))
        self.sets.append(PrototypeSet(holder, size))
        return holder

    def _grow(self, obj: Any, mesh: Any) -> Index:
        """Add a prototype in play. These share sets, and so instancers."""
        if self._growing is None or len(self._growing[1].objects) == _SET_SIZE:
            self._growing = len(self.sets), self._listed(self._new_set(_SET_SIZE), [])
        set_number, collection = self._growing
        number = len(collection.objects)
        self._add_prototype(collection, number, obj, mesh)
        return set_number, number

    def _packed(self, holder: Any, objects: list[Any]) -> None:
        for material in materials_of(objects[0]):
            holder.data.materials.append(material and self._copies.shared(material))
        fill_pack(holder.data, [obj.data for obj in objects])
        self.node_groups.unpack(holder)

    def _listed(self, holder: Any, objects: list[Any]) -> Any:
        collection = self._temp_ids.own(bpy.data.collections.new(holder.name))
        for number, obj in enumerate(objects):
            self._add_prototype(collection, number, obj)
        self.node_groups.list_collection(holder, collection)
        return collection

    def _add_prototype(self, collection: Any, number: int, obj: Any, mesh: Any = None) -> None:
        prototype = self._copies.of_object(obj)
        if mesh:
            assign_mesh(prototype, mesh)
        # Blender lists a collection by name. Should this one be taken, it only gets an ending.
        prototype.name = f"~Playgraph {collection.session_uid} {number:03}"
        collection.objects.link(prototype)
        for slot in prototype.material_slots:
            if self._materials.reads((material := slot.material,)).random:
                slot.link, slot.material = "OBJECT", self._with_our_random(material)

    def _with_our_random(self, material: Any) -> Any:
        if material not in self._randomised:
            self._randomised[material] = self._temp_ids.copy(plain(material))
            self._copies.originals[self._randomised[material]] = original_of(material)
            read_random_from_instancer(self._randomised[material])
        return self._randomised[material]
