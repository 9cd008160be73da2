"""A scene in play, as scripts see it: a handle to its `SceneAdapter`."""

import operator
import zlib
from typing import Any

import bpy
from mathutils import Vector

from ...core.checks import checked_number
from ...core.errors import InvalidValueError, NotFoundError
from ...scene.entities.table import Entity
from ...scene.objects import entity_of, object_at
from ...session.level import Level
from ...session.level_changes import replace_level
from ...session.overlay_collections import add_overlay_collection, remove_overlay_collection
from .arguments import as_callbacks
from .armature import BL_ArmatureObject
from .blender_module import real_of
from .blender_object import BlenderObjectLookup
from .body_overrides import PhysicsIds
from .camera import KX_Camera
from .font import KX_FontObject
from .game_object import KX_GameObject
from .light import KX_LightObject
from .lists import EXP_ListValue, SceneObjects
from .navmesh import KX_NavMeshObject, is_navmesh
from .proxy import find_proxy
from .scene_adapter import SceneAdapter
from .values import kept, logger_members, read_only
from .world import KX_WorldInfo

_KINDS: dict[str, type[KX_GameObject]] = {
    "CAMERA": KX_Camera,
    "LIGHT": KX_LightObject,
    "ARMATURE": BL_ArmatureObject,
    "FONT": KX_FontObject,
}


def _new_proxy(adapter: SceneAdapter, entity: Entity) -> KX_GameObject:
    kind = KX_NavMeshObject if is_navmesh(entity) else _KINDS.get(entity.definition.type)
    proxy = object.__new__(kind or KX_GameObject)
    proxy._adapter, proxy._bge_entity, proxy._layer = adapter, entity, 1
    proxy._obj = object_at(adapter.runtime, entity.slot)
    return proxy


def _of_type(kind: str) -> Any:
    def read(scene: "KX_Scene") -> EXP_ListValue:
        table = scene._adapter.open_runtime().table
        entities = (table.by_slot[slot] for slot in table.active_slots().tolist())
        found = (each for each in entities if each.definition.type == kind)
        return EXP_ListValue(scene._adapter.wrap_all(found))

    return property(read)


def _callbacks(name: str) -> Any:
    def write(scene: "KX_Scene", functions: Any) -> None:
        scene._adapter.callbacks[name] = as_callbacks(scene.name, name, functions)

    return property(lambda scene: scene._adapter.callbacks[name], write)


def _as_collection(given: Any) -> Any:
    if not isinstance(given, bpy.types.Collection):
        raise InvalidValueError(f"Expected one of bpy.data.collections, not {given!r}")
    return real_of(given)


