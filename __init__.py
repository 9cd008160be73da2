"""Playgraph: a game runtime for stock Blender. The names in `__all__` are its public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .runtime.core.errors import (
    DestroyedError,
    DivergenceError,
    InternalError,
    InvalidValueError,
    LoadError,
    NotFoundError,
    PlaygraphError,
    ScriptError,
    ScriptsRefusedError,
)

if TYPE_CHECKING:
    from .runtime.core.animation.playback import Playback
    from .runtime.core.follow.camera_rigs import FlyCamera, OrbitCamera
    from .runtime.core.graph import Controller
    from .runtime.game import Game
    from .runtime.game_scene import Library, Scene
    from .runtime.loading import load
    from .runtime.scene.objects import GameObject
    from .runtime.scene.objects.agent import Agent
    from .runtime.scene.objects.body import Body, Collision
    from .runtime.scene.objects.vehicle import Vehicle
    from .runtime.scene.queries.hits import Hit
    from .runtime.session.component import Component
    from .runtime.session.messages import Message
    from .runtime.session.sound.handles import Sound
    from .runtime.session.ui.widget import Widget

__all__ = [
    "Agent",
    "Body",
    "Collision",
    "Component",
    "Controller",
    "DestroyedError",
    "DivergenceError",
    "FlyCamera",
    "Game",
    "GameObject",
    "Hit",
    "InternalError",
    "InvalidValueError",
    "Library",
    "LoadError",
    "Message",
    "NotFoundError",
    "OrbitCamera",
    "Playback",
    "PlaygraphError",
    "Scene",
    "ScriptError",
    "ScriptsRefusedError",
    "Sound",
    "Vehicle",
    "Widget",
    "load",
    "register",
    "unregister",
]

# Imported on first use, so that `playgraph --help` does not have to start Blender.
_MODULES = {
    "Agent": "scene.objects.agent",
    "Body": "scene.objects.body",
    "Collision": "scene.objects.body",
    "Component": "session.component",
    "Controller": "core.graph",
    "FlyCamera": "core.follow.camera_rigs",
    "Game": "game",
    "GameObject": "scene.objects",
    "Hit": "scene.queries.hits",
    "Library": "game_scene",
    "Message": "session.messages",
    "OrbitCamera": "core.follow.camera_rigs",
    "Playback": "core.animation.playback",
    "Scene": "game_scene",
    "Sound": "session.sound.handles",
    "Vehicle": "scene.objects.vehicle",
    "Widget": "session.ui.widget",
    "load": "loading",
}


if not TYPE_CHECKING:  # An editor would take any misspelt name for one of these.

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".runtime.{_MODULES[name]}", __name__), name)


def register() -> None:
    """Add the settings, the panel, the P key and the `playgraph` command to Blender."""
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()
