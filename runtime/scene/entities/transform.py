"""One object's position, rotation and scale, in its own space and in the world's.

Scripts alternate reads and writes for thousands of objects a tick. Updating the graph for each read
would take time in proportion to the scene, so a read computes just what it needs.
"""

from collections.abc import Sequence
from math import hypot
from struct import Struct

from ...core.errors import NotFiniteError
from ...core.graph import editing
from ...core.graph.channels import fit_channels
from ...core.kernels.transforms import NONE, SOLVED
from ...core.maths import scalar_matrix
from ...core.maths.channels import CHANNEL_COUNT, DELTA_LOCATION, DELTA_SCALE, SCALE, SHEAR
from ...core.maths.rotations import quaternion_product
from ...core.maths.scalar_matrix import IDENTITY, Affine, affine_product, inverted, transform_point
from ...core.maths.scalar_rotation import (
    Quat,
    Triple,
    add_to_euler,
    conjugate,
    from_euler,
    read_rotation,
    rotated,
    write_rotation,
)
from .parent_space import ParentSpace, read_location_and_delta
from .table import Entity, EntityTable

_write_three = Struct("3d").pack_into
_read_delta = Struct(f"{8 * DELTA_LOCATION}x3d").unpack_from
_LARGEST = 3.4e38  # Of a float32.


