"""What a collider touched in the last step."""

from collections.abc import Collection, Iterator
from typing import Any

from ....core.maths.scalar_rotation import Triple
from .library import Contact, key_of, rapier, triple

_NEAR = 0.1  # Metres that two may have parted by, beyond what their velocities explain.


def touches_of(world: Any, own: Any, ghosts: Collection[Any]) -> Iterator[Contact]:
    """Rapier's pairs still name the colliders that have gone since."""
    colliders, narrow = world.colliders, world.narrow_phase
    for pair in narrow.contact_pairs_with(own):
        are_there = pair.collider1 in colliders and pair.collider2 in colliders
        if are_there and pair.has_any_active_contact and (touch := _touch(world, pair, own)):
            yield touch
    for first, second, overlaps in narrow.intersection_pairs_with(own):
        if overlaps and (other := second if first == own else first) in colliders:
            has_ghost = colliders[own].parent in ghosts or colliders[other].parent in ghosts
            touch = _contact(world, own, other) if has_ghost else None
            yield touch or _overlap(world, own, other)


def neighbours_of(world: Any, own: Any) -> Iterator[int]:
    """Not what overlaps a sensor, which either touches it or does not."""
    for pair in world.narrow_phase.contact_pairs_with(own):
        other = pair.collider2 if pair.collider1 == own else pair.collider1
        if pair.has_any_active_contact and other in world.colliders:
            yield key_of(world.colliders[other])


def _touch(world: Any, pair: Any, own: Any) -> Contact | None:
    """Rapier also lists contacts that are only near."""
    found = [(each, sheet) for sheet in pair.manifolds for each in sheet.points]
    if not found:
        return None
    contact, sheet = min(found, key=lambda each: each[0].dist)
    first, second = world.colliders[pair.collider1], world.colliders[pair.collider2]
    normal = first.position.transform_vector(sheet.local_n1)
    on_first = triple(first.position.transform_point(contact.local_p1))
    on_second = triple(second.position.transform_point(contact.local_p2))
    gap, impulse = normal.dot(on_second) - normal.dot(on_first), pair.total_impulse_magnitude()
    if gap > world.integration_parameters.allowed_linear_error() and not impulse:
        return None
    # The step has since turned and moved a dynamic body's point.
    point = on_second if world.rigid_bodies[first.parent].is_dynamic else on_first
    other, outward = (second, -normal) if pair.collider1 == own else (first, normal)
    return Contact(key_of(other), point, outward.to_tuple(), impulse)


def _contact(world: Any, own: Any, other: Any) -> Contact | None:
    """A point that is in both: the smaller one's deepest, or where it crosses a larger mesh."""
    colliders, dt = world.colliders, world.integration_parameters.dt
    small, large = sorted((own, other), key=lambda each: (_size(colliders[each]), each.index))
    speed = sum(world.rigid_bodies[colliders[each].parent].linvel.norm() for each in (own, other))
    place = colliders[small].position
    found = world.query_pipeline.cast_shape(
        place,
        (0.0, 0.0, 1e-6),
        colliders[small].shape,
        rapier.ShapeCastOptions(1.0, _NEAR + speed * dt),
        rapier.QueryFilter(predicate=lambda each, _: each == large),
    )
    if not (found and (hit := found[1]).normal1.norm() > 0.5):
        return None
    normal = hit.normal1 if own == small else -hit.normal1
    is_hollow = colliders[large].shape.shape_type == rapier.ShapeType.TRIMESH
    point = triple(hit.witness1 if is_hollow else place.transform_point(hit.witness2))
    return Contact(key_of(colliders[other]), point, normal.to_tuple())


def _size(collider: Any) -> float:
    return float(collider.compute_aabb().half_extents.norm())


def _overlap(world: Any, own_handle: Any, handle: Any) -> Contact:
    """Sensors have no contacts, so this is the other's nearest point to the middle of this."""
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
