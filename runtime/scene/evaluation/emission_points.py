"""Where on its mesh each particle is born, and when. Blender works that out, once."""

from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.object_def import ObjectDef
from ...blend.convert.particles import is_grid
from ...blend.convert.temporary_ids import TemporaryIds
from ...core.arrays import Floats32
from ..copies.temporary_scenes import set_frame, throwaway_scene
from .static_geometry import isolated_copy, shape_key

# A system with fewer particles gets this many other points, for its bursts, copies and repeats.
SPARE_POINTS = 512
_DISTRIBUTION = (
    "count", "emit_from", "distribution", "use_emit_random", "use_even_distribution", "userjit",
    "jitter_factor", "grid_resolution", "grid_random", "hexagonal_grid", "invert_grid",
    "use_modifier_stack", "display_percentage", "tangent_phase",
)  # fmt: skip
_SEEDS = 2**31 - 1

Request = tuple[ObjectDef, Any]  # An emitter, and one of its particle modifiers.


class EmissionPoints(NamedTuple):
    """Points are (N, 3, 3): a position, a normal and a tangent as columns, in the mesh's space."""

    own: Floats32  # Blender's, in the order of birth.
    births: Floats32  # From 0 at the system's start frame to 1 at its end.
    spare: Floats32 | None  # None if its own are enough.
    is_random: bool  # Whether they come in no order.


def request_key(definition: ObjectDef, modifier: Any) -> Any:
    """A key that is equal for systems with the same points."""
    system, place = modifier.particle_system, definition.object.modifiers.find(modifier.name)
    values = (getattr(system.settings, name) for name in _DISTRIBUTION)
    density = system.vertex_group_density, system.invert_vertex_group_density
    return shape_key(definition), place, system.seed, _needs_tangents(system), *density, *values


def emission_points(like: Any, requests: list[Request], seed: int) -> list[EmissionPoints]:
    """With a `seed` of 0 they are the very ones that Blender shows."""
    with throwaway_scene(like) as (scene, temp_ids):
        probes = [_probe(temp_ids, *each, seed) for each in requests]
        for probe in probes:
            scene.collection.objects.link(probe)
        set_frame(scene, 1)
        depsgraph = scene.view_layers[0].depsgraph
        return [_read(each.evaluated_get(depsgraph).particle_systems) for each in probes]


def _needs_tangents(system: Any) -> bool:
    return bool(system.settings.tangent_factor) or system.settings.rotation_mode == "NOR_TAN"


def _probe(temp_ids: TemporaryIds, definition: ObjectDef, modifier: Any, seed: int) -> Any:
    """A copy with new systems, so with none of the user's caches, whose particles stay in place."""
    obj, theirs = definition.object, modifier.particle_system
    copy = isolated_copy(temp_ids, obj)
    earlier = (
        [] if definition.deforms else obj.modifiers.keys()[: obj.modifiers.find(modifier.name)]
    )
    for each in list(copy.modifiers):
        if each.name not in earlier or each.type == "PARTICLE_SYSTEM":
            copy.modifiers.remove(each)
    has_spare = 0 < theirs.settings.count < SPARE_POINTS and not is_grid(theirs.settings)
    for role in ("own", "spare")[: 1 + has_spare]:
        for direction in ("normal", "tangent")[: 1 + _needs_tangents(theirs)]:
            ours = copy.modifiers.new("Playgraph", "PARTICLE_SYSTEM").particle_system
            settings, ours.name = temp_ids.own(ours.settings), f"{role} {direction}"
            for name in _DISTRIBUTION:
                setattr(settings, name, getattr(theirs.settings, name))
            if role == "spare":
                settings.count, settings.display_percentage = SPARE_POINTS, 100
            settings.frame_start, settings.frame_end, settings.physics_type = 0.0, 1.0, "NO"
            settings.normal_factor = 0.0
            setattr(settings, f"{direction}_factor", 1.0)
            ours.seed = (theirs.seed + seed * 7919) % _SEEDS
            ours.vertex_group_density = theirs.vertex_group_density
            ours.invert_vertex_group_density = theirs.invert_vertex_group_density
    return copy


def _read(systems: Any) -> EmissionPoints:
    particles, settings = systems["own normal"].particles, systems["own normal"].settings
    is_shown = np.empty(count := len(particles), bool)
    births = np.arange(count, dtype=np.float32) / np.float32(count)
    particles.foreach_get("is_visible", is_shown)
    spare = _points(systems, "spare") if "spare normal" in systems else None
    is_random = settings.use_emit_random and not is_grid(settings)
    return EmissionPoints(_points(systems, "own")[is_shown], births[is_shown], spare, is_random)


def _points(systems: Any, role: str) -> Floats32:
    particles = systems[f"{role} normal"].particles
    columns = np.zeros((3, len(particles), 3), np.float32)
    particles.foreach_get("location", columns[0].ravel())
    particles.foreach_get("velocity", columns[1].ravel())
    if tangents := systems.get(f"{role} tangent"):
        tangents.particles.foreach_get("velocity", columns[2].ravel())
    return columns.transpose(1, 2, 0)
