"""An armature, its channels, bones and constraints."""

from __future__ import annotations

from typing import Any

import bpy
from mathutils import Matrix, Quaternion, Vector

from ...core.maths.channels import AXIS_ANGLE_MODE, ROTATION_MODES
from ...scene.objects import entity_of, slot_of
from . import constants
from .arguments import as_triple
from .game_object import KX_GameObject
from .lists import EXP_ListValue
from .proxy import entity_behind, find_proxy, warn
from .values import Value, choice, read_only, switch

_IK_FLAGS = {
    "use_tail": constants.CONSTRAINT_IK_FLAG_TIP,
    "use_rotation": constants.CONSTRAINT_IK_FLAG_ROT,
    "use_stretch": constants.CONSTRAINT_IK_FLAG_STRETCH,
    "use_location": constants.CONSTRAINT_IK_FLAG_POS,
}


class BL_ArmatureObject(KX_GameObject):
    """A game object that is an armature."""

    __slots__ = ("_channels", "_constraints")

    _channels: EXP_ListValue
    _constraints: EXP_ListValue

    @property
    def channels(self) -> EXP_ListValue:
        bones = self._pose_bones()
        if not hasattr(self, "_channels"):
            self._channels = EXP_ListValue(BL_ArmatureChannel(self, bone) for bone in bones)
        return self._channels

    @property
    def constraints(self) -> EXP_ListValue:
        """The constraints of its bones, each named "bone:constraint"."""
        bones = self._pose_bones()
        if not hasattr(self, "_constraints"):
            self._constraints = EXP_ListValue(
                BL_ArmatureConstraint(self, bone, constraint)
                for bone in bones
                for constraint in bone.constraints
            )
        return self._constraints

    def update(self) -> None:
        """Do nothing: scripts call it to have their changes count, and here they count at once."""
        slot_of(self._obj)

    def draw(self) -> None:
        warn(self, "draw", "bones are not drawn in play")

    def _pose_bones(self) -> Any:
        slot_of(self._obj)
        return self._bge_entity.definition.object.pose.bones


class _ArmaturePart:
    """A part found by its path, since a script could hold Blender's own data beyond its life."""

    __slots__ = ("_armature", "_name", "_obj", "_path")

    name = read_only("_name")

    def __init__(self, armature: BL_ArmatureObject, name: str, path: str) -> None:
        self._armature, self._obj, self._name, self._path = armature, armature._obj, name, path

    def __repr__(self) -> str:
        return self._name

    def _authored(self) -> Any:
        slot_of(self._obj)
        return entity_of(self._obj).definition.object.path_resolve(self._path)


def _posed(name: str) -> property:
    return property(
        lambda self: getattr(self._obj.bones[self.name], name),
        lambda self, value: setattr(self._obj.bones[self.name], name, value),
    )


class BL_ArmatureChannel(_ArmaturePart):
    """A bone's pose. A value that is set stays, until an action that animates it is started."""

    __slots__ = ()

    location, scale = _posed("location"), _posed("scale")
    rotation_quaternion, rotation_euler = _posed("rotation_quaternion"), _posed("rotation_euler")
    rotation_mode = choice("rotation_mode", tuple(ROTATION_MODES), AXIS_ANGLE_MODE)

    ik_dof_x, ik_dof_y, ik_dof_z = (switch(f"lock_ik_{axis}", False, True) for axis in "xyz")
    ik_limit_x, ik_limit_y, ik_limit_z = (switch(f"use_ik_limit_{axis}") for axis in "xyz")
    ik_min_x, ik_min_y, ik_min_z = (Value(f"ik_min_{axis}") for axis in "xyz")
    ik_max_x, ik_max_y, ik_max_z = (Value(f"ik_max_{axis}") for axis in "xyz")
    ik_stiffness_x, ik_stiffness_y, ik_stiffness_z = (Value(f"ik_stiffness_{a}") for a in "xyz")
    ik_stretch = Value("ik_stretch")
    ik_rot_control, ik_lin_control = map(
        switch, ("use_ik_rotation_control", "use_ik_linear_control")
    )
    ik_rot_weight, ik_lin_weight = Value("ik_rotation_weight"), Value("ik_linear_weight")
    has_ik = property(lambda self: self._authored().is_in_ik_chain)

    def __init__(self, armature: BL_ArmatureObject, bone: Any) -> None:
        super().__init__(armature, bone.name, bone.path_from_id())

    @property
    def bone(self) -> BL_ArmatureBone:
        return BL_ArmatureBone(self._armature, self.name)

    @property
    def parent(self) -> Any:
        parent = self._authored().parent
        return parent and self._armature.channels[parent.name]

    @property
    def pose_matrix(self) -> Any:
        """The posed matrix, in the armature's space, as are the head and the tail."""
        return self._obj.bones[self.name].matrix

    @property
    def channel_matrix(self) -> Any:
        """Its location, rotation and scale, without constraints."""
        bone = self._obj.bones[self.name]
        is_euler = len(bone.rotation_mode) == 3
        rotation = bone.rotation_euler if is_euler else bone.rotation_quaternion.normalized()
        return Matrix.LocRotScale(bone.location, rotation, bone.scale)

    @property
    def joint_rotation(self) -> Vector:
        """Its rotation from the rest pose, after constraints, as an axis times an angle."""
        rest = self.bone.bone_mat
        rest = self.parent.pose_matrix.to_3x3().normalized() @ rest if self.parent else rest
        turn = (rest.transposed() @ self.pose_matrix.to_3x3().normalized()).to_quaternion()
        return Vector(turn.to_exponential_map() * self._free_axes())

    @joint_rotation.setter
    def joint_rotation(self, angles: Any) -> None:
        angles = Vector(as_triple(self._obj.name, "joint_rotation", angles))
        self.rotation_mode = constants.ROT_MODE_QUAT
        self.rotation_quaternion = Quaternion(angles * self._free_axes())

    def _free_axes(self) -> Vector:
        return Vector((self.ik_dof_x, self.ik_dof_y, self.ik_dof_z))

    @property
    def pose_head(self) -> Vector:
        return Vector(self.pose_matrix.translation)

    @property
    def pose_tail(self) -> Vector:
        return Vector(self.pose_matrix @ Vector((0.0, self._authored().bone.length, 0.0)))


