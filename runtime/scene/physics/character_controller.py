"""One tick of a character: Rapier sweeps and slides it, and this decides where it is to go."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.arrays import Floats
from ...core.maths.scalar_rotation import Triple
from .poses import compose, decompose, placed, relative
from .rapier import Contact, Pose, Sweeper

if TYPE_CHECKING:
    from .body_record import BodyRecord
    from .physics import Physics

# Metres kept from every surface: a sweep that starts in touch cannot tell along from into.
_GAP = 0.01
_UNMOVED = 1e-5
_FARTHEST_CARRIED = 1.0  # What logic moves by more than this has left its platform.
_MOST_PUSHES = 3  # Out of what has moved into it: enough for a corner.
_OVERHANG = 0.1  # The sine of the lean at which a wall is a ceiling.
_LEVEL_SLACK = 1e-3  # So that a slope of just the limit counts as within it.
# An acceleration: enough to slide a crate along a wall, and too little to squeeze it out of place.
_HARDEST_BLOCKED_PUSH = 30.0
_UPRIGHT = 0.02  # The sine of the lean up to which a side is upright.
# Sines of the angle between a push and a wall: below the first it only steers what is pushed, and
# above the second ordinary friction holds that fast.
_GLANCING, _HEAD_ON = 0.25, 0.9


class CharacterController:
    def __init__(self, physics: Physics, record: BodyRecord) -> None:
        self._physics, self._record = physics, record
        self.walk: Floats = np.zeros(3)  # Metres a second.
        self.timed_velocity: Floats = np.zeros(
            3
        )  # The same, for `timed_seconds` or until it lands.
        self.timed_seconds = 0.0
        self.vertical_speed = 0.0  # Its speed upwards.
        self.jumps = 0
        self.velocity: Floats = np.zeros(3)  # As it last moved.
        self.touches: list[Contact] = []
        self.ground: BodyRecord | None = None
        self._ground_body: Any = None
        self._ground_pose: Pose | None = None
        self._landed: Floats = np.zeros(3)  # Where its last tick ended.
        self._sweeper: Any = None
        self._pose: Pose = record.body.pose()  # Of its solid, but for the position.
        self._up: Floats = np.array([0.0, 0.0, 1.0])
        self._footing = self._up  # The normal of its ground.

    def jump(self) -> bool:
        """Walking off an edge uses up the first jump."""
        used = self.jumps if self.ground else max(self.jumps, 1)
        if used >= self._record.settings.max_jumps:
            return False
        self.jumps, self.vertical_speed, self.ground = (
            used + 1,
            self._record.settings.jump_speed,
            None,
        )
        return True

    def intent(self) -> Floats:
        """The velocity with which it is likely to move next."""
        return (
            self.walk
            + self.timed_velocity * (self.timed_seconds > 0.0)
            + self.vertical_speed * self._up
        )

    def advance(self) -> bool:
        """After the step, when platforms are where they will be seen. Returns whether it moved."""
        record, physics, dt = self._record, self._physics, self._physics.simulation.dt
        gravity = np.array(record.effective_gravity(physics.gravity))
        if pull := float(np.linalg.norm(gravity)):
            self._up = -gravity / pull
        origin, turn = decompose(record.transform)[0]
        start = here = self._prepare((origin, turn))
        here = self._leave_overlaps(self._ride(here))

        wish = self.walk + self.timed_velocity * (self.timed_seconds > 0.0)
        self.timed_seconds -= dt
        lift = float(wish @ self._up)
        was_grounded = self.ground is not None and self.vertical_speed <= 0.0 and lift <= 0.0
        level = (wish - lift * self._up) * dt
        if level.any():
            here = self._walk(self._clear_of_ground(here), level, was_grounded)
        # Only what is in the air is pulled down: pressed to the ground, it would catch on steps.
        drop = record.settings.step_height if was_grounded and level.any() else 0.0
        if not (was_grounded and (landed := self._land(here, drop)) is not None):
            landed = self._fly(here, lift, pull, dt)
        self._ground_pose = physics.simulation.pose(self._ground_body) if self.ground else None
        self._landed = landed

        step = (landed - start) * np.logical_not(record.settings.lock_location)
        self.velocity = step / dt
        if np.abs(step).max() < _UNMOVED:
            return False
        x, y, z = (origin + step).tolist()
        record.transform.set_world_position((x, y, z))
        record.body.teleport(((x, y, z), turn))
        return True

    def _prepare(self, pose: Pose) -> Floats:
        record, physics = self._record, self._physics
        solid, offset = record.colliders[0]
        groups = physics.builder.groups(record)
        self._sweeper = Sweeper(record.body, solid, groups, record.solid_riders())
        self._pose, self.touches = compose(pose, offset), []
        return np.array(self._pose[0])

    def _ride(self, here: Floats) -> Floats:
        ground, before = self.ground, self._ground_pose
        has_left = math.dist(here, self._landed) > _FARTHEST_CARRIED
        if has_left or not (ground and before and ground.entity.alive):
            self.ground = None
            return here
        now = self._physics.simulation.pose(self._ground_body)
        if now and now != before and (ground.mode != "fixed" or ground.sub_shapes):
            carried = placed(now, relative(self._at(here), before)[0]) - here
            return self._sweep(here, carried, ground.entity.slot)[0]
        return here

    def _leave_overlaps(self, here: Floats) -> Floats:
        for _ in range(_MOST_PUSHES):
            if not (found := self._sweeper.overlap(self._at(here))):
                break
            # Deep in a mesh, the shortest way out of one triangle can lead anywhere.
            sunk = self._sweeper.depth_in_ground(self._at(here), _plain(self._up))
            way, depth = (self._up, sunk) if sunk else (found[1].normal, found[0])
            if depth <= 0.0:
                break
            here = here + np.multiply(way, depth + _GAP)
            self.touches.append(found[1])
        return here

    def _clear_of_ground(self, here: Floats) -> Floats:
        """Ground that bends or grows can rise into the gap, where a slide gets stuck."""
        if not (self.ground and (self.ground.mode != "fixed" or self.ground.sub_shapes)):
            return here
        there = self._sweep(here, -self._up * _GAP)[0]
        return there if (there - here) @ self._up > _GAP / 5 else here

    def _walk(self, here: Floats, level: Floats, is_grounded: bool) -> Floats:
        up, height = self._up, self._record.settings.step_height
        # Along the ground, so that a slope does not slow it.
        climb = -(level @ self._footing) / (up @ self._footing) if is_grounded else 0.0
        plain, met = self._slide(here, level + up * max(climb, 0.0))
        self.touches += met
        ceilings = [each for each in self.touches if up @ each.normal < -_OVERHANG]
        outward = self._outward(ceilings[0].normal) if ceilings and is_grounded else None
        if outward is not None and (into := float(level @ outward)) < 0.0:
            self._push(ceilings[:1], level)
            return self._slide(here, level - into * outward)[0]  # Or it is pressed into the ground.
        if not (steep := [each for each in met if not self._is_level(each.normal)]):
            return plain
        if is_grounded and height and (stepped := self._step_up(here, level, plain)) is not None:
            return stepped
        self._push(steep, level)
        outward = self._outward(steep[0].normal)
        if (plain - here) @ up > max(climb, 0.0) + _GAP / 5 and outward is not None:
            inward = min(float(level @ outward), 0.0) * outward  # Sliding would climb that face.
            return self._sweep(self._slide(here, level - inward)[0], inward)[0]
        return plain

    def _step_up(self, here: Floats, level: Floats, plain: Floats) -> Floats | None:
        up, height, length = self._up, self._record.settings.step_height, np.linalg.norm(level)
        raised = self._sweep(here, up * height)[0]
        # However slowly it walks, it must get across the gap.
        over = self._slide(raised, level * max(1.0, _GAP / float(length)))[0]
        stepped, touch = self._sweep(over, -up * (float((raised - here) @ up) + _GAP))
        if touch and (stepped - plain) @ level > _UNMOVED * length:
            is_low = (touch.point - self._sole(here)) @ up <= height + _GAP
            if is_low and self._can_stand(touch):
                return stepped
        return None

    def _push(self, touches: Iterable[Contact], level: Floats) -> None:
        """As a body of its mass would, that walked into the other and did not bounce.

        It is a force in the next step, so that a velocity is only ever what the solver has allowed.
        """
        physics, dt = self._physics, self._physics.simulation.dt
        for touch in {each.other: each for each in touches}.values():
            other, outward = physics.records.get(touch.other), self._outward(touch.normal)
            if not (other and other.mode == "dynamic" and outward is not None):
                continue
            point = self._point_of_push(other, touch)
            if (closing := (other.body.velocity_at(point) - level / dt) @ outward) <= 0.0:
                continue
            own, theirs = self._record.settings.mass, other.settings.mass
            force = float(closing) / dt * own * theirs / (own + theirs)
            force = min(force, self._blocked_mass(other, outward) * _HARDEST_BLOCKED_PUSH)
            other.body.add_force(_plain(-outward * force), point)
            physics.pushed[other] = None

    def _point_of_push(self, other: BodyRecord, touch: Contact) -> Triple:
        """Two upright sides touch along a line, of which a sweep gives either end.

        A push at the top would tip a crate, which the rest of the line does not allow.
        """
        up = self._up
        if abs(up @ touch.normal) > _UPRIGHT:
            return touch.point
        middle, half = self._sweeper.extent(self._pose, _plain(up))
        height = np.clip(up @ other.body.centre_of_mass(), up @ middle - half, up @ middle + half)
        return _plain(touch.point + up * (height - up @ touch.point))

    def _blocked_mass(self, first: BodyRecord, outward: Floats) -> float:
        """That of the row of bodies from this one to a wall; infinite if it is free.

        A row that meets the wall head on cannot slide along it, so only its first body counts.
        """
        records, masses = self._physics.records, {first: first.settings.mass}
        for body in (row := [first]):
            for touch in body.body.touches():
                other = records.get(touch.other)
                is_in_the_way = outward @ touch.normal > _GLANCING
                if other and other not in masses and is_in_the_way:
                    if other.mode == "dynamic":
                        masses[other] = masses[body] + other.settings.mass
                        row.append(other)
                    elif not self._is_level(touch.normal):
                        return masses[first if outward @ touch.normal > _HEAD_ON else body]
        return math.inf

    def _outward(self, normal: Any) -> Floats | None:
        """The level direction away from a face."""
        flat = np.array(normal) - np.dot(normal, self._up) * self._up
        length = np.linalg.norm(flat)
        return flat / length if length > _UNMOVED else None

    def _sole(self, here: Floats) -> Floats:
        """The point that it stands on."""
        touch = self._sweep(here, -self._up * 3 * _GAP)[1]
        return np.array(touch.point) if touch else here

    def _fly(self, here: Floats, lift: float, pull: float, dt: float) -> Floats:
        before, self.ground = self.vertical_speed, None
        self.vertical_speed = max(before - pull * dt, -self._record.settings.fall_speed)
        climb = ((before + self.vertical_speed) / 2 + lift) * dt
        if climb <= 0.0 and (landed := self._land(here, -climb)) is not None:
            return landed
        there, met = self._slide(here, self._up * climb)
        self.touches += met
        if met and self.vertical_speed > 0.0 and (there - here) @ self._up < climb / 2:
            self.vertical_speed = 0.0  # A ceiling.
        elif met and climb < 0.0 and np.abs(there - here).max() < _UNMOVED:
            self._stand_on(met[-1])  # Wedged between steep faces, from where it can only jump.
        return there

    def _land(self, here: Floats, drop: float) -> Floats | None:
        """Where it stands, if that is within `drop` below."""
        there, touch = self._sweep(here, -self._up * (drop + 2 * _GAP))
        if touch and not self._can_stand(touch):  # It may be at the foot of that face.
            outward = self._outward(touch.normal)
            beside = there if outward is None else there + outward * 2 * _GAP
            foot, touch = self._sweep(beside, -self._up * 4 * _GAP)
            there = here if abs((foot - here) @ self._up) < _GAP / 2 else foot
            touch = touch if touch and self._can_stand(touch) else None
        if not touch:
            return None
        self._stand_on(touch)
        # Sweeps are not exact, and it must not tremble as it stands.
        return here if np.abs(there - here).max() < _GAP / 5 else there

    def _stand_on(self, touch: Contact) -> None:
        self.ground, self.vertical_speed, self.jumps = (
            self._physics.records.get(touch.other),
            0.0,
            0,
        )
        self.touches.append(touch)
        self._ground_body = touch.body
        self._footing = np.array(touch.normal) if self._is_level(touch.normal) else self._up
        if self.timed_seconds == math.inf:
            self.timed_seconds = 0.0

    def _can_stand(self, touch: Contact) -> bool:
        """On the edge of a step a round foot meets a steep normal, so the top itself is asked."""
        if self._is_level(touch.normal):
            return True
        outward = self._outward(touch.normal)
        if outward is None or np.dot(touch.normal, self._up) < _LEVEL_SLACK:
            return False
        above = touch.point + (self._up - outward) * _GAP
        normal = self._sweeper.surface_normal(_plain(above), _plain(-self._up * 2 * _GAP))
        return normal is not None and self._is_level(normal)

    def _is_level(self, normal: Any) -> bool:
        return bool(self._up @ normal >= math.cos(self._record.settings.max_slope) - _LEVEL_SLACK)

    def _sweep(self, here: Floats, way: Floats, past: int | None = None) -> tuple[Floats, Any]:
        """Straight on until it is a gap from something, and what that is."""
        length = float(np.linalg.norm(way))
        if not (length and (found := self._sweeper.cast(self._at(here), _plain(way), past))):
            return here + way, None
        return here + way * (found[0] - _GAP / length), found[1]

    def _slide(self, here: Floats, way: Floats) -> tuple[Floats, list[Contact]]:
        slope = self._record.settings.max_slope + _LEVEL_SLACK
        moved, met = self._sweeper.slide(
            self._at(here), _plain(way), _plain(self._up), _GAP / 2, slope
        )
        return here + moved, met

    def _at(self, here: Floats) -> Pose:
        return _plain(here), self._pose[1]


def _plain(vector: Floats) -> tuple[float, float, float]:
    x, y, z = vector.tolist()
    return x, y, z
