"""Reading an object's emitter particle systems, and what of them cannot be played."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy  # noqa: F401  (as a module, it is what brings mathutils)
from mathutils import Matrix, Vector

from ...core.particles.behaviour import (
    FIRST_TURNING,
    INTEGRATORS,
    ORIENTATIONS,
    SPIN_AXES,
    Behaviour,
)
from ..versions import action_curves
from .blueprint import instanced_objects
from .geometry import is_emitter
from .layers import scene_objects

# They take about 200 MB, and a tenth of a second to show.
MOST_PARTICLES = 1_000_000
_MOST_SUBFRAMES = 31  # Each is a pass over the particles.
_DEEPEST = 4  # Of instances within what a particle shows.
_BAKE = "Bake it to keyframes or shape keys"

Part = tuple[Any, tuple[tuple[float, ...], ...]]  # An object, and its matrix in a particle's space.


class Look(NamedTuple):
    """What a system's particles are drawn as."""

    shapes: tuple[tuple[Part, ...], ...] = ()  # With none, a particle is a small ball.
    picks: tuple[int, ...] = ()  # The shapes that particles take in turn.
    picks_at_random: bool = False
    shifts: tuple[tuple[float, ...], ...] = ()  # By shape, in the world.
    material: Any = None  # Of the balls.


def played_modifiers(obj: Any) -> list[Any]:
    """The modifiers of the object's particle systems that play."""
    return [each for each in _enabled(obj) if not _refusal(each.particle_system.settings)]


def is_grid(settings: Any) -> bool:
    return bool(settings.distribution == "GRID" and settings.emit_from != "VERT")


def count_of(settings: Any) -> int:
    """How many particles it has at most."""
    return int(settings.grid_resolution**3 if is_grid(settings) else settings.count)


def behaviour_of(settings: Any) -> Behaviour:
    # Speeds are by Blender's timestep, whatever the scene's frame rate.
    seconds, is_free = settings.timestep, settings.physics_type == "NEWTON"
    orientation = settings.rotation_mode if settings.use_rotations or not is_free else "NONE"
    spins = is_free and settings.use_rotations and settings.use_dynamic_rotation
    spin_axis = SPIN_AXES.index(settings.angular_velocity_mode) * spins
    integrator = INTEGRATORS.index(settings.integrator)
    is_parabola = settings.integrator in ("MIDPOINT", "RK4") and spin_axis < FIRST_TURNING
    is_parabola &= not (settings.drag_factor or settings.damping or settings.brownian_factor)
    is_rotated, steps = orientation != "NONE", 1 + min(settings.subframes, _MOST_SUBFRAMES)
    x, y, z = settings.object_align_factor * seconds
    return Behaviour(
        math.inf if settings.use_dead and not is_free else settings.lifetime,
        settings.lifetime_random, settings.particle_size, settings.size_random,
        settings.normal_factor * seconds, settings.tangent_factor * seconds,
        settings.factor_random * seconds, x, y, z,
        settings.object_factor, settings.effector_weights.gravity * seconds**2 * is_free,
        settings.drag_factor / settings.mass, settings.brownian_factor * seconds**2 / settings.mass,
        settings.use_multiply_size_mass, settings.damping * 25.0 * seconds, integrator,
        0.0 if is_parabola or not is_free else 1.0 / steps,
        ORIENTATIONS.index(orientation), settings.rotation_factor_random * is_rotated,
        math.pi * settings.phase_factor * is_rotated,
        math.pi * settings.phase_factor_random * is_rotated,
        spin_axis, settings.angular_velocity_factor * seconds, not is_free,
    )  # fmt: skip


def look_of(obj: Any, settings: Any) -> Look | None:
    """None if the particles are not drawn."""
    if "NONE" in (settings.render_type, settings.display_method):
        return None
    if settings.render_type not in ("OBJECT", "COLLECTION"):
        slots = obj.material_slots[settings.material - 1 :]
        return Look(material=slots[0].material if slots else None)
    if not (objects := _instanced(obj, settings)):
        return None
    picks = tuple(range(len(objects)))
    if settings.render_type == "COLLECTION":
        if settings.use_whole_collection:
            return Look((_members(settings.instance_collection, Matrix(), 0),), (0,))
        if settings.use_collection_count and settings.instance_weights:
            # Blender gives a weight's object only in its name, as "Cube: 3".
            counts = {e.name.rpartition(": ")[0]: e.count for e in settings.instance_weights}
            picks = tuple(at for at in picks for _ in range(counts.get(objects[at].name, 0)))
    shapes = tuple(_parts(each, _in_particle(each, settings), 0) for each in objects)
    shifts = (
        tuple(_world(e).translation[:] for e in objects) if settings.use_global_instance else ()
    )
    return Look(shapes, picks, settings.use_collection_pick_random, shifts) if picks else None


def omissions(obj: Any, deforms: bool, outside: list[str]) -> Iterator[tuple[str, str]]:
    """What its emitter systems lose in play. `outside` is what `influences` gives."""
    for modifier in _enabled(obj):
        system = modifier.particle_system
        name = f'its particle system "{system.name}"'
        if refusal := _refusal(system.settings):
            yield f"{name} is not played: {refusal[0]}", refusal[1]
            continue
        for problem, advice in _of_system(obj, system, outside):
            yield f"{name} {problem}", advice
        if deforms and (obj.data.shape_keys or len(obj.modifiers) > len(obj.particle_systems)):
            advice = "Parent a rigid emitter to a bone or a vertex"
            yield f"{name} emits from the mesh as it is at rest", advice
    for modifier in obj.modifiers:
        if is_emitter(modifier) and _is_keyed(obj, modifier.path_from_id("show_viewport")):
            advice = "Set its Frame Start and End, or switch it from logic"
            yield f'the keyframes that enable "{modifier.name}" are ignored', advice
        if modifier.type == "EXPLODE" and modifier.show_viewport:
            yield f'its modifier "{modifier.name}" does not follow the particles', _BAKE


