"""From a follower's settings, stored or passed in, to what the controller needs."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Euler

from ..arrays import Floats
from ..checks import checked_choice, checked_number, checked_numbers
from ..controllers import response
from ..controllers.follow import Axes, Follow
from ..controllers.followers import Followers
from ..errors import InvalidValueError
from ..graph import editing
from ..kernels.transforms import AXIS_ANGLE, CHANNELS, QUATERNION
from ..settings import FORWARD_AXES, FollowSettings
from .animator import Animator
from .backstage import Backstage
from .context import Context
from .feed import driven_columns
from .roster import Actor

_FOUR_PART_ROTATIONS = set(range(QUATERNION, AXIS_ANGLE + 4))


class Following:
    def __init__(
        self, context: Context, backstage: Backstage, animator: Animator, followers: Followers
    ) -> None:
        self._context, self._backstage, self._animator = context, backstage, animator
        self.followers = followers

    def start_stored(self, actors: list[Actor], is_first: bool) -> None:
        """Start the followers that the Follow panel describes.

        Only the scene's own (`is_first`) snap at once. A library's wait for their first tick, since
        snapping advances every other follower too.
        """
        follows = {}
        for actor in actors:
            if (settings := actor.source.settings.follow) and (
                target := self._target(actor, settings)
            ):
                if settings.bone and settings.bone not in target.source.object.data.bones:
                    problem = f'its target "{target.source.name}" has no bone "{settings.bone}"'
                    advice = "Choose another in the Follow panel; until then it follows the object"
                    self._context.converted.report.add(actor.source.object, problem, advice)
                    settings = settings._replace(bone=None)
                follows[actor] = self._follow(actor, target, settings)
        for snaps in (True, False):
            for actor, follow in follows.items():
                if follow.snaps == snaps:
                    self._add(actor, follow)
            if self.followers.follows:
                self.followers.refuse_cycles()
                if snaps and is_first:
                    self.followers.snap()

    def start(self, actor: Actor, target: Actor, settings: FollowSettings) -> None:
        follow = self._follow(actor, target, settings)
        readers = self._backstage.mount_inputs(target) if follow.bone else []
        editing.refuse_cycle(self._context.graph, actor.slot, target.slot, "target", also=readers)
        self._add(actor, follow)

    def stop(self, actor: Actor) -> None:
        self.followers.remove(actor.slot)
        self._animator.leave_alone(actor, frozenset())

    def _add(self, actor: Actor, follow: Follow) -> None:
        columns = {
            *_columns("location", follow.position),
            *_columns("scale", follow.scale),
            *_columns("rotation_euler", follow.rotation),
        }
        self._animator.leave_alone(
            actor, frozenset(columns | (_FOUR_PART_ROTATIONS if any(follow.rotation) else set()))
        )
        self.followers.add(actor.slot, follow)

    def _target(self, actor: Actor, settings: FollowSettings) -> Actor | None:
        """A member of an instance follows a fellow member if its target is one."""
        source = self._context.converted.sources[settings.target]
        for group in (actor.group, self._context.main):
            if (target := group.actors.get(source)) and target.can_show:
                return target
        problem = f'the object that it follows, "{source.name}", is not in the scene'
        self._context.converted.report.add(actor.source.object, problem, "Choose another target")
        return None

    def _follow(self, actor: Actor, target: Actor, settings: FollowSettings) -> Follow:
        name = actor.source.name
        space = checked_choice(name, "offset_space", settings.offset_space, ("target", "world"))
        location, angles, factors = (
            checked_numbers(name, each, getattr(settings, each), (3,))
            for each in ("offset", "rotation_offset", "scale_offset")
        )
        offset = np.eye(4)
        offset[:3, :3] = np.array(Euler(angles.tolist()).to_matrix()) * factors
        offset[:3, 3] = location * (space == "target")
        forward = checked_choice(name, "forward", settings.forward, FORWARD_AXES)
        if forward == "AUTO":
            forward = "-Z" if actor.source.type in ("CAMERA", "LIGHT") else "Y"
        return Follow(
            target.slot,
            response_of(name, settings, 1.0 / self._context.clock.rate),
            _undriven(actor, "location", _axes(name, "position", settings.position)),
            _undriven(
                actor,
                "rotation_euler",
                _axes(name, "look_at" if settings.look_at else "rotation", settings.rotation),
            ),
            _undriven(actor, "scale", _axes(name, "scale", settings.scale)),
            offset,
            location * (space == "world"),
            _aim(forward) if settings.look_at else None,
            functools.partial(self._bone_matrix, settings.bone) if settings.bone else None,
            bool(settings.snap),
        )

    def _bone_matrix(self, bone: str, slot: int) -> Floats:
        return self._backstage.bone_matrix(self._context.roster.actors[slot], bone)


def response_of(name: str, settings: FollowSettings, dt: float) -> response.Response:
    if settings.response == "LAG":
        return response.lag(checked_number(name, "half_life", settings.half_life, 0.0), dt)
    if settings.response == "SPRING":
        frequency = checked_number(name, "frequency", settings.frequency, 0.0)
        return response.spring(
            frequency, checked_number(name, "damping", settings.damping, 0.0), dt
        )
    duration = checked_number(name, "duration", settings.duration, 0.0, response.LONGEST_DURATION)
    is_curve = settings.response == "CURVE"
    try:
        if is_curve:
            return response.drawn(_progress_of(settings.curve, duration), duration, dt)
        if not isinstance(settings.expression, str):
            raise InvalidValueError("it is not text")
        return response.written(settings.expression, duration, dt)
    except InvalidValueError as error:
        what = "curve" if is_curve else f"expression {settings.expression!r:.80}"
        raise InvalidValueError(f'"{name}" cannot follow by its {what}: {error}') from None


def _progress_of(curve: Any, duration: float) -> Callable[[Floats], Floats]:
    """From its first key to its last takes the whole duration, whatever their X is."""
    if len(getattr(curve, "keyframe_points", ())) < 2:
        raise InvalidValueError("it needs an F-curve with two keys or more")
    first, last = curve.range()
    pace = (last - first) / duration if duration else 0.0
    return lambda times: np.array([curve.evaluate(first + pace * time) for time in times.tolist()])


def _axes(owner: str, name: str, chosen: Any) -> Axes:
    if isinstance(chosen, bool):
        chosen = "XYZ" * chosen
    if not (isinstance(chosen, str) and set(chosen.upper()) <= set("XYZ")):
        raise InvalidValueError(
            f'"{owner}": {name} must be True, False or axes such as "XY", not {chosen!r}'
        )
    return "X" in chosen.upper(), "Y" in chosen.upper(), "Z" in chosen.upper()


def _columns(channel: str, axes: Axes) -> list[int]:
    return [CHANNELS[channel].start + index for index in range(3) if axes[index]]


def _undriven(actor: Actor, channel: str, axes: Axes) -> Axes:
    """As everywhere, a driver has the last word."""
    driven, first = set(driven_columns(actor.source.animation)), CHANNELS[channel].start
    if channel == "rotation_euler" and driven & _FOUR_PART_ROTATIONS:
        return False, False, False
    x, y, z = (axes[index] and first + index not in driven for index in range(3))
    return x, y, z


def _aim(forward: str) -> Floats:
    """Z stays up, or Y does if Z is the axis that faces the target."""
    back = np.eye(3)["XYZ".index(forward[-1])] * (1.0 if forward.startswith("-") else -1.0)
    up = np.eye(3)[1 if forward.endswith("Z") else 2]
    return np.array([np.cross(up, back), up, back])
