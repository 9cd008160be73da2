"""A scene in play."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import bpy
from mathutils import Vector

from ...blend.convert.temporary_ids import is_temporary
from ...core.checks import checked_number
from ...core.errors import DestroyedError, InvalidValueError, NotFoundError
from ...core.graph import Controller, Nodes, Rank
from ...scene.entities.table import Entity
from ...scene.objects import GameObject, entity_of, find_entity, object_at, slot_of
from ...scene.runtime_scene import RuntimeScene
from ...session.level import Level
from ...session.level_changes import replace_level
from ...session.scripts.runner import SCRIPT_EXCEPTIONS
from .arguments import parameters_of
from .armature import BL_ArmatureObject
from .body_overrides import BodyNotes
from .camera import KX_Camera
from .font import KX_FontObject
from .game_object import FRAMES_A_SECOND, KX_GameObject
from .hashing import steady_hash
from .light import KX_LightObject
from .lists import EXP_ListValue, SceneObjects
from .live_math import Watched

if TYPE_CHECKING:
    from .api import Bge

_KINDS: dict[str, type[KX_GameObject]] = {
    "CAMERA": KX_Camera,
    "LIGHT": KX_LightObject,
    "ARMATURE": BL_ArmatureObject,
    "FONT": KX_FontObject,
}


class _Forgetter(Controller):
    def __init__(self, level: Level, *by_entity: dict[Entity, Any]) -> None:
        self._level, self._by_entity = level, by_entity

    def on_destroyed(self, nodes: Nodes) -> None:
        level = self._level
        for entity in level.runtime.table.of(nodes):
            for known in (*self._by_entity, level.viewports, level.watched):
                known.pop(entity, None)


def _callbacks(name: str) -> Any:
    """Checked as it is assigned, while there is still a line of the script to blame."""

    def write(scene: KX_Scene, functions: Any) -> None:
        if not isinstance(functions, list):
            raise InvalidValueError(
                f'"{scene.name}": {name} must be a list of functions, not {functions!r}'
            )
        setattr(scene, f"_{name}", functions)

    return property(attrgetter(f"_{name}"), write)


class KX_Scene:
    __slots__ = (
        "__weakref__", "_api", "_before_logic", "_bodies", "_geometries", "_level", "_lists",
        "_onRemove", "_once", "_post_draw", "_pre_draw", "_pre_draw_setup", "_properties",
        "_proxies", "_watched",
    )  # fmt: skip

    pre_draw_setup, pre_draw = _callbacks("pre_draw_setup"), _callbacks("pre_draw")
    post_draw, onRemove = _callbacks("post_draw"), _callbacks("onRemove")

    def __init__(self, api: Bge, level: Level) -> None:
        self._api, self._level = api, level
        self._proxies: dict[Entity, KX_GameObject] = {}
        self._properties: dict[Any, Any] = {}
        self._lists = SceneObjects(self, True), SceneObjects(self, False)
        self._watched = Watched()
        self._bodies = bodies = BodyNotes(self)
        self._before_logic: list[Callable[[], Any]] = [self._watched.refresh]
        self._geometries: dict[str, Any] = {}  # Of the meshes that scripts have read.
        self._once: list[Callable[[], Any]] = []  # Called at the end of this tick.
        self.pre_draw_setup, self.pre_draw, self.post_draw, self.onRemove = [], [], [], []
        level.runtime.graph.callbacks.add(
            _Forgetter(level, self._proxies, bodies.of, bodies.limited), Rank.BGE
        )

    def __repr__(self) -> str:
        return self.name

    def __hash__(self) -> int:
        return steady_hash(self.name)

    @property
    def name(self) -> str:
        return self._level.name

    @property
    def invalid(self) -> bool:
        return not self._level.is_open

    @property
    def objects(self) -> SceneObjects:
        return self._lists[0]

    @property
    def objectsInactive(self) -> SceneObjects:
        return self._lists[1]

    @property
    def lights(self) -> EXP_ListValue:
        return self._of_type("LIGHT")

    @property
    def cameras(self) -> EXP_ListValue:
        return self._of_type("CAMERA")

    @property
    def texts(self) -> EXP_ListValue:
        return self._of_type("FONT")

    @property
    def active_camera(self) -> KX_GameObject | None:
        camera = self._open_runtime().cameras.current()
        return None if camera is None else self._wrap_entity(camera)

    @active_camera.setter
    def active_camera(self, camera: Any) -> None:
        found = self._find(camera)
        if found.type != "CAMERA":
            raise InvalidValueError(f'"{found.name}" is not a camera')
        self._open_runtime().cameras.chosen = entity_of(found)

    @property
    def gravity(self) -> Vector:
        return Vector(self._level.runtime.physics.gravity)

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        self._open_runtime()
        self._level.runtime.physics.gravity = gravity

    def __getitem__(self, key: Any) -> Any:
        if key not in self._properties:
            raise NotFoundError(f'The scene "{self.name}" has no property {key!r}')
        return self._properties[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._properties[key] = value

    def __delitem__(self, key: Any) -> None:
        self[key]
        del self._properties[key]

    def __contains__(self, key: object) -> bool:
        return key in self._properties

    def get(self, key: Any, default: Any = None) -> Any:
        return self._properties.get(key, default)

    def addObject(
        self, object: Any, reference: Any = None, time: float = 0.0, dupli: bool = False
    ) -> KX_GameObject:
        """`time` is its life in sixtieths of a second, or 0 for no end."""
        template = self._find(object, prefers_active=False)
        life = checked_number(template.name, "time", time) / FRAMES_A_SECOND
        place: Any = None if reference is None else self._wrap(self._find(reference))
        copy: Any = self._wrap_entity(self._level.runtime.spawner.spawn(entity_of(template)))
        if place is not None:
            copy.worldPosition, copy.worldOrientation = place.worldPosition, place.worldOrientation
            while place.parent is not None:
                place = place.parent
            copy.localScale = [
                a * b for a, b in zip(copy.localScale, place.localScale, strict=True)
            ]
        if life > 0.0:
            self._level.runtime.spawner.destroy_later(entity_of(copy._obj), life)
        return copy  # type: ignore[no-any-return]

    def end(self) -> None:
        replace_level(self._level, None)

    def restart(self) -> None:
        replace_level(self._level, self._open_runtime().converted.scene)

    def replace(self, scene: str) -> bool:
        session, found = self._level.session, users_scenes().get(scene)
        if found is None:
            session.warn("KX_Scene.replace", f"the file has no scene {scene!r}")
        else:
            replace_level(self._level, found)
        return found is not None

    @property
    def suspended(self) -> bool:
        return self._level.is_suspended

    def suspend(self) -> None:
        self._level.is_suspended = True

    def resume(self) -> None:
        self._level.is_suspended = False

    def _open_runtime(self) -> RuntimeScene:
        if not self._level.is_open:
            raise DestroyedError(f'The scene "{self.name}" has ended')
        return self._level.runtime

    def _wrap(self, obj: GameObject) -> KX_GameObject:
        return self._wrap_entity(entity_of(obj))

    def _wrap_entity(self, entity: Entity) -> KX_GameObject:
        if (proxy := self._proxies.get(entity)) is None:
            kind = _KINDS.get(entity.definition.type, KX_GameObject)
            proxy = kind._of(self, object_at(self._level.runtime, entity.slot))
            self._proxies[entity] = proxy
        return proxy

    def _replace_proxy(self, proxy: KX_GameObject) -> None:
        slot_of(proxy._obj)
        entity = entity_of(proxy._obj)
        self._proxies[entity] = proxy
        for listed in self._lists:
            listed._forget()
        for attached in self._level.components.records.get(entity, ()):
            if attached.instance is not None:
                attached.instance.object = proxy

    def _find(self, given: Any, prefers_active: bool = True) -> GameObject:
        """From a game object, a name, or a Blender object such as a component's argument."""
        if isinstance(given, bpy.types.Object):
            given = self._wrap_entity(find_entity(self._level.runtime, given))
        elif isinstance(given, str):
            candidates = (each.get(given) for each in self._lists[:: 1 if prefers_active else -1])
            if (found := next((each for each in candidates if each is not None), None)) is None:
                raise NotFoundError(f'The scene "{self.name}" has no object "{given}"')
            given = found
        if not isinstance(given, KX_GameObject):
            raise InvalidValueError(f"Expected a game object or its name, not {given!r}")
        slot_of(given._obj)
        if given._scene is not self:
            raise InvalidValueError(
                f'"{given.name}" is in the scene "{given._scene.name}", not in "{self.name}"'
            )
        return given._obj

    def _of_type(self, kind: str) -> EXP_ListValue:
        table = self._open_runtime().table
        entities = (table.by_slot[slot] for slot in table.active_slots().tolist())
        found = sorted(
            (each for each in entities if each.definition.type == kind), key=lambda a: a.id
        )
        return EXP_ListValue(map(self._wrap_entity, found))

    def _call_back(self, name: str, argument: Callable[[], Any]) -> None:
        """Each function in that list, with the argument if it takes one."""
        if not getattr(self, name):
            return
        runner = self._level.session.runner()
        with runner.running(self._level):
            for callback in list(getattr(self, name)):
                try:
                    callback(*[argument()] * _needs_argument(callback))
                except SCRIPT_EXCEPTIONS as error:
                    runner.report(self.name, "onFinish" if name == "_once" else name, error)


def users_scenes() -> dict[str, Any]:
    return {scene.name: scene for scene in bpy.data.scenes if not is_temporary(scene)}


def _needs_argument(callback: Any) -> bool:
    parameters = parameters_of(callback)
    return any(each.default is each.empty and each.kind < each.KEYWORD_ONLY for each in parameters)
