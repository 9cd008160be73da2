"""The physics settings that Blender lacks. The names are the stored format: never rename one."""

import math
from typing import Any

import bpy
from bpy.props import BoolProperty, BoolVectorProperty, EnumProperty, FloatProperty, IntProperty

from .updates import stamp

GROUP_COUNT = 16  # As in the old engine.
EVERY_GROUP = (1 << GROUP_COUNT) - 1
_STORED: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}, "update": stamp}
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
BODY_TYPE_NAMES, SHAPE_NAMES, CENTRE_OF_MASS_NAMES = (
    tuple(each[0] for each in items) for items in (BODY_TYPES, SHAPES, CENTRES_OF_MASS)
)


def _number(name: str, description: str, default: float, most: float, **more: Any) -> Any:
    return FloatProperty(
        name=name, description=description, default=default, min=0.0, max=most, **more, **_STORED
    )


def _axes(name: str, description: str) -> Any:
    return BoolVectorProperty(name=name, description=description, size=3, subtype="XYZ", **_STORED)


class PlaygraphPhysicsSettings(bpy.types.PropertyGroup):
    type: EnumProperty(  # type: ignore[valid-type]
        name="Type", description="What physics does with it in play", items=BODY_TYPES, **_STORED
    )
    # These six count only for an object that has no rigid body in Blender.
    shape: EnumProperty(  # type: ignore[valid-type]
        name="Shape", description="The shape with which it collides", items=SHAPES, **_STORED
    )
    mass: _number("Mass", "How hard it is to push", 1.0, 1e9, unit="MASS")  # type: ignore[valid-type]
    friction: _number(  # type: ignore[valid-type]
        "Friction", "How much it resists sliding, times that of what it touches", 0.5, 100.0,
        soft_max=1.0,
    )  # fmt: skip
    bounce: _number(  # type: ignore[valid-type]
        "Bounce",
        "The share of its speed that an impact keeps, times that of what it hits",
        0.0,
        1.0,
    )
    linear_damping: _number(  # type: ignore[valid-type]
        "Damping", "The share of its speed that it loses in a second", 0.04, 1.0
    )
    angular_damping: _number(  # type: ignore[valid-type]
        "Spin Damping", "The share of its spin that it loses in a second", 0.1, 1.0
    )
    lock_location: _axes("Lock Location", "The world axes along which physics may not move it")  # type: ignore[valid-type]
    lock_rotation: _axes("Lock Rotation", "The world axes about which physics may not turn it")  # type: ignore[valid-type]
    mask: BoolVectorProperty(  # type: ignore[valid-type]
        name="Collides With",
        description="Two objects collide if each is in one of the groups that the other has here",
        size=GROUP_COUNT,
        default=[True] * GROUP_COUNT,
        subtype="LAYER_MEMBER",
        **_STORED,
    )
    is_fast: BoolProperty(  # type: ignore[valid-type]
        name="Fast",
        description="Keep it from passing through thin things that move. A script that throws it "
        "does this too",
        **_STORED,
    )
    is_ghost: BoolProperty(  # type: ignore[valid-type]
        name="Ghost",
        description="Pass through everything, and still report what it touches",
        **_STORED,
    )
    step_height: _number(  # type: ignore[valid-type]
        "Step Height", "The highest step that it walks up", 0.3, 100.0, unit="LENGTH"
    )
    max_slope: _number(  # type: ignore[valid-type]
        "Max Slope", "The steepest ground that it stands on", math.pi / 4, math.pi / 2,
        subtype="ANGLE",
    )  # fmt: skip
    jump_speed: _number(  # type: ignore[valid-type]
        "Jump Speed", "How fast it leaves the ground", 5.0, 1000.0, unit="VELOCITY"
    )
    fall_speed: _number(  # type: ignore[valid-type]
        "Fall Speed", "The fastest that it falls", 55.0, 1000.0, unit="VELOCITY"
    )
    max_jumps: IntProperty(  # type: ignore[valid-type]
        name="Max Jumps",
        description="How often it can jump before it lands",
        default=1,
        min=0,
        max=255,
        **_STORED,
    )
    gravity_factor: _number(  # type: ignore[valid-type]
        "Gravity", "How strongly it falls, as a multiple of the scene's gravity", 1.0, 1000.0,
        soft_max=5.0,
    )  # fmt: skip
    radius: _number(  # type: ignore[valid-type]
        "Radius", "Of its sphere, round its origin and before its scale. With 0 it is fitted",
        0.0, 1e6, unit="LENGTH",
    )  # fmt: skip
    senses_static: BoolProperty(  # type: ignore[valid-type]
        name="Senses Static",
        description="Report static objects too, and not only bodies, characters and sensors",
        default=True,
        **_STORED,
    )
    centre_of_mass: EnumProperty(  # type: ignore[valid-type]
        name="Centre of Mass",
        description="The point on which it balances, and about which it spins",
        items=CENTRES_OF_MASS,
        **_STORED,
    )
