"""The scene of the navigation demo. Its enemies have only the Navigation panel's settings."""

from typing import Any

import bmesh

from ...blend.settings import store_logic
from . import brick_logic
from .builder import Builder
from .figure import add_figure

_COLOURS = {
    "ground": (0.13, 0.16, 0.2), "gallery": (0.42, 0.36, 0.27), "wall": (0.3, 0.35, 0.42),
    "stone": (0.55, 0.53, 0.5), "wood": (0.8, 0.42, 0.12), "gold": (1.0, 0.75, 0.1),
    "player": (0.15, 0.45, 0.95), "enemy": (0.9, 0.15, 0.2), "white": (0.95, 0.95, 0.95),
}  # fmt: skip
_HALF_WIDTH, _FRONT, _BACK = 13.0, -9.0, 9.0
_EDGE, _UPSTAIRS = 3.0, 3.0  # Where the gallery begins, and the height of its floor.
_STEPS, _TREAD, _RAMP_LENGTH = 15, 0.4, 7.0
_WAY_UP, _HALF_WAY = 11.5, 1.5  # The stairs are that far to the left, and the ramp to the right.
_HALF_DOOR = 1.1
_ROWS, _COLUMNS = 5, 10  # Of enemies.
_HELP = "WASD: move     E: close or open the door     R: restart"


def build_navigation(scene: Any) -> None:
    builder = Builder(scene, _COLOURS)
    _hall(builder)
    _gallery(builder)
    _ways_up(builder)
    _doorway(builder)
    player = builder.mesh("Player", "player", (0, 6, _UPSTAIRS + 0.86), None, _pawn)
    player.playgraph.physics.type = "CHARACTER"
    store_logic(player, brick_logic.runner())
    builder.camera((0, -25.5, 24.5), 46.5, 39)
    label = scene.playgraph.hud.add()
    label.name, label.text, label.anchor, label.font_size = "Help", _HELP, "BOTTOM", 18
    enemy = _enemies(builder, player)
    builder.finish()
    scene.view_layers[0].objects.active = enemy  # So that the panel has something to show.
    enemy.select_set(True, view_layer=scene.view_layers[0])


def _block(builder: Builder, name: str, colour: str, *spans: tuple[float, float]) -> Any:
    """A box that reaches from one to the other of each pair, along X, Y and Z."""
    half, middle = [abs(b - a) / 2 for a, b in spans], [(a + b) / 2 for a, b in spans]
    return builder.box(name, half, colour, middle)


def _hall(builder: Builder) -> None:
    across, along = (-_HALF_WIDTH, _HALF_WIDTH), (_FRONT, _BACK)
    _block(builder, "Ground", "ground", across, along, (-0.3, 0))
    _block(builder, "Wall", "wall", across, (_FRONT - 0.3, _FRONT), (-0.3, 0.6))
    _block(builder, "Wall", "wall", across, (_BACK, _BACK + 0.3), (-0.3, _UPSTAIRS + 1))
    for side in (-1, 1):
        outside = side * _HALF_WIDTH, side * (_HALF_WIDTH + 0.3)
        _block(builder, "Wall", "wall", outside, (_FRONT - 0.3, _BACK + 0.3), (-0.3, _UPSTAIRS + 1))
        builder.box(
            "Crate", (0.7, 0.7, 0.6), "wood", (side * 7.5, -4.5, 0.6)
        ).rotation_euler.z = side
        for x in (3, 8):
            builder.box("Pillar", (0.3, 0.3, 1.35), "stone", (side * x, _EDGE + 0.4, 1.35))


