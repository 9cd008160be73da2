"""New particles: where they start, and with what velocity, size and rotation."""

import numpy as np

from ..arrays import Floats, Floats32, Ints
from ..maths.vectors import dot
from . import pool as rows
from .behaviour import uniform
from .orientation import first_rotations, spin_axes, unit
from .pool import ParticlePool

# Which of a particle's random numbers is for what.
_LIFE, _SIZE, _VELOCITY, _SPIN, _ROTATION = 0, 1, slice(2, 5), slice(5, 8), slice(8, 13)


def add_newborn(
    pool: ParticlePool,
    vacancies: Ints,
    labels: Ints,
    births: Floats,
    origins: Floats,
    points: Floats32,
    worlds: Floats,
    motions: Floats | None,
) -> None:
    """Add particles to the pool.

    `points` is (N, 3, 3), with a position, a normal and a tangent on the emitter as columns.
    `worlds` is the emitter's matrix at each birth, and `motions` its change in a frame.
    """
    if not (count := len(births)):
        return
    like, some, worlds = pool.behaviour_of(labels[rows.SYSTEM]), pool.any, worlds.reshape(-1, 4, 4)
    needed = _ROTATION if some.orientation or some.spin_axis else _VELOCITY
    randoms = uniform(labels[rows.KEY].view(np.uint64), 0, needed.stop)
    linear, states = worlds[:, :3, :3], np.zeros((rows.STATES, count))
    position, normal, tangent = (linear @ points).transpose(2, 1, 0)
    states[rows.POSITION], normal = position + worlds[:, :3, 3].T, unit(normal)
    velocity = normal * like.normal_speed
    if some.tangent_speed or some.orientation:
        tangent = unit(tangent - normal * dot(tangent, normal))
        velocity += tangent * like.tangent_speed
    if some.random_speed:
        direction = np.einsum("nij,jn->in", linear, randoms[_VELOCITY] - 0.5)
        velocity += unit(direction) * like.random_speed
    if some.x_speed or some.y_speed or some.z_speed:
        speeds = np.array((like.x_speed, like.y_speed, like.z_speed))
        velocity += (unit(linear.transpose(1, 2, 0)) * speeds).sum(axis=1)
    if motions is not None and some.inherited_speed:
        motions = motions.reshape(-1, 4, 4)
        moves = np.einsum("nij,nj->in", motions[:, :3, :3], points[:, :, 0]) + motions[:, :3, 3].T
        velocity += moves * like.inherited_speed
    states[rows.VELOCITY] = states[rows.LEAVING] = velocity * (1.0 - like.is_carried)
    states[rows.CURVE] = pool.gravity * (0.5 * like.gravity)
    states[rows.SIZE] = like.size * (1.0 - like.size_random * randoms[_SIZE])
    states[rows.ROTATION.start] = 1.0
    if some.orientation:
        directions = normal, tangent, velocity
        states[rows.ROTATION] = first_rotations(like, worlds, *directions, randoms[_ROTATION])
    if some.spin_axis:
        states[rows.SPIN] = spin_axes(like.spin_axis, velocity, randoms[_SPIN]) * like.spin
        states[rows.HAS_SPIN] = states[rows.SPIN].any(axis=0)
    lives = like.lifetime * (1.0 - like.lifetime_random * randoms[_LIFE])
    ends = np.where(like.step, births, np.inf)
    pool.add(vacancies, states, np.array((births, births + lives, births, ends, origins)), labels)
