"""The `bge` modules. Each play has its own, so what scripts put in them ends with it."""

from types import ModuleType
from typing import Any

import bpy

from ...scene.objects import GameObject
from ...session.level import Level
from ...session.session import Session
from . import constants, keys
from .armature import BL_ArmatureBone, BL_ArmatureChannel, BL_ArmatureConstraint, BL_ArmatureObject
from .camera import KX_Camera
from .character import KX_CharacterWrapper
from .component import KX_PythonComponent, new_component
from .constraints import Constraints
from .contacts import KX_CollisionContactPoint
from .devices import (
    STATUSES,
    SCA_InputEvent,
    SCA_PythonJoystick,
    SCA_PythonKeyboard,
    SCA_PythonMouse,
)
from .font import KX_FontObject
from .game_object import KX_GameObject
from .joint import KX_ConstraintWrapper
from .libraries import KX_LibLoadStatus
from .light import KX_LightObject
from .lists import EXP_ListValue
from .logic import Logic
from .mesh import KX_BlenderMaterial, KX_Mesh, KX_PolyProxy, KX_VertexProxy
from .render import Render
from .scene import KX_Scene
from .unsupported import gaps_of, refusal, refuse_gaps
from .vehicle import KX_VehicleWrapper

_TYPES = (
    BL_ArmatureObject, EXP_ListValue, KX_Camera, KX_FontObject, KX_GameObject, KX_LightObject,
    KX_Mesh, KX_PythonComponent, KX_Scene, SCA_InputEvent, SCA_PythonJoystick, SCA_PythonKeyboard,
    SCA_PythonMouse, BL_ArmatureBone, BL_ArmatureChannel, BL_ArmatureConstraint,
    KX_BlenderMaterial, KX_PolyProxy, KX_VertexProxy, KX_LibLoadStatus, KX_CharacterWrapper,
    KX_CollisionContactPoint, KX_ConstraintWrapper, KX_VehicleWrapper,
)  # fmt: skip
_OLDER_TYPES = {"CListValue": EXP_ListValue, "KX_MeshProxy": KX_Mesh}
_OLDER_MODULES = {
    "GameLogic": "logic",
    "GameKeys": "events",
    "Rasterizer": "render",
    "PhysicsConstraints": "constraints",
}

refuse_gaps(KX_GameObject)
refuse_gaps(KX_Scene)


class Bge:
    def __init__(
        self, session: Session, brick_types: dict[str, Any], brick_constants: dict[str, Any]
    ) -> None:
        self.session = session
        self._scenes: dict[Level, KX_Scene] = {}
        self.controller: Any = None  # The Python controller that is running.
        self.logic, self.constraints = Logic(self), Constraints(self)
        numbers = {name: value for name, value in vars(constants).items() if name.isupper()}
        events = {each.__name__: each for each in (keys.EventToCharacter, keys.EventToString)}
        version = {"version": bpy.app.version, "version_string": bpy.app.version_string}  # noqa: TID251
        types = {each.__name__: each for each in _TYPES} | _OLDER_TYPES | brick_types
        parts = {
            "logic": self._module("bge.logic", numbers | STATUSES | brick_constants, self.logic),
            "render": self._module("bge.render", {}, Render(session)),
            "events": self._module("bge.events", keys.CODES | events),
            "types": self._module("bge.types", types),
            "app": self._module("bge.app", version),
            "constraints": self._module("bge.constraints", {}, self.constraints),
            "texture": self._module("bge.texture", {}),
        }
        self.modules = {part.__name__: part for part in parts.values()}
        self.modules["bge"] = self._module("bge", parts)
        self.modules["bge"].__path__ = []
        self.modules |= {old: parts[new] for old, new in _OLDER_MODULES.items()}
        if aud := session.audio.module():
            self.modules["aud"] = aud

    def scene_of(self, level: Level) -> KX_Scene:
        if level not in self._scenes:
            self._scenes[level] = KX_Scene(self, level)
        return self._scenes[level]

    def new_component(self, kind: type, obj: GameObject) -> Any:
        return new_component(kind, self.scene_of(self.session.current)._wrap(obj))

    def before_logic(self, level: Level) -> None:
        for refresh in self.scene_of(level)._before_logic:
            refresh()

    def after_tick(self, level: Level) -> None:
        if (scene := self._scenes.get(level)) and level.is_open:
            scene._bodies.catch_up()
        if scene and (scene._once or scene.pre_draw_setup or scene.pre_draw):
            self.before_logic(level)
            due = list(scene._once)
            scene._call_back("_once", lambda: None)
            scene._once = [each for each in scene._once if each not in due]
            scene._call_back("pre_draw_setup", lambda: scene.active_camera)
            scene._call_back("pre_draw", lambda: scene.active_camera)

    def after_draw(self, level: Level) -> None:
        if scene := self._scenes.get(level):
            scene._call_back("post_draw", lambda: scene.active_camera)

    def before_close(self, level: Level) -> None:
        if scene := self._scenes.get(level):
            scene._call_back("onRemove", lambda: scene)
            self._scenes.pop(level, None)

    def _module(self, name: str, members: dict[str, Any], source: Any = None) -> ModuleType:
        """With `members`, and with what is public in `source`, whose properties stay live."""
        gaps, live, members = gaps_of(name), {}, dict(members)
        for key in (each for each in dir(source) if not each.startswith("_")):
            if isinstance(getattr(type(source), key), property):
                live[key] = _forwarded(source, key)
            else:
                members[key] = getattr(source, key)
        for key, gap in gaps.items():
            if gap.only_warns:
                members[key] = self._warner(f"{name}.{key}", gap.why)

        def missing(_: Any, key: str) -> Any:
            raise refusal(name, key, gaps.get(key) or gaps.get("*"))

        module: ModuleType = type("module", (ModuleType,), {**live, "__getattr__": missing})(name)
        # Merely reading `joysticks` warns, which a star import should not.
        vars(module).update(members, __all__=[*members, *sorted(live.keys() - {"joysticks"})])
        return module

    def _warner(self, member: str, why: str) -> Any:
        return lambda *_, **__: self.session.warn(member, why)


def _forwarded(source: Any, name: str) -> property:
    return property(lambda _: getattr(source, name), lambda _, new: setattr(source, name, new))
