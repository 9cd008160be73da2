"""The graph that play would make of a scene, read afresh for each redraw and never written to."""

import functools
from collections import defaultdict
from typing import Any

from mathutils import Matrix

from ...runtime.apps.inspection.evaluation import before_play
from ...runtime.apps.inspection.movers import assigned_actions
from ...runtime.apps.inspection.parenting import INSTANCED
from ...runtime.blend import settings
from ...runtime.blend.convert.blueprint import instanced_objects
from ...runtime.blend.convert.layers import read_layers, scene_objects
from ...runtime.blend.convert.preview import preview_definitions
from ...runtime.blend.convert.scene import DEEPEST_INSTANCE
from ...runtime.blend.settings.logic_tree.reading import logic_tree
from ...runtime.core.errors import PlaygraphError
from . import tree_details
from .conversion_preview import animated_paths, relation_of
from .physics_preview import plan_of
from .selection import instanced_collection
from .tree_rows import Detail, Entry, Link

Path = tuple[Any, ...]  # The instancers that an object is inside, outermost first; then itself.


def key_of(path: Path) -> str:
    """The key of a node, which lasts through renaming and undo."""
    return "/".join(str(obj.session_uid) for obj in path)


class _Hierarchy:
    """The objects of a scene or a collection, with their ancestors outside it."""

    def __init__(self, members: list[Any]) -> None:
        self.members = set(members)
        self.children: dict[Any, list[Any]] = defaultdict(list)
        self.objects, seen = list(members), set(members)
        for obj in self.objects:
            parent = obj.parent
            self.children[parent].append(obj)
            if parent is not None and parent not in seen:
                seen.add(parent)
                self.objects.append(parent)


class SceneTree:
    """The `Tree` of a scene that is not playing. A node is a `Path`."""

    def __init__(self, scene: Any, view_layer: Any) -> None:
        self._scene, self._view_layer = scene, view_layer
        self._hierarchies: dict[Any, _Hierarchy] = {None: _Hierarchy(scene_objects(scene))}
        self._definitions = preview_definitions(scene)

    def key(self, node: Path) -> str:
        return key_of(node)

    def find(self, key: str) -> Path | None:
        path: Path = ()
        for uid in key.split("/"):
            if not uid.isdecimal() or (path and not self._is_instancer(path)):
                return None
            wanted = int(uid)
            found = (obj for obj in self._inside(path).objects if obj.session_uid == wanted)
            if (obj := next(found, None)) is None:
                return None
            path = (*path, obj)
        return path

    def parent(self, node: Path) -> Path | None:
        parent = node[-1].parent
        return (*node[:-1], parent) if parent else node[:-1] or None

    def children(self, node: Path | None) -> list[Path]:
        if node is None:
            return self._by_name((), None)
        members = self._by_name(node, None) if self._is_instancer(node) else []
        return self._by_name(node[:-1], node[-1]) + members

    def has_children(self, node: Path) -> bool:
        has_members = self._is_instancer(node) and self._inside(node).objects
        return bool(has_members or self._inside(node[:-1]).children.get(node[-1]))

    def describe(self, node: Path) -> Entry:
        obj, stored = node[-1], settings.read_without_bricks(node[-1])
        controllers = [tree_details.component(each.name) for each in stored.components]
        controllers += tree_details.bricks(logic_tree(obj) is not None)
        controllers += tree_details.animation(assigned_actions(obj))
        controllers += tree_details.set_up_in_blender(obj)
        controllers += tree_details.physics(plan_of(obj, self._scene))
        if stored.follow:
            controllers += tree_details.follower(stored.follow.target.name, stored.follow.bone)
        if (agent := stored.navigation) and agent.target:
            controllers += tree_details.agent(agent.target.name, agent.mode)
        link = None
        if obj.parent:
            is_identity = obj.matrix_parent_inverse == Matrix()
            link = Link(relation_of(obj), is_identity, stored.slow_offset, obj.parent_bone)
        elif len(node) > 1:
            link = Link(INSTANCED, not any(node[-2].instance_collection.instance_offset))
        is_selected = node == self.selected()
        return Entry(obj.name, obj.type, self._is_hidden(node), is_selected, link, controllers)

    def evaluations(self, node: Path) -> list[Detail]:
        try:
            return tree_details.evaluations(before_play(self._definitions, node[-1]))
        except PlaygraphError:  # It cannot be played at all, and Play says why.
            return []

    def selected(self) -> Path | None:
        active = self._view_layer.objects.active
        return (active,) if active else None

    @functools.cached_property
    def _in_view(self) -> set[Any]:
        return read_layers(self._view_layer).in_view

    def _is_hidden(self, node: Path) -> bool:
        if node[0] not in self._in_view:
            return True
        return any(
            obj not in self._inside(node[:depth]).members or _is_disabled(obj)
            for depth, obj in enumerate(node)
        )

    def _is_instancer(self, node: Path) -> bool:
        return len(node) <= DEEPEST_INSTANCE and instanced_collection(node[-1]) is not None

    def _inside(self, instancers: Path) -> _Hierarchy:
        collection = instancers[-1].instance_collection if instancers else None
        if collection not in self._hierarchies:
            self._hierarchies[collection] = _Hierarchy(instanced_objects(collection))
        return self._hierarchies[collection]

    def _by_name(self, instancers: Path, parent: Any) -> list[Path]:
        children = self._inside(instancers).children.get(parent, ())
        return [(*instancers, obj) for obj in sorted(children, key=lambda obj: obj.name.casefold())]


def _is_disabled(obj: Any) -> bool:
    """Whether it is disabled in viewports. With that animated, it is active whatever the frame."""
    return bool(obj.hide_viewport) and "hide_viewport" not in animated_paths(obj)
