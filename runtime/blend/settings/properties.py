"""The settings as Blender properties. Their names are the stored format: never rename one."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
)

from .component_properties import EXTENSIBLE, PlaygraphComponent, PlaygraphComponentArgument
from .follow_properties import PlaygraphFollowSettings
from .logic_tree import callbacks, node_types
from .logic_tree.counterparts import on_tree_chosen
from .overrides import handlers
from .physics_properties import GROUP_COUNT, PlaygraphPhysicsSettings
from .updates import stamp
from .viewport_properties import PlaygraphViewportSettings

DEFAULT_RATE = 60


class PlaygraphSceneSettings(bpy.types.PropertyGroup):
    format_version: IntProperty(options={"HIDDEN"})  # type: ignore[valid-type]
    tick_rate: IntProperty(  # type: ignore[valid-type]
        name="Tick Rate",
        description="How many times a second the game advances",
        default=DEFAULT_RATE,
        min=1,
        max=1000,
        soft_max=240,
        options=set(),
        update=stamp,
    )
    viewport: PointerProperty(type=PlaygraphViewportSettings)  # type: ignore[valid-type]


class PlaygraphWatchedProperty(bpy.types.PropertyGroup):
    """Its `name` is the key of a custom property."""


class PlaygraphTimer(bpy.types.PropertyGroup):
    """Its `name` is the key of a custom property."""


class PlaygraphCounterpart(bpy.types.PropertyGroup):
    """Its `name` is the `object_key` of a brick's node."""

    object: PointerProperty(type=bpy.types.Object, override={"LIBRARY_OVERRIDABLE"})  # type: ignore[valid-type]


class PlaygraphModule(bpy.types.PropertyGroup):
    """Its `name` is that of a Python module."""


class PlaygraphTextSettings(bpy.types.PropertyGroup):
    modules: CollectionProperty(type=PlaygraphModule)  # type: ignore[valid-type]


class PlaygraphObjectSettings(bpy.types.PropertyGroup):
    format_version: IntProperty(options={"HIDDEN"})  # type: ignore[valid-type]
    slow_offset: FloatProperty(  # type: ignore[valid-type]
        name="Slow Offset",
        description="How far the object lags behind its parent in play, in sixtieths of a second. "
        "0 follows rigidly",
        min=0.0,
        max=1e6,
        soft_max=100.0,
        step=10,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
        update=stamp,
    )
    animation_start: EnumProperty(  # type: ignore[valid-type]
        name="Animation",
        description="How the object's own animation starts in play",
        items=(
            ("TIMELINE", "Timeline", "As on Blender's timeline, which does not wrap", 0),
            ("LOOP", "Loop", "From its first key to its last, over and over", 1),
            ("PING_PONG", "Ping-Pong", "From its first key to its last and back, over and over", 2),
            ("STOPPED", "Stopped", "Hold the start frame until logic plays it", 3),
        ),
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
        update=stamp,
    )
    follow: PointerProperty(type=PlaygraphFollowSettings, override={"LIBRARY_OVERRIDABLE"})  # type: ignore[valid-type]
    physics: PointerProperty(type=PlaygraphPhysicsSettings, override={"LIBRARY_OVERRIDABLE"})  # type: ignore[valid-type]
    invisible: BoolProperty(  # type: ignore[valid-type]
        name="Invisible",
        description="Keep the object active in play, but do not draw or pick it",
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
        update=stamp,
    )
    groups: BoolVectorProperty(  # type: ignore[valid-type]
        name="Groups",
        description="The groups that the object is in. A ray or another query with a mask finds "
        "only objects in one of the mask's groups",
        size=GROUP_COUNT,
        default=[group == 0 for group in range(GROUP_COUNT)],
        subtype="LAYER_MEMBER",
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
        update=stamp,
    )
    watched: CollectionProperty(type=PlaygraphWatchedProperty, override=EXTENSIBLE)  # type: ignore[valid-type]
    timers: CollectionProperty(type=PlaygraphTimer, override=EXTENSIBLE)  # type: ignore[valid-type]
    components: CollectionProperty(type=PlaygraphComponent, override=EXTENSIBLE)  # type: ignore[valid-type]
    logic: PointerProperty(  # type: ignore[valid-type]
        type=bpy.types.NodeTree,
        name="Logic Bricks",
        description="The object's sensors, controllers and actuators",
        poll=callbacks.is_logic_tree,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
        update=on_tree_chosen,
    )
    counterparts: CollectionProperty(type=PlaygraphCounterpart, override=EXTENSIBLE)  # type: ignore[valid-type]


_CLASSES: tuple[Any, ...] = (
    PlaygraphFollowSettings,
    PlaygraphPhysicsSettings,
    PlaygraphViewportSettings,
    PlaygraphWatchedProperty,
    PlaygraphTimer,
    PlaygraphComponentArgument,
    PlaygraphComponent,
    PlaygraphCounterpart,
    PlaygraphModule,
    PlaygraphTextSettings,
    PlaygraphSceneSettings,
    PlaygraphObjectSettings,
)
_POINTERS: tuple[tuple[Any, str, Any], ...] = (
    (bpy.types.Scene, "playgraph", PlaygraphSceneSettings),
    (bpy.types.Object, "playgraph", PlaygraphObjectSettings),
    (bpy.types.Text, "playgraph", PlaygraphTextSettings),
    (bpy.types.WindowManager, "playgraph_live", PlaygraphViewportSettings),  # Never saved.
)


def ensure_registered() -> None:
    """The pip package and the extension can be in one Blender; the first to ask registers."""
    if "playgraph" not in bpy.types.Object.bl_rna.properties:
        node_types.register()
        for each in _CLASSES:
            bpy.utils.register_class(each)
        for owner, name, group in _POINTERS:
            setattr(owner, name, PointerProperty(type=group, override={"LIBRARY_OVERRIDABLE"}))
        handlers.register()


def unregister() -> None:
    if _CLASSES[0].is_registered:
        handlers.unregister()
        for owner, name, _ in _POINTERS:
            delattr(owner, name)
        for each in reversed(_CLASSES):
            bpy.utils.unregister_class(each)
        node_types.unregister()


def set_listed(obj: Any, collection: str, key: str, is_listed: bool) -> None:
    """Put a custom property among the object's "watched" or "timers", or take it out."""
    names = getattr(obj.playgraph, collection)
    while not is_listed and key in names:
        names.remove(names.find(key))
    if is_listed and key not in names:
        names.add().name = key
    stamp(obj.playgraph, None)
