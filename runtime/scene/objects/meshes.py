"""Which mesh an object has."""

from typing import Any

import bpy

from ...blend.convert.linked_library import find_block
from ...core.errors import InvalidValueError, NotFoundError
from .properties import WithProperties


class WithMesh(WithProperties):
    __slots__ = ()

    @property
    def mesh(self) -> str | None:
        """The name of its mesh; None if it is not a mesh object."""
        self._check()
        definition = self._entity.definition
        if definition.type != "MESH":
            return None
        return str((self._entity.shape or definition.object.data).name)

    def replace_mesh(self, mesh: Any) -> None:
        """Give this one object any mesh of the file, or its name. Its modifiers go on applying."""
        self._check()
        if (kind := self._entity.definition.type) != "MESH":
            raise InvalidValueError(f'"{self.name}" has no mesh to replace: its type is {kind}')
        if not isinstance(mesh, str | bpy.types.Mesh):
            raise InvalidValueError(
                f'"{self.name}": a mesh must be a bpy.types.Mesh or its name, not {mesh!r:.80}'
            )
        found = find_block(self._runtime.libraries, "meshes", mesh, self._entity.definition.object)
        if found is None:
            raise NotFoundError(f'"{self.name}" cannot take {mesh!r}: the file has no such mesh')
        self._runtime.mesh_swap.set_mesh(self._entity, found)
