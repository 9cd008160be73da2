"""An armature's pose bones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from mathutils import Euler, Matrix, Quaternion, Vector

from ...blend.convert.rigs import BONE_CHANNELS, bone_path
from ...core.arrays import Floats
from ...core.errors import InvalidValueError, NotFoundError
from .transform_values import T, TransformValue
from .write_through import bound

if TYPE_CHECKING:
    from .game_object import GameObject


def _channel(name: str, kind: type[T]) -> TransformValue[T]:
    def write(bone: PoseBone, value: Any) -> None:
        bone._armature.set_value(f"{bone._path}.{name}", value)

    def read(bone: PoseBone) -> Any:
        order = (bone.rotation_mode,) if kind is Euler and len(bone.rotation_mode) == 3 else ()
        path = f"{bone._path}.{name}"
        return bound(kind, lambda: bone._armature.value(path), lambda new: write(bone, new), *order)

    return property(read, write)


class PoseBone:
    """A pose bone, as in bpy. A value that is set stays, over any action, until `release`."""

    __slots__ = ("_armature", "_path", "name")

    location = _channel("location", Vector)
    rotation_quaternion = _channel("rotation_quaternion", Quaternion)
    rotation_euler = _channel("rotation_euler", Euler)
    rotation_axis_angle = _channel("rotation_axis_angle", Vector)
    scale = _channel("scale", Vector)

    def __init__(self, armature: GameObject, name: str) -> None:
        self._armature, self.name = armature, name
        self._path = bone_path(name)

    def __repr__(self) -> str:
        return f"<PoseBone {self.name!r} of {self._armature.name!r}>"

    @property
    def rotation_mode(self) -> str:
        """Which of the three rotations counts."""
        return str(self._armature.value(f"{self._path}.rotation_mode"))

    @property
    def matrix(self) -> Matrix:
        """Its pose in the armature's space, after constraints and IK."""
        return bound(Matrix, lambda: self._pose().tolist(), self._refuse)

    @property
    def matrix_world(self) -> Matrix:
        armature = self._armature
        return bound(Matrix, lambda: (armature.node.world @ self._pose()).tolist(), self._refuse)

    def _pose(self) -> Floats:
        armature = self._armature
        armature._slot()
        return armature._runtime.poses.bone_matrix(armature._entity, self.name)

    def _refuse(self, _: Any) -> None:
        raise InvalidValueError(
            f'"{self._armature.name}": the matrices of "{self.name}" are results; '
            "set its location, rotation or scale"
        )

    def release(self) -> None:
        for name in BONE_CHANNELS:
            self._armature.release(f"{self._path}.{name}")


class Bones(Mapping[str, PoseBone]):
    """An object's pose bones by name; empty for anything but an armature."""

    def __init__(self, armature: GameObject) -> None:
        self._armature = armature

    @property
    def _bones(self) -> Any:
        """The bones, never kept: Blender does not notice a collection that outlives its file."""
        armature = self._armature
        return armature._entity.definition.object.data.bones if armature.type == "ARMATURE" else {}

    def __getitem__(self, name: str) -> PoseBone:
        if not (isinstance(name, str) and name in self._bones):
            raise NotFoundError(f'"{self._armature.name}" has no bone "{name}"')
        return PoseBone(self._armature, name)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._bones.keys()))

    def __len__(self) -> int:
        return len(self._bones)
