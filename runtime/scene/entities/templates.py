"""Templates that have no node until something asks for them.

They are the hidden members of instanced or linked collections, and what logic points to outside the
scene. Each is loaded once, however many instances its collection has, and is where the file has it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import bpy

from ...blend.convert.linked_library import LinkedLibrary, find_block
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.temporary_ids import is_temporary, is_valid
from .context import Context
from .table import Entity, Group

# Gives those Blender objects hidden entities in that group.
Loader = Callable[[list[Any], Group], None]


class Templates:
    def __init__(self, context: Context, libraries: list[LinkedLibrary], load: Loader) -> None:
        self._context, self._libraries, self._load = context, libraries, load
        self._loaded: dict[Any, Entity] = {}
        self._available: dict[Any, None] = {}
        self._by_name: dict[str, Any] = {}
        self._children: dict[Any, list[Any]] | None = None
        self._listed_at: tuple[object, ...] | None = None

    def has(self, name: str) -> bool:
        self._refresh()
        return name in self._by_name and self._needs_loading(self._by_name[name])

    def find(self, wanted: Any, entities: Iterable[Entity]) -> Entity | None:
        """The first of `entities`, or else the template of that name or Blender object."""
        if entity := next(iter(entities), None):
            return self.complete(entity)
        self._refresh()
        obj = self._by_name.get(wanted) if isinstance(wanted, str) else wanted
        return self.load(obj) if obj in self._available and self._needs_loading(obj) else None

    def complete(self, entity: Entity) -> Entity:
        """It, or its template: an instance has hidden members only as needed, without children."""
        if entity.can_show or not self._is_partial(entity):
            return entity
        return self.load(entity.definition.object)

    def load(self, obj: Any) -> Entity:
        """The template of any Blender object, with all its descendants."""
        if obj not in self._loaded or not self._loaded[obj].alive:
            self._refresh()
            root = obj
            while root.parent in self._available and self._needs_loading(root.parent):
                root = root.parent
            self._load_subtrees([root])
        return self._loaded[obj]

    def load_all(self) -> None:
        self._refresh()
        while missing := list(filter(self._is_missing, self._available)):
            self._load_subtrees(missing)
            self._refresh()  # Their logic may point to more.

    def forget(self, blocks: set[Any]) -> None:
        self._loaded = {obj: each for obj, each in self._loaded.items() if obj not in blocks}
        self._listed_at = None

    def _needs_loading(self, obj: Any) -> bool:
        """Whether it was never loaded, or went with a library. What logic destroyed stays so."""
        entity = self._loaded.get(obj)
        return entity is None or entity.group.library not in (None, *self._libraries)

    def _is_missing(self, obj: Any) -> bool:
        entities = self._context.table.named(obj.name)
        entity = next((each for each in entities if each.definition.object == obj), None)
        return self._needs_loading(obj) and (entity is None or self._is_partial(entity))

    def _is_partial(self, entity: Entity) -> bool:
        self._refresh()
        definition = entity.definition
        if entity.can_show or definition.object not in self._available:
            return False
        present = {each.object for each, part in entity.group.entities.items() if part.can_show}
        is_instancer = bool(definition.collection or definition.instancing)
        return is_instancer or not present.issuperset(self._descendants(definition.object))

    def _load_subtrees(self, roots: list[Any]) -> None:
        by_library: dict[LinkedLibrary | None, dict[Any, None]] = defaultdict(dict)
        for root in roots:
            owners = (each for each in reversed(self._libraries) if root in each.blocks)
            by_library[next(owners, None)] |= dict.fromkeys((root, *self._descendants(root)))
        for library, objects in by_library.items():
            group = Group(self._context.clock.tick, library=library, is_on_demand=True)
            self._load(list(objects), group)
            for obj in objects:
                if obj not in self._loaded or not self._loaded[obj].alive:
                    self._loaded[obj] = group.entities[self._context.converted.definitions[obj]]

    def _descendants(self, root: Any) -> list[Any]:
        """All that is below an object. `Object.children` would search the file for each."""
        if self._children is None:
            self._children = defaultdict(list)
            for obj in bpy.data.objects:
                if obj.parent and not is_temporary(obj):
                    self._children[obj.parent].append(obj)
        found = list(self._children.get(root, ()))
        for obj in found:
            found += self._children.get(obj, ())
        return found

    def _refresh(self) -> None:
        converted = self._context.converted
        if self._listed_at == (state := (len(converted.definitions), *self._libraries)):
            return
        if self._listed_at is None or self._listed_at[1:] != state[1:]:
            self._children = None
        definitions = converted.definitions.values()
        collections = [each.collection for each in definitions if each.collection]
        found = _members([*collections, *_unused_linked_collections()])
        found |= dict.fromkeys(obj for definition in definitions for obj in _pointed_to(definition))
        placed = {obj for library in self._libraries for obj in library.objects}
        for blueprint in (converted.blueprint, *converted.collections.values()):
            placed.update(definition.object for definition in blueprint.members)
        self._available = {obj: None for obj in found if obj not in placed}
        self._by_name = {obj.name: obj for obj in reversed(self._available)}
        self._listed_at = state


def _members(collections: list[Any]) -> dict[Any, None]:
    """The collections' objects, hidden or not, with those of the collections that they instance."""
    found: dict[Any, None] = {}
    collections = list(dict.fromkeys(collections))
    seen = set(collections)
    for collection in collections:
        for obj in collection.all_objects:
            found[obj] = None
            inner = obj.instance_type == "COLLECTION" and obj.instance_collection
            if inner and inner not in seen:
                seen.add(inner)
                collections.append(inner)
    return found


def _unused_linked_collections() -> list[Any]:
    """The collections that the user has linked into the file, but into no scene or instance."""
    linked = [each for each in bpy.data.collections if each.library]
    own = [each for each in linked if find_block([], "collections", each, None)]
    users = bpy.data.user_map(subset=own) if own else {}
    return [each for each in own if all(map(is_temporary, users[each]))]


def _pointed_to(definition: ObjectDef) -> Iterator[Any]:
    """The objects that its components' arguments and its Add Object and Burst bricks refer to."""
    values = [value for _, args in definition.settings.components for value in args.values()]
    for brick in definition.settings.logic.bricks if definition.settings.logic else ():
        if brick.kind == "EDIT_OBJECT" and brick.values.get("mode", "ADD") in ("ADD", "BURST"):
            values.append(brick.values.get("object"))
    return (each for each in values if isinstance(each, bpy.types.Object) and is_valid(each))