def influences(scene: Any) -> list[str]:
    """What in the scene would push or stop particles in Blender: the first of each kind."""
    found: dict[str, str] = {}
    for obj in scene_objects(scene):
        if obj.field and obj.field.type != "NONE":
            found.setdefault("the force field", obj.name)
        if any(each.type == "COLLISION" and each.show_viewport for each in obj.modifiers):
            found.setdefault("the Collision modifier of", obj.name)
    if _is_keyed(scene, "gravity") or _is_keyed(scene, "use_gravity"):
        found["the keyframes on the gravity of"] = scene.name
    return [f'{kind} "{name}"' for kind, name in found.items()]


def _is_keyed(block: Any, path: str) -> bool:
    data = block.animation_data
    curves = (
        (*(action_curves(data.action, data) if data.action else ()), *data.drivers) if data else ()
    )
    return any(each.data_path == path for each in curves)


def _enabled(obj: Any) -> list[Any]:
    return [each for each in obj.modifiers if is_emitter(each) and each.show_viewport]


def _refusal(settings: Any) -> tuple[str, str] | None:
    if settings.is_fluid or settings.physics_type not in ("NEWTON", "NO"):
        kind = "Fluid" if settings.is_fluid else settings.physics_type.title()
        return f"its physics is {kind}", "Make it Newtonian"
    if (count := count_of(settings)) > MOST_PARTICLES:
        advice = "Lower the number; to emit for longer, set the object's Animation to Loop"
        return f"it has {count:,} particles, and the limit is {MOST_PARTICLES:,}", advice
    return None


def _of_system(obj: Any, system: Any, outside: list[str]) -> Iterator[tuple[str, str]]:
    settings = system.settings
    if settings.physics_type == "NEWTON":
        for each in outside:
            yield f"ignores {each}, and all like it", "Use gravity, drag and the lifetime"
    shows_all = settings.physics_type == "NO" and settings.use_dead
    if (settings.show_unborn or settings.use_dead) and not shows_all:
        yield "shows no unborn or dead particles", "Lengthen the lifetime"
    if settings.child_type != "NONE":
        yield "has no children", "Raise its Number"
    if any(slot and slot.texture for slot in settings.texture_slots):
        yield "ignores its textures", "Use Randomness, or a vertex group for density"
    if (keys := settings.animation_data) and (keys.action or keys.drivers or keys.nla_tracks):
        yield "ignores the animation of its settings", "Switch it on and off from logic"
    if system.point_cache.use_external:
        yield "ignores its external cache, and plays from its settings", _BAKE
    if settings.subframes > _MOST_SUBFRAMES and behaviour_of(settings).step:
        yield f"takes only {_MOST_SUBFRAMES} subframes", "Lower Subframes"
    if settings.render_type in ("LINE", "PATH"):
        yield f"is drawn as Halo, not as {settings.render_type.title()}", "Render it as an Object"
    if settings.render_type in ("OBJECT", "COLLECTION") and not _instanced(obj, settings):
        yield "has nothing to instance, and is not drawn", "Choose something under Render"
    look = look_of(obj, settings) or Look()
    slots = (slot for shape in look.shapes for part, _ in shape for slot in part.material_slots)
    trees = (each.node_tree for slot in slots if (each := slot.material) and each.node_tree)
    if any(node.type == "PARTICLE_INFO" for tree in trees for node in tree.nodes):
        yield "gives the Particle Info node nothing to read", "Use Object Info's Random"


def _instanced(emitter: Any, settings: Any) -> list[Any]:
    if settings.render_type == "OBJECT":
        objects = [settings.instance_object] if settings.instance_object else []
    else:
        objects = _shown(settings.instance_collection) if settings.instance_collection else []
    return [] if emitter in objects else objects


def _shown(collection: Any) -> list[Any]:
    """The objects of a collection that are not disabled; if all are, that only hides templates."""
    enabled = {each for each in instanced_objects(collection) if not each.hide_viewport}
    return [each for each in collection.all_objects if each in enabled or not enabled]


def _in_particle(obj: Any, settings: Any) -> Any:
    linear = _world(obj).to_3x3()
    scale = Matrix.Diagonal([each.length for each in linear.col])
    if settings.use_rotation_instance:
        return (linear if settings.use_scale_instance else linear @ scale.inverted_safe()).to_4x4()
    track = obj.track_axis.replace("POS_", "").replace("NEG_", "-")
    up = obj.up_axis if obj.up_axis != track[-1] else "Y" if track[-1] == "Z" else "Z"
    turned = Vector((1.0, 0.0, 0.0)).to_track_quat(track, up).to_matrix()
    return (turned @ scale if settings.use_scale_instance else turned).to_4x4()


def _parts(obj: Any, matrix: Any, depth: int) -> tuple[Part, ...]:
    if obj.instance_type == "COLLECTION" and obj.instance_collection:
        return _members(obj.instance_collection, matrix, depth + 1) if depth < _DEEPEST else ()
    return ((obj, tuple(row[:] for row in matrix)),)


def _members(collection: Any, matrix: Any, depth: int) -> tuple[Part, ...]:
    space = matrix @ Matrix.Translation(-collection.instance_offset)
    return tuple(e for obj in _shown(collection) for e in _parts(obj, space @ _world(obj), depth))


def _world(obj: Any) -> Any:
    """Its world matrix. Blender's own is stale for an object in a hidden collection."""
    world = obj.matrix_basis
    while obj.parent:
        world, obj = obj.parent.matrix_basis @ obj.matrix_parent_inverse @ world, obj.parent
    return world
