"""The scene of the demo game. Its script is arena.py, which goes into the file as a text."""

import math
from typing import Any

import bmesh

from .builder import Builder, loop
from .scripts import add_script, attach

_COLOURS = {
    "ground": (0.1, 0.13, 0.17), "wall": (0.3, 0.35, 0.42), "player": (0.15, 0.45, 0.95),
    "drone": (0.9, 0.15, 0.2), "gold": (1.0, 0.75, 0.1), "white": (0.95, 0.95, 0.95),
}  # fmt: skip
_DRONES = (-6, 4), (0, 6), (6, 4), (-6, -2), (6, -2)
_HALF_SIDE = 10.0


def build_game(scene: Any) -> None:
    builder, module = Builder(scene, _COLOURS), add_script("arena")
    _arena(builder)
    player = builder.add("Player", None, (0, -3, 0.5))
    body = builder.box("Body", (0.4, 0.5, 0.3), "player", (0, 0, 0), player)
    builder.box("Barrel", (0.1, 0.4, 0.1), "white", (0, 0.6, 0.15), body)
    attach(player, f"{module}.Player")
    attach(_screen(builder, player), f"{module}.Score")
    for number, (x, y) in enumerate(_DRONES):
        drone = builder.ball("Drone", "drone", (x, y, 0.6), None)
        drone.scale, drone["health"] = (1.5, 1.5, 1.5), 2
        attach(drone, f"{module}.Drone", {"Speed": (3 + number) / 5})

    shot = builder.box("Shot", (0.08, 0.3, 0.08), "gold", (0, 0, -2))
    attach(shot, f"{module}.Shot")
    coin = builder.mesh("Coin", "gold", (1, 0, -2), None, _disc(0.4, 0.1))
    coin.rotation_euler.x = math.pi / 2
    loop(coin, "rotation_euler", 2, (0.0, 2 * math.tau), "LINEAR")
    attach(coin, f"{module}.Coin")
    marker = builder.mesh("Marker", "white", (2, 0, -2), None, _disc(0.9, 0.04))
    for template in (shot, coin, marker):
        template.hide_set(True, view_layer=scene.view_layers[0])
    builder.finish()


def _arena(builder: Builder) -> None:
    builder.box("Ground", (_HALF_SIDE, _HALF_SIDE, 0.05), "ground", (0, 0, -0.05))
    for side in (-_HALF_SIDE, _HALF_SIDE):
        builder.box("Wall", (0.2, _HALF_SIDE, 0.5), "wall", (side, 0, 0.5))["wall"] = True
        builder.box("Wall", (_HALF_SIDE, 0.2, 0.5), "wall", (0, side, 0.5))["wall"] = True


def _screen(builder: Builder, player: Any) -> Any:
    """The camera, and the texts that ride just in front of it. Returns the score's."""
    camera = builder.camera((0, -13, 17), 41, 32, player)
    camera.playgraph.slow_offset = 15
    keys = "WASD: move    Click: select a drone    Space: shoot    R: restart"
    builder.text("Help", keys, "white", (0, -0.57, -2), camera).data.size = 0.06
    score = builder.text("Score", "Coins", "gold", (0, 0.5, -2), camera)
    score.data.size, score["coins"], score["seconds"] = 0.1, 0, 0.0
    score.playgraph.timers.add().name = "seconds"
    return score


def _disc(radius: float, depth: float) -> Any:
    return lambda mesh: bmesh.ops.create_cone(
        mesh, cap_ends=True, segments=24, radius1=radius, radius2=radius, depth=depth
    )
