"""The parts of a play copy that would give it away, as subclasses of Blender's own types.

Blender knows a material by the copy's name, and never evaluates the copy's pose.
"""

from collections.abc import Iterator
from typing import Any

import bpy
from mathutils import Matrix, Vector

from ..copies.play_copies import play_copy_of

_types: Any = bpy.types  # Their stubs lack the constructor that wraps an existing struct.


class ByName(_types.bpy_prop_collection):  # type: ignore[misc]
    """A list whose members are found by the names that scripts see."""

    __slots__ = ()

    @staticmethod
    def _wrap(member: Any) -> Any:
        return member

    def __iter__(self) -> Iterator[Any]:
        return map(self._wrap, self.values())

    def __contains__(self, key: Any) -> bool:
        return self.find(key) >= 0

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(self.find(key) if isinstance(key, str) and key in self else key)
        return list(map(self._wrap, found)) if isinstance(key, slice) else self._wrap(found)

    def find(self, key: str) -> int:
        if (index := super().find(key)) < 0:
            index = next((at for at, each in enumerate(self) if each and each.name == key), -1)
        return int(index)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def keys(self) -> list[str]:
        return [each.name for each in self if each]

    def items(self) -> list[tuple[str, Any]]:
        return [(each.name, each) for each in self if each]


class _Slot(_types.MaterialSlot):  # type: ignore[misc]
    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        if name == "name":
            return self.material.name if self.material else ""
        return super().__getattribute__(name)


class Slots(ByName):
    __slots__ = ()

    _wrap = _Slot


class _Bone(_types.PoseBone):  # type: ignore[misc]
    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        if name in ("matrix", "head", "tail"):
            matrix = _matrix(self)
            if name == "matrix":
                return matrix
            return matrix @ Vector((0.0, self.bone.length * (name == "tail"), 0.0))
        found = super().__getattribute__(name)
        return found and _Bone(found) if name == "parent" else found

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "matrix":
            above = {}
            if parent := self.parent:
                above = {"parent_matrix": parent.matrix}
                above["parent_matrix_local"] = parent.bone.matrix_local
            rest = self.bone.matrix_local
            name, value = "matrix_basis", self.bone.convert_local_to_pose(
                value, rest, invert=True, **above
            )  # fmt: skip
        super().__setattr__(name, value)


class _Bones(ByName):
    __slots__ = ()

    _wrap = _Bone


class Pose(_types.Pose):  # type: ignore[misc]
    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        found = super().__getattribute__(name)
        return _Bones(found) if name == "bones" else found


def _matrix(bone: Any) -> Matrix:
    owner: Any = play_copy_of(bone.id_data)
    return owner.bone_matrix(bone.name)  # type: ignore[no-any-return]
