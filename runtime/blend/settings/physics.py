"""`Object.playgraph.physics`: the physics settings that Blender lacks."""

import math
from typing import Any, NamedTuple

from .fields import GROUP_COUNT, amount, axes, field, field_table, menu, switch

EVERY_GROUP = (1 << GROUP_COUNT) - 1
BODY_TYPES = (
    ("AUTO", "Automatic", "As its rigid body says. With none, a mesh is static", 0),
    ("NO_COLLISION", "No Collision", "Everything passes through it", 1),
    ("STATIC", "Static", "Nothing pushes it. If it is moved, it pushes others", 2),
    ("DYNAMIC", "Dynamic", "It falls and is pushed, but does not turn", 3),
    ("RIGID_BODY", "Rigid Body", "It falls, is pushed and turns", 4),
    ("SENSOR", "Sensor", "It reports what is inside it, and stops nothing", 5),
    ("CHARACTER", "Character", "It walks, jumps and climbs steps as a script tells it", 6),
)
SHAPES = (
    ("AUTO", "Automatic", "Its mesh if static, a capsule if a character, else its convex hull", 0),
    ("BOX", "Box", "Its bounding box", 1),
    ("SPHERE", "Sphere", "As wide as its longest side", 2),
    ("CAPSULE", "Capsule", "Along its Z axis", 3),
    ("CYLINDER", "Cylinder", "Along its Z axis", 4),
    ("CONE", "Cone", "Pointing along its Z axis", 5),
    ("CONVEX_HULL", "Convex Hull", "Its mesh, with every hollow filled in", 6),
    ("MESH", "Mesh", "Its triangles. Slow and thin for anything that moves", 7),
    ("COMPOUND", "Compound", "Its own hull and the shapes of its children, as one body", 8),
)
CENTRES_OF_MASS = (
    ("AUTO", "Automatic", "The origin if it has a rigid body in Blender, else the shape's", 0),
    ("SHAPE", "Shape", "The centre of its collision shape", 1),
    ("ORIGIN", "Origin", "The object's origin, as in Blender and the old game engine", 2),
)


def _limit(label: str, about: str, unit: str = "VELOCITY") -> Any:
    return amount(0.0, label, f"{about}. 0 is no limit", max=1e9, soft_max=100.0, unit=unit)


class PhysicsSettings(NamedTuple):
    """An object's physics settings. Each row is a stored property, with its default and limits."""

    type: str = menu(BODY_TYPES, "Type", "What physics does with it in play")
    # These six count only for an object that has no rigid body in Blender.
    shape: str = menu(SHAPES, "Shape", "The shape with which it collides")
    mass: float = amount(1.0, "Mass", "How hard it is to push", max=1e9, unit="MASS")
    friction: float = amount(
        0.5, "Friction", "How much it resists sliding, times that of what it touches",
        max=100.0, soft_max=1.0,
    )  # fmt: skip
    bounce: float = amount(
        0.0,
        "Bounce",
        "The share of its speed that an impact keeps, times that of what it hits",
        max=1.0,
    )
    linear_damping: float = amount(
        0.04, "Damping", "The share of its speed that it loses in a second", max=1.0
    )
    angular_damping: float = amount(
        0.1, "Spin Damping", "The share of its spin that it loses in a second", max=1.0
    )
    lock_location: tuple[bool, ...] = axes(
        "Lock Location", "The world axes along which physics may not move it"
    )
    lock_rotation: tuple[bool, ...] = axes(
        "Lock Rotation", "The world axes about which physics may not turn it"
    )
    mask: int = field(
        "GROUPS",
        EVERY_GROUP,
        "Collides With",
        "Two objects collide if each is in one of the groups that the other has here",
    )
    is_fast: bool = switch(
        "Fast",
        "Keep it from passing through thin things that move. A script that throws it does this too",
    )
    step_height: float = amount(
        0.3, "Step Height", "The highest step that it walks up", max=100.0, unit="LENGTH"
    )
    max_slope: float = field(
        "ANGLE", math.pi / 4, "Max Slope", "The steepest ground that it stands on",
        min=0.0, max=math.pi / 2,
    )  # fmt: skip
    jump_speed: float = amount(
        5.0, "Jump Speed", "How fast it leaves the ground", max=1000.0, unit="VELOCITY"
    )
    fall_speed: float = amount(
        55.0, "Fall Speed", "The fastest that it falls", max=1000.0, unit="VELOCITY"
    )
    max_jumps: int = amount(1, "Max Jumps", "How often it can jump before it lands", max=255)
    gravity_factor: float = amount(
        1.0, "Gravity", "How strongly it falls, as a multiple of the scene's gravity",
        max=1000.0, soft_max=5.0,
    )  # fmt: skip
    radius: float = amount(
        0.0, "Radius", "Of its sphere, round its origin and before its scale. With 0 it is fitted",
        max=1e6, unit="LENGTH",
    )  # fmt: skip
    senses_static: bool = switch(
        "Senses Static",
        "Report static objects too, and not only bodies, characters and sensors",
        default=True,
    )
    centre_of_mass: str = menu(
        CENTRES_OF_MASS,
        "Centre of Mass",
        "The point on which it balances, and about which it spins",
    )
    is_ghost: bool = switch("Ghost", "Pass through everything, and still report what it touches")
    is_actor: bool = switch("Actor", "Near and Radar find it, and so do Sensors that detect Actors")
    detects_actors: bool = switch("Detect Actors", "Report only Actors")
    min_speed: float = _limit("Min Speed", "The slowest that it moves, unless it is still")
    max_speed: float = _limit("Max Speed", "The fastest that it moves")
    min_spin: float = _limit("Min Spin", "The slowest that it turns, in radians a second", "NONE")
    max_spin: float = _limit("Max Spin", "The fastest that it turns, in radians a second", "NONE")
    can_sleep: bool = switch("Can Sleep", "Stop simulating it while it is at rest", default=True)
    is_compound: bool = switch(
        "Join Shapes", "Be one body with those ancestors and descendants that have this on too"
    )
    ignores_rigid_body: bool = switch(
        "Ignore Rigid Body", "Play with these settings, and not with Blender's rigid body"
    )
    inertia_factor: float = amount(
        1.0, "Inertia", "How hard it is to turn, as a multiple of what its shape gives",
        max=1000.0, soft_max=2.5,
    )  # fmt: skip
    friction_factors: tuple[float, ...] = field(
        "VECTOR", (1.0, 1.0, 1.0), "Friction by Axis",
        "The share of its friction that acts along each of its own axes", min=0.0, max=1.0,
    )  # fmt: skip
    rolling_friction: float = amount(
        0.0, "Rolling Friction", "How much it resists rolling", max=100.0, soft_max=1.0
    )
    hovers: bool = switch("Hover", "Be held up by the force field of what is below it")
    aligns: bool = switch("Align to Field", "Be turned upright by the force field below it")
    field_distance: float = amount(
        0.0, "Field Distance", "How far above it bodies that hover feel it. 0 is no field",
        max=20.0, unit="LENGTH",
    )  # fmt: skip
    field_force: float = amount(
        0.0, "Field Force", "The speed that its field adds in a tick, at the surface", max=100.0
    )
    field_damping: float = amount(
        0.0, "Field Damping", "The share of its fall that a body loses in a tick", max=1.0
    )
    field_follows_slope: bool = switch("Field Follows Slope", "Push down slopes too")


PHYSICS_FIELDS = field_table(PhysicsSettings)
