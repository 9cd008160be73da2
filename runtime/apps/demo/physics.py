"""The scene of the physics demo. Its script is course.py, which goes into the file as a text."""

from typing import Any

import bpy
import bmesh

from .builder import Builder, loop
from .scripts import add_script, attach

_COLOURS = {
    "grass": (0.2, 0.42, 0.14), "stone": (0.55, 0.53, 0.5), "slate": (0.3, 0.32, 0.38),
    "sea": (0.04, 0.25, 0.5), "sky": (0.35, 0.6, 1.0), "hill": (0.16, 0.3, 0.3),
    "wood": (0.8, 0.42, 0.12), "ferry": (0.9, 0.15, 0.2), "gold": (1.0, 0.75, 0.1),
    "white": (0.95, 0.95, 0.95), "sand": (0.75, 0.6, 0.35),
}  # fmt: skip
_STEPS, _RISE, _TREAD = 6, 0.2, 0.5
_TOP = _STEPS * _RISE  # The height of the pier, the ferry and the island.
_CRATE = 0.4  # Half of its side.
_ROUND_TRIP = 240  # The ferry's, in frames.
_HILLS = (
    (-90, 120, 22),
    (-45, 150, 32),
    (20, 170, 20),
    (80, 130, 28),
    (140, 20, 24),
    (-130, -40, 26),
)


def build_physics(scene: Any) -> None:
    builder, module = Builder(scene, _COLOURS, _ROUND_TRIP), add_script("course")
    _scenery(builder)
    _course(builder)
    pyramid = [
        (-3.4 + 0.9 * (place + row / 2 - 1), 2, 2 * _CRATE * row)
        for row in range(3)
        for place in range(3 - row)
    ]
    for x, y, z in (*pyramid, *((3.2, 1.5, 2 * _CRATE * row) for row in range(3))):
        crate = builder.mesh("Crate", "wood", (x, y, z + _CRATE), None, _crate)
        _add_rigid_body(crate, "ACTIVE").mass, crate["standing"] = 4.0, True
        attach(crate, f"{module}.Crate")

    player = _invisible(
        builder.box("Player", (0.35, 0.35, 0.9), "white", (0, -6, 0.91)), "CHARACTER"
    )
    player.playgraph.physics.mass, player["player"] = 70.0, True
    attach(player, f"{module}.Player")
    goal = _invisible(builder.box("Goal", (1.2, 0.4, 1.4), "gold", (0, 22, _TOP + 1.5)), "SENSOR")
    goal["status"] = _screen(builder, player).name
    attach(goal, f"{module}.Goal")

    ball = builder.ball("Ball", "ferry", (0, 0, -2), None)
    ball.scale, own = (0.4, 0.4, 0.4), ball.playgraph.physics
    own.type, own.shape, own.mass, own.bounce = "RIGID_BODY", "SPHERE", 3.0, 0.4
    player["ball"] = ball.name  # The file may already have had a "Ball".
    ball.hide_set(True, view_layer=scene.view_layers[0])
    builder.finish()


def _course(builder: Builder) -> None:
    # Passive bodies, so that the crates stand in Blender's own playback too.
    _add_rigid_body(builder.box("Yard", (7, 7, 2), "grass", (0, -1, -2)), "PASSIVE")
    for step in range(1, _STEPS):
        half, y = step * _RISE / 2, 3 + (step - 0.5) * _TREAD
        builder.box("Step", (1.5, _TREAD / 2, half), ("stone", "slate")[step % 2], (0, y, half))
    builder.box("Pier", (1.5, 1.5, 2.5), "stone", (0, 7, _TOP - 2.5))
    ferry = builder.box("Ferry", (1.5, 1.25, 0.15), "ferry", (0, 9.8, _TOP - 0.15))
    loop(ferry, "location", 1, (9.8, 9.8, 15.7, 15.7, 9.8), frames=_ROUND_TRIP)
    builder.box("Island", (5, 4, 2.5), "sand", (0, 21, _TOP - 2.5))
    for side in (-1.4, 1.4):
        builder.box("Post", (0.2, 0.2, 1.5), "gold", (side, 22, _TOP + 1.5))
    builder.box("Lintel", (2.0, 0.25, 0.2), "gold", (0, 22, _TOP + 3.2))


def _scenery(builder: Builder) -> None:
    def dome(mesh: Any) -> None:
        bmesh.ops.create_icosphere(mesh, subdivisions=4, radius=300)
        for face in mesh.faces:
            face.smooth = True

    def hill(height: float) -> Any:
        return lambda mesh: bmesh.ops.create_cone(
            mesh, segments=7, radius1=height * 2, radius2=0, depth=height
        )

    far = [builder.mesh("Hill", "hill", (x, y, z / 2 - 3), None, hill(z)) for x, y, z in _HILLS]
    far.append(builder.box("Sea", (300, 300, 0.05), "sea", (0, 0, -3)))
    far.append(builder.mesh("Sky", "sky", (0, 0, 0), None, dome))
    for obj in far:
        obj.playgraph.physics.type, obj.visible_shadow = "NO_COLLISION", False


def _screen(builder: Builder, player: Any) -> Any:
    """The camera, and the texts that ride just in front of it. Returns the status."""
    camera = builder.camera((0, 0, 0.75), 87, 24, player)
    camera.data.clip_start = 0.05
    keys = "Mouse: look    WASD: walk    Space: jump    Click: throw    R: restart"
    builder.text("Help", keys, "white", (0, -0.076, -0.2), camera).data.size = 0.008
    sight = builder.text("Sight", "+", "white", (0, 0, -0.2), camera)
    sight.data.size, sight.data.align_y = 0.008, "CENTER"
    status = builder.text("Status", "Knock over the crates", "gold", (0, 0.066, -0.2), camera)
    status.data.size, status["seconds"] = 0.014, 0.0
    status.playgraph.timers.add().name = "seconds"
    return status


def _crate(mesh: Any) -> None:
    bmesh.ops.create_cube(mesh, size=2 * _CRATE)
    panels = list(mesh.faces)
    bmesh.ops.inset_individual(mesh, faces=panels, thickness=0.09, use_even_offset=True)
    bmesh.ops.inset_individual(mesh, faces=panels, thickness=0.04, depth=-0.05)


def _add_rigid_body(obj: Any, kind: Any) -> Any:
    with bpy.context.temp_override(object=obj, active_object=obj):
        bpy.ops.rigidbody.object_add(type=kind)
    obj.rigid_body.collision_shape, obj.rigid_body.friction = "BOX", 0.7
    return obj.rigid_body


def _invisible(obj: Any, kind: str) -> Any:
    obj.playgraph.physics.type, obj.playgraph.invisible, obj.display_type = kind, True, "WIRE"
    return obj
