"""A game object: its parts, and its own properties, logic, hierarchy and appearance."""

from typing import Any

from ...blend.convert.bodies import NOT_SOLID
from ...core.errors import InvalidValueError
from ...core.graph import editing, links
from ...scene.objects import entity_of, slot_of
from ...scene.objects.body import record_of
from ...session.messages import Message
from ...session.session import Session
from .actions import Actions
from .arguments import as_callbacks
from .blender_object import BlenderObject
from .bodies import body_settings, running_body, set_suspension
from .culling import Culling
from .dynamics import Dynamics
from .lists import ComponentList, EXP_ListValue
from .mesh import KX_Mesh, data_of
from .motion import Motion
from .properties import OtherProperties, as_type_of, has_type
from .proxy import find_proxy, links_of, warn
from .rays import Rays
from .transforms import Transforms
from .values import forwarded, live_vector, logger_members, read_only


def _bricks(category: str) -> Any:
    return property(lambda self: EXP_ListValue(self._object_bricks().of[category].values()))


class KX_GameObject(Transforms, Rays, Actions, Motion, Dynamics, BlenderObject, Culling):
    __slots__ = ("_layer",)

    _layer: int

    visible, collisionGroup = forwarded("_obj.visible"), forwarded("_obj.groups")
    playgraph = read_only("_obj")
    color = live_vector("color")
    loggerName, logger = logger_members(lambda self: self.name)
    sensors, controllers, actuators = _bricks("SENSOR"), _bricks("CONTROLLER"), _bricks("ACTUATOR")

    def __new__(cls, old: Any = None, *_: Any, **__: Any) -> Any:
        """Take over `old` for a script's subclass, which is what the scene gives from then on."""
        if not isinstance(old, KX_GameObject):
            raise InvalidValueError(
                f"{cls.__name__}() needs the game object to take over, not {old!r}"
            )
        self = object.__new__(cls)
        for kind in type(old).__mro__:
            for name in vars(kind).get("__slots__", ()):
                if name != "__weakref__" and hasattr(old, name) and hasattr(cls, name):
                    object.__setattr__(self, name, getattr(old, name))
        slot_of(self._obj)
        self._adapter.replace_proxy(self._bge_entity, self)
        return self

    def __init__(self, old: Any = None) -> None:
        pass

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        """Compare by entity, so that one kept from before a subclass took over is the same."""
        return isinstance(other, KX_GameObject) and other._obj is self._obj

    def __hash__(self) -> int:
        return self._bge_entity.id  # No address, so that a set has the same order in a replay.

    def __reduce__(self) -> Any:
        raise InvalidValueError(f'"{self.name}" cannot be copied or pickled; use scene.addObject')

    @property
    def name(self) -> str:
        names = self._adapter.new_names
        return names.get(self._bge_entity, self._obj.name) if names else self._obj.name

    @name.setter
    def name(self, name: str) -> None:
        if not (self._adapter.runtime.converted.engine.names_can_change and isinstance(name, str)):
            raise AttributeError(f'"{self.name}" cannot be renamed to {name!r}')
        self._adapter.new_names[self._bge_entity] = name

    @property
    def invalid(self) -> bool:
        return not self._obj.alive

    @property
    def scene(self) -> object:
        slot_of(self._obj)
        return self._adapter.handle

    @property
    def components(self) -> EXP_ListValue:
        slot_of(self._obj)
        instances = self._adapter.level.components.instances(self._bge_entity)
        return ComponentList(each for each in instances if not isinstance(each, KX_GameObject))

    @property
    def state(self) -> int:
        return int(self._object_bricks().state)

    @state.setter
    def state(self, state: int) -> None:
        self._object_bricks().set_state(state)

    def __getitem__(self, key: str) -> Any:
        return self._obj[key]

    def __setitem__(self, key: str, value: Any) -> None:
        """Set a property. A number or a string takes the type of the one that it replaces."""
        entity = self._bge_entity
        old = entity.properties.get(key, value) if entity.alive else value
        if type(old) is not type(value) and has_type(self, key):
            value = as_type_of(old, value)
        self._obj[key] = value

    def __delitem__(self, key: str) -> None:
        del self._obj[key]

    def __contains__(self, key: object) -> bool:
        return key in self._obj

    def get(self, key: str, default: Any = None) -> Any:
        return self._obj.get(key, default)

    def getPropertyNames(self) -> list[str]:
        return self._obj.keys()

    @property
    def attrDict(self) -> OtherProperties:
        return OtherProperties(self._obj)

    @attrDict.setter
    def attrDict(self, values: dict[Any, Any]) -> None:
        values = dict(values)
        self.attrDict.clear()
        self.attrDict.update(values)

    @property
    def onRemove(self) -> list[Any]:
        slot_of(self._obj)
        return self._adapter.on_remove_of(self._bge_entity)

    @onRemove.setter
    def onRemove(self, functions: list[Any]) -> None:
        self.onRemove[:] = as_callbacks(self.name, "onRemove", functions)

    def addDebugProperty(self, name: str, debug: bool = True) -> None:
        slot_of(self._obj)
        watched = self._adapter.level.watched.setdefault(self._bge_entity, {})
        if debug:
            watched[name] = None
        else:
            watched.pop(name, None)

    @property
    def debug(self) -> bool:
        return bool(self._adapter.level.watched.get(self._bge_entity))

    @debug.setter
    def debug(self, debug: bool) -> None:
        for name in self.getPropertyNames():
            self.addDebugProperty(name, debug)

    @property
    def debugRecursive(self) -> bool:
        return self.debug

    @debugRecursive.setter
    def debugRecursive(self, debug: bool) -> None:
        for each in (self, *self.childrenRecursive):
            each.debug = debug

    @property
    def parent(self) -> Any:
        parent = self._obj.parent
        return None if parent is None else self._adapter.wrap(entity_of(parent))

    @property
    def children(self) -> EXP_ListValue:
        return self._listed(links.children(self._adapter.runtime.graph.nodes, slot_of(self._obj)))

    @property
    def childrenRecursive(self) -> EXP_ListValue:
        below = links.subtree(self._adapter.runtime.graph.nodes, slot_of(self._obj))
        return self._listed(below[1:].tolist())

    @property
    def groupObject(self) -> Any:
        slot_of(self._obj)
        instancer = self._bge_entity.group.instancer
        return self._adapter.wrap(instancer) if instancer and instancer.alive else None

    @property
    def groupMembers(self) -> EXP_ListValue | None:
        if self._bge_entity.definition.collection is None:
            return None
        return self._listed([each.slot for each in self._bge_entity.members])

    def setParent(self, parent: Any, compound: bool = True, ghost: bool = True) -> None:
        """Make it a child where it stands. Its local transform is then relative to the parent."""
        obj, above = self._obj, find_proxy(self._adapter, parent)._obj
        runtime, at = self._adapter.runtime, slot_of(above)
        is_cycle = slot_of(obj) in (at, *links.ancestors(runtime.graph.nodes, at))
        if is_cycle and runtime.converted.engine.carries_on:
            warn(self, "setParent", f'it cannot be a child of "{above.name}", which is below it')
            return
        if obj.parent is not above:
            world = obj.node.world.copy()
            obj.set_parent(above, keep_transform=False)
            editing.set_world(self._adapter.runtime.graph, slot_of(obj), world)
            own = self._bge_entity.definition
            if (own.is_drawn or own.settings.physics) and body_settings(self).type not in NOT_SOLID:
                set_suspension(self, is_ghost_as_child=bool(ghost), is_part_as_child=bool(compound))

    def removeParent(self) -> None:
        """Detach it. A dynamic body keeps the velocity that it had as a child."""
        if (root := self.parent) is None:
            return
        while root.parent is not None:
            root = root.parent
        self._obj.set_parent(None)
        if self._bge_entity in self._adapter.bodies.of:
            set_suspension(self, is_ghost_as_child=False, is_suspended=False)
        if (body := running_body(self)) and body.dynamic and (root_body := running_body(root)):
            self.setLinearVelocity(root_body.velocity_at(links_of(self).transform.world_position()))
            if body.type == "RIGID_BODY":
                self.setAngularVelocity(root.getAngularVelocity())

    def endObject(self) -> None:
        """Destroy it at the end of the tick. Ending it again does nothing."""
        if self._adapter.runtime.table.is_alive(self._bge_entity):
            self._adapter.runtime.spawner.destroy_later(self._bge_entity)

    @property
    def life(self) -> float | None:
        seconds, engine = self._obj.life, self._adapter.runtime.converted.engine
        return None if seconds is None else seconds * engine.life_frames_a_second

    def setVisible(self, visible: bool, recursive: bool = False) -> None:
        for each in (self, *(self.childrenRecursive if recursive else ())):
            each._obj.visible = visible

    @property
    def layer(self) -> int:
        return self._layer

    @layer.setter
    def layer(self, layer: int) -> None:
        why = "it is kept, but Blender no longer lights or hides objects by layer"
        self._adapter.level.session.warn("KX_GameObject.layer", why)
        self._layer = layer

    @property
    def meshes(self) -> list[KX_Mesh]:
        if self._obj.mesh is None:
            return []
        obj = self._bge_entity.definition.object
        return [KX_Mesh(self._adapter, self._bge_entity.swapped_data or obj.data, obj)]

    def replaceMesh(
        self, mesh: Any, useDisplayMesh: bool = True, usePhysicsMesh: bool = False
    ) -> None:
        if body := running_body(self):
            record_of(body)  # One that was just added takes its shape now, from the mesh it had.
        if useDisplayMesh:
            self._obj.replace_mesh(data_of(mesh))
        if usePhysicsMesh:
            self.reinstancePhysicsMesh(None, None if useDisplayMesh else mesh)
        if not useDisplayMesh:
            why = "rays always meet the mesh that is shown, even with useDisplayMesh=False"
            self._adapter.level.session.warn("KX_GameObject.replaceMesh", why)

    def sendMessage(self, subject: str, body: str = "", to: str = "") -> None:
        send_message(self._adapter.level.session, subject, body, to, self.name)

    def _object_bricks(self) -> Any:
        slot_of(self._obj)
        return self._adapter.level.ensure_bricks().bricks_of(self._bge_entity)

    def _listed(self, slots: list[int]) -> EXP_ListValue:
        """Those objects, oldest first. Inactive ones count only below an inactive object."""
        table = self._adapter.runtime.table
        is_template = not table.active[slot_of(self._obj)]
        entities = [table.by_slot[slot] for slot in slots if is_template or table.active[slot]]
        return EXP_ListValue(self._adapter.wrap_all(entities))


def send_message(session: Session, subject: str, body: str, to: str, sender: str) -> None:
    message = Message(subject, body, to, sender or "")
    if not all(isinstance(each, str) for each in message):
        raise InvalidValueError(f"sendMessage takes strings, not {tuple(message)!r}")
    session.sent.append(message)
