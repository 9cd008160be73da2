"""Keeps a stored component's fields in sync with its script's `args`."""

from typing import Any

from mathutils import Euler, Quaternion, Vector

from ...blend.settings.component_properties import FIELDS
from ...blend.settings.components import kind_of, read_argument, write_argument
from ...core.checks import LARGEST
from .arguments import UNFIT, default_value, fitted, is_block_type, is_plain_vector
from .evaluation import Unreadable
from .reading import Description


def is_in_step(component: Any, description: Description) -> bool:
    wanted = _storable(description)
    if component.args.keys()[: len(wanted)] != list(wanted):
        return False
    if any(_is_stale(each, description) for each in component.args[len(wanted) :]):
        return False
    return all(map(_is_in_step, component.args, wanted.values()))


def reload_fields(component: Any, description: Description) -> list[str]:
    """Sync the fields, unless the script is faulty. Returns the keys whose edits were lost."""
    if description.problem:
        return []
    stored, wanted, lost = component.args, _storable(description), []
    for index, (key, default) in enumerate(wanted.items()):
        if stored.find(key) < 0:
            stored.add().name = key
        if stored.find(key) != index:
            stored.move(stored.find(key), index)
        argument = stored[index]
        if not _is_in_step(argument, default):
            value = fitted(default, read_argument(argument)) if argument.is_edited else UNFIT
            if value is UNFIT:
                lost += [key] * argument.is_edited
                reset_field(argument, default)
            else:
                write_argument(argument, *_field(default, value))
    for index in reversed(range(len(wanted), len(stored))):
        if _is_stale(stored[index], description):
            lost += [stored[index].name] * stored[index].is_edited
            stored.remove(index)
    return lost


def reset_field(argument: Any, default: Any) -> None:
    kind, value = _default_field(default)
    write_argument(argument, kind, value)
    if isinstance(value, Unreadable):
        argument.text = value.source
    argument.is_edited = False


def _storable(description: Description) -> dict[str, Any]:
    return {key: each for key, each in description.args.items() if key and kind_of(key) == "STRING"}


def _is_stale(argument: Any, description: Description) -> bool:
    """Whether to drop a field not found in the script, which may yet have it when it runs."""
    return description.is_complete or not argument.is_edited


def _is_in_step(argument: Any, default: Any) -> bool:
    if argument.is_edited:
        value = fitted(default, read_argument(argument))
        if isinstance(default, Unreadable) or value is UNFIT:
            return value is not UNFIT
        return bool(argument.kind in ("LITERAL", _field(default, value)[0]))
    kind, value = _default_field(default)
    if argument.kind != kind:
        return False
    shown = read_argument(argument) if kind == "DATA_BLOCK" else getattr(argument, FIELDS[kind])
    if kind == "LITERAL":
        return bool(shown == (value.source if isinstance(value, Unreadable) else repr(value)))
    if kind in ("FLOAT", "COLOR") or kind.startswith("VECTOR"):  # Compared in single precision.
        ours, theirs = ((each, 0) if kind == "FLOAT" else each[:] for each in (shown, value))
        return bool(Vector(ours)[:] == Vector(theirs)[:])
    return bool(shown == value)


def _default_field(default: Any) -> tuple[str, Any]:
    if isinstance(default, Unreadable):
        return "LITERAL", default
    return _field(default, default_value(default))


def _field(default: Any, value: Any) -> tuple[str, Any]:
    """The kind of field that suits the default, and the value as that field takes it."""
    if isinstance(default, set | frozenset) and kind_of(str(value)) == "STRING":
        return "CHOICE", str(value)
    if is_block_type(default):
        return "DATA_BLOCK", value
    if isinstance(default, float) and abs(value) < LARGEST:
        return "FLOAT", value
    is_vector = isinstance(default, Vector | Euler | Quaternion) or is_plain_vector(default)
    if is_vector and is_plain_vector(numbers := value[:]):
        if all(abs(each) < LARGEST for each in numbers):
            return f"VECTOR_{len(numbers)}", numbers
        return "LITERAL", numbers
    return kind_of(value) or "LITERAL", value
