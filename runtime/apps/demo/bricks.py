"""The scene of the demo that has no Python. Its bricks are in brick_logic.py."""

import math
from typing import Any

from ...blend.settings import store_logic
from . import brick_logic
from .builder import Builder

_COLOURS = {
    "ground": (0.1, 0.15, 0.14), "wall": (0.3, 0.38, 0.38), "player": (0.15, 0.45, 0.95),
    "guard": (0.9, 0.15, 0.2), "gold": (1.0, 0.75, 0.1), "white": (0.95, 0.95, 0.95),
}  # fmt: skip
_HALF_WIDTH, _HALF_DEPTH = 9.0, 6.0
_GEMS = (-7, -4), (7, -4), (-7, 4), (0, 4), (7, 4)
_GUARDS = (-1.5, 1), (1.5, -1)  # Each one's lane, and the way that it sets off.


def build_bricks(scene: Any) -> None:
    builder = Builder(scene, _COLOURS)
    _yard(builder)
    player = builder.ball("Player", "player", (0, -4, 0.45), None)
    player["player"], player.playgraph.physics.type = True, "CHARACTER"
    store_logic(player, brick_logic.player())
    _gems(builder)
    _guards(builder)
    _screen(builder)
    builder.finish()
    scene.view_layers[0].objects.active = player  # So that the editor has something to show.
    player.select_set(True, view_layer=scene.view_layers[0])


def _yard(builder: Builder) -> None:
    builder.box("Ground", (_HALF_WIDTH, _HALF_DEPTH, 0.25), "ground", (0, 0, -0.25))
    for side in (-1, 1):
        builder.box("Wall", (0.2, _HALF_DEPTH, 0.5), "wall", (side * _HALF_WIDTH, 0, 0.5))
        builder.box("Wall", (_HALF_WIDTH, 0.2, 0.5), "wall", (0, side * _HALF_DEPTH, 0.5))


def _gems(builder: Builder) -> None:
    spark = builder.box("Spark", (0.15, 0.15, 0.15), "white", (0, 0, -2))
    spark.playgraph.physics.type = "NO_COLLISION"
    spark.hide_set(True, view_layer=builder.scene.view_layers[0])
    store_logic(spark, brick_logic.spark())
    gems = [builder.box("Gem", (0.3, 0.3, 0.3), "gold", (x, y, 0.6)) for x, y in _GEMS]
    store_logic(gems[0], brick_logic.gem(spark))
    for gem in gems:
        gem.rotation_euler, gem.playgraph.physics.type = (math.pi / 4, 0.6, 0), "NO_COLLISION"
        gem.playgraph.logic = gems[0].playgraph.logic


def _guards(builder: Builder) -> None:
    guards = []
    for lane, way in _GUARDS:
        guard = builder.box("Guard", (0.5, 0.5, 0.5), "guard", (-7 * way, lane, 0.5))
        guard.rotation_euler.z, guard.playgraph.physics.type = -way * math.pi / 2, "NO_COLLISION"
        guard["guard"] = True
        guards.append(guard)
    store_logic(guards[0], brick_logic.guard())
    guards[1].playgraph.logic = guards[0].playgraph.logic


def _screen(builder: Builder) -> None:
    """The camera, and the texts that ride just in front of it."""
    camera = builder.camera((0, -13.2, 21.5), 32.5, 32)
    goal = f"Collect {len(_GEMS)} gems, and keep away from the guards"
    banner = builder.text("Banner", goal, "white", (0, 0.43, -2), camera)
    keys = builder.text("Help", "WASD: move    R: restart", "white", (0, -0.57, -2), camera)
    score = builder.text("Score", "Gems: 0", "gold", (0, 0.52, -2), camera)
    banner.data.size, keys.data.size, score.data.size, score["gems"] = 0.07, 0.06, 0.1, 0
    store_logic(score, brick_logic.score(len(_GEMS)))
    store_logic(banner, brick_logic.banner())
