"""What `start(args)` gets, from a class's `args` and the values that the user has set."""

import math
from collections import OrderedDict
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import bpy
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from ...blend.convert.temporary_ids import is_valid
from ...blend.settings.fields import as_typed

UNFIT: Any = object()
_SCALARS = (bool, int, float, str)
_VECTORS = (Vector, Color, Euler, Quaternion)


class _Arguments(OrderedDict[Any, Any]):
    """The `args` of `start`. As in UPBGE an unset data-block is absent: scripts test with `in`."""

    unset: tuple[Any, ...] = ()

    def __missing__(self, key: Any) -> None:
        if key not in self.unset:
            raise KeyError(key)


def component_arguments(defaults: Any, edited: Mapping[str, Any]) -> OrderedDict[Any, Any]:
    """Merge edits into defaults. An unfit value is dropped; one with no default is kept."""
    arguments = _Arguments()
    declared = defaults if isinstance(defaults, Mapping) else {}
    for key, default in declared.items():
        value = fitted(default, edited[key]) if key in edited else UNFIT
        value = default_value(default) if value is UNFIT else value
        if value is None and is_block_type(default):
            arguments.unset += (key,)
        else:
            arguments[key] = _copy(value, {})
    for key, value in edited.items():
        if key not in declared:
            arguments[key] = _copy(value, {})
    return arguments


def unfit_arguments(defaults: Any, edited: Mapping[str, Any]) -> list[str]:
    """The keys whose values `component_arguments` does not use."""
    declared = defaults if isinstance(defaults, Mapping) else {}
    known = (key for key in edited if key in declared)
    return [key for key in known if fitted(declared[key], edited[key]) is UNFIT]


def default_value(default: Any) -> Any:
    if isinstance(default, set | frozenset):
        return next(iter(choices_of(default)), "")
    if is_block_type(default):
        return None
    return list(default) if is_plain_vector(default) else default


def fitted(default: Any, value: Any) -> Any:
    """The value as the type of the default, or UNFIT."""
    if type(default) in _SCALARS:
        return value if type(value) is type(default) else _as_scalar(type(default), value)
    if isinstance(default, set | frozenset):
        return next((each for each in choices_of(default) if str(each) == str(value)), UNFIT)
    if is_block_type(default):
        if isinstance(value, bpy.types.ID):
            return value if isinstance(value, default) and is_valid(value) else UNFIT
        return UNFIT if isinstance(value, (*_SCALARS, *_VECTORS, list, tuple)) else value
    if isinstance(default, _VECTORS):
        if not (_is_numbers(value) and len(value) == len(default[:])):
            return UNFIT
        vector = default.copy()  # This keeps an Euler's order.
        vector[:] = value[:]
        return vector
    if is_plain_vector(default):
        if isinstance(value, _VECTORS):
            return list(map(as_typed, value[:])) if len(value[:]) == len(default) else UNFIT
        return list(value) if isinstance(value, list | tuple) else UNFIT
    return value


def choices_of(members: Any) -> list[Any]:
    """A set's members, sorted, since the order of strings in a set changes from run to run."""
    return sorted(members, key=lambda each: (0, each) if isinstance(each, Real) else (1, str(each)))


def is_block_type(default: Any) -> bool:
    return isinstance(default, type) and issubclass(default, bpy.types.ID)


def is_plain_vector(default: Any) -> bool:
    return type(default) in (list, tuple) and 2 <= len(default) <= 4 and _is_numbers(default)


def _is_numbers(value: Any) -> bool:
    return isinstance(value, (list, tuple, *_VECTORS)) and all(
        isinstance(each, Real) and not isinstance(each, bool) for each in value[:]
    )


def _as_scalar(kind: type, value: Any) -> Any:
    if kind is str or not isinstance(value, Real):
        return str(value) if kind is str and isinstance(value, str) else UNFIT
    try:
        is_whole = isinstance(value, Integral) or (math.isfinite(value) and value % 1 == 0)
        fits = kind is float or (is_whole if kind is int else float(value) in (0, 1))
        return kind(value) if fits else UNFIT
    except OverflowError:
        return UNFIT


def _copy(value: Any, copies: dict[int, Any]) -> Any:
    """Copy containers and vectors. Whatever else they hold, such as a game object, is shared."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if id(value) in copies:
        return copies[id(value)]
    if kind is tuple:
        return tuple(_copy(each, copies) for each in value)
    if not isinstance(value, (list, dict, set, Matrix, *_VECTORS)) or not hasattr(value, "copy"):
        return value
    copy = copies[id(value)] = value.copy()
    if isinstance(copy, list):
        copy[:] = [_copy(each, copies) for each in copy]
    elif isinstance(copy, dict):
        for key, each in list(copy.items()):
            copy[key] = _copy(each, copies)
    return copy