def _gallery(builder: Builder) -> None:
    across, floor = (-_HALF_WIDTH, _HALF_WIDTH), (_UPSTAIRS - 0.3, _UPSTAIRS)
    _block(builder, "Gallery", "gallery", across, (_EDGE, _BACK), floor)
    inner, edge = _WAY_UP - _HALF_WAY, (_EDGE, _EDGE + 0.2)
    for span in (-inner, -1.5), (1.5, inner):  # The player can drop through the gap between.
        _block(builder, "Parapet", "stone", span, edge, (_UPSTAIRS, _UPSTAIRS + 0.6))
    for x in (-5.5, 5.5):
        builder.box("Crate", (0.6, 0.6, 0.5), "wood", (x, 6.3, _UPSTAIRS + 0.5))


def _ways_up(builder: Builder) -> None:
    left = -_WAY_UP - _HALF_WAY, -_WAY_UP + _HALF_WAY
    for step in range(1, _STEPS):
        nose, top = _EDGE - (_STEPS - step) * _TREAD, _UPSTAIRS * step / _STEPS
        _block(builder, "Step", ("stone", "wall")[step % 2], left, (nose, nose + _TREAD), (0, top))

    def wedge(mesh: Any) -> None:
        for x in (-_HALF_WAY, _HALF_WAY):
            for y, z in (-_RAMP_LENGTH, 0), (0, 0), (0, _UPSTAIRS):
                mesh.verts.new((x, y, z))
        bmesh.ops.convex_hull(mesh, input=mesh.verts)

    builder.mesh("Ramp", "stone", (_WAY_UP, _EDGE, 0), None, wedge)


def _doorway(builder: Builder) -> None:
    """At the head of the stairs, so that closing the door sends the enemies round by the ramp."""
    depth, top = (_EDGE, _EDGE + 0.4), _UPSTAIRS + 2.3
    for side in (-1, 1):
        span = -_WAY_UP + side * _HALF_DOOR, -_WAY_UP + side * _HALF_WAY
        _block(builder, "Post", "stone", span, depth, (_UPSTAIRS, top))
    whole = -_WAY_UP - _HALF_WAY, -_WAY_UP + _HALF_WAY
    _block(builder, "Lintel", "stone", whole, depth, (top, top + 0.3))
    door = builder.box("Door", (_HALF_DOOR, 0.06, 1.15), "gold", (0, _EDGE + 0.3, top - 1.15))
    for frame, x in (13, -_WAY_UP), (1, -_WAY_UP + 2 * _HALF_DOOR):
        door.location.x = x
        door.keyframe_insert("location", index=0, frame=frame)
    door["closed"], door.playgraph.animation_start = False, "STOPPED"
    store_logic(door, brick_logic.door(door.animation_data.action))


def _enemies(builder: Builder, player: Any) -> Any:
    """Add them all, and return the first."""
    first, first_skin, actions = add_figure(builder, "Enemy", "enemy")
    first_skin.playgraph.physics.type = "NO_COLLISION"  # So that the player can slip through.
    stored = first.playgraph.navigation
    stored.target, stored.distance = player, 1.2
    stored.idle_action, stored.move_action = actions["Idle"], actions["Run"]
    for number in range(_ROWS * _COLUMNS):
        enemy = first
        if number:
            enemy, skin = first.copy(), first_skin.copy()
            skin.parent = skin.modifiers[0].object = enemy
            for each in (enemy, skin):
                builder.scene.collection.objects.link(each)
        row, column = divmod(number, _COLUMNS)
        enemy.location = 1.2 * (column - (_COLUMNS - 1) / 2), _FRONT + 1.5 + 1.2 * row, 0
        enemy.playgraph.navigation.speed = 2.6 + 0.1 * (number * 3 % 10)  # Or they march in step.
    return first


def _pawn(mesh: Any) -> None:
    body = bmesh.ops.create_cone(
        mesh, cap_ends=True, segments=20, radius1=0.4, radius2=0.15, depth=1.2
    )
    bmesh.ops.translate(mesh, vec=(0, 0, -0.25), verts=body["verts"])
    head = bmesh.ops.create_icosphere(mesh, subdivisions=3, radius=0.3)
    bmesh.ops.translate(mesh, vec=(0, 0, 0.55), verts=head["verts"])
