"""A RayScene as one number. Numba takes longer to unpack ten arrays than to trace a ray."""

from typing import Any, NamedTuple

import numpy as np
from numba import carray, intp, njit, types  # type: ignore[attr-defined]
from numba.extending import intrinsic

from ...arrays import Floats, Ints
from ..spatial import STACK_DEPTH, WIDTH, RayScene

_ANY_LENGTH = 1 << 40  # No kernel asks for the length of these arrays.
_F32, _F64, _I32, _I64 = np.float32, np.float64, np.int32, np.int64
_DTYPES = _F32, None, _I32, _F64, _I64, _I64, _F32, _F32, _I32  # Of a RayScene's fields.


class Workspace(NamedTuple):
    """One thread's table of addresses. It keeps their arrays alive, so it must outlast its use."""

    address: int
    held: tuple[Any, ...]


def workspace_for(scene: RayScene) -> Workspace:
    # The waiting nodes of both levels, the distances at which the ray enters them, and of a node's.
    arrays = *scene, np.empty(2 * STACK_DEPTH, np.int64), np.empty(2 * STACK_DEPTH), np.empty(WIDTH)
    for array, kind in zip(scene, _DTYPES, strict=True):
        if kind and not (array.dtype == kind and array.flags.c_contiguous):  # type: ignore[attr-defined]
            raise TypeError(f"A ray kernel cannot read an array of {array!r}")
    table = np.array([_address(each) if isinstance(each, np.ndarray) else each for each in arrays])
    return Workspace(_address(table), (table, arrays))


def _address(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


def _define_pointer(_typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))

    return types.voidptr(intp), generate


_pointer: Any = intrinsic(_define_pointer)
_view: Any = carray


@njit(cache=True, forceinline=True)
def scene_at(address: int) -> Any:
    """The fields of the RayScene."""
    table = _view(_pointer(address), 12, np.int64)
    return (
        _view(_pointer(table[0]), (_ANY_LENGTH, 6, WIDTH), np.float32),
        table[1],
        _view(_pointer(table[2]), (_ANY_LENGTH, 2), np.int32),
        _view(_pointer(table[3]), (_ANY_LENGTH, 4, 3), np.float64),
        _view(_pointer(table[4]), _ANY_LENGTH, np.int64),
        _view(_pointer(table[5]), (_ANY_LENGTH, 4), np.int64),
        _view(_pointer(table[6]), (_ANY_LENGTH, 6, WIDTH), np.float32),
        _view(_pointer(table[7]), (_ANY_LENGTH, 3, 3), np.float32),
        _view(_pointer(table[8]), (_ANY_LENGTH, 2), np.int32),
    )


@njit(cache=True, forceinline=True)
def stack_at(address: int) -> tuple[Ints, Floats, Floats]:
    table = _view(_pointer(address), 12, np.int64)
    return (
        _view(_pointer(table[9]), 2 * STACK_DEPTH, np.int64),
        _view(_pointer(table[10]), 2 * STACK_DEPTH, np.float64),
        _view(_pointer(table[11]), WIDTH, np.float64),
    )
