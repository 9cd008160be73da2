"""How a scene plays in the viewport. The names are the stored format: never rename one."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from .updates import FORMAT_VERSION, stamp

_STORED: dict[str, Any] = {"options": set(), "update": stamp}


def _toggle(name: str, description: str, default: bool = False) -> Any:
    return BoolProperty(name=name, description=description, default=default, **_STORED)


class PlaygraphViewportSettings(bpy.types.PropertyGroup):
    view: EnumProperty(  # type: ignore[valid-type]
        name="View",
        description="What the viewport looks through in play",
        items=(
            ("AUTO", "Automatic", "The scene's camera if components run, else the current view", 4),
            ("CURRENT", "Current View", "The view as it is, which you move as usual", 0),
            ("CAMERA", "Scene Camera", "The scene's camera, or the one that the game chooses", 1),
            ("ORBIT", "Orbit", "Circle the active object as it moves: drag, and scroll to zoom", 2),
            ("FLY", "Fly", "Move with W, A, S, D, Q and E, and drag to look around", 3),
        ),
        default="AUTO",
        **_STORED,
    )
    capture_mouse: _toggle(  # type: ignore[valid-type]
        "Capture Mouse",
        "Hide the pointer and hold it in the view, so that moving the mouse looks around and a "
        "click picks at the centre. F8 lets go",
    )
    time_scale: FloatProperty(  # type: ignore[valid-type]
        name="Time Scale",
        description="How fast the game runs against the clock. The length of a tick stays the same",
        default=1.0,
        min=0.01,
        max=100.0,
        soft_max=4.0,
        step=10,
        **_STORED,
    )
    show_bounds: _toggle(  # type: ignore[valid-type]
        "Bounds", "Draw each object's bounding box: green if it is drawn, red if it is culled"
    )
    show_bvh: _toggle(  # type: ignore[valid-type]
        "BVH", "Draw the boxes of the tree that culling and rays search, a colour for each level"
    )
    bvh_levels: IntProperty(  # type: ignore[valid-type]
        name="Levels",
        description="How many levels of the BVH to draw, from the top",
        default=2,
        min=1,
        max=12,
        **_STORED,
    )
    show_links: _toggle(  # type: ignore[valid-type]
        "Parent Links", "Draw a line from each object to its parent, coloured by their relation"
    )
    show_collision_shapes: _toggle(  # type: ignore[valid-type]
        "Collision Shapes",
        "Draw the shapes that physics uses: white if static, purple if kinematic, green if awake, "
        "blue if asleep, yellow for a sensor and red for a character",
    )
    show_frustum: _toggle(  # type: ignore[valid-type]
        "Frustum", "Draw the volume that the game's camera sees"
    )
    freeze_frustum: _toggle(  # type: ignore[valid-type]
        "Freeze", "Hold the frustum where it is and cull by it, to see from outside what is drawn"
    )
    show_ray: _toggle(  # type: ignore[valid-type]
        "Last Ray", "Draw the last ray that a click or the game cast, and the normal where it hit"
    )
    show_watched: _toggle(  # type: ignore[valid-type]
        "Watched Properties",
        "List the custom properties that are marked as watched, and those of the picked object",
        default=True,
    )
    show_profile: _toggle(  # type: ignore[valid-type]
        "Profile", "List the milliseconds of each stage, and how many objects it dealt with"
    )


def copy_viewport_settings(scene: Any, into: Any) -> None:
    """Without touching the scene's, which would add them to the file."""
    is_stored = scene.is_property_set("playgraph", ghost=False)
    is_stored = is_stored and scene.playgraph.is_property_set("viewport", ghost=False)
    for name in PlaygraphViewportSettings.__annotations__:
        if is_stored and scene.playgraph.format_version <= FORMAT_VERSION:
            setattr(into, name, getattr(scene.playgraph.viewport, name))
        else:
            into.property_unset(name)
