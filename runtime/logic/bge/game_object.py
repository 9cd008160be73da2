"""A game object: its properties, its family and its looks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...core.errors import InvalidValueError
from ...core.graph import editing, links
from ...scene.objects import GameObject, entity_of, runtime_of, slot_of
from ...scene.objects.body import record_of
from .lists import ComponentList, EXP_ListValue
from .mesh import KX_Mesh
from .with_bricks import WithBricks

if TYPE_CHECKING:
    from .scene import KX_Scene

FRAMES_A_SECOND = 60  # The unit of lifetimes, whatever the tick rate.


class KX_GameObject(WithBricks):
    __slots__ = ("_layer",)

    def __new__(cls, old: Any = None, *_: Any, **__: Any) -> Any:
        """A script's subclass takes over an object, and is what the scene gives from then on."""
        if not isinstance(old, KX_GameObject):
            raise InvalidValueError(
                f"{cls.__name__}() needs the game object to take over, not {old!r}"
            )
        self = object.__new__(cls)
        for kind in type(old).__mro__:
            for name in vars(kind).get("__slots__", ()):
                if name != "__weakref__" and hasattr(old, name) and hasattr(cls, name):
                    object.__setattr__(self, name, getattr(old, name))
        self._scene._replace_proxy(self)
        return self

    def __init__(self, old: Any = None) -> None:
        pass

    @classmethod
    def _of(cls, scene: KX_Scene, obj: GameObject) -> KX_GameObject:
        self = object.__new__(cls)
        self._scene, self._obj, self._layer = scene, obj, 1
        return self

    def __repr__(self) -> str:
        return self._obj.name

    def __eq__(self, other: object) -> bool:
        """What a script kept from before a subclass took over is still the same object."""
        return isinstance(other, KX_GameObject) and other._obj is self._obj

    def __hash__(self) -> int:
        return entity_of(self._obj).id  # No address, so that a set has the same order in a replay.

    def __reduce__(self) -> Any:
        raise InvalidValueError(f'"{self.name}" cannot be copied or pickled; use scene.addObject')

    @property
    def name(self) -> str:
        return self._obj.name

    @property
    def invalid(self) -> bool:
        return not self._obj.alive

    @property
    def scene(self) -> KX_Scene:
        slot_of(self._obj)
        return self._scene

    @property
    def components(self) -> EXP_ListValue:
        slot_of(self._obj)
        return ComponentList(self._scene._level.components.instances(entity_of(self._obj)))

    def __getitem__(self, key: str) -> Any:
        return self._obj[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self._obj[key] = value

    def __delitem__(self, key: str) -> None:
        del self._obj[key]

    def __contains__(self, key: object) -> bool:
        return key in self._obj

    def get(self, key: str, default: Any = None) -> Any:
        return self._obj.get(key, default)

    def getPropertyNames(self) -> list[str]:
        return self._obj.keys()

    def addDebugProperty(self, name: str, debug: bool = True) -> None:
        slot_of(self._obj)
        watched = self._scene._level.watched.setdefault(entity_of(self._obj), {})
        if debug:
            watched[name] = None
        else:
            watched.pop(name, None)

    @property
    def debug(self) -> bool:
        return bool(self._scene._level.watched.get(entity_of(self._obj)))

    @debug.setter
    def debug(self, debug: bool) -> None:
        for name in self.getPropertyNames():
            self.addDebugProperty(name, debug)

    @property
    def parent(self) -> KX_GameObject | None:
        parent = self._obj.parent
        return None if parent is None else self._scene._wrap(parent)

    @property
    def children(self) -> EXP_ListValue:
        return self._listed(links.children(runtime_of(self._obj).graph.nodes, slot_of(self._obj)))

    @property
    def childrenRecursive(self) -> EXP_ListValue:
        below = links.subtree(runtime_of(self._obj).graph.nodes, slot_of(self._obj))
        return self._listed(below[1:].tolist())

    @property
    def groupObject(self) -> KX_GameObject | None:
        slot_of(self._obj)
        instancer = entity_of(self._obj).group.instancer
        return self._scene._wrap_entity(instancer) if instancer and instancer.alive else None

    @property
    def groupMembers(self) -> EXP_ListValue | None:
        if entity_of(self._obj).definition.collection is None:
            return None
        return EXP_ListValue(each for each in self.childrenRecursive if each.groupObject == self)

    def setParent(self, parent: Any, compound: bool = True, ghost: bool = True) -> None:
        """It stays where it is, and its local transform becomes relative to the parent itself."""
        obj, above = self._obj, self._scene._find(parent)
        if obj.parent is not above:
            world = obj.node.world.copy()
            obj.set_parent(above, keep_transform=False)
            editing.set_world(runtime_of(obj).graph, slot_of(obj), world)
            self._after_parenting(bool(ghost))

    def removeParent(self) -> None:
        if (root := self.parent) is not None:
            while root.parent is not None:
                root = root.parent
            self._obj.set_parent(None)
            self._after_unparenting(root)

    def endObject(self) -> None:
        """At the end of the tick. Ending it again does nothing."""
        if self._obj.alive:
            self._scene._level.runtime.spawner.destroy_later(entity_of(self._obj))

    @property
    def life(self) -> float | None:
        slot_of(self._obj)
        seconds = self._scene._level.runtime.spawner.seconds_left(entity_of(self._obj))
        return None if seconds is None else seconds * FRAMES_A_SECOND

    @property
    def visible(self) -> bool:
        return self._obj.visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._obj.visible = visible

    def setVisible(self, visible: bool, recursive: bool = False) -> None:
        for each in (self, *(self.childrenRecursive if recursive else ())):
            each._obj.visible = visible

    @property
    def color(self) -> Any:
        return self._live_value("color")

    @color.setter
    def color(self, color: Any) -> None:
        self._set_live_value("color", color)

    @property
    def layer(self) -> int:
        return self._layer

    @layer.setter
    def layer(self, layer: int) -> None:
        why = "it is kept, but Blender no longer lights or hides objects by layer"
        self._scene._level.session.warn("KX_GameObject.layer", why)
        self._layer = layer

    @property
    def collisionGroup(self) -> int:
        return self._obj.groups

    @collisionGroup.setter
    def collisionGroup(self, groups: int) -> None:
        self._obj.groups = groups

    @property
    def meshes(self) -> list[KX_Mesh]:
        name = self._obj.mesh
        return [] if name is None else [KX_Mesh(self._scene, name)]

    def replaceMesh(
        self, mesh: Any, useDisplayMesh: bool = True, usePhysicsMesh: bool = False
    ) -> None:
        if body := self._running_body():
            record_of(body)  # One that was just added takes its shape now, from the mesh it had.
        if useDisplayMesh:
            self._obj.replace_mesh(mesh.name if isinstance(mesh, KX_Mesh) else mesh)
        if usePhysicsMesh:
            self.reinstancePhysicsMesh(None, None if useDisplayMesh else mesh)
        if not useDisplayMesh:
            why = "rays always meet the mesh that is shown, even with useDisplayMesh=False"
            self._scene._level.session.warn("KX_GameObject.replaceMesh", why)

    def sendMessage(self, subject: str, body: str = "", to: str = "") -> None:
        self._scene._api.logic.sendMessage(subject, body, to, self.name)

    def _listed(self, slots: list[int]) -> EXP_ListValue:
        """Oldest first. A hidden template's hidden parts count; an active object's do not."""
        table = runtime_of(self._obj).table
        is_template = not table.active[slot_of(self._obj)]
        entities = [table.by_slot[slot] for slot in slots if is_template or table.active[slot]]
        return EXP_ListValue(map(self._scene._wrap_entity, sorted(entities, key=lambda a: a.id)))
