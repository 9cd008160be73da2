"""A collider's contacts in the last step, read from Rapier's narrow phase."""

from collections.abc import Collection, Iterator
from typing import Any

from ....core.maths.scalar_rotation import Triple
from .library import Contact, key_of, rapier, triple

_NEAR = 0.1  # Metres that two may have parted by, beyond what their velocities explain.


def contacts_of(world: Any, own: Any, ghosts: Collection[Any]) -> Iterator[Contact]:
    """Its contacts and overlaps. Rapier's pairs still name colliders that have gone since."""
    colliders, narrow = world.colliders, world.narrow_phase
    for pair in narrow.contact_pairs_with(own):
        exist = pair.collider1 in colliders and pair.collider2 in colliders
        if exist and pair.has_any_active_contact and (hit := _solid_contact(world, pair, own)):
            yield hit
    for first, second, overlaps in narrow.intersection_pairs_with(own):
        if overlaps and (other := second if first == own else first) in colliders:
            has_ghost = colliders[own].parent in ghosts or colliders[other].parent in ghosts
            hit = _ghost_contact(world, own, other) if has_ghost else None
            yield hit or _sensor_contact(world, own, other)


def neighbours_of(world: Any, own: Any) -> Iterator[int]:
    """The keys in its contact pairs. Not those of overlaps, which either touch or do not."""
    for pair in world.narrow_phase.contact_pairs_with(own):
        other = pair.collider2 if pair.collider1 == own else pair.collider1
        if pair.has_any_active_contact and other in world.colliders:
            yield key_of(world.colliders[other])


def _solid_contact(world: Any, pair: Any, own: Any) -> Contact | None:
    """A pair's deepest contact, or None if it is only speculative."""
    found = [(each, manifold) for manifold in pair.manifolds for each in manifold.points]
    if not found:
        return None
    contact, manifold = min(found, key=lambda each: each[0].dist)
    first, second = world.colliders[pair.collider1], world.colliders[pair.collider2]
    normal = first.position.transform_vector(manifold.local_n1)
    on_first = triple(first.position.transform_point(contact.local_p1))
    on_second = triple(second.position.transform_point(contact.local_p2))
    gap, impulse = normal.dot(on_second) - normal.dot(on_first), pair.total_impulse_magnitude()
    if gap > world.integration_parameters.allowed_linear_error() and not impulse:
        return None
    # The step has since rotated and moved a dynamic body's point.
    point = on_second if world.rigid_bodies[first.parent].is_dynamic else on_first
    other, outward = (second, -normal) if pair.collider1 == own else (first, normal)
    return Contact(key_of(other), point, outward.to_tuple(), impulse)


def _ghost_contact(world: Any, own: Any, other: Any) -> Contact | None:
    """A point that is in both: the smaller one's deepest, or where it crosses a larger mesh."""
    colliders, dt = world.colliders, world.integration_parameters.dt
    small, large = sorted((own, other), key=lambda each: (_size(colliders[each]), each.index))
    speed = sum(world.rigid_bodies[colliders[each].parent].linvel.norm() for each in (own, other))
    place, shape = colliders[small].position, colliders[small].shape
    options = rapier.ShapeCastOptions(1.0, _NEAR + speed * dt)
    only = rapier.QueryFilter(predicate=lambda each, _: each == large)
    found = world.query_pipeline.cast_shape(place, (0.0, 0.0, 1e-6), shape, options, only)
    if not (found and (hit := found[1]).normal1.norm() > 0.5):
        return None
    normal = hit.normal1 if own == small else -hit.normal1
    is_hollow = colliders[large].shape.shape_type == rapier.ShapeType.TRIMESH
    point = triple(hit.witness1 if is_hollow else place.transform_point(hit.witness2))
    return Contact(key_of(colliders[other]), point, normal.to_tuple())


def _size(collider: Any) -> float:
    return float(collider.compute_aabb().half_extents.norm())


def _sensor_contact(world: Any, own_handle: Any, handle: Any) -> Contact:
    """The other's nearest point to this one's centre, since Rapier's sensors have no contacts."""
    own, other = world.colliders[own_handle], world.colliders[handle]
    centre = own.translation
    point = _nearest(world, handle, triple(centre))
    if _are_apart(own.compute_aabb(), other.compute_aabb()):  # Since the step began.
        speeds = [world.rigid_bodies[each.parent].linvel.norm() for each in (own, other)]
        point = _nearest(world, own_handle, point) if speeds[1] > speeds[0] else point
    away = centre - point if (centre - point).norm() > 1e-6 else centre - other.translation
    normal = away.normalize().to_tuple() if away.norm() > 1e-6 else (0.0, 0.0, 1.0)
    return Contact(key_of(other), point, normal)


def _nearest(world: Any, handle: Any, point: Triple) -> Triple:
    only = rapier.QueryFilter(predicate=lambda found, _: found == handle)
    found = world.query_pipeline.project_point(point, True, only)
    return triple(found[1].point if found else world.colliders[handle].translation)


def _are_apart(one: Any, other: Any) -> bool:
    gaps = *(one.mins - other.maxs).to_tuple(), *(other.mins - one.maxs).to_tuple()
    return bool(max(gaps) > 0.0)
