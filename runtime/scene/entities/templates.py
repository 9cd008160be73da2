"""Templates that have no node until something asks for them."""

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
    """The hidden members of instanced or linked collections, and what logic points to outside.

    Each is loaded once, however many instances its collection has, and is where the file has it.
    """

    def __init__(self, context: Context, libraries: list[LinkedLibrary], load: Loader) -> None:
        self._context, self._libraries, self._load = context, libraries, load
        self._loaded: dict[Any, Entity] = {}
        self._offered: dict[Any, None] = {}
        self._by_name: dict[str, Any] = {}
        self._children: dict[Any, list[Any]] | None = None
        self._listed_at: Any = None

    def has(self, name: str) -> bool:
        self._list()
        return name in self._by_name and self._is_wanting(self._by_name[name])

    def find(self, wanted: Any, entities: Iterable[Entity]) -> Entity | None:
        """By name or Blender object: the first of `entities`, or else the template."""
        if entity := next(iter(entities), None):
            return self.complete(entity)
        self._list()
        obj = self._by_name.get(wanted) if isinstance(wanted, str) else wanted
        return self.load(obj) if obj in self._offered and self._is_wanting(obj) else None

    def complete(self, entity: Entity) -> Entity:
        """An instance has a hidden member only if others need it, and then without its parts."""
        if entity.can_show or not self._lacks_parts(entity):
            return entity
        return self.load(entity.definition.object)

    def load(self, obj: Any) -> Entity:
        """Of any Blender object. It comes with all that hangs from it."""
        if obj not in self._loaded or not self._loaded[obj].alive:
            self._list()
            root = obj
            while root.parent in self._offered and self._is_wanting(root.parent):
                root = root.parent
            self._load_below([root])
        return self._loaded[obj]

    def load_all(self) -> None:
        self._list()
        while wanting := list(filter(self._has_no_actor, self._offered)):
            self._load_below(wanting)
            self._list()  # Their logic may point to more.

    def forget(self, blocks: set[Any]) -> None:
        self._loaded = {obj: each for obj, each in self._loaded.items() if obj not in blocks}
        self._listed_at = None

    def _is_wanting(self, obj: Any) -> bool:
        """One that logic has destroyed stays so, but not one that went with a freed library."""
        entity = self._loaded.get(obj)
        return entity is None or entity.group.library not in (None, *self._libraries)

    def _has_no_actor(self, obj: Any) -> bool:
        entities = self._context.table.named(obj.name)
        entity = next((each for each in entities if each.definition.object == obj), None)
        return self._is_wanting(obj) and (entity is None or self._lacks_parts(entity))

    def _lacks_parts(self, entity: Entity) -> bool:
        self._list()
        definition = entity.definition
        if entity.can_show or definition.object not in self._offered:
            return False
        present = {each.object for each, part in entity.group.entities.items() if part.can_show}
        is_instancer = bool(definition.collection or definition.instancing)
        return is_instancer or not present.issuperset(self._below(definition.object))

    def _load_below(self, roots: list[Any]) -> None:
        by_library: dict[LinkedLibrary | None, dict[Any, None]] = defaultdict(dict)
        for root in roots:
            library = next(
                (each for each in reversed(self._libraries) if root in each.blocks), None
            )
            by_library[library] |= dict.fromkeys((root, *self._below(root)))
        for library, objects in by_library.items():
            group = Group(self._context.clock.tick, library=library, is_on_demand=True)
            self._load(list(objects), group)
            for obj in objects:
                if obj not in self._loaded or not self._loaded[obj].alive:
                    self._loaded[obj] = group.entities[self._context.converted.definitions[obj]]

    def _below(self, root: Any) -> list[Any]:
        """`Object.children` would go through the whole file for each."""
        if self._children is None:
            self._children = defaultdict(list)
            for obj in bpy.data.objects:
                if obj.parent and not is_temporary(obj):
                    self._children[obj.parent].append(obj)
        found = list(self._children.get(root, ()))
        for obj in found:
            found += self._children.get(obj, ())
        return found

    def _list(self) -> None:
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
        self._offered = {obj: None for obj in found if obj not in placed}
        self._by_name = {obj.name: obj for obj in reversed(self._offered)}
        self._listed_at = state


def _members(collections: list[Any]) -> dict[Any, None]:
    """Hidden or not, with the members of the collections that they instance."""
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
    """Those that the user has linked into the file, but into no scene or instance."""
    linked = [each for each in bpy.data.collections if each.library]
    own = [each for each in linked if find_block([], "collections", each, None)]
    users = bpy.data.user_map(subset=own) if own else {}
    return [each for each in own if all(map(is_temporary, users[each]))]


def _pointed_to(definition: ObjectDef) -> Iterator[Any]:
    """By the arguments of its components, and by its Add Object bricks."""
    values = [value for _, args in definition.settings.components for value in args.values()]
    for brick in definition.settings.logic.bricks if definition.settings.logic else ():
        if brick.kind == "EDIT_OBJECT" and brick.values.get("mode", "ADD") == "ADD":
            values.append(brick.values.get("object"))
    return (each for each in values if isinstance(each, bpy.types.Object) and is_valid(each))
