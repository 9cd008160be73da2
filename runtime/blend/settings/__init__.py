"""What a user stores in the .blend: `Scene.playgraph` and `Object.playgraph`."""

from .bricks import KINDS, Brick, End, Logic
from .components import ComponentSettings, drop_components, store_component
from .follow_properties import DEFAULT_HALF_LIFE, FORWARD_AXES
from .logic_tree.storing import store_logic
from .physics_properties import BODY_TYPE_NAMES, BODY_TYPES, EVERY_GROUP, GROUP_COUNT, SHAPE_NAMES
from .properties import ensure_registered, set_listed, unregister
from .response_curves import add_response_curve, response_curve
from .script_links import modules_of
from .stored import (
    FollowSettings,
    ObjectSettings,
    PhysicsSettings,
    SceneSettings,
    read_object,
    read_scene,
    read_without_bricks,
)
from .stored_numbers import as_bits
from .updates import FORMAT_VERSION
from .viewport_properties import copy_viewport_settings

__all__ = [
    "BODY_TYPES",
    "BODY_TYPE_NAMES",
    "DEFAULT_HALF_LIFE",
    "EVERY_GROUP",
    "FORMAT_VERSION",
    "FORWARD_AXES",
    "GROUP_COUNT",
    "KINDS",
    "SHAPE_NAMES",
    "Brick",
    "ComponentSettings",
    "End",
    "FollowSettings",
    "Logic",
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