def _at_rest(name: str) -> property:
    def read(bone: BL_ArmatureBone) -> Any:
        value = getattr(bone._authored(), name)
        return value.copy() if hasattr(value, "copy") else value

    return property(read)


class BL_ArmatureBone(_ArmaturePart):
    """A bone in its rest pose."""

    __slots__ = ()

    head, tail, bone_mat = _at_rest("head"), _at_rest("tail"), _at_rest("matrix")
    arm_head, arm_tail = _at_rest("head_local"), _at_rest("tail_local")
    arm_mat, length = _at_rest("matrix_local"), _at_rest("length")
    connected, bbone_segments = _at_rest("use_connect"), _at_rest("bbone_segments")
    hinge = property(lambda self: not self._authored().use_inherit_rotation)
    inherit_scale = property(lambda self: not self._authored().inherit_scale.startswith("NONE"))
    roll = property(lambda self: bpy.types.Bone.AxisRollFromMatrix(self.bone_mat)[1])

    def __init__(self, armature: BL_ArmatureObject, name: str) -> None:
        super().__init__(armature, name, f'data.bones["{bpy.utils.escape_identifier(name)}"]')

    @property
    def parent(self) -> Any:
        parent = self._authored().parent
        return parent and BL_ArmatureBone(self._armature, parent.name)

    @property
    def children(self) -> list[BL_ArmatureBone]:
        return [BL_ArmatureBone(self._armature, each.name) for each in self._authored().children]


def _target(name: str) -> property:
    def read(constraint: BL_ArmatureConstraint) -> Any:
        armature, target = constraint._armature, getattr(constraint._authored(), name, None)
        adapter, entities = armature._adapter, armature._bge_entity.group.entities
        entity = target and entities.get(adapter.runtime.converted.definitions[target])
        entity = adapter.runtime.poses.substitute(armature._bge_entity, target) or entity
        return adapter.wrap(entity) if entity and entity.alive else None

    def write(constraint: BL_ArmatureConstraint, given: Any) -> None:
        armature, target = constraint._armature, getattr(constraint._authored(), name, None)
        other = None if given is None else entity_behind(find_proxy(armature._adapter, given))
        armature._adapter.runtime.retarget(armature._bge_entity, target, other)

    return property(read, write)


class BL_ArmatureConstraint(_ArmaturePart):
    """A constraint of a bone."""

    __slots__ = ()

    enforce, headtail = Value("influence"), Value("head_tail")
    active = switch("mute", False, True)
    target, subtarget = _target("target"), _target("pole_target")
    ik_weight, ik_dist = Value("weight"), Value("distance")
    ik_type = choice("ik_type", ("COPY_POSE", "DISTANCE"))
    ik_mode = choice("limit_mode", ("LIMITDIST_INSIDE", "LIMITDIST_OUTSIDE", "LIMITDIST_ONSURFACE"))

    def __init__(self, armature: BL_ArmatureObject, bone: Any, constraint: Any) -> None:
        super().__init__(armature, f"{bone.name}:{constraint.name}", constraint.path_from_id())

    @property
    def type(self) -> int:
        constraint = self._authored()
        return int(constraint.bl_rna.properties["type"].enum_items[constraint.type].value)

    @property
    def ik_flag(self) -> int:
        value = self._obj.value
        return sum(bit for name, bit in _IK_FLAGS.items() if value(f"{self._path}.{name}"))
