"""The `bge` modules. Each play has its own, so what scripts put in them ends with it."""

import importlib.util
import sys
from abc import ABCMeta
from types import ModuleType
from typing import Any

import bpy

from ...blend.settings import Engine
from ...scene.objects import GameObject, entity_of
from ...session.level import Level
from ...session.scripts.dialect import old_name
from ...session.scripts.paths import found_path
from ...session.session import Session
from ...session.sound.aud_module import aud_module
from ...session.sound.null_device import silent_aud
from . import constants, keys
from .armature import BL_ArmatureBone, BL_ArmatureChannel, BL_ArmatureConstraint, BL_ArmatureObject
from .blender_module import BlenderModule
from .camera import KX_Camera
from .character import KX_CharacterWrapper
from .component import KX_PythonComponent, new_component
from .constraints import Constraints
from .contacts import KX_CollisionContactPoint
from .culling import KX_BoundingBox
from .devices import SCA_InputEvent, SCA_PythonJoystick, SCA_PythonKeyboard, SCA_PythonMouse
from .drawing import Drawing
from .font import KX_FontObject
from .game_object import KX_GameObject
from .inert import Inert, inert
from .joint import KX_ConstraintWrapper
from .libraries import KX_LibLoadStatus, Libraries
from .light import KX_LightObject
from .lists import EXP_ListValue
from .logic import Logic
from .material import KX_BlenderMaterial
from .mesh import KX_Mesh, KX_PolyProxy
from .navmesh import KX_NavMeshObject
from .render import Render
from .scene import KX_Scene
from .session_adapter import SessionAdapter
from .texture import BL_Texture
from .unsupported import refusal, refuse_unsupported, unsupported_in
from .vehicle import KX_VehicleWrapper
from .vertex import KX_VertexProxy
from .world import KX_WorldInfo

_TYPES = (
    BL_ArmatureObject, EXP_ListValue, KX_Camera, KX_FontObject, KX_GameObject, KX_LightObject,
    KX_Mesh, KX_PythonComponent, KX_Scene, SCA_InputEvent, SCA_PythonJoystick, SCA_PythonKeyboard,
    SCA_PythonMouse, BL_ArmatureBone, BL_ArmatureChannel, BL_ArmatureConstraint,
    KX_BlenderMaterial, KX_PolyProxy, KX_VertexProxy, KX_LibLoadStatus, KX_CharacterWrapper,
    KX_CollisionContactPoint, KX_ConstraintWrapper, KX_VehicleWrapper, KX_WorldInfo,
    KX_BoundingBox, BL_Texture, KX_NavMeshObject,
)  # fmt: skip
_OLDER_TYPES = {"CListValue": EXP_ListValue, "KX_MeshProxy": KX_Mesh}
_OLDER_MODULES = {
    "GameLogic": "logic",
    "GameKeys": "events",
    "GameTypes": "types",
    "VideoTexture": "texture",
    "Rasterizer": "render",
    "PhysicsConstraints": "constraints",
}
# Scripts name these in annotations and in `isinstance`, though nothing here is one.
_UNUSED_TYPES = (
    "BL_Shader", "KX_2DFilter", "KX_2DFilterFrameBuffer", "KX_2DFilterManager",
    "KX_2DFilterOffScreen", "KX_BatchGroup", "KX_CubeMap", "KX_LodLevel", "KX_LodManager",
    "KX_PlanarMap", "KX_TextureRenderer", "EXP_PropValue", "CPropValue",
)  # fmt: skip
_HAS_BGL = "bgl" in sys.modules or importlib.util.find_spec("bgl") is not None
_BASE_TYPES = "EXP_PyObjectPlus", "PyObjectPlus", "EXP_Value", "CValue", "SCA_IObject"
_TEXTURE_CONSTANTS = {
    f"SOURCE_{name}": number
    for number, name in enumerate(("ERROR", "EMPTY", "READY", "PLAYING", "STOPPED"), -1)
} | {f"IMB_BLEND_{name}": number for number, name in enumerate(("MIX", "ADD", "SUB", "MUL"))}

refuse_unsupported(KX_GameObject)
refuse_unsupported(KX_Scene)


