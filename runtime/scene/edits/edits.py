"""Owns a scene's play copies of objects and meshes, and passes their changes on to the systems."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import bpy
import bmesh

from ...blend.convert.dependencies import FOR_DISPLAY
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.temporary_ids import is_temporary, is_valid
from ...blend.convert.text import TEXT
from ...core.errors import InvalidValueError, NotFoundError
from ...core.graph import Nodes
from ..copies.play_copies import PlayIds, original_of, plain, play_copy_of
from ..copies.play_materials import PlayMaterials
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from ..entities.value_writer import Sample
from ..systems.animated_values import AnimatedValues
from ..systems.mesh_swap import MeshSwap
from .mesh_editor import MeshEditor
from .play_mesh import PlayMesh
from .play_object import PlayObject
from .watches import Snapshot, Watches

# Each removal walks the whole file, so the copies of destroyed entities go this many at a time.
_REMOVED_TOGETHER = 64
# The newest stay, for a script that writes to a part of a spawn's copy just after it has ended.
_SPARED = 512


class Edits(EntityController):
    def __init__(
        self,
        context: Context,
        values: AnimatedValues,
        mesh_swap: MeshSwap,
        on_object: Callable[[Entity], None],
        on_mesh: Callable[[Any], None],
    ) -> None:
        """`on_object` is told of an entity's new `edited`, and `on_mesh` of a mesh's new shape."""
        super().__init__(context.table)
        self.graph, self.engine = context.graph, context.converted.engine
        self._context, self._values, self._mesh_swap = context, values, mesh_swap
        self._on_object, self._on_mesh = on_object, on_mesh
        self.ids, self.watches = PlayIds(), Watches()
        self.materials = PlayMaterials()  # Until a session gives it the one that its levels share.
        self._objects: dict[Entity, PlayObject] = {}
        self._meshes: dict[Any, PlayMesh] = {}  # By the original, and by the copy.
        self.unwritten: dict[PlayMesh, None] = {}  # Those that have `write_pending`.
        self._editors: dict[Any, MeshEditor] = {}  # By the original.
        self.made: dict[str, Any] = {}  # The meshes that scripts have made, by name.
        self._sources: dict[Any, Any] = {}  # What each of them is a copy of.
        self._freed: dict[Any, list[Any]] = defaultdict(list)  # Those to reuse, by their source.
        # By material: what scripts have set that none of its nodes shows.
        self.unshown_values: dict[str, dict[str, Any]] = defaultdict(dict)
        self._spent: list[Any] = []
        self._ended: list[PlayObject] = []  # Of placed objects, which a restart brings back.
        self._kept_serial = 0
        self._has_redrawn = False
        self._definitions: tuple[int, dict[Any, list[ObjectDef]]] = 0, {}  # By their data.

    @property
    def moment(self) -> tuple[int, int]:
        """Changes whenever an animated value may have."""
        return self._context.clock.tick, self._context.players.serial

    @property
    def is_any_shown(self) -> bool:
        """Whether a play copy is drawn in place of something of the file."""
        return bool(self._has_redrawn or self._mesh_swap.edited or self.materials.shown)

    def apply(self) -> None:
        """Take in what scripts have written. Call this once they have all run."""
        self._take_kept()
        if self._objects or self._meshes or self._spent:
            self.watches.update()
            self.flush()
            if len(self._spent) >= _SPARED + _REMOVED_TOGETHER:
                self._remove_spent(_REMOVED_TOGETHER)

    def flush(self) -> None:
        """Write the edits that are still in arrays to their meshes."""
        while self.unwritten:
            self.unwritten.popitem()[0].flush()

    def object_of(self, entity: Entity) -> Any:
        """The entity's Blender object for scripts, made if need be."""
        self._take_kept()
        copy = self._objects.get(entity)
        if not (copy and is_valid(copy.block)):
            copy = self._objects[entity] = PlayObject(self, entity, entity.definition.object)
        return copy.block

    def object_at(self, slot: int) -> Any:
        return self.object_of(self.table.by_slot[slot])

    def entity_for(self, obj: Any) -> Entity:
        """The entity of a play copy, or the oldest that was made from one of the user's objects."""
        if isinstance(copy := play_copy_of(obj), PlayObject):
            if self._objects.get(copy.entity) is copy:
                return copy.entity
        else:
            for entity in self.table.named(getattr(obj, "name", "")):
                if entity.definition.object == obj:
                    return entity
        raise NotFoundError(f'The scene "{self._context.converted.name}" has no object {obj!r}')

    def handle(self, entity: Entity) -> Any:
        """Its `GameObject`."""
        return self.graph.client(entity.slot)

    def samples(self, entity: Entity) -> list[Sample]:
        """The values that animation and logic have given it."""
        if entity.player:
            return self._values.for_display(entity)
        animation = self._values.whole_animation(entity.definition)
        if not (animation and animation.channels):
            return []
        return [self._values.on_timeline(entity.definition.object, animation, entity.group)]

    def set_values(self, entity: Entity, changed: Snapshot) -> bool:
        """Set those that can be animated, as logic does. Returns whether that was all of them."""
        handle, is_all = self.handle(entity), True
        for path, value in changed.items():
            try:
                handle.value(path)
            except (NotFoundError, InvalidValueError):
                if "constraints[" in path:
                    self._report(entity, "a constraint", "Set only values that can be animated")
                else:
                    is_all = False
                continue
            try:
                handle.set_value(path, value)
            except InvalidValueError as error:
                if value is not None and path[0] != "[":
                    self._report(entity, path, str(error).partition(": ")[2][:100])
                is_all = False
        return is_all

    def set_text(self, entity: Entity, body: str) -> None:
        if isinstance((handle := self.handle(entity)).get(TEXT), str):
            handle[TEXT] = body
        else:
            self._mesh_swap.set_text(entity, body)

    def redraw(self, copy: PlayObject) -> None:
        """Have the entity drawn from its play copy, as that is now."""
        copy.entity.edited, self._has_redrawn = copy.block, True
        self._on_object(copy.entity)

    def copy_materials(self, data: Any) -> None:
        for index, material in enumerate(getattr(data, "materials", ())):
            if material and (copy := self.materials.of(material)) is not material:
                data.materials[index] = copy

    def mesh(self, mesh: Any) -> PlayMesh:
        """The play copy of a mesh, made if need be."""
        self._take_kept()
        if mesh not in self._meshes:
            is_ours = is_temporary(plain(mesh)) and not play_copy_of(mesh)
            copy = PlayMesh(self, original_of(mesh), mesh if is_ours else self.ids.copy(mesh))
            self._meshes[mesh] = self._meshes[copy.block] = copy
        return self._meshes[mesh]

    def find_mesh(self, mesh: Any) -> PlayMesh | None:
        return self._meshes.get(mesh)

    def editor(self, mesh: Any) -> MeshEditor:
        if (editor := self._editors.get(mesh)) is None:
            editor = self._editors[mesh] = MeshEditor(self, mesh)
        return editor

    def new_mesh(self, source: Any) -> Any:
        """A copy of a mesh as a mesh of its own, named as Blender would name it."""
        if self._freed.get(source) and not play_copy_of(source):
            copy = self._meshes[self._freed[source].pop()]
            _restore(plain(copy.block), plain(source))
            copy.values.reset()
            self.editor(copy.block).outdate()
            self.on_mesh_edited(copy, is_reshaped=True)
        else:
            copy = self.mesh(self.ids.copy(source))
        stem = re.sub(r"\.\d{3,}$", "", source.name)
        names = (f"{stem}.{number:03}" for number in itertools.count(1))
        copy.name = next(e for e in names if e not in self.made and e not in bpy.data.meshes)
        self.made[copy.name], self._sources[copy.block] = copy.block, source
        return copy.block

    def in_file(self, mesh: Any) -> Any:
        """The mesh of the file that a mesh in play was made from, or None if that is not known."""
        mesh = original_of(mesh)
        while mesh in self._sources:
            mesh = original_of(self._sources[mesh])
        return mesh if is_valid(mesh) and not is_temporary(plain(mesh)) else None

    def free_mesh(self, mesh: Any) -> None:
        """Take a new mesh from its users. It is kept for the next, as a removal is slow."""
        self.flush()
        self._mesh_swap.forget({mesh})
        self.made = {name: each for name, each in self.made.items() if each != mesh}
        if is_valid(source := self._sources[mesh]) and not plain(source).shape_keys:
            self._freed[source].append(mesh)

    def give_mesh(self, entity: Entity, mesh: Any) -> None:
        """Give an entity a mesh of the file, a play copy, or a script's copy of one."""
        if is_temporary(plain(mesh)):
            copy = self.mesh(mesh)
            copy.poll()
            self._prepare_to_show(copy)
            is_unedited = copy.original != copy.block and not self._is_shown(copy)
            mesh = copy.original if is_unedited else copy.block
        self._mesh_swap.set_mesh(entity, mesh)

    def users_of(self, copy: PlayMesh) -> list[Entity]:
        """The entities that have that mesh, or its original."""
        table, definitions = self.table, self._context.converted.definitions
        if self._definitions[0] != len(definitions):
            self._definitions = len(definitions), defaultdict(list)
            for definition in definitions.values():
                self._definitions[1][definition.object.data].append(definition)
        own = (
            entity
            for definition in self._definitions[1].get(copy.original, ())
            for entity in table.named(definition.name)
            if entity.definition is definition and entity.swapped_data is None
        )
        users = self._mesh_swap.users
        return [*own, *users.get(copy.original, {}) | users.get(copy.block, {})]

    def on_mesh_edited(self, copy: PlayMesh, is_reshaped: bool) -> None:
        """Give the copy to all that have the original. New UVs or colours need no more."""
        self._prepare_to_show(copy)
        is_first, copy.version = not self._is_shown(copy), copy.version + 1
        self._mesh_swap.edited[copy.original] = copy.block
        # Where shape keys are animated, what is drawn is a copy of the copy.
        if is_first or is_reshaped or plain(copy.block).shape_keys:
            self._on_mesh(copy.block)
            for entity in self.users_of(copy):
                self._mesh_swap.set_mesh(entity, copy.block, is_forced=True)

    def forget(self, blocks: set[Any]) -> set[Any]:
        """Drop the copies of a library's meshes, and return them for `ids.remove`."""
        gone = {each for each in self._meshes.values() if each.original in blocks}
        self._meshes = {key: each for key, each in self._meshes.items() if each not in gone}
        for each in gone:
            each.close()
            self._mesh_swap.edited.pop(each.original, None)
        self._editors = {mesh: each for mesh, each in self._editors.items() if mesh not in blocks}
        self._definitions = 0, {}
        self._remove_spent(len(self._spent))
        for copy in self._objects.values():
            copy.forget_parts()
        return {each.block for each in gone}

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        if self._objects:
            for original, entity in zip(*map(self.table.of, (originals, copies)), strict=True):
                if original.edited and is_valid(original.edited):
                    self._objects[entity] = PlayObject(self, entity, original.edited)
                    self.redraw(self._objects[entity])

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities if self._objects else ():
            if copy := self._objects.pop(entity, None):
                copy.close()
                entity.edited = None
                if _is_placed(entity):
                    self._ended.append(copy)
                else:
                    self._spent += (copy.block, *copy.copied_data)

    def close(self) -> None:
        self._keep_for_scripts()
        self._spent, self._ended = [], []
        self._objects, self._meshes, self.unwritten, self.watches = {}, {}, {}, Watches()
        self._editors, self.made, self._sources, self._freed = {}, {}, {}, {}
        self.ids.clear()

    def _is_shown(self, copy: PlayMesh) -> bool:
        return copy.original in self._mesh_swap.edited

    def _prepare_to_show(self, copy: PlayMesh) -> None:
        """Take the user's animated materials off it, to which a shown scene would write."""
        mesh, varies = plain(copy.block), self._context.converted.dependencies.varies
        for index, each in enumerate(mesh.materials):
            if each and not is_temporary(plain(each)) and varies(each, FOR_DISPLAY):
                mesh.materials[index] = self.materials.of(each, is_shown=True)

    def _remove_spent(self, count: int) -> None:
        spent, self._spent = self._spent[:count], self._spent[count:]
        self.ids.remove(spent)

    def _keep_for_scripts(self) -> None:
        """Leave to the game the copies of the file's data, since modules outlast scenes."""
        shared, self._kept_serial = self.materials, self.materials.kept_serial + 1
        shared.kept_serial += 1
        objects = [
            each for each in (*self._ended, *self._objects.values()) if _is_placed(each.entity)
        ]
        objects = [each for each in objects if is_valid(each.block)]
        used = {plain(each.block).data for each in objects}
        meshes = [e for e in self._meshes.values() if e.is_with_script or e.block in used]
        copies: list[PlayMesh | PlayObject] = [*objects, *dict.fromkeys(meshes)]
        for copy in copies:
            if is_valid(copy.block) and shared.kept.setdefault(copy.original, copy) is copy:
                copy.close()
                shared.kept_blocks.update(self.ids.hand_over(copy.blocks(), shared.ids))

    def _take_kept(self) -> None:
        """Put those copies in play again, with what was written to them, if this scene has them."""
        shared = self.materials
        if self._kept_serial == shared.kept_serial:
            return
        self._kept_serial = shared.kept_serial
        taken: list[PlayMesh | PlayObject] = []
        kept = [
            each
            for each in shared.kept.values()
            if is_valid(each.block) and is_valid(each.original)
        ]
        for mesh in (each for each in kept if isinstance(each, PlayMesh)):
            if mesh.original not in self._meshes and self.users_of(mesh):
                self._meshes[mesh.original] = self._meshes[mesh.block] = mesh
                taken.append(mesh)
                mesh.resume(self)
        for copy in (each for each in kept if isinstance(each, PlayObject)):
            named = self.table.named(copy.original.name)
            own = (e for e in named if e.definition.object == copy.original and _is_placed(e))
            if (entity := next(own, None)) and entity not in self._objects:
                self._objects[entity] = copy
                taken.append(copy)
                copy.resume(self, entity)
        for each in taken:
            del shared.kept[each.original]
            blocks = [block for block in each.blocks() if block in shared.kept_blocks]
            shared.kept_blocks.difference_update(shared.ids.hand_over(blocks, self.ids))

    def _report(self, entity: Entity, what: str, advice: str) -> None:
        problem = f"a script's change to {what} through blenderObject has no effect"
        self._context.converted.report.add(entity.definition.object, problem, advice)


def _is_placed(entity: Entity) -> bool:
    return not (entity.group.start_tick or entity.group.library)


def _restore(mesh: Any, source: Any) -> None:
    """Make a mesh the same as its source again."""
    parts = bmesh.new()
    parts.from_mesh(source)
    parts.to_mesh(mesh)
    parts.free()
    for index, material in enumerate(source.materials):
        mesh.materials[index] = material
