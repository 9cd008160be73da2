"""The character controller: where a character goes in a tick, by walking, falling and jumping."""

import math
from typing import Any

import numpy as np

from ...core.arrays import Floats
from .body_record import BodyRecord, Records
from .character_pushes import push_bodies
from .character_shape import GAP, UNMOVED, CharacterShape, plain, reach
from .poses import relative, transform_point, world_pose
from .rapier import Contact, Pose

_TELEPORT = 1.0  # Metres. What logic moves by more than this has left its platform.
_MAX_DEPENETRATIONS = 3  # Enough for a corner.
_OVERHANG = 0.1  # The sine of the lean at which a wall is a ceiling.


class CharacterController:
    def __init__(self, record: BodyRecord, records: Records) -> None:
        self._record, self._records, self._simulation = record, records, record.body.simulation
        self.walk: Floats = np.zeros(3)  # Metres a second.
        self.root_velocity: Floats = np.zeros(3)  # What root motion adds to that.
        self._steered: Floats | None = None
        self.timed_velocity: Floats = np.zeros(3)  # For `timed_seconds`, or until it lands.
        self.timed_seconds = 0.0
        self.vertical_speed = 0.0
        self.jumps = 0
        self.velocity: Floats = np.zeros(3)  # As it last moved.
        self.contacts: list[Contact] = []
        self.ground: BodyRecord | None = None
        self._ground_body: Any = None
        self._ground_pose: Pose | None = None
        self._last_position: Floats = np.zeros(3)
        self._shape: CharacterShape  # Made anew for each tick.
        self._up: Floats = np.array([0.0, 0.0, 1.0])
        self._ground_normal = self._up

    def jump(self) -> bool:
        """Jump, if it has a jump left. Walking off an edge can use up the first."""
        is_free = self._record.engine.has_bullet_character
        used = 0 if self.is_on_ground else self.jumps if is_free else max(self.jumps, 1)
        if used >= self._record.settings.max_jumps:
            return False
        self.jumps, self.ground = used + 1, None
        self.vertical_speed = self._record.settings.jump_speed
        return True

    @property
    def is_on_ground(self) -> bool:
        """Whether it stands. In Bullet, so did one that cannot fall."""
        record = self._record
        floats = record.engine.has_bullet_character and not record.settings.fall_speed
        return self.ground is not None or (floats and self.vertical_speed <= 0.0)

    @property
    def can_fall(self) -> bool:
        record = self._record
        gravity = record.effective_gravity(self._simulation.gravity)
        return bool(record.settings.fall_speed and any(gravity))

    def steer(self, velocity: tuple[float, ...]) -> None:
        """Add a velocity to its walk, for the next move only."""
        before = self._steered
        self._steered = np.array(velocity) if before is None else before + velocity

    def expected_velocity(self) -> Floats:
        """The velocity with which it is likely to move next."""
        return self._wanted() + self.vertical_speed * self._up

    def advance(self) -> bool:
        """Move it, after the step has moved the platforms. Returns whether it has moved."""
        record, simulation, dt = self._record, self._simulation, self._simulation.dt
        x, y, z = record.effective_gravity(simulation.gravity)
        if strength := math.hypot(x, y, z):
            self._up = np.array((-x / strength, -y / strength, -z / strength))
        origin, rotation = world_pose(record.transform)
        self._shape, self.contacts = CharacterShape(record, (origin, rotation), self._up), []
        start = np.array(self._shape.pose[0])
        here = self._depenetrate(self._follow_ground(start))

        wanted = self._wanted()
        self.timed_seconds -= dt
        self._steered = None
        lift = float(wanted.dot(self._up))
        was_grounded = self.ground is not None and self.vertical_speed <= 0.0 and lift <= 0.0
        move = (wanted - lift * self._up) * dt
        if walks := reach(move) > 0.0:
            here = self._walk(self._clear_of_ground(here), move, was_grounded)
        # Only what is in the air is pulled down: pressed to the ground, it would catch on steps.
        drop = record.settings.step_height if was_grounded and walks else 0.0
        if not (was_grounded and (landed := self._land(here, drop)) is not None):
            landed = self._fly(here, lift, strength, dt)
        self._ground_pose = simulation.pose(self._ground_body) if self.ground else None
        self._last_position = landed

        step, locks = landed - start, record.settings.lock_location
        if any(locks):
            step *= np.logical_not(locks)
        self.velocity = step / dt
        if reach(step) < UNMOVED:
            return False
        record.transform.set_world_position(position := plain(origin + step))
        record.body.teleport((position, rotation))
        return True

    def _wanted(self) -> Floats:
        walk = self.walk + self.root_velocity
        if self._steered is not None:
            walk += self._steered
        return walk + self.timed_velocity if self.timed_seconds > 0.0 else walk

    def _follow_ground(self, here: Floats) -> Floats:
        shape, ground, before = self._shape, self.ground, self._ground_pose
        has_left = math.dist(plain(here), plain(self._last_position)) > _TELEPORT
        if has_left or not (ground and before and ground.entity.alive):
            self.ground = None
            return here
        can_move = ground.mode != "fixed" or ground.sub_shapes
        if can_move and (now := self._simulation.pose(self._ground_body)) and now != before:
            carried = transform_point(now, relative(shape.at(here), before)[0]) - here
            return shape.sweep(here, carried, ground.entity.slot)[0]
        return here

    def _depenetrate(self, here: Floats) -> Floats:
        shape = self._shape
        for _ in range(_MAX_DEPENETRATIONS):
            if not (found := shape.caster.overlap(shape.at(here))):
                break
            # Deep in a mesh, the shortest way out of one triangle can lead anywhere.
            sunk = shape.caster.depth_in_ground(shape.at(here), plain(self._up))
            direction, depth = (self._up, sunk) if sunk else (found[1].normal, found[0])
            if depth <= 0.0:
                break
            here = here + np.multiply(direction, depth + GAP)
            self.contacts.append(found[1])
        return here

    def _clear_of_ground(self, here: Floats) -> Floats:
        """Lift it off ground that has risen into the gap, where a slide would get stuck."""
        if not (self.ground and (self.ground.mode != "fixed" or self.ground.sub_shapes)):
            return here
        there = self._shape.sweep(here, -self._up * GAP)[0]
        return there if (there - here) @ self._up > GAP / 5 else here

    def _walk(self, here: Floats, move: Floats, is_grounded: bool) -> Floats:
        shape, up, height = self._shape, self._up, self._record.settings.step_height
        # Along the ground, so that a slope does not slow it.
        climb = -move.dot(self._ground_normal) / up.dot(self._ground_normal) if is_grounded else 0.0
        slid, hits = shape.slide(here, move + up * max(climb, 0.0))
        self.contacts += hits
        ceilings = [each for each in self.contacts if up @ each.normal < -_OVERHANG]
        outward = shape.outward(ceilings[0].normal) if ceilings and is_grounded else None
        if outward is not None and (into := float(move @ outward)) < 0.0:
            push_bodies(self._record, self._records, shape, ceilings[:1], move)
            return shape.slide(here, move - into * outward)[0]  # Or it is pressed into the ground.
        if not (steep := [each for each in hits if not shape.is_walkable(each.normal)]):
            return slid
        if is_grounded and height and (stepped := self._step_up(here, move, slid)) is not None:
            return stepped
        push_bodies(self._record, self._records, shape, steep, move)
        outward = shape.outward(steep[0].normal)
        if (slid - here) @ up > max(climb, 0.0) + GAP / 5 and outward is not None:
            inward = min(float(move @ outward), 0.0) * outward  # Sliding would climb that face.
            return shape.sweep(shape.slide(here, move - inward)[0], inward)[0]
        return slid

    def _step_up(self, here: Floats, move: Floats, slid: Floats) -> Floats | None:
        shape, up, length = self._shape, self._up, np.linalg.norm(move)
        height = self._record.settings.step_height
        raised = shape.sweep(here, up * height)[0]
        # However slowly it walks, it must get across the gap.
        over = shape.slide(raised, move * max(1.0, GAP / float(length)))[0]
        stepped, hit = shape.sweep(over, -up * (float((raised - here) @ up) + GAP))
        if hit and (stepped - slid) @ move > UNMOVED * length:
            ground = shape.sweep(here, -up * 3 * GAP)[1]
            sole = np.array(ground.point) if ground else here
            is_low = (hit.point - sole) @ up <= height + GAP
            if is_low and shape.can_stand(hit):
                return stepped
        return None

    def _fly(self, here: Floats, lift: float, gravity: float, dt: float) -> Floats:
        before, self.ground = self.vertical_speed, None
        self.vertical_speed = max(before - gravity * dt, -self._record.settings.fall_speed)
        early = 0.5  # The weight of its speed before. Bullet moves by that after each substep.
        if self._record.engine.has_bullet_character:
            early -= 0.5 / self._simulation.logic_substeps
        climb = (before * early + self.vertical_speed * (1.0 - early) + lift) * dt
        if climb <= 0.0 and (landed := self._land(here, -climb)) is not None:
            return landed
        there, hits = self._shape.slide(here, self._up * climb)
        self.contacts += hits
        if hits and self.vertical_speed > 0.0 and (there - here) @ self._up < climb / 2:
            self.vertical_speed = 0.0  # A ceiling.
        elif hits and climb < 0.0 and reach(there - here) < UNMOVED:
            self._stand_on(hits[-1])  # Wedged between steep faces, from where it can only jump.
        return there

    def _land(self, here: Floats, drop: float) -> Floats | None:
        """Where it stands, if that is within `drop` below."""
        shape = self._shape
        there, hit = shape.sweep(here, self._up * -(drop + 2 * GAP))
        if hit and not shape.can_stand(hit):  # It may be at the foot of that face.
            outward = shape.outward(hit.normal)
            beside = there if outward is None else there + outward * 2 * GAP
            foot, hit = shape.sweep(beside, -self._up * 4 * GAP)
            there = here if abs((foot - here) @ self._up) < GAP / 2 else foot
            hit = hit if hit and shape.can_stand(hit) else None
        if not hit:
            return None
        self._stand_on(hit)
        # Sweeps are not exact, and it must not jitter as it stands.
        return here if reach(there - here) < GAP / 5 else there

    def _stand_on(self, hit: Contact) -> None:
        self.ground, self._ground_body = self._records.get(hit.other), hit.body
        self.vertical_speed, self.jumps = 0.0, 0
        self.contacts.append(hit)
        is_walkable = self._shape.is_walkable(hit.normal)
        self._ground_normal = np.array(hit.normal) if is_walkable else self._up
        if self.timed_seconds == math.inf:
            self.timed_seconds = 0.0
