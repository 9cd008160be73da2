"""Turns follow settings, stored or passed in, into followers."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Euler

from ...blend.settings import FORWARD_AXES, FollowSettings
from ...blend.settings.follow import FOLLOW_FIELDS
from ...core.arrays import Floats, Ints
from ...core.checks import checked_choice, checked_number, checked_numbers
from ...core.errors import InvalidValueError
from ...core.follow import response
from ...core.follow.followers import Followers
from ...core.follow.spec import Axes, Follow
from ...core.follow.spring_arm import Placement
from ...core.graph import editing, links
from ...core.kernels import Kernels
from ...core.maths.channels import AXIS_ANGLE, CHANNELS, QUATERNION
from ..entities.context import Context
from ..entities.table import Entity
from ..evaluation.proxy_table import driven_columns
from .animation import AnimationSystem
from .attachments import Attachments
from .poses import PoseSystem

_FOUR_PART_ROTATIONS = set(range(QUATERNION, AXIS_ANGLE + 4))
_POSITION_CONSTRAINTS = ("COPY_LOCATION", "COPY_TRANSFORMS", "CHILD_OF")


class FollowSystem:
    def __init__(
        self,
        context: Context,
        poses: PoseSystem,
        attachments: Attachments,
        animator: AnimationSystem,
        kernels: Kernels,
    ) -> None:
        self._context, self._animator = context, animator
        self._poses, self._attachments = poses, attachments
        self.followers = Followers(context.graph, kernels)

    def start_stored(self, entities: list[Entity], is_first: bool) -> None:
        """Start the followers that the Follow panel describes.

        Only the scene's own (`is_first`) snap at once. A library's wait for their first tick, since
        snapping advances every other follower too.
        """
        follows = {}
        for entity in entities:
            settings = entity.definition.settings.follow
            if settings and (target := self._target(entity, settings)):
                if settings.bone and settings.bone not in target.definition.object.data.bones:
                    problem = f'its target "{target.definition.name}" has no bone "{settings.bone}"'
                    advice = "Choose another in the Follow panel; until then it follows the object"
                    self._context.converted.report.add(entity.definition.object, problem, advice)
                    settings = settings._replace(bone=None)
                follows[entity] = self._follow(entity, target, settings)
        for snaps in (True, False):
            for entity, follow in follows.items():
                if follow.snaps == snaps:
                    self._add(entity, follow)
            if self.followers.follows:
                self.followers.refuse_cycles()
                if snaps and is_first:
                    self.followers.snap()

    def start(self, entity: Entity, target: Entity, settings: FollowSettings) -> None:
        follow = self._follow(entity, target, settings)
        readers = self._attachments.inputs(target) if follow.bone else []
        editing.refuse_cycle(self._context.graph, entity.slot, target.slot, "target", also=readers)
        self._add(entity, follow)

    def stop(self, entity: Entity) -> None:
        self.followers.remove(entity.slot)
        self._animator.exclude_columns(entity, frozenset())

    def position_target(self, entity: Entity) -> int | None:
        """The slot that it takes its position from by following or by a constraint, if any."""
        follow, definition = self.followers.follows.get(entity.slot), entity.definition
        if follow and any(follow.position):
            return follow.target
        for each in definition.object.constraints if definition.is_constrained else ():
            if each.type in _POSITION_CONSTRAINTS and each.enabled and each.influence:
                wanted = self._context.converted.definitions.get(each.target)
                if (target := entity.group.find(wanted, self._context.main)) and target.alive:
                    return target.slot
        return None

    def frame_shifts(self, drawn: Placement) -> list[tuple[Ints, Floats]]:
        """The slots to draw elsewhere, and by how much: a blend of two ticks can cut a corner."""
        arms, shifts = self.followers.arms, []
        for slot, arm in arms.kept.items():
            if arm.origin is not None and self._context.table.active[slot]:
                pair = np.array((slot, self.followers.follows[slot].target))
                own, target = drawn(pair).astype(np.float64)[:, :3]
                start, share = arms.cast(slot, target @ arm.origin, own[:, 3], drawn)
                if share < 1.0:
                    carried = links.subtree(self._context.graph.nodes, slot)
                    shifts.append((carried, (1.0 - share) * (start - own[:, 3])))
        return shifts

    def _add(self, entity: Entity, follow: Follow) -> None:
        columns = {
            *_columns("location", follow.position),
            *_columns("scale", follow.scale),
            *_columns("rotation_euler", follow.rotation),
        }
        columns |= _FOUR_PART_ROTATIONS if any(follow.rotation) else set()
        self._animator.exclude_columns(entity, frozenset(columns))
        self.followers.add(entity.slot, follow)

    def _target(self, entity: Entity, settings: FollowSettings) -> Entity | None:
        """The target's entity: the one in its own instance if there is one, else the scene's."""
        converted = self._context.converted
        definition = converted.definitions[settings.target]
        for group in (entity.group, self._context.main):
            if (target := group.entities.get(definition)) and target.can_show:
                return target
        problem = f'the object that it follows, "{definition.name}", is not in the scene'
        converted.report.add(entity.definition.object, problem, "Choose another target")
        return None

    def _follow(self, entity: Entity, target: Entity, settings: FollowSettings) -> Follow:
        name = entity.definition.name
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
            forward = "-Z" if entity.definition.type in ("CAMERA", "LIGHT") else "Y"
        rotation_name = "look_at" if settings.look_at else "rotation"
        clearance, wall_mask = (
            FOLLOW_FIELDS[each].checked(name, each, getattr(settings, each))
            for each in ("clearance", "wall_mask")
        )
        return Follow(
            target.slot,
            response_of(name, settings, 1.0 / self._context.clock.rate),
            _undriven(entity, "location", _axes(name, "position", settings.position)),
            _undriven(entity, "rotation_euler", _axes(name, rotation_name, settings.rotation)),
            _undriven(entity, "scale", _axes(name, "scale", settings.scale)),
            offset,
            location * (space == "world"),
            _aim(forward) if settings.look_at else None,
            functools.partial(self._bone_matrix, settings.bone) if settings.bone else None,
            bool(settings.snap),
            clearance if settings.avoid_walls and self._can_be_pulled(entity) else 0.0,
            wall_mask,
        )

    def _can_be_pulled(self, entity: Entity) -> bool:
        if all(_undriven(entity, "location", (True, True, True))):
            return True
        problem = "a driver sets its location, so it cannot avoid walls"
        advice = "Put the driver on a parent or on the target"
        self._context.converted.report.add(entity.definition.object, problem, advice)
        return False

    def _bone_matrix(self, bone: str, slot: int) -> Floats:
        return self._poses.bone_matrix(self._context.table.by_slot[slot], bone)


def response_of(name: str, settings: FollowSettings, dt: float) -> response.Response:
    if settings.response == "LAG":
        return response.lag(checked_number(name, "half_life", settings.half_life, 0.0), dt)
    if settings.response == "SPRING":
        frequency = checked_number(name, "frequency", settings.frequency, 0.0)
        damping = checked_number(name, "damping", settings.damping, 0.0)
        return response.spring(frequency, damping, dt)
    duration = checked_number(name, "duration", settings.duration, 0.0, response.MAX_DURATION)
    is_curve = settings.response == "CURVE"
    try:
        if is_curve:
            return response.from_curve(_progress_of(settings.curve, duration), duration, dt)
        if not isinstance(settings.expression, str):
            raise InvalidValueError("it is not text")
        return response.from_expression(settings.expression, duration, dt)
    except InvalidValueError as error:
        what = "curve" if is_curve else f"expression {settings.expression!r:.80}"
        raise InvalidValueError(f'"{name}" cannot follow by its {what}: {error}') from None


def _progress_of(curve: Any, duration: float) -> Callable[[Floats], Floats]:
    """A curve as a function of time, its keys stretched over the whole duration."""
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


def _undriven(entity: Entity, channel: str, axes: Axes) -> Axes:
    """Those of the axes that no driver sets: as everywhere, a driver has the last word."""
    driven, first = set(driven_columns(entity.definition.animation)), CHANNELS[channel].start
    if channel == "rotation_euler" and driven & _FOUR_PART_ROTATIONS:
        return False, False, False
    x, y, z = (axes[index] and first + index not in driven for index in range(3))
    return x, y, z


def _aim(forward: str) -> Floats:
    """The rotation that faces `forward` at a target. Z stays up, or Y if Z is the one facing it."""
    back = np.eye(3)["XYZ".index(forward[-1])] * (1.0 if forward.startswith("-") else -1.0)
    up = np.eye(3)[1 if forward.endswith("Z") else 2]
    return np.array([np.cross(up, back), up, back])
