"""An old object's physics. The numbers are those of Blender's DNA_object_types.h."""

import enum
import math
from typing import Any

from ..settings import EVERY_GROUP, PHYSICS_FIELDS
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
    8: "EMPTY",
}
_NO_PHYSICS_FACES, _FIELD_ALONG_NORMAL = 128, 2
_FORM_FACTOR = 0.4  # The one that leaves inertia as it is.
_CHARACTER_GRAVITY = 3.0  # Times 9.8: Bullet's own, whatever the scene had.
_FITS_SPHERES = 44  # By this version, UPBGE no longer gave a sphere the object's Radius.


class Flag(enum.IntFlag):
    """The bits of `gameflag`. They give the type, since `body_type` is stale in many files."""

    DYNAMIC = 1
    COMPOUND = 1 << 1
    ACTOR = 1 << 2
    SPRING_FORCE = 1 << 6
    SPRING_TORQUE = 1 << 7
    ANISOTROPIC = 1 << 8
    GHOST = 1 << 9
    RIGID = 1 << 10
    BOUNDS = 1 << 11
    NO_SLEEPING = 1 << 12
    COLLISION = 1 << 16
    SOFT = 1 << 17
    OCCLUDER = 1 << 18
    SENSOR = 1 << 19
    NAVIGATION = 1 << 20
    OBSTACLE = 1 << 21
    CHARACTER = 1 << 22


# No object has these unless somebody meant it for a game.
CHOSEN = Flag.DYNAMIC | Flag.GHOST | Flag.SENSOR | Flag.CHARACTER | Flag.NAVIGATION | Flag.OCCLUDER


def materials_of(record: Record) -> list[Record]:
    """The materials of an object's slots, whether they are its own or its mesh's."""
    mesh = record.follow("data") if record.whole("type") == MESH else None
    mesh = mesh and mesh.original()
    shared = mesh.follow_all("mat", mesh.whole("totcol")) if mesh else []
    own = record.follow_all("mat", len(shared))
    # A slot keeps the object's material after it is linked back to the mesh.
    is_own = record.pointed_bytes("matbits").ljust(len(shared), b"\0")
    if not record.has("matbits"):  # Until 2.49.
        is_own = bytes(record.bit("colbits", 1 << slot) for slot in range(len(shared)))
    slots = zip(own, shared, is_own, strict=False)
    used = (mine if bit else theirs for mine, theirs, bit in slots)
    return [each.original() for each in used if each]


def lineage(record: Record) -> list[Record]:
    """An object, and then its ancestors. In a damaged file they may form a ring."""
    line = {record.address: record}
    while (parent := [*line.values()][-1].follow("parent")) and parent.address not in line:
        line[parent.address] = parent
    return [*line.values()]


def is_passable(material: Record) -> bool:
    return material.bit("game.flag", _NO_PHYSICS_FACES)


def read_body(record: Record, old: OldObject) -> None:
    flags = _flags(record)
    old.groups = record.whole("col_group", 1) & EVERY_GROUP
    materials = materials_of(record)
    passable = sum(map(is_passable, materials))
    kind, shape = _type(record), _shape(record)
    is_void = shape in ("MESH", "CONVEX_HULL") and 0 < passable == _slot_count(record)
    if shape is None or is_void or kind == "NO_COLLISION":
        old.physics = {"type": "NO_COLLISION"} if record.whole("type") == MESH else {}
        return
    if flags & Flag.SOFT and kind == "RIGID_BODY":
        old.notes.append(("its soft body is now a rigid one", "Playgraph has no soft bodies"))
        shape = "CONVEX_HULL"
    old.physics = {
        "type": kind,
        "shape": shape,
        "mask": record.whole("col_mask", EVERY_GROUP) & EVERY_GROUP,
        "detects_actors" if kind == "SENSOR" else "is_actor": bool(flags & Flag.ACTOR),
        "is_ghost": bool(flags & Flag.GHOST),
        "is_compound": _is_compound(record),
    }
    # UPBGE moved these from the first material to the object.
    old.physics |= _surface(record if record.has("friction") else next(iter(materials), record))
    if flags & Flag.ANISOTROPIC:
        old.physics["friction_factors"] = record.numbers("anisotropicFriction")
    has_radius = shape == "SPHERE" and not _fits_spheres(record)
    if has_radius or flags & (Flag.SPRING_FORCE | Flag.SPRING_TORQUE):
        old.physics["radius"] = record.number("inertia", 1.0)
    if kind == "CHARACTER":
        old.physics |= _character(record)
    elif kind in ("DYNAMIC", "RIGID_BODY"):
        old.physics |= _dynamics(record)
    if shape == "EMPTY":  # A body needs a shape here, so it gets a speck.
        old.physics |= {"shape": "SPHERE", "radius": 1e-3}
        old.physics["mask"] *= old.physics["is_compound"]


