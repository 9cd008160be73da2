"""The table of demos: how each is built in code, and what is said about it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...blend import settings
from .bricks import build_bricks
from .game import build_game
from .navigation import build_navigation
from .physics import build_physics
from .relations import build_relations


class Demo(NamedTuple):
    build: Callable[[Any], None]
    title: str  # Its file is named for this too.
    about: str
    controls: str


DEMOS = {
    "relations": Demo(
        build_relations,
        "Playgraph Demo",
        "its coloured objects show the normal, vertex, bone and slow parent relations",
        "Click to pick an object",
    ),
    "game": Demo(
        build_game,
        "Playgraph Game",
        "a small game of shooting drones and collecting coins, with components, menus and sound",
        "WASD moves, a click selects a drone, Space shoots and P pauses; a gamepad works too",
    ),
    "physics": Demo(
        build_physics,
        "Playgraph Physics",
        "a first-person game with stairs, a moving platform and crates to knock over",
        "The mouse looks, WASD walks, Space jumps, a click throws and R restarts",
    ),
    "bricks": Demo(
        build_bricks,
        "Playgraph Bricks",
        "a small game of collecting gems past guards, made of logic bricks with no Python",
        "WASD moves and R restarts",
    ),
    "navigation": Demo(
        build_navigation,
        "Playgraph Navigation",
        "50 rigged enemies that chase the player over two floors, with no Python",
        "WASD moves, E closes or opens the door and R restarts",
    ),
}


def build_demo(scene: Any, name: str = "relations") -> None:
    """Fill an empty scene, which must be the context's."""
    settings.ensure_registered()
    DEMOS[name].build(scene)
