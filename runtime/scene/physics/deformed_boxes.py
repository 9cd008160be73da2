"""Boxes that hold deforming objects, found without working out their vertices."""

from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.bodies import is_marked_deforming
from ...blend.convert.geometry import Geometry
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.vertex_motion import bone_boxes, shape_key_reach
from ...core.arrays import Floats, Ints
from ...core.maths.matrices import safe_inverse, transformed_boxes
from ..entities.table import Entity
from .body_builder import BodyBuilder
from .deformed_parts import EVERYWHERE
from .fat_boxes import OUTWARD, round_boxes
from .pose_sync import grow_arrays

_UNFORESEEN = 0.25  # Of a skin's size: for the bulge of bendy bones, and for later modifiers.


class _Estimate(NamedTuple):
    """What is known of a mesh from reading it once."""

    bounds: Floats  # Whatever its shape keys do, while its bones are at rest.
    bones: Ints
    bone_boxes: Floats


class DeformedBoxes:
    """A skin's comes from its bones, exactly where our kernels know its modifiers.

    Any other is a box that it has been seen in, widened by how far its keys and bones move it.
    """

    def __init__(self, builder: BodyBuilder) -> None:
        self._builder, self._context, self._graph = builder, builder.context, builder.context.graph
        self._estimates: dict[tuple[ObjectDef, Any], _Estimate] = {}
        # By slot.
        self._is_tracked = np.empty(0, bool)
        self._is_primitive = np.empty(0, bool)
        self._bounds: Floats = np.empty((0, 2, 3))  # NaN for those that bones move.
        self._built: Floats = np.empty((0, 2, 3))  # Of a collider that stays meanwhile, or NaN.

    def add(self, entity: Entity, is_primitive: bool, built: Geometry | None) -> None:
        nodes, slot, definition = self._graph.nodes, entity.slot, entity.definition
        if len(self._is_tracked) < len(nodes.alive):
            grow_arrays(self, len(nodes.alive))
        self._is_tracked[slot], self._is_primitive[slot] = True, is_primitive
        self._built[slot] = built.bounds if built else np.nan
        if definition.skin:
            self._bounds[slot] = np.nan
        elif is_marked_deforming(definition):
            self._bounds[slot] = EVERYWHERE
        else:
            self._bounds[slot] = self._estimate(entity).bounds

    def remove(self, entity: Entity) -> None:
        self._is_tracked[entity.slot] = False

    def current(self) -> tuple[Ints, Floats]:
        """The slots, and their boxes in the world."""
        skins, slots = self._context.skins, np.flatnonzero(self._is_tracked)
        bounds, is_bounded = self._bounds[slots], skins.is_bounded[slots]
        bounds[is_bounded] = skins.bounds(slots[is_bounded])
        alike: dict[tuple[ObjectDef, Any], dict[int, Entity]] = {}
        for row in np.flatnonzero(np.isnan(bounds[:, 0, 0]) & ~is_bounded).tolist():
            entity = self._context.table.by_slot[slots[row]]
            alike.setdefault((entity.definition, entity.swapped_data), {})[row] = entity
        for members in alike.values():
            bounds[list(members)] = self._estimated(list(members.values()))
        bounds = np.fmax(bounds * OUTWARD, self._built[slots] * OUTWARD) * OUTWARD
        boxes = transformed_boxes(self._graph.nodes.world[slots], bounds)
        if len(rows := np.flatnonzero(self._is_primitive[slots])):
            boxes[rows] = round_boxes(boxes[rows])
        return slots, boxes

    def _estimated(self, skins: list[Entity]) -> Floats:
        """The bounds of skins that have one mesh."""
        if is_marked_deforming(skins[0].definition):
            return EVERYWHERE
        estimate = self._estimate(skins[0])
        return np.asarray(estimate.bounds + OUTWARD * self._reach(skins, estimate)[:, None, None])

    def _estimate(self, entity: Entity) -> _Estimate:
        if (key := (entity.definition, entity.swapped_data)) not in self._estimates:
            bounds = self._builder.current_geometry(entity).bounds + OUTWARD * shape_key_reach(*key)
            estimate = _Estimate(bounds, np.empty(0, np.intp), np.empty((0, 2, 3)))
            if entity.definition.skin:
                estimate = _Estimate(bounds, *bone_boxes(*key))
                margin = (
                    self._reach([entity], estimate) + _UNFORESEEN * np.ptp(bounds, axis=0).max()
                )
                estimate = estimate._replace(bounds=bounds + OUTWARD * margin)
            self._estimates[key] = estimate
        return self._estimates[key]

    def _reach(self, skins: list[Entity], estimate: _Estimate) -> Floats:
        """How far the bones of each have moved any vertex from its place at rest."""
        context, skin = self._context, skins[0].definition.skin
        assert skin and skin.armature.rig
        found = [each.group.find(skin.armature, context.main) for each in skins]
        armatures = {row: each.slot for row, each in enumerate(found) if each and each.alive}
        reach = np.full(len(skins), EVERYWHERE[1, 0])
        if armatures:
            rows, slots, bones = list(armatures), np.array(list(armatures.values())), estimate.bones
            poses, world = context.poses.matrices(slots)[:, bones], self._graph.nodes.world
            to_mesh = safe_inverse(world[[skins[row].slot for row in rows]]) @ world[slots]
            moves = poses @ skin.armature.rig.skeleton.inverse_rest[bones] - np.eye(4)
            moves = to_mesh[:, None] @ moves @ safe_inverse(to_mesh)[:, None]
            steps = np.abs(transformed_boxes(moves, estimate.bone_boxes)).max(axis=2)
            reach[rows] = np.linalg.norm(steps, axis=2).max(axis=1, initial=0.0)
        return reach
