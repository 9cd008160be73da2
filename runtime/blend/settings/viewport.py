"""`Scene.playgraph.viewport`: how a scene plays in the viewport."""

from typing import Any

from .fields import Field, amount, menu, switch
from .pointers import pointed_to
from .updates import FORMAT_VERSION

_VIEWS = (
    ("AUTO", "Automatic", "The scene's camera if components run, else the current view", 4),
    ("CURRENT", "Current View", "The view as it is, which you move as usual", 0),
    ("CAMERA", "Scene Camera", "The scene's camera, or the one that the game chooses", 1),
    ("ORBIT", "Orbit", "Circle the active object as it moves: drag, and scroll to zoom", 2),
    ("FLY", "Fly", "Move with W, A, S, D, Q and E, and drag to look around", 3),
)
_SHADINGS = (
    ("CURRENT", "As It Is", "The shading that the view has", 0),
    ("MATERIAL", "Material Preview", "Materials and textures, in a studio's light", 1),
    ("RENDERED", "Rendered", "Materials and textures, with the scene's lights and world", 2),
)
VIEWPORT_FIELDS: dict[str, Field] = {
    "view": menu(_VIEWS, "View", "What the viewport looks through in play"),
    "capture_mouse": switch(
        "Capture Mouse",
        "Hide the pointer and hold it in the view, so that moving the mouse looks around and a "
        "click picks at the centre. F8 lets go",
    ),
    "time_scale": amount(
        1.0,
        "Time Scale",
        "How fast the game runs against the clock. The length of a tick stays the same",
        min=0.01,
        max=100.0,
        soft_max=4.0,
        step=10,
    ),
    "show_bounds": switch(
        "Bounds", "Draw each object's bounding box: green if it is drawn, red if it is culled"
    ),
    "show_bvh": switch(
        "BVH", "Draw the boxes of the tree that culling and rays search, a colour for each level"
    ),
    "bvh_levels": amount(
        2, "Levels", "How many levels of the BVH to draw, from the top", min=1, max=12
    ),
    "show_links": switch(
        "Parent Links", "Draw a line from each object to its parent, coloured by their relation"
    ),
    "show_collision_shapes": switch(
        "Collision Shapes",
        "Draw the shapes that physics uses: white if static, purple if kinematic, green if awake, "
        "blue if asleep, yellow for a sensor and red for a character",
    ),
    "show_navigation": switch(
        "Navigation", "Draw the surface that agents walk on, and the path of each agent"
    ),
    "show_frustum": switch("Frustum", "Draw the volume that the game's camera sees"),
    "freeze_frustum": switch(
        "Freeze", "Hold the frustum where it is and cull by it, to see from outside what is drawn"
    ),
    "show_ray": switch(
        "Last Ray", "Draw the last ray that a click or the game cast, and the normal where it hit"
    ),
    "show_watched": switch(
        "Watched Properties",
        "List the custom properties that are marked as watched, and those of the picked object",
        default=True,
    ),
    "show_profile": switch(
        "Profile", "List the milliseconds of each stage, and how many objects it dealt with"
    ),
    "shading": menu(_SHADINGS, "Shading", "The view's shading in play. It is put back afterwards"),
}


def copy_viewport_settings(scene: Any, into: Any) -> None:
    stored = _stored(scene)
    for name in VIEWPORT_FIELDS:
        if stored:
            setattr(into, name, getattr(stored, name))
        else:
            into.property_unset(name)


def shading_of(scene: Any) -> str:
    return str(stored.shading) if (stored := _stored(scene)) else "CURRENT"


def _stored(scene: Any) -> Any:
    """The scene's viewport settings, if it has any. Touching unset ones would add them."""
    own = pointed_to(scene, "playgraph")
    return own and own.format_version <= FORMAT_VERSION and pointed_to(own, "viewport")
