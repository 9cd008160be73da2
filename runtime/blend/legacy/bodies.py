"""An old object's physics. The numbers are those of Blender's DNA_object_types.h."""

import enum
import math
from typing import Any

from ..settings import EVERY_GROUP
from .model import OldObject
from .records import Record

MESH = 1
_SHAPES = {
    0: "BOX",
    1: "SPHERE",
    2: "CYLINDER",
    3: "CONE",
    4: "MESH",
    5: "CONVEX_HULL",
    7: "CAPSULE",
}
_NO_PHYSICS_FACES = 128


class Flag(enum.IntFlag):
    """The bits of `gameflag`. They give the type, since `body_type` is stale in many files."""

    DYNAMIC = 1
    COMPOUND = 1 << 1
    ACTOR = 1 << 2
    SPRING_FORCE = 1 << 6
    ANISOTROPIC = 1 << 8
    GHOST = 1 << 9
    RIGID = 1 << 10
    BOUNDS = 1 << 11
    COLLISION = 1 << 16
    SOFT = 1 << 17
    OCCLUDER = 1 << 18
    SENSOR = 1 << 19
    NAVIGATION = 1 << 20
    OBSTACLE = 1 << 21
    CHARACTER = 1 << 22


# No object has these unless somebody meant it for a game.
CHOSEN = Flag.DYNAMIC | Flag.GHOST | Flag.SENSOR | Flag.CHARACTER | Flag.NAVIGATION | Flag.OCCLUDER
_LOST_FLAGS = {
    Flag.SPRING_FORCE: "its material force field",
    Flag.ANISOTROPIC: "its anisotropic friction",
    Flag.OCCLUDER: "its occlusion culling",
    Flag.NAVIGATION: "its navigation mesh",
    Flag.OBSTACLE: "its being an obstacle",
}


def materials_of(record: Record) -> list[Record]:
    """The materials of an object's slots, whether they are its own or its mesh's."""
    mesh = record.follow("data") if record.whole("type") == MESH else None
    shared = mesh.follow_all("mat", mesh.whole("totcol")) if mesh else []
    own = record.follow_all("mat", len(shared))
    # A slot keeps the object's material after it is linked back to the mesh.
    is_own = record.pointed_bytes("matbits").ljust(len(shared), b"\0")
    if not record.has("matbits"):  # Until 2.49.
        is_own = bytes(record.bit("colbits", 1 << slot) for slot in range(len(shared)))
    slots = zip(own, shared, is_own, strict=False)
    return list(filter(None, (mine if bit else theirs for mine, theirs, bit in slots)))


def read_body(record: Record, old: OldObject, children: list[Record]) -> None:
    flags = _flags(record)
    for flag, setting in _LOST_FLAGS.items():
        if flags & flag:
            old.notes.append((f"{setting} is not carried over", "Playgraph has no such setting"))
    old.groups = record.whole("col_group", 1) & EVERY_GROUP
    kind, shape = _type(record), _shape(record)
    if shape is None or kind == "NO_COLLISION":
        old.physics = {"type": "NO_COLLISION"} if record.whole("type") == MESH else {}
        return
    if flags & Flag.SOFT and kind == "RIGID_BODY":
        old.notes.append(("its soft body is now a rigid one", "Playgraph has no soft bodies"))
        shape = "CONVEX_HULL"
    # UPBGE moved these from the first material to the object.
    surface = record if record.has("friction") else next(iter(materials_of(record)), record)
    old.physics = {
        "type": kind,
        "shape": "COMPOUND" if _is_compound(record, old, children) else shape,
        "friction": surface.number("friction", 0.5),
        "bounce": surface.number("reflect"),
        "mask": record.whole("col_mask", EVERY_GROUP) & EVERY_GROUP,
    }
    if old.physics["shape"] == "SPHERE":
        old.physics["radius"] = record.number("inertia", 1.0)
    if kind == "CHARACTER":
        old.physics |= _character(record)
    elif kind in ("DYNAMIC", "RIGID_BODY"):
        old.physics |= _dynamics(record, old)
    elif kind == "SENSOR" and not flags & Flag.SENSOR:
        old.physics["senses_static"] = False  # A ghost.


def _flags(record: Record) -> int:
    always = Flag.COLLISION if record.version < (247, 2) else 0
    return record.whole("gameflag") | always


def _type(record: Record) -> str:
    flags = _flags(record)
    if not flags & Flag.COLLISION:
        return "NO_COLLISION"
    if flags & Flag.CHARACTER:
        return "CHARACTER"
    if flags & Flag.SENSOR:
        return "SENSOR"
    if flags & Flag.DYNAMIC:
        return "RIGID_BODY" if flags & (Flag.RIGID | Flag.SOFT) else "DYNAMIC"
    return "SENSOR" if flags & Flag.GHOST else "STATIC"


def _shape(record: Record) -> str | None:
    """The collision shape, or None if the old engine gave it none."""
    flags, is_mesh = _flags(record), record.whole("type") == MESH
    if flags & Flag.BOUNDS:
        shape = _SHAPES.get(record.whole("collision_boundtype", record.whole("boundtype")))
        if shape in ("MESH", "CONVEX_HULL") and not is_mesh:
            return "SPHERE"
    elif flags & Flag.CHARACTER or (flags & Flag.DYNAMIC and not record.follow("parent")):
        shape = "SPHERE"
    else:
        shape = "MESH" if is_mesh else None
    materials = materials_of(record) if shape == "MESH" else []
    is_void = materials and all(each.bit("game.flag", _NO_PHYSICS_FACES) for each in materials)
    return None if is_void else shape


def _is_compound(record: Record, old: OldObject, children: list[Record]) -> bool:
    solid = [each for each in children if _type(each) != "NO_COLLISION" and _shape(each)]
    parts = [each for each in solid if _flags(each) & Flag.COMPOUND]
    if not (parts and _flags(record) & Flag.COMPOUND):
        return False
    if len(parts) < len(solid):
        problem = "its compound shape now takes in all of its children that collide"
        old.notes.append((problem, "Set the others to No Collision"))
    return True


def _character(record: Record) -> dict[str, Any]:
    return {
        "step_height": record.number("step_height", 0.15),
        "jump_speed": record.number("jump_speed", 10.0),
        "fall_speed": record.number("fall_speed", 55.0),
        "max_jumps": record.whole("max_jumps", 1),
        "max_slope": record.number("max_slope", math.pi / 4),
    }


def _dynamics(record: Record, old: OldObject) -> dict[str, Any]:
    locks = [record.bit("gameflag2", 4 << axis) for axis in range(6)]
    values = {
        "mass": record.number("mass", 1.0),
        "linear_damping": record.number("damping", 0.04),
        "angular_damping": record.number("rdamping", 0.1),
        "lock_location": locks[:3],
        "lock_rotation": locks[3:],
        "is_fast": record.bit("gameflag2", 256),
        "centre_of_mass": "ORIGIN",
        "is_ghost": bool(_flags(record) & Flag.GHOST),
    }
    if any(record.number(each) for each in ("min_vel", "max_vel", "min_angvel", "max_angvel")):
        old.notes.append(("its speed limits are not carried over", "Set them from a script"))
    if record.number("formfactor", 0.4) != 0.4:
        old.notes.append(("its form factor is not carried over", "Playgraph has no such setting"))
    return values


def scene_physics(record: Record) -> dict[str, Any]:
    return {}
