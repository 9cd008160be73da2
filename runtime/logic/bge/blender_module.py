"""`bpy` as an old game's scripts get it.

UPBGE let scripts write to the file, and undid that when the game ended. Here the usual ways to an
object, a mesh, a material, a world or a scene's settings lead to the play's own instead.
"""

from collections.abc import Callable, Iterator
from types import ModuleType, SimpleNamespace
from typing import Any

import bpy

from ...blend.convert.temporary_ids import is_temporary, is_valid
from ...scene.copies.play_copies import PlayCopy, original_of, plain
from ...session.scripts.paths import expand_path, found_path
from ...session.scripts.runner import SCRIPT_EXCEPTIONS
from ...session.session import Session
from .arguments import parameters_of
from .node_globals import global_categories

_types: Any = bpy.types
_OBJECT_DATA = _types.Light, _types.Camera, _types.Curve, _types.Armature
# What is stood in for by a `_View`. Other data-blocks must stay real, since bpy takes no other.
_VIEWED = _types.Scene, _types.Collection
_UNSHOWN = _types.Text, _types.Action, _types.Sound, _types.VectorFont, _types.Texture
_CHANGING = (
    "link", "unlink", "remove", "clear", "new", "frame_set", "foreach_set", "copy", "user_remap",
    "batch_remove", "orphans_purge", "keyframe_insert", "keyframe_delete",
)  # fmt: skip


class _Forwarder:
    """Has some members of its own, and the rest of `real`."""

    def __init__(self, real: Any, **own: Any) -> None:
        vars(self).update(own, _real=real)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