class KX_Scene(BlenderObjectLookup):
    __slots__ = (
        "__weakref__",
        "_adapter",
        "_bge_kept",
        "_inactive",
        "_level",
        "_objects",
        "_world",
    )

    name, suspended = read_only("_level.name"), read_only("_level.is_suspended")
    objects, objectsInactive = read_only("_objects"), read_only("_inactive")
    lights, cameras, texts = _of_type("LIGHT"), _of_type("CAMERA"), _of_type("FONT")
    pre_draw_setup, pre_draw = _callbacks("pre_draw_setup"), _callbacks("pre_draw")
    post_draw, onRemove = _callbacks("post_draw"), _callbacks("onRemove")
    world = read_only("_world")
    loggerName, logger = logger_members(lambda self: self.name)
    activityCulling = activity_culling = kept(False)
    activity_culling_radius, dbvt_culling, overrideCullingCamera = kept(0.0), kept(True), kept(None)

    def __init__(self, level: Level, physics_ids: PhysicsIds) -> None:
        adapter = SceneAdapter(level, self, _new_proxy, physics_ids)
        self._level, self._adapter, self._world = level, adapter, KX_WorldInfo(level)
        self._objects, self._inactive = SceneObjects(adapter, True), SceneObjects(adapter, False)

    def __repr__(self) -> str:
        return self._level.name

    def __hash__(self) -> int:
        return zlib.crc32(self.name.encode())  # The same in every process, for replays.

    @property
    def invalid(self) -> bool:
        return not self._level.is_open

    @property
    def active_camera(self) -> Any:
        return self._adapter.active_camera()

    @active_camera.setter
    def active_camera(self, camera: Any) -> None:
        found = find_proxy(self._adapter, camera)._obj
        if found.type != "CAMERA":
            raise InvalidValueError(f'"{found.name}" is not a camera')
        self._adapter.open_runtime().cameras.chosen = entity_of(found)

    @property
    def gravity(self) -> Vector:
        return Vector(self._level.runtime.physics.gravity)

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        self._adapter.open_runtime().physics.gravity = gravity

    def __getitem__(self, key: Any) -> Any:
        if key not in self._adapter.properties:
            raise NotFoundError(f'The scene "{self.name}" has no property {key!r}')
        return self._adapter.properties[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._adapter.properties[key] = value

    def __delitem__(self, key: Any) -> None:
        self[key]
        del self._adapter.properties[key]

    def __contains__(self, key: object) -> bool:
        return key in self._adapter.properties

    def get(self, key: Any, default: Any = None) -> Any:
        return self._adapter.properties.get(key, default)

    def addObject(
        self, object: Any, reference: Any = None, time: float = 0.0, dupli: bool = False
    ) -> KX_GameObject:
        """Spawn a copy. `time` is its life in its engine's frames, or 0 for no end."""
        adapter, spawner = self._adapter, self._level.runtime.spawner
        template = find_proxy(adapter, object, prefers_active=False)
        rate = adapter.runtime.converted.engine.life_frames_a_second
        life = checked_number(template._obj.name, "time", time) / rate
        place: Any = reference
        # The old engines took the place of an object in any scene.
        is_taken = (
            isinstance(reference, KX_GameObject) and adapter.runtime.converted.engine.carries_on
        )
        if not (reference is None or (is_taken and not reference.invalid)):
            place = adapter.wrap(find_proxy(adapter, reference)._bge_entity)
        copy: KX_GameObject = adapter.wrap(spawner.spawn(template._bge_entity))
        if place is not None:
            copy.worldPosition, copy.worldOrientation = place.worldPosition, place.worldOrientation
            while place.parent is not None:
                place = place.parent
            copy.localScale = list(map(operator.mul, copy.localScale, place.localScale))
        spawner.release_members_below(copy._bge_entity)
        if life > 0.0:
            spawner.destroy_later(copy._bge_entity, life)
        return copy

    def addOverlayCollection(self, kxCamera: Any, blenderCollection: Any) -> None:
        camera = find_proxy(self._adapter, kxCamera)._bge_entity
        add_overlay_collection(self._level, camera, _as_collection(blenderCollection))

    def removeOverlayCollection(self, blenderCollection: Any) -> None:
        self._adapter.open_runtime()
        remove_overlay_collection(self._level, _as_collection(blenderCollection))

    def convertBlenderAction(self, Action: Any) -> None:
        """Do nothing: every action of the file can be played."""

    unregisterBlenderAction = convertBlenderAction

    def drawObstacleSimulation(self) -> None:
        self._adapter.open_runtime()
        self._level.ensure_bricks().draw_obstacles()

    def end(self) -> None:
        replace_level(self._level, None)

    def restart(self) -> None:
        replace_level(self._level, self._adapter.open_runtime().converted.scene)

    def replace(self, scene: str) -> bool:
        session = self._level.session
        found = session.scenes().get(scene)
        if found is None:
            session.warn("KX_Scene.replace", f"the file has no scene {scene!r}")
        else:
            replace_level(self._level, found)
        return found is not None

    def suspend(self) -> None:
        self._level.is_suspended = True

    def resume(self) -> None:
        self._level.is_suspended = False