class Bge:
    def __init__(
        self, session: Session, brick_types: dict[str, Any], brick_constants: dict[str, Any]
    ) -> None:
        self.engine = session.engine
        self.adapter = adapter = SessionAdapter(session)
        self.logic, self.constraints = Logic(adapter), Constraints(adapter)
        numbers = {name: value for name, value in vars(constants).items() if _is_constant(name)}
        numbers |= brick_constants
        events = {each.__name__: each for each in (keys.EventToCharacter, keys.EventToString)}
        types = {each.__name__: each for each in _TYPES} | _OLDER_TYPES | brick_types
        types = _unused_types(types) | types
        parts = {
            "logic": self._module("bge.logic", numbers, self.logic, Libraries(adapter)),
            "render": self._module("bge.render", {}, Render(session)),
            "events": self._module("bge.events", keys.CODES | events),
            "types": self._module("bge.types", types),
            "app": self._module("bge.app", _app(session.engine)),
            "constraints": self._module("bge.constraints", {}, self.constraints),
            "texture": self._module("bge.texture", _TEXTURE_CONSTANTS),
        }
        self.modules = {part.__name__: part for part in parts.values()}
        self.modules["bge"] = self._module("bge", parts)
        self.modules["bge"].__path__ = []
        self.modules |= {old: parts[new] for old, new in _OLDER_MODULES.items()}
        drawing = Drawing(session)
        self._blender = blender = BlenderModule(session)
        for module in (drawing.blf, drawing.gpu, drawing.batch, blender.module, blender.types):
            self.modules[old_name(module.__name__)] = module
        if session.engine.is_old or not _HAS_BGL:
            self.modules["bgl"] = drawing.bgl
        aud = aud_module(session.audio, found_path if session.engine.is_old else None)
        why = "this Blender was built without sound, so the game is silent"
        self.modules["aud"] = aud or silent_aud(lambda: session.warn("aud", why))

    def new_component(self, kind: type, obj: GameObject) -> Any:
        return new_component(kind, self.proxy_of(self.adapter.session.current, obj))

    def proxy_of(self, level: Level, obj: GameObject) -> Any:
        return self.adapter.adapter_of(level).wrap(entity_of(obj))

    def argument(self, value: Any) -> Any:
        return self._blender.own(value) if self.engine.is_old else value

    def before_logic(self, level: Level) -> None:
        if scene := self.adapter.scenes.get(level):
            scene._adapter.links.refresh()

    def after_tick(self, level: Level) -> None:
        if scene := self.adapter.scenes.get(level):
            scene._adapter.after_tick()
            # Logic nodes deliver their events in `post_draw`, so it must run with no window too.
            is_unseen = self.engine.is_old and not level.runtime.display
            if is_unseen and scene._adapter.callbacks["post_draw"]:
                self.adapter.session.after_draw(level)

    def after_draw(self, level: Level) -> None:
        if scene := self.adapter.scenes.get(level):
            scene._adapter.run_callbacks("post_draw", scene._adapter.active_camera)

    def before_close(self, level: Level) -> None:
        if scene := self.adapter.scenes.get(level):
            scene._adapter.before_close()
            self.adapter.scenes.pop(level, None)

    def _module(self, name: str, members: dict[str, Any], *sources: Any) -> ModuleType:
        """A module of `members` and of what is public in `sources`, whose properties stay live."""
        lacking, live, members = unsupported_in(name), {}, dict(members)
        for source, key in ((s, key) for s in sources for key in dir(s) if key[0] != "_"):
            if isinstance(getattr(type(source), key), property):
                live[key] = _forwarded(source, key)
            else:
                members[key] = getattr(source, key)
        for key, entry in lacking.items():
            if entry.only_warns:
                members[key] = self._warner(f"{name}.{key}", entry.why)

        def missing(_: Any, key: str) -> Any:
            raise refusal(name, key, lacking.get(key))

        module: ModuleType = type("module", (ModuleType,), {**live, "__getattr__": missing})(name)
        # Merely reading `joysticks` loads SDL, which a star import should not.
        vars(module).update(members, __all__=[*members, *sorted(live.keys() - {"joysticks"})])
        return module

    def _warner(self, member: str, why: str) -> Any:
        return lambda *_, **__: inert(self.adapter.session, member, why)


def _is_constant(name: str) -> bool:
    return name.isupper() and name[0] != "_"


def _unused_types(offered: dict[str, type]) -> dict[str, type]:
    types = {name: type(name, (Inert,), {"__slots__": ()}) for name in _UNUSED_TYPES}
    for name in _BASE_TYPES:
        types[name] = base = ABCMeta(name, (), {})
        for kind in (KX_GameObject,) if name == "SCA_IObject" else offered.values():
            base.register(kind)
    return types


def _app(engine: Engine) -> dict[str, Any]:
    members = {"version": bpy.app.version, "version_string": bpy.app.version_string}  # noqa: TID251
    for name, version in (
        ("version", engine.blender_version),
        ("upbge_version", engine.upbge_version),
    ):
        if version:
            members |= {name: version, f"{name}_string": "{}.{} (sub {})".format(*version)}
    has = {"has_physics": True, "has_joystick": True, "has_texture_ffmpeg": False}
    return members | has | {"version_char": ""}


def _forwarded(source: Any, name: str) -> property:
    return property(lambda _: getattr(source, name), lambda _, new: setattr(source, name, new))
