"""The scene of the demo game. Its script is arena.py, which goes into the file as a text."""

import math
from typing import Any

import bpy
import bmesh

from .builder import Builder, loop
from .scripts import add_script, attach
from .sounds import add_sounds

_COLOURS = {
    "ground": (0.1, 0.13, 0.17), "wall": (0.3, 0.35, 0.42), "player": (0.15, 0.45, 0.95),
    "drone": (0.9, 0.15, 0.2), "gold": (1.0, 0.75, 0.1), "white": (0.95, 0.95, 0.95),
}  # fmt: skip
_DRONES = (-6, 4), (0, 6), (6, 4), (-6, -2), (6, -2)
_HALF_SIDE = 10.0
_HELP = (
    "Move: WASD or the left stick     Select a drone: click, Tab or X     "
    "Shoot: Space or A     Pause: P or Start"
)


def build_game(scene: Any) -> None:
    builder, module, sounds = Builder(scene, _COLOURS), add_script("arena"), add_sounds()
    _arena(builder)
    player = builder.add("Player", None, (0, -3, 0.5))
    body = builder.box("Body", (0.4, 0.5, 0.3), "player", (0, 0, 0), player)
    builder.box("Barrel", (0.1, 0.4, 0.1), "white", (0, 0.6, 0.15), body)
    builder.camera((0, -13, 17), 41, 32, player).playgraph.slow_offset = 15
    score = builder.add("Score", None, (0, 0, -4))
    score["coins"], score["seconds"] = 0, 0.0
    score.playgraph.timers.add().name = "seconds"

    shot = builder.box("Shot", (0.08, 0.3, 0.08), "gold", (0, 0, -2))
    coin = builder.mesh("Coin", "gold", (1, 0, -2), None, _disc(0.4, 0.1))
    coin.rotation_euler.x = math.pi / 2
    loop(coin, "rotation_euler", 2, (0.0, 2 * math.tau), "LINEAR")
    marker = builder.mesh("Marker", "white", (2, 0, -2), None, _disc(0.9, 0.04))
    spark = builder.box("Spark", (1, 1, 1), "gold", (6, 0, -3))
    sparks = _emitter(builder, spark)
    for template in (shot, coin, marker, spark, sparks):
        template.hide_set(True, view_layer=scene.view_layers[0])

    attach(player, f"{module}.Player", {"Shot": shot, "Marker": marker, "Sound": sounds["Shot"]})
    attach(score, f"{module}.Menus", {"Coins to Win": len(_DRONES)})
    attach(shot, f"{module}.Shot")
    attach(coin, f"{module}.Coin", {"Player": player, "Score": score, "Sound": sounds["Coin"]})
    for number, (x, y) in enumerate(_DRONES):
        drone = builder.ball("Drone", "drone", (x, y, 0.6), None)
        drone.scale, drone["health"] = (1.5, 1.5, 1.5), 2
        picked = {"Coin": coin, "Sparks": sparks, "Sound": sounds["Hit"]}
        attach(drone, f"{module}.Drone", {"Speed": (3 + number) / 5} | picked)
        hum = builder.add("Hum", bpy.data.speakers.new("Hum"), (0, 0, 0), drone)
        hum.data.sound, hum.data.pitch = sounds["Hum"], 0.8 + number / 10
        hum.playgraph.animation_start = "LOOP"
    _actions(scene)
    _hud(scene, score)
    builder.finish()


def _arena(builder: Builder) -> None:
    builder.box("Ground", (_HALF_SIDE, _HALF_SIDE, 0.05), "ground", (0, 0, -0.05))
    for side in (-_HALF_SIDE, _HALF_SIDE):
        builder.box("Wall", (0.2, _HALF_SIDE, 0.5), "wall", (side, 0, 0.5))["wall"] = True
        builder.box("Wall", (_HALF_SIDE, 0.2, 0.5), "wall", (0, side, 0.5))["wall"] = True


def _emitter(builder: Builder, spark: Any) -> Any:
    emitter = builder.ball("Sparks", "gold", (3, 0, -2), None)
    settings = emitter.modifiers.new("Sparks", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.lifetime, settings.lifetime_random = 100, 20, 0.5
    settings.normal_factor, settings.factor_random = 5.0, 2.0
    settings.render_type, settings.instance_object = "OBJECT", spark
    settings.particle_size, settings.size_random = 0.09, 0.6
    return emitter


def _actions(scene: Any) -> None:
    bind = scene.playgraph.bind
    bind("move_x", "LEFT_STICK_X", negative=("A", "PAD_LEFT"), positive=("D", "PAD_RIGHT"))
    bind("move_y", "LEFT_STICK_Y", negative=("S", "PAD_DOWN"), positive=("W", "PAD_UP"))
    bind("fire", "SPACE", "PAD_A", "PAD_RIGHT_TRIGGER")
    bind("select", "LEFTMOUSE")
    bind("select_nearest", "TAB", "PAD_X")
    bind("pause", "P", "PAD_START")
    bind("restart", "R")


def _hud(scene: Any, score: Any) -> None:
    coins = {"object": score, "property": "coins"}
    for values in (
        coins | {"name": "Coins", "text": f"Coins: {{}} of {len(_DRONES)}", "font_size": 32},
        coins | {"name": "Progress", "kind": "BAR", "maximum": len(_DRONES), "offset": (0, 50)},
        {"name": "Time", "object": score, "property": "seconds", "text": "{:.1f} s"}
        | {"anchor": "TOP_RIGHT", "font_size": 32},
        {"name": "Help", "text": _HELP, "anchor": "BOTTOM", "font_size": 18},
    ):
        item = scene.playgraph.hud.add()
        for name, value in values.items():
            setattr(item, name, value)


def _disc(radius: float, depth: float) -> Any:
    return lambda mesh: bmesh.ops.create_cone(
        mesh, cap_ends=True, segments=24, radius1=radius, radius2=radius, depth=depth
    )