class _View:
    """A struct or a list of the user's. What it gives is the play's, and it keeps what is set."""

    def __init__(self, blender: "BlenderModule", real: Any) -> None:
        vars(self).update(_blender=blender, _real=real)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return type(self._real)

    def __getattr__(self, name: str) -> Any:
        return self._blender.read(self._real, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._blender.write(self._real, name, value)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return list(self)[key]
        kept = self._blender.kept_for(self._real)
        if (key,) in kept:
            return kept[key,]
        value = self._real[key]
        # A custom property's dictionary or list would write through.
        copy = getattr(value, "to_dict", None) or getattr(value, "to_list", None)
        return kept.setdefault((key,), copy()) if copy else self._blender.own(value)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._blender.kept_for(self._real)[key,] = value

    def __contains__(self, key: Any) -> bool:
        if not isinstance(key, str):
            return real_of(key) in self._members()
        return (key,) in self._blender.kept_for(self._real) or key in self._real

    def __iter__(self) -> Iterator[Any]:
        return map(self._blender.own, self._members())

    def __len__(self) -> int:
        return len(self._members())

    def __bool__(self) -> bool:
        return bool(self._real)

    def __eq__(self, other: object) -> bool:
        return bool(self._real == real_of(other))

    def __hash__(self) -> int:
        return hash(self._real)

    def __repr__(self) -> str:
        return repr(self._real)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def keys(self) -> list[str]:
        return [key for key, each in self._real.items() if not _is_ours(each)]

    def values(self) -> list[Any]:
        return [value for _, value in self.items()]

    def items(self) -> list[tuple[str, Any]]:
        pairs = self._real.items()
        return [(key, self._blender.own(each)) for key, each in pairs if not _is_ours(each)]

    def _members(self) -> list[Any]:
        return [each for each in self._real if not _is_ours(each)]


def real_of(value: Any) -> Any:
    """The user's own data that a value from this `bpy` stands for."""
    return value._real if type(value) is _View else original_of(value)


def _is_ours(value: Any) -> bool:
    return isinstance(value, _types.ID) and is_temporary(plain(value))


class BlenderModule:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._kept: dict[Any, dict[Any, Any]] = {}  # By struct: what scripts have set.
        self._game_post: list[Any] = []
        session.before_close.append(self._close)
        handlers = _Forwarder(bpy.app.handlers, game_pre=[], game_post=self._game_post)
        self.module, self.types = ModuleType("bpy"), ModuleType("bpy.types")
        vars(self.types).update(
            __getattr__=lambda name: getattr(_types, name),
            Scene=_scene_class(),
            ShaderNodeSpritesAnimation=type("ShaderNodeSpritesAnimation", (), {}),  # UPBGE's own.
        )
        vars(self.module).update(
            __getattr__=lambda name: getattr(bpy, name),
            app=_Forwarder(bpy.app, handlers=handlers),
            context=_View(self, bpy.context),
            data=_View(self, bpy.data),
            types=self.types,
            path=_Forwarder(bpy.path, abspath=_abspath),
        )

    def _close(self) -> None:
        """Call UPBGE's handlers for the end of a game."""
        for handler in list(self._game_post):
            runner = self._session.runner()
            with runner.running(self._session.main):
                try:
                    handler(*(self.module.context.scene, None)[: len(parameters_of(handler))])
                except SCRIPT_EXCEPTIONS as error:
                    runner.report(self._session.main.name, "game_post", error)

    def kept_for(self, real: Any) -> dict[Any, Any]:
        return self._kept.setdefault(repr(real), {})

    def own(self, value: Any) -> Any:
        """What a script gets for something of the user's."""
        if type(value) in (list, tuple):
            return type(value)(map(self.own, value))
        if not isinstance(value, _types.ID) or isinstance(value, _VIEWED):
            is_data = isinstance(value, _types.bpy_struct | _types.bpy_prop_collection)
            return _View(self, value) if is_data else value
        if _is_ours(value):
            return value
        runtime = self._session.current.runtime
        if isinstance(value, _types.Material | _types.ShaderNodeTree | _types.Image):
            return runtime.edits.materials.of(value)
        if isinstance(value, _types.GeometryNodeTree):
            return self._geometry_nodes(value)
        if isinstance(value, _types.World):
            return self._world(value)
        if isinstance(value, _types.Mesh):
            (copy := runtime.edits.mesh(value)).watch_geometry()
            return copy.block
        if isinstance(value, _OBJECT_DATA):
            users = (each for each in runtime.converted.definitions if each.data == value)
            return next((self._object(each).data for each in users), None) or self._unshown_copy(
                value
            )
        if isinstance(value, _types.Key):
            return self.own(value.user).shape_keys
        if isinstance(value, _UNSHOWN):
            return self._unshown_copy(value)
        return self._object(value) if isinstance(value, _types.Object) else value

    def read(self, real: Any, name: str) -> Any:
        if name in (kept := self.kept_for(real)):
            return kept[name]
        level = self._session.current
        if isinstance(real, _types.Context | _types.Window):
            # A window shows the game's own scene, whose objects have other names.
            scene, layer = level.runtime.converted.scene, level.runtime.converted.view_layer
            own = {"scene": scene, "view_layer": layer, "collection": scene.collection}
            if name in own or (name == "window" and real.window is None):
                return self.own(own.get(name, real))
            if name != "window":
                value = getattr(real, name)
                return self.own(value) if isinstance(value, _types.ID | list) else value
        if isinstance(real, _types.Scene) and not hasattr(real, name):
            if name == "game_settings":
                return kept.setdefault(name, _game_settings(self._session))
            if name == "nl_global_categories":
                return global_categories(real)
        value = getattr(real, name)
        if isinstance(real, _types.bpy_prop_collection) and callable(value):
            return self._method(real, name, value)
        if name in _CHANGING and callable(value):
            return lambda *_, **__: self._warn(f"{type(real).__name__}.{name}")
        if name == "ray_cast":
            return lambda *given, **named: self.own(value(*given, **named))
        if hasattr(value, "is_wrapped"):  # One of mathutils', which would write through.
            return kept.setdefault(name, value.copy())
        return self.own(value)

    def write(self, real: Any, name: str, value: Any) -> None:
        """Keep it. A scene's setting is also given to the scene that shows it."""
        self.kept_for(real)[name] = value
        for level in self._session.levels:
            display, scene = level.runtime.display, level.runtime.converted.scene
            for group in ("eevee", "render", "view_settings") if display else ():
                if real == getattr(scene, group) and hasattr(real, name):
                    setattr(getattr(display.scene, group), name, value)  # type: ignore[union-attr]
                    return
            if real == scene and name == "world" and display:
                display.scene.world = self.own(value)
                return
        is_shown = name == "world" or isinstance(real, _SHOWN_SETTINGS)
        if name != "active" and not (is_shown and hasattr(real, name)):
            self._warn(f"{type(real).__name__}.{name}")

    def _method(self, real: Any, name: str, method: Callable[..., Any]) -> Any:
        is_of_file = real.data == bpy.data
        ids = self._session.current.runtime.edits.materials.ids  # They last as long as the game.

        def make(*given: Any, **named: Any) -> Any:
            if name == "load" and given:
                given = str(found_path(_abspath(given[0]))), *given[1:]
            count, made = len(real), method(*given, **named)
            return ids.own(made) if len(real) > count else made

        def change(*given: Any, **named: Any) -> None:
            block = given[0] if given else None
            if name == "remove" and is_of_file and _is_ours(block) and original_of(block) == block:
                method(*given, **named)
            else:
                self._warn(f"{real.rna_type.identifier}.{name}")

        if is_of_file and name.startswith(("new", "load")):
            return make
        return change if name in _CHANGING else method

    def _object(self, obj: Any) -> Any:
        for level in (self._session.current, *self._session.levels):
            runtime = level.runtime
            runtime.templates.find(obj.name, iter(()))  # It may not have been loaded yet.
            for entity in runtime.table.named(obj.name):
                if entity.definition.object == obj:
                    return runtime.edits.object_of(entity)
        return self._unshown_copy(obj)

    def _unshown_copy(self, block: Any) -> Any:
        """A copy for scripts alone: nothing in the game shows what is done to it."""
        kept = self.kept_for(block)
        if not ("copy" in kept and is_valid(kept["copy"])):
            ids = self._session.current.runtime.edits.materials.ids
            kept["copy"] = PlayCopy(ids, block, ids.copy(block)).block
        return kept["copy"]

    def _geometry_nodes(self, tree: Any) -> Any:
        runtime = self._session.current.runtime
        copy, kept = runtime.edits.materials.of(tree), self.kept_for(tree)
        if kept.get("given to") is not runtime:
            kept["given to"] = runtime
            for entity in runtime.table.living():
                for index, modifier in enumerate(entity.definition.object.modifiers):
                    if getattr(modifier, "node_group", None) == tree:
                        runtime.edits.object_of(entity).modifiers[index].node_group = copy
        return copy

    def _world(self, world: Any) -> Any:
        copy = self._session.current.runtime.edits.materials.of(world, is_shown=True)
        for level in self._session.levels:
            display, scene = level.runtime.display, level.runtime.converted.scene
            if display and scene.world == world and "world" not in self.kept_for(scene):
                display.scene.world = copy
        return copy

    def _warn(self, member: str) -> None:
        why = "play never changes the file, so this has no effect on the game"
        self._session.warn(f"bpy.types.{member}", why)


_SHOWN_SETTINGS = _types.SceneEEVEE, _types.RenderSettings, _types.ColorManagedViewSettings


def _scene_class() -> type:
    """`bpy.types.Scene` for one play, since logic nodes keep their state on that class."""

    class OfOnePlay(type):
        def __getattr__(cls, name: str) -> Any:
            return getattr(_types.Scene, name)

        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, _types.Scene)

    return OfOnePlay("Scene", (), {})


def _abspath(path: str, **named: Any) -> str:
    is_plain = isinstance(path, str) and not any(named.values())
    return expand_path(path) if is_plain else str(bpy.path.abspath(path, **named))


def _game_settings(session: Session) -> Any:
    width, height = session.input.size
    return SimpleNamespace(
        fps=round(session.rate), use_frame_rate=True, physics_step_sub=1, log_level="WARNING",
        resolution_x=width, resolution_y=height, exit_key=session.exit_key,
        use_viewport_render=False, use_viewport_renderer=False,
    )  # fmt: skip
