"""Copies of the user's data-blocks for the display.

Blender writes animation back to whatever a shown scene uses, so the copies have none, and the game
writes their values.
"""

from collections.abc import Callable
from typing import Any

import bpy

from ...blend.convert.animation import Animation
from ...blend.convert.dependencies import FOR_DISPLAY
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.parts import animated_parts, owned_parts, part_of
from ...blend.convert.temporary_ids import is_temporary
from ..copies.id_copies import IdCopies
from ..copies.parenting import parent_deform_to_modifier, parent_to_root, reset_basis
from ..copies.play_copies import original_of, plain, play_copy_of
from ..entities.context import Context
from ..entities.table import Entity, Group
from .context import DisplayContext
from .draw_settings import has_editor_looks
from .value_interpolation import BlendedWriter

# Given an entity that a copy points to, and the group of that copy: the entity's own copy.
CopyFor = Callable[[Entity, Group], Any]


class DisplayCopies:
    def __init__(self, context: Context, display: DisplayContext, copy_for: CopyFor) -> None:
        scene, temp_ids = display.scene, display.temp_ids
        self._converted, self._main, self._copy_for = context.converted, context.main, copy_for
        self._play_materials, self._adopted = display.play_materials, set[int]()
        self.play_copy = display.play_materials.shown_for
        self.originals: dict[Any, Any] = {}  # By copy, of materials and node groups.
        self._copies = IdCopies(
            self._converted, temp_ids, lambda: scene, FOR_DISPLAY, self._prepare, self.play_copy
        )
        self._temp_ids, self._root = temp_ids, temp_ids.empty("Playgraph Root")
        self._root.hide_viewport = self._root.hide_render = True
        self._outsiders: dict[Any, Any] = {}
        self._unfinished: list[tuple[Any, Group]] = []
        # By copy: those that any number of objects use, and that play on the game's own clock.
        self.on_timeline: dict[Any, tuple[BlendedWriter, Any, Animation]] = {}
        self._play_on_timeline(self._converted.scene, scene)

    def of_object(self, obj: Any, group: Group | None = None) -> Any:
        """A copy at the origin, to be placed by its parent inverse. `finish` must follow."""
        copy = self._copies.of_object(obj)
        copy.animation_data_clear()
        copy.constraints.clear()
        copy.use_simulation_cache = False  # A cache would grow, and end at the scene's last frame.
        definition = self._converted.definitions.get(original_of(obj))
        if has_editor_looks(self._converted.engine, definition):
            copy.display_type, copy.show_wire, copy.show_bounds = "TEXTURED", False, False
            copy.show_name = copy.show_axis = copy.show_texture_space = copy.show_in_front = False
        if not keeps_collection(definition):
            copy.instance_type = "NONE"  # Its members are entities themselves.
            if copy.instance_collection:
                copy.instance_collection = None
        parent_deform_to_modifier(copy, "ARMATURE")
        parent_to_root(copy, self._root)
        reset_basis(copy)
        self._unfinished.append((copy, group or self._main))
        return copy

    def empty(self, name: str) -> Any:
        """An empty at the origin, to be placed by its parent inverse."""
        parent_to_root(empty := self._temp_ids.empty(name), self._root)
        return empty

    def shared(self, block: Any) -> Any:
        return self._copies.shared(block, self._finder(self._main))

    def private(self, block: Any, group: Group) -> Any:
        copy = self._copies.private(block, self._finder(group))
        self.on_timeline.pop(copy, None)  # It is written with its entity, on that one's clock.
        return copy

    def remove(self, *blocks: Any) -> None:
        self._temp_ids.remove(blocks)

    def finish(self) -> None:
        """Point the new copies at each other."""
        while self._unfinished:
            copy, group = self._unfinished.pop()
            self._copies.redirect(copy, self._finder(group))
            if collection := copy.instance_collection:
                copy.instance_collection = self._copies.shared(collection, self._finder(group))
            self.use_play_materials(copy)

    def adopt_play_materials(self) -> bool:
        """Draw the play copies that are new in place of their originals. False if none is."""
        shown, adopted = self._play_materials.shown, self._adopted
        if shown.keys() <= adopted:
            return False
        fresh = [each for uid, each in shown.items() if uid not in adopted]
        adopted.update(shown)
        for each in fresh:
            self._copies.redirect(plain(each.block), self._finder(self._main))
            self._play_on_timeline(each.original, each.block)
        for block in self._temp_ids.blocks():
            if isinstance(block, bpy.types.Object):
                self.use_play_materials(block)
        return True

    def use_play_materials(self, obj: Any) -> None:
        if not self._play_materials.shown:
            return
        for slot in obj.material_slots:
            if copy := self._shown_for(slot.material):
                # The slots of the user's data stay as they are. Those of a pack must be its mesh's.
                slot.link = slot.link if is_temporary(plain(obj.data)) else "OBJECT"
                slot.material = copy
        for modifier in obj.modifiers:
            if modifier.type == "NODES" and (copy := self._shown_for(modifier.node_group)):
                modifier.node_group = copy

    def _shown_for(self, block: Any) -> Any:
        return block and self.play_copy(self.originals.get(block, block))

    def _finder(self, group: Group) -> Callable[[Any], Any]:
        def find(obj: Any) -> Any:
            if (entity := getattr(play_copy_of(obj), "entity", None)) and entity.alive:
                return self._copy_for(entity, group)
            obj = original_of(obj)
            if entity := group.find(self._converted.definitions.get(obj), self._main):
                return self._copy_for(entity, group)
            if obj not in self._outsiders:  # In no scene, and only read: a bone's custom shape.
                self._outsiders[obj] = self.of_object(obj, group)
                self._outsiders[obj].matrix_parent_inverse = obj.matrix_world
            return self._outsiders[obj]

        return find

    def _prepare(self, original: Any, copy: Any) -> None:
        for part in animated_parts(copy).values():
            part.animation_data_clear()
        if isinstance(copy, bpy.types.Material | bpy.types.NodeTree):
            self.originals[copy] = original_of(original)
        self._play_on_timeline(original, copy)

    def _play_on_timeline(self, original: Any, copy: Any) -> None:
        if animation := self._converted.animations.read(original, owned_parts(original)):
            writer = BlendedWriter(lambda part: part_of(copy, part))
            self.on_timeline[copy] = writer, original, animation


def keeps_collection(definition: ObjectDef | None) -> bool:
    """Whether it is an empty that keeps its collection for Geometry Nodes, and so stays hidden."""
    return bool(definition and definition.collection and definition.is_read_by_nodes)