def store_body(obj: Any, physics: dict[str, Any]) -> None:
    for name, value in physics.items():
        setattr(obj.playgraph.physics, name, PHYSICS_FIELDS[name].to_stored(value))
    if obj.rigid_body:  # It was for the timeline.
        obj.playgraph.physics.ignores_rigid_body = True


def scene_physics(record: Record) -> dict[str, Any]:
    """A scene's physics, as settings of `Scene.playgraph`."""
    is_stored = record.version >= (263, 8)
    rest = ("lineardeactthreshold", 0.8), ("angulardeactthreshold", 1.0), ("deactivationtime", 2.0)
    speed, spin, time = (
        record.number(f"gm.{name}", was) if is_stored else was for name, was in rest
    )
    return {
        "physics_substeps": max(record.whole("gm.physubstep"), 1),
        "sleep_speed": speed,
        "sleep_spin": spin,
        "sleep_time": time,
    }


def _fits_spheres(record: Record) -> bool:
    return any(each.whole("upbgeversion") >= _FITS_SPHERES for each in record._records.all("GLOB"))


def _slot_count(record: Record) -> int:
    mesh = record.follow("data")
    return mesh.whole("totcol") if mesh else 0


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
    return "STATIC"


def _shape(record: Record) -> str | None:
    """The collision shape, or None if the old engine gave it none."""
    flags, is_mesh = _flags(record), record.whole("type") == MESH
    if flags & Flag.BOUNDS:
        shape = _SHAPES.get(record.whole("collision_boundtype", record.whole("boundtype")))
        return "SPHERE" if shape in ("MESH", "CONVEX_HULL") and not is_mesh else shape
    if flags & (Flag.CHARACTER | Flag.DYNAMIC):
        return "SPHERE"
    return "MESH" if is_mesh else None


def _is_compound(record: Record) -> bool:
    """Whether it joins shapes. In 2.7x, only if its topmost ancestor does too."""
    ends = (record,) if record.engine.nests_compounds else (record, lineage(record)[-1])
    return all(_flags(each) & Flag.COMPOUND and not _flags(each) & Flag.SOFT for each in ends)


def _surface(record: Record) -> dict[str, Any]:
    return {
        "friction": record.number("friction", 0.5),
        "bounce": record.number("reflect"),
        "rolling_friction": record.number("rolling_friction"),
        "field_distance": record.number("fhdist"),
        "field_force": record.number("fh"),
        "field_damping": record.number("xyfrict"),
        "field_follows_slope": record.bit("dynamode", _FIELD_ALONG_NORMAL),
    }


def _character(record: Record) -> dict[str, Any]:
    return {
        "step_height": record.number("step_height", 0.15),
        "jump_speed": record.number("jump_speed", 10.0),
        "fall_speed": record.number("fall_speed", 55.0),
        "max_jumps": record.whole("max_jumps", 1),
        "max_slope": record.number("max_slope") or math.pi / 4,  # Early UPBGE 0.3 left it at 0.
        "gravity_factor": _CHARACTER_GRAVITY,
    }


def _dynamics(record: Record) -> dict[str, Any]:
    flags, locks = _flags(record), [record.bit("gameflag2", 4 << axis) for axis in range(6)]
    return {
        "mass": record.number("mass", 1.0),
        "linear_damping": record.number("damping", 0.04),
        "angular_damping": record.number("rdamping", 0.1),
        "lock_location": locks[:3],
        "lock_rotation": locks[3:],
        "is_fast": record.bit("gameflag2", 256),
        "centre_of_mass": "ORIGIN",
        "min_speed": record.number("min_vel"),
        "max_speed": record.number("max_vel"),
        "min_spin": record.number("min_angvel"),
        "max_spin": record.number("max_angvel"),
        "can_sleep": not flags & Flag.NO_SLEEPING,
        "inertia_factor": record.number("formfactor", _FORM_FACTOR) / _FORM_FACTOR,
        "hovers": bool(flags & Flag.SPRING_FORCE),
        "aligns": bool(flags & Flag.SPRING_TORQUE),
    }
