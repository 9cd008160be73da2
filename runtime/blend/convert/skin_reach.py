"""Reading how far the bones of a skin that only Blender can deform can take its vertices."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, grouped
from ...core.pose.skin import LEAST_TOTAL, OUTWARD, ShapeKeys, extents_of
from ...core.pose.skin_reach import ArmatureReach, BendyBones, Growth
from .geometry import bounds_of
from .skin_mesh import Binding, VertexGroups, read_shape_keys

if TYPE_CHECKING:
    from .object_def import ObjectDef

BEND_SETTINGS = {
    "bbone_easein": 1, "bbone_curveinx": 1, "bbone_curveinz": 1, "bbone_scalein": 3,
    "bbone_easeout": 1, "bbone_curveoutx": 1, "bbone_curveoutz": 1, "bbone_scaleout": 3,
}  # fmt: skip


class Deformer(NamedTuple):
    """An Armature modifier, or an armature parent."""

    armature: ObjectDef
    binding: Binding
    reads_rest: bool  # It is given the vertices that no armature has moved.

    def key(self) -> tuple[Any, ...]:
        """Equal for those that have the same reach on one mesh."""
        obj, rig = self.armature.object, self.armature.rig
        settings = _bend_settings(obj.pose.bones).tobytes() if obj.pose else obj
        return obj.data, rig and rig.skeleton, settings, self.binding, self.reads_rest


class DeformerReach:
    """One deformer's reach, with the settings of its bendy bones as the file has them."""

    def __init__(self, armature: Any, names: tuple[str, ...], reach: ArmatureReach) -> None:
        self.reach = reach
        self._rows = [armature.data.bones.find(names[each]) for each in reach.bendy.bones.tolist()]
        has_pose = armature.pose and tuple(armature.pose.bones.keys()) == names
        self.authored = self.settings(armature) if has_pose else None

    def settings(self, armature: Any) -> Floats:
        """The settings that `BendyBones` takes, from that copy of the armature."""
        levels = (armature.data.bones, self._rows), (armature.pose.bones, self.reach.bendy.bones)
        found = [_bend_settings(bones)[rows] for bones, rows in levels]
        return np.array(found, np.float64).reshape(2, -1, 2, 6)


class SkinReach(NamedTuple):
    """What bounds a skin before its later modifiers."""

    start: Floats  # The box of the vertices that reach the first armature.
    deformers: list[DeformerReach]


def read_reach(
    obj: Any, mesh: Any, keys: ShapeKeys | None, earlier: Growth | None, deformers: list[Deformer]
) -> SkinReach | None:
    """None if its vertices are not valid. `earlier` is of modifiers that `mesh` has not had."""
    groups = VertexGroups(obj, mesh)
    extents = extents_of(*read_shape_keys(obj, mesh, groups, keys))
    if not (len(extents) and np.isfinite(extents).all()):
        return None
    found = []
    for armature, binding, reads_rest in deformers:
        assert armature.rig
        names = armature.rig.skeleton.names
        bones = [armature.object.data.bones[name] for name in names]
        known = extents if reads_rest and not earlier else None
        reach = _armature_reach(bones, binding, groups, known)
        found.append(DeformerReach(armature.object, names, reach))
    return SkinReach((earlier or Growth()).apply(_box(extents)), found)


def _armature_reach(
    bones: list[Any], binding: Binding, groups: VertexGroups, extents: Floats | None
) -> ArmatureReach:
    """`extents` is None if it is not known which vertices the modifier is given."""
    deforming = np.flatnonzero([each.use_deform for each in bones])
    with_groups = deforming[[binding.uses_groups and bones[e].name in groups for e in deforming]]
    boxes = unmoved = None
    uses_envelopes, spread = binding.uses_envelopes, np.sqrt(len(deforming))
    if extents is not None:
        rows, owners, shares = groups.of_bones(bones)
        kept = (shares > 0.0) & binding.uses_groups
        rows, owners, shares = rows[kept], owners[kept], shares[kept]
        with_groups = np.unique(owners)
        boxes = np.array([_box(extents[e]) for e in (grouped(rows, owners) if len(rows) else ())])
        is_sure = np.array([not each.use_envelope_multiply for each in bones], bool)
        is_loose = np.bincount(rows, shares * is_sure[owners], len(extents)) <= 2 * LEAST_TOTAL
        unmoved = _box(extents[is_loose | (groups.weights(binding.mask, binding.inverts_mask) < 1)])
        uses_envelopes &= bool(is_loose.any())
        if not uses_envelopes and is_sure[with_groups].all():
            spread = np.bincount(rows, shares / np.sqrt(np.bincount(rows, shares**2))[rows]).max(
                initial=1
            )
        boxes = boxes.reshape(-1, 2, 3)
    used = deforming if uses_envelopes else with_groups
    envelopes = np.array([_envelope(bones[each]) for each in used]).reshape(-1, 2, 3)
    bendy = _bendy_bones(bones, used)
    spread *= np.sqrt(2.0 if len(bendy.bones) else 1.0)  # Two joints share a bendy bone's weight.
    return ArmatureReach(
        used,
        np.searchsorted(used, with_groups),
        boxes,
        unmoved,
        envelopes if uses_envelopes else envelopes * np.nan,
        bendy,
        float(spread * binding.preserves_volume),
    )


def _box(extents: Floats) -> Floats:
    return bounds_of(extents.reshape(-1, 3)) if len(extents) else np.full((2, 3), np.nan)


def _envelope(bone: Any) -> Floats:
    radius = max(bone.head_radius, bone.tail_radius) + bone.envelope_distance
    return np.asarray(radius * OUTWARD + [(0.0, 0.0, 0.0), (0.0, bone.length, 0.0)])


def _bendy_bones(bones: list[Any], used: Ints) -> BendyBones:
    indices = {each.name: index for index, each in enumerate(bones)}
    bendy, pairs = used[[bones[each].bbone_segments > 1 for each in used]], list[tuple[int, int]]()
    for row, bone in enumerate(bones[each] for each in bendy):
        joined = {"start": [bone.parent] * bone.use_connect, "end": bone.children}
        for end, handles in joined.items():
            scale, ease = (getattr(bone, f"bbone_handle_use_{e}_{end}") for e in ("scale", "ease"))
            if getattr(bone, f"bbone_handle_type_{end}") != "AUTO":
                handles = [getattr(bone, f"bbone_custom_handle_{end}")]
            pairs += [
                (row, indices[each.name]) for each in handles if each and (ease or any(scale))
            ]
    return BendyBones(bendy, *np.array(pairs, np.intp).reshape(-1, 2).T)


def _bend_settings(bones: Any) -> Floats:
    columns = [np.empty((len(bones), width), np.float32) for width in BEND_SETTINGS.values()]
    for name, column in zip(BEND_SETTINGS, columns, strict=True):
        bones.foreach_get(name, column.ravel())
    return np.hstack(columns, dtype=np.float64)
