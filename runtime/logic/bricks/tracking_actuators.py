"""The actuators that aim an object: Track To, Camera and Mouse."""

from typing import Any

from mathutils import Vector

from .actuator import SCA_IActuator
from .attributes import DEGREES, Numbered, Setting, Target, pair
from .constants import CAMERA_AXES, DIRECTIONS, LOOK_AXES, TRACK_AXES, UP_AXES

# BGE's fractions: of the way to its height, and to its distance, that a camera goes a tick.
_RISE, _PULL = 1 / 16, 0.15
_THRESHOLD_UNITS = 10.0  # Scripts give tenths of the window.


class SCA_TrackToActuator(SCA_IActuator, kind="EDIT_OBJECT", modes="TRACK_TO"):
    """Points one of its object's axes at another object."""

    object, time, use3D = Target(), Setting("time"), Setting("use_3d")
    trackAxis, upAxis = Numbered("track_axis", TRACK_AXES), Numbered("up_axis", UP_AXES)

    def _update(self, signal: bool | None) -> bool:
        if signal is False or (target := self._needed_target()) is None:
            return False
        own, owner = self._settings, self.owner
        offset = owner.getVectTo(target)[1]
        offset.z *= own.use_3d
        if offset.length > 1e-6:
            track = own.track_axis.replace("NEGATIVE_", "-")
            up = own.up_axis if own.up_axis != track[-1] else "Y" if track[-1] == "Z" else "Z"
            goal, now = offset.to_track_quat(track, up), owner.worldOrientation.to_quaternion()
            owner.worldOrientation = now.slerp(goal, 1.0 / (1.0 + own.time)) if own.time else goal
        return True


class SCA_CameraActuator(SCA_IActuator, kind="CAMERA"):
    """Follows an object from behind, and looks at it."""

    object, axis = Target(), Numbered("axis", CAMERA_AXES)
    height, damping = Setting("height"), Setting("damping")
    min, max = Setting("least"), Setting("most")

    def _update(self, signal: bool | None) -> bool:
        if signal is False or (target := self._needed_target()) is None:
            return False
        own, owner = self._settings, self.owner
        place, goal = Vector(owner.worldPosition), Vector(target.worldPosition)
        place.z += _RISE * (goal.z + own.height - place.z)
        place += self._swing(owner, target)
        offset = goal - place
        square, least, most = offset.length_squared, own.least**2, own.most**2
        if square > most:
            place += offset * (_PULL * (square - most) / square)
        elif square < least:
            place -= offset * (_PULL * (least - square) / least)
        owner.worldPosition = place
        owner.worldOrientation = (goal - place).to_track_quat("-Z", "Y")
        return True

    def _swing(self, owner: Any, target: Any) -> Any:
        """This tick's step back along the target's axis, and round it too from in front."""
        own = self._settings
        ahead = target.getAxisVect(DIRECTIONS[own.axis])
        facing = owner.getAxisVect(DIRECTIONS[own.axis[-1]])
        agreement = ahead.dot(facing)
        if agreement < 0.0:
            side = Vector((-ahead.y, ahead.x, 0.0))
            ahead += side if side.dot(facing) > 0.0 else -side
        return ahead * ((agreement - 1.0) * own.damping)


def _both(field: str, factor: float = 1.0) -> Any:
    return pair(Setting(f"{field}_x", factor), Setting(f"{field}_y", factor))


class SCA_MouseActuator(SCA_IActuator, kind="MOUSE"):
    """Rotates its object by the mouse, or shows or hides the cursor."""

    visible = Setting("visible")
    use_axis_x, use_axis_y = Setting("use_x"), Setting("use_y")
    reset_x, reset_y = Setting("reset_x"), Setting("reset_y")
    local_x, local_y = Setting("local_x"), Setting("local_y")
    sensitivity, threshold = _both("sensitivity"), _both("threshold", _THRESHOLD_UNITS)
    object_axis = pair(Numbered("axis_x", LOOK_AXES), Numbered("axis_y", LOOK_AXES))
    limit_x = pair(Setting("least_x", DEGREES), Setting("most_x", DEGREES))
    limit_y = pair(Setting("least_y", DEGREES), Setting("most_y", DEGREES))

    def _prepare(self) -> None:
        self._angles = {"x": 0.0, "y": 0.0}

    @property
    def angle(self) -> list[float]:
        return [each * DEGREES for each in self._angles.values()]

    @angle.setter
    def angle(self, angles: Any) -> None:
        self._angles = {axis: each / DEGREES for axis, each in zip("xy", angles, strict=True)}

    def reset(self) -> None:
        """Undo the rotations that it has made."""
        for axis in "yx":
            self._rotate(axis, -self._angles[axis])

    def _update(self, signal: bool | None) -> bool:
        """Run. One that only movement drives keeps the mouse captured while that rests."""
        if signal:
            self._act()
        own, given = self._settings, self._bricks.level.session.tick_input
        modes = {getattr(s._settings, "mode", "") for c in self._controllers for s in c._sensors}
        if holds := own.mode == "LOOK" and (own.reset_x or own.reset_y) and modes == {"MOVEMENT"}:
            given.warps += 1
        return bool(holds)

    def _is_running(self) -> bool:
        return False

    def _act(self) -> None:
        session, own = self._bricks.level.session, vars(self._settings)
        given = session.tick_input
        if own["mode"] == "VISIBILITY":
            given.shows_mouse = own["visible"]
            return
        back = list(given.mouse)
        for index, (axis, size) in enumerate(zip("xy", session.input.size, strict=True)):
            moved = (given.mouse_from[index] - given.mouse[index]) / size
            # In a game's first tick the mouse only arrives.
            if own[f"use_{axis}"] and abs(moved) > own[f"threshold_{axis}"] and session.tick > 1:
                angle = self._angles[axis] + moved * own[f"sensitivity_{axis}"]
                angle = min(max(angle, own[f"least_{axis}"] or angle), own[f"most_{axis}"] or 1e30)
                self._rotate(axis, angle - self._angles[axis])
            if own[f"reset_{axis}"]:
                back[index] = size // 2
        if own["reset_x"] or own["reset_y"]:
            given.warp(*back)

    def _rotate(self, axis: str, by: float) -> None:
        own = vars(self._settings)
        self._angles[axis] += by
        angles = [by * each for each in DIRECTIONS[own[f"axis_{axis}"]]]
        self.owner.applyRotation(angles, own[f"local_{axis}"])