class Transform(ParentSpace):
    """Reads and writes one entity's transform. Local values are the channels with their deltas.

    The world rotation is the frame's times the local one, so no rotation ever touches the scale.
    """

    __slots__ = ("_at", "_bytes", "_generation", "_is_driven", "_nodes", "_plain_in")

    def __init__(self, table: EntityTable, entity: Entity) -> None:
        super().__init__(table, entity)
        self._generation = entity.generation
        self._at = self._slot * CHANNEL_COUNT  # Where its channels start.
        self._bytes = 8 * self._at
        self._is_driven = self._has_driver(self._slot)
        # The structure in which it was found alive, with no frame and no driver. While that lasts,
        # one comparison stands for all the checks.
        self._nodes, self._plain_in = self._graph.nodes, object()

    def local_position(self) -> Triple:
        self._prepare()
        x, y, z, dx, dy, dz = read_location_and_delta(self._cells.channels, self._bytes)
        return x + dx, y + dy, z + dz

    def set_local_position(self, position: Sequence[float]) -> None:
        self.set_world_position(position, is_local=True)

    def world_position(self) -> Triple:
        if self._plain_in is self._nodes.structure:
            x, y, z, dx, dy, dz = read_location_and_delta(self._cells.channels, self._bytes)
            return x + dx, y + dy, z + dz
        position = self.local_position()
        if self._cells.flags[self._slot] & SOLVED:
            return transform_point(self.world_matrix(), 0.0, 0.0, 0.0)
        return transform_point(self._frame(self._slot), *position)

    def set_world_position(self, position: Sequence[float], is_local: bool = False) -> None:
        x, y, z = position
        if self._plain_in is not self._nodes.structure:
            self._prepare()
            if not is_local and (frame := self._frame(self._slot)) is not IDENTITY:
                x, y, z = transform_point(inverted(frame), x, y, z)
        if not hypot(x, y, z) < _LARGEST:
            self._require_finite("position", (x, y, z))
        channels = self._cells.channels
        dx, dy, dz = _read_delta(channels, self._bytes)
        _write_three(channels, self._bytes, x - dx, y - dy, z - dz)
        self._graph.schedule_one(self._slot)

    def move(self, step: Sequence[float], along_own_axes: bool) -> None:
        """Translate by world units, whatever the scale of it or its parents."""
        (x, y, z), frame = self.local_position(), self._frame(self._slot)
        if along_own_axes:
            rotation = self.local_rotation() if frame is IDENTITY else self.world_rotation()
            step = rotated(rotation, step)
        if frame is not IDENTITY:
            a, b, c, _, e, f, g, _, i, j, k, _ = inverted(frame)
            step = transform_point((a, b, c, 0.0, e, f, g, 0.0, i, j, k, 0.0), *step)
        self.set_world_position((x + step[0], y + step[1], z + step[2]), True)

    def local_rotation(self) -> Quat:
        self._prepare()
        return read_rotation(self._cells.channels, self._at, self._cells.rotation_mode[self._slot])

    def set_local_rotation(self, quat: Quat) -> None:
        self._prepare()
        write_rotation(self._cells.channels, self._at, self._cells.rotation_mode[self._slot], quat)
        self._graph.schedule_one(self._slot)

    def world_rotation(self) -> Quat:
        rotation = self.local_rotation()
        if self._cells.flags[self._slot] & SOLVED:
            world = self.world_matrix()
            signs = scalar_matrix.scale_signs(world, self.local_scale())
            return scalar_matrix.nearest_rotation(world, signs)
        above = self._frame_rotation()
        return quaternion_product(above, rotation) if above else rotation

    def set_world_rotation(self, quat: Quat) -> None:
        self._prepare()
        above = self._frame_rotation()
        self.set_local_rotation(quaternion_product(conjugate(above), quat) if above else quat)

    def rotate(self, angles: Sequence[float], about_own_axes: bool) -> None:
        """Rotate by XYZ Euler angles."""
        self._prepare()
        channels, mode = self._cells.channels, self._cells.rotation_mode[self._slot]
        above = None if about_own_axes else self._frame_rotation()
        if above or not add_to_euler(channels, self._at, mode, angles, about_own_axes):
            by, quat = from_euler(angles), read_rotation(channels, self._at, mode)
            if above:
                by = quaternion_product(conjugate(above), quaternion_product(by, above))
            quat = quaternion_product(quat, by) if about_own_axes else quaternion_product(by, quat)
            write_rotation(channels, self._at, mode, quat)
        self._graph.schedule_one(self._slot)

    def local_scale(self) -> Triple:
        self._prepare()
        return self._scale_of(self._slot)

    def set_local_scale(self, scale: Sequence[float]) -> None:
        self._prepare()
        self._require_finite("scale", scale)
        channels = self._cells.channels
        for at, factor in enumerate(scale, self._at):
            if factor and not channels[at + DELTA_SCALE]:
                channels[at + DELTA_SCALE] = 1.0
            channels[at + SCALE] = factor / (channels[at + DELTA_SCALE] or 1.0)
        self._graph.schedule_one(self._slot)

    def world_scale(self) -> Triple:
        """The lengths of its axes, with the signs of its own scale and of a mirrored frame."""
        scale = self.local_scale()
        if self._cells.flags[self._slot] & SOLVED:
            world = self.world_matrix()
            a, b, c = scalar_matrix.scale_signs(world, scale)
            scale = scalar_matrix.axis_lengths(world)
        else:
            a, b, c = self._frame_scale()
        return scale[0] * a, scale[1] * b, scale[2] * c

    def set_world_scale(self, scale: Sequence[float]) -> None:
        self._prepare()
        pairs = zip(scale, self._frame_scale(), strict=True)
        self.set_local_scale([wanted / (factor or 1.0) for wanted, factor in pairs])

    def local_matrix(self) -> Affine:
        self._prepare()
        return self._basis(self._slot)

    def set_local_matrix(self, matrix: Affine) -> None:
        """Decompose a matrix into its channels. The scale keeps its signs if it can."""
        signs = scalar_matrix.scale_signs(matrix, self.local_scale())
        self._require_finite("transform", matrix)
        if rotation := scalar_matrix.unsheared_rotation(matrix, signs):
            _write_three(self._cells.channels, 8 * (self._at + SHEAR), 0.0, 0.0, 0.0)
            x, y, z = scalar_matrix.axis_lengths(matrix)
            self.set_local_scale((x * signs[0], y * signs[1], z * signs[2]))
            self.set_local_rotation(rotation)
            self.set_local_position(matrix[3::4])
        else:
            row, mode = self._graph.nodes.channels[self._slot], self._cells.rotation_mode
            fit_channels(row, mode[self._slot], scalar_matrix.array_of(matrix))
            self._graph.schedule_one(self._slot)

    def world_matrix(self) -> Affine:
        self._prepare()
        if self._cells.flags[self._slot] & SOLVED:
            return self._solved_world()
        frame, basis = self._frame(self._slot), self._basis(self._slot)
        return basis if frame is IDENTITY else affine_product(frame, basis)

    def set_world_matrix(self, matrix: Affine) -> None:
        self._prepare()
        frame = self._frame(self._slot)
        local = matrix if frame is IDENTITY else affine_product(inverted(frame), matrix)
        self.set_local_matrix(local)

    def slow_offset(self) -> float:
        self._prepare()
        return self._graph.slow.offset_of(self._slot)

    def set_slow_offset(self, offset: float) -> None:
        """Make it a slow child, or with 0 a normal one. A slow one goes on from where it is."""
        self._prepare()
        graph, slot = self._graph, self._slot
        if offset and graph.slow.offset_of(slot):
            graph.slow.set_offset(slot, offset)
        else:
            graph.slow.remove(slot)
            graph.schedule_one(slot)
            editing.make_slow(graph, slot, offset)

    def _prepare(self) -> None:
        if self._plain_in is self._nodes.structure:
            return
        cells, slot = self._cells, self._slot
        if cells.generation[slot] != self._generation or self._graph.closed:
            self._table.slot_of(self._entity)  # Raises.
        if self._is_driven:
            self._graph.update()
        elif cells.parent[slot] == NONE and not cells.flags[slot]:
            self._plain_in = self._nodes.structure

    def _require_finite(self, what: str, numbers: Sequence[float]) -> None:
        if not hypot(*numbers) < _LARGEST:
            name = self._entity.definition.name
            raise NotFiniteError(f'"{name}": its {what} must not be NaN or infinite')

    def _frame_rotation(self) -> Quat | None:
        frame = self._frame(self._slot)
        if frame is IDENTITY:
            return None
        return scalar_matrix.nearest_rotation(frame, self._mirror_signs(frame))

    def _frame_scale(self) -> Triple:
        """The length that the frame gives a unit along each of the object's axes."""
        frame = self._frame(self._slot)
        if frame is IDENTITY:
            return 1.0, 1.0, 1.0
        unscaled = self._basis(self._slot, (1.0, 1.0, 1.0))
        x, y, z = scalar_matrix.axis_lengths(affine_product(frame, unscaled))
        a, b, c = self._mirror_signs(frame)
        return x * a, y * b, z * c
