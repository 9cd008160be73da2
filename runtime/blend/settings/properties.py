"""The settings of scenes and objects, and the property groups that store every setting."""

import math
from typing import Any, NamedTuple

import bpy
from bpy.props import (
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .bricks import Logic
from .component_properties import (
    EXTENSIBLE,
    ComponentSettings,
    PlaygraphComponent,
    PlaygraphComponentArgument,
)
from .engines import ENGINE_ITEMS
from .faces import FACE_FIELDS
from .fields import OVERRIDABLE, amount, blender_properties, field, field_table, menu, switch
from .follow import FOLLOW_FIELDS, FollowSettings
from .hud import HUD_FIELDS
from .input_actions import store_action
from .logic_tree import callbacks, node_types
from .logic_tree.counterparts import on_tree_chosen
from .navigation import NAVIGATION_FIELDS, NavigationSettings
from .overrides import handlers
from .physics import PHYSICS_FIELDS, PhysicsSettings
from .updates import FORMAT_VERSION, stamp
from .viewport import VIEWPORT_FIELDS

# Of a world's custom properties that imported materials read: its mist and ambient light.
WORLD_PREFIX = "bge_"
_AGENT_LENGTH: dict[str, Any] = {"soft_max": 5.0, "unit": "LENGTH"}
_ANIMATION_STARTS = (
    ("TIMELINE", "Timeline", "As on Blender's timeline, which does not wrap", 0),
    ("LOOP", "Loop", "From its first key to its last, over and over", 1),
    ("PING_PONG", "Ping-Pong", "From its first key to its last and back, over and over", 2),
    ("STOPPED", "Stopped", "Hold the start frame until logic plays it", 3),
)


class SceneSettings(NamedTuple):
    """`Scene.playgraph` as plain values."""

    format_version: int = FORMAT_VERSION
    tick_rate: int = amount(
        60, "Tick Rate", "How many times a second the game advances", min=1, max=1000, soft_max=240
    )
    engine: str = menu(
        ENGINE_ITEMS,
        "Behaves As",
        "The engine that the game was made for. Scripts, bricks and physics act as they did there",
    )
    exit_key: str = field(
        "KEY", "ESC", "Exit Key", "The key that stops play. Shift+Esc always does"
    )
    physics_substeps: int = amount(
        1, "Substeps", "Physics steps in a tick. `walkDirection` applies in each", min=1, max=50
    )
    # Blender's own are 0.4 and 0.5, at which a slow drift or spin would visibly stop.
    sleep_speed: float = amount(
        0.01, "Sleep Speed", "The speed below which a body is at rest", max=1e4, unit="VELOCITY"
    )
    sleep_spin: float = amount(
        0.02, "Sleep Spin", "The radians a second below which a body is at rest", max=1e4
    )
    sleep_time: float = amount(
        0.5, "Sleep Time", "The seconds at rest after which a body sleeps. 0 is never", max=60.0
    )
    shows_mouse: bool = switch(
        "Mouse Cursor", "The game starts with the cursor shown", default=True
    )
    dead_zone: float = amount(
        0.2, "Dead Zone", "How far a pad's stick or trigger moves before an axis reads it", max=0.9
    )
    agent_radius: float = amount(
        0.4, "Radius", "How far a path keeps from walls and ledges", max=1000.0, **_AGENT_LENGTH
    )
    agent_height: float = amount(
        1.8, "Height", "The headroom that a path needs", min=0.001, max=1000.0, **_AGENT_LENGTH
    )
    agent_step: float = amount(
        0.3, "Step", "The highest step that a path goes up or down", max=1000.0, **_AGENT_LENGTH
    )
    agent_slope: float = field(
        "ANGLE", math.radians(45.0), "Slope", "The steepest slope that a path goes up or down",
        min=0.0, max=math.radians(85.0),
    )  # fmt: skip
    simulates_obstacles: bool = switch(
        "Obstacle Simulation", "Steering actuators keep the objects with Create Obstacle apart"
    )
    level_height: float = amount(
        2.0, "Level Height", "Obstacles further above or below than this are on another floor",
        max=1000.0, **_AGENT_LENGTH,
    )  # fmt: skip
    shows_obstacles: bool = switch(
        "Visualize", "The obstacles are drawn when a script calls `drawObstacleSimulation`"
    )


class ObjectSettings(NamedTuple):
    """`Object.playgraph` as plain values."""

    format_version: int = FORMAT_VERSION
    slow_offset: float = amount(
        0.0,
        "Slow Offset",
        "How far the object lags behind its parent in play, in sixtieths of a second. "
        "0 follows rigidly",
        max=1e6,
        soft_max=100.0,
        step=10,
    )
    invisible: bool = switch(
        "Invisible", "Keep the object active in play, but do not draw or pick it"
    )
    animation_start: str = menu(
        _ANIMATION_STARTS, "Animation", "How the object's own animation, sound and particles start"
    )
    groups: int = field(
        "GROUPS",
        1,
        "Groups",
        "The groups that the object is in. A ray or another query with a mask finds "
        "only objects in one of the mask's groups",
    )
    watched: tuple[str, ...] = ()
    timers: tuple[str, ...] = ()
    components: tuple[ComponentSettings, ...] = ()
    follow: FollowSettings | None = None
    navigation: NavigationSettings | None = None
    physics: PhysicsSettings | None = None
    logic: Logic | None = None


SCENE_FIELDS, OBJECT_FIELDS = field_table(SceneSettings), field_table(ObjectSettings)


class PlaygraphViewportSettings(bpy.types.PropertyGroup):
    """`Scene.playgraph.viewport`, and the copy that is edited in play."""

    __annotations__ = blender_properties(VIEWPORT_FIELDS)


class PlaygraphInputAction(bpy.types.PropertyGroup):
    """One of `Scene.playgraph.actions`. Its events are stored by name, with spaces between."""

    __annotations__ = blender_properties(
        {
            "name": field("STRING", "", "Name", "The name by which scripts read the action"),
            "is_axis": switch("Axis", "The action has a negative side as well"),
            "positive": field("STRING", "", "Positive", "The events that press the action"),
            "negative": field("STRING", "", "Negative", "The events that push the axis below 0"),
        }
    )


class PlaygraphWidget(bpy.types.PropertyGroup):
    """An item of `Scene.playgraph.hud`."""

    __annotations__ = blender_properties(HUD_FIELDS)


class PlaygraphSceneSettings(bpy.types.PropertyGroup):
    """`Scene.playgraph`."""

    __annotations__ = {
        "format_version": IntProperty(options={"HIDDEN"}),
        **blender_properties(SCENE_FIELDS),
        "viewport": PointerProperty(type=PlaygraphViewportSettings),
        "hud": CollectionProperty(type=PlaygraphWidget),
        "actions": CollectionProperty(type=PlaygraphInputAction),
    }
    bind = store_action


class PlaygraphPhysicsSettings(bpy.types.PropertyGroup):
    """`Object.playgraph.physics`."""

    __annotations__ = blender_properties(PHYSICS_FIELDS, **OVERRIDABLE)


class PlaygraphFollowSettings(bpy.types.PropertyGroup):
    """`Object.playgraph.follow`."""

    __annotations__ = {
        **blender_properties(FOLLOW_FIELDS, **OVERRIDABLE),
        # Only carries the curve, as its driver: that belongs to the object, not to an action.
        "progress": FloatProperty(
            name="Follow Response", description="How much of a gap is closed"
        ),
        # A library override's copy of that curve: see `overrides.curves`.
        "own_curve": StringProperty(options={"HIDDEN"}, **OVERRIDABLE),
    }


class PlaygraphNavigationSettings(bpy.types.PropertyGroup):
    """`Object.playgraph.navigation`."""

    __annotations__ = blender_properties(NAVIGATION_FIELDS, **OVERRIDABLE)


class PlaygraphWatchedProperty(bpy.types.PropertyGroup):
    """A custom property that the overlay lists. Its `name` is the key."""


class PlaygraphTimer(bpy.types.PropertyGroup):
    """A custom property that counts seconds. Its `name` is the key."""


class PlaygraphCounterpart(bpy.types.PropertyGroup):
    """The object that a brick points to. Its `name` is the `object_key` of the brick's node."""

    object: PointerProperty(type=bpy.types.Object, **OVERRIDABLE)  # type: ignore[valid-type]


class PlaygraphModule(bpy.types.PropertyGroup):
    """A module name under which scripts know a text."""


class PlaygraphTextSettings(bpy.types.PropertyGroup):
    """`Text.playgraph`."""

    modules: CollectionProperty(type=PlaygraphModule)  # type: ignore[valid-type]


class PlaygraphMaterialSettings(bpy.types.PropertyGroup):
    """`Material.playgraph`."""

    __annotations__ = {
        "is_solid": switch(
            "Physics", "Faces with this material collide, and stop the rays of `bge`", default=True
        ).blender_property(),
        **{name: each.blender_property() for name, each in FACE_FIELDS.items()},
    }


class PlaygraphObjectSettings(bpy.types.PropertyGroup):
    """`Object.playgraph`."""

    __annotations__ = {
        "format_version": IntProperty(options={"HIDDEN"}),
        **blender_properties(OBJECT_FIELDS, **OVERRIDABLE),
        "follow": PointerProperty(type=PlaygraphFollowSettings, **OVERRIDABLE),
        "navigation": PointerProperty(type=PlaygraphNavigationSettings, **OVERRIDABLE),
        "physics": PointerProperty(type=PlaygraphPhysicsSettings, **OVERRIDABLE),
        "watched": CollectionProperty(type=PlaygraphWatchedProperty, override=EXTENSIBLE),
        "timers": CollectionProperty(type=PlaygraphTimer, override=EXTENSIBLE),
        "components": CollectionProperty(type=PlaygraphComponent, override=EXTENSIBLE),
        "logic": field(
            "NodeTree", None, "Logic Bricks", "The object's sensors, controllers and actuators"
        ).blender_property(poll=callbacks.is_logic_tree, update=on_tree_chosen, **OVERRIDABLE),
        "counterparts": CollectionProperty(type=PlaygraphCounterpart, override=EXTENSIBLE),
    }


_CLASSES: tuple[Any, ...] = (
    PlaygraphFollowSettings,
    PlaygraphNavigationSettings,
    PlaygraphPhysicsSettings,
    PlaygraphViewportSettings,
    PlaygraphInputAction,
    PlaygraphWatchedProperty,
    PlaygraphTimer,
    PlaygraphComponentArgument,
    PlaygraphComponent,
    PlaygraphCounterpart,
    PlaygraphModule,
    PlaygraphTextSettings,
    PlaygraphMaterialSettings,
    PlaygraphWidget,
    PlaygraphSceneSettings,
    PlaygraphObjectSettings,
)
_POINTERS: tuple[tuple[Any, str, Any], ...] = (
    (bpy.types.Scene, "playgraph", PlaygraphSceneSettings),
    (bpy.types.Object, "playgraph", PlaygraphObjectSettings),
    (bpy.types.Material, "playgraph", PlaygraphMaterialSettings),
    (bpy.types.Text, "playgraph", PlaygraphTextSettings),
    (bpy.types.WindowManager, "playgraph_live", PlaygraphViewportSettings),  # Never saved.
)


def ensure_registered() -> None:
    """Register the settings, unless the pip package or the extension already has."""
    if "playgraph" not in bpy.types.Object.bl_rna.properties:
        node_types.register()
        for each in _CLASSES:
            bpy.utils.register_class(each)
        for owner, name, group in _POINTERS:
            setattr(owner, name, PointerProperty(type=group, **OVERRIDABLE))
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
