"""What a user stores in the .blend: `Scene.playgraph` and `Object.playgraph`."""

from .bricks import KINDS, Brick, End, Logic
from .component_properties import ComponentSettings
from .components import drop_components, store_component
from .engines import ENGINES, Engine
from .fields import GROUP_COUNT, as_bits
from .follow import (
    DEFAULT_HALF_LIFE,
    FORWARD_AXES,
    FollowSettings,
    add_response_curve,
    response_curve,
)
from .logic_tree.storing import store_logic
from .navigation import NAVIGATION_FIELDS, NavigationSettings
from .physics import BODY_TYPES, EVERY_GROUP, PHYSICS_FIELDS, PhysicsSettings
from .properties import (
    SCENE_FIELDS,
    ObjectSettings,
    SceneSettings,
    ensure_registered,
    set_listed,
    unregister,
)
from .script_links import modules_of
from .stored import read_object, read_scene, read_without_bricks
from .updates import FORMAT_VERSION
from .viewport import copy_viewport_settings

__all__ = [
    "BODY_TYPES",
    "DEFAULT_HALF_LIFE",
    "ENGINES",
    "EVERY_GROUP",
    "FORMAT_VERSION",
    "FORWARD_AXES",
    "GROUP_COUNT",
    "KINDS",
    "NAVIGATION_FIELDS",
    "PHYSICS_FIELDS",
    "SCENE_FIELDS",
    "Brick",
    "ComponentSettings",
    "End",
    "Engine",
    "FollowSettings",
    "Logic",
    "NavigationSettings",
    "ObjectSettings",
    "PhysicsSettings",
    "SceneSettings",
    "add_response_curve",
    "as_bits",
    "copy_viewport_settings",
    "drop_components",
    "ensure_registered",
    "modules_of",
    "read_object",
    "read_scene",
    "read_without_bricks",
    "response_curve",
    "set_listed",
    "store_component",
    "store_logic",
    "unregister",
]
