"""What a user stores in the .blend: `Scene.playgraph` and `Object.playgraph`."""

from .properties import ensure_registered, unregister
from .stored import ObjectSettings, SceneSettings, read_object, read_scene
from .version import FORMAT_VERSION

__all__ = [
    "FORMAT_VERSION",
    "ObjectSettings",
    "SceneSettings",
    "ensure_registered",
    "read_object",
    "read_scene",
    "unregister",
]
