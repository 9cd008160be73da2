"""The state hash: a digest of a game in three parts, so that a difference can be named."""

import hashlib
import itertools
import operator
from typing import Any

import numpy as np
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from ...scene.entities.table import Entity
from ..session import Session

PARTS = "objects", "transforms", "properties"
DIGITS = 8  # For each part.
# Of what a script has stored, only so much counts, since it is read in every tick.
_MAX_DEPTH, _MAX_ITEMS = 3, 32
_ID = operator.attrgetter("id")
_PLAIN = frozenset({type(None), bool, str, bytes})
# Numbers count in steps of a millionth, since two builds of NumPy round their last digits
# differently. The steps are shifted so that no round number lies on the edge of one.
_STEPS, _SHIFT = 2.0**20, 0.3183098861837907


def state_hash(session: Session) -> str:
    parts = [hashlib.blake2b(digest_size=DIGITS // 2) for _ in PARTS]
    objects, transforms, properties = parts
    stored: list[Any] = [_plain(session.global_dict, 0)]
    for level in session.levels:
        runtime = level.runtime
        runtime.check_open()
        runtime.graph.update()
        table, nodes = runtime.table, runtime.graph.nodes
        # By id and not by slot, which is an internal detail of the graph.
        entities = sorted(map(table.by_slot.__getitem__, table.active_slots().tolist()), key=_ID)
        slots = np.fromiter((each.slot for each in entities), np.intp, len(entities))
        parents = [at if at < 0 else table.by_slot[at].id for at in nodes.parent[slots].tolist()]
        names = level.name, *(each.definition.name for each in entities)
        objects.update(_encoded("\0".join(names)))
        objects.update(np.array([[*map(_ID, entities)], parents], "<i8").tobytes())
        objects.update(table.visible[slots].tobytes())
        transforms.update(_quantised(nodes.world[slots]).tobytes())
        stored.append(_properties(entities))
    properties.update(_encoded(repr(stored)))
    return "".join(each.hexdigest() for each in parts)


def differing_parts(one: str, other: str) -> list[str]:
    spans = (slice(at * DIGITS, (at + 1) * DIGITS) for at in range(len(PARTS)))
    return [name for name, span in zip(PARTS, spans, strict=True) if one[span] != other[span]]


def _quantised(numbers: Any) -> Any:
    with np.errstate(all="ignore"):
        return np.floor(np.asarray(numbers, "<f8") * _STEPS + _SHIFT)


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _properties(entities: list[Entity]) -> list[Any]:
    """The entities' properties. Reading gives an entity its own copy, which must hash the same."""
    found = []
    for entity in entities:
        own = entity.own_properties
        if values := entity.definition.properties if own is None else own:
            found.append((entity.id, [(_plain(key, 1), _plain(values[key], 1)) for key in values]))
    return found


def _plain(value: Any, depth: int) -> Any:
    """Reduce a value to one whose `repr` holds no address, and runs no script's code."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is float or isinstance(value, np.floating):
        return (float(value) * _STEPS + _SHIFT) // 1.0
    if kind is int:
        return hex(value)  # Decimals have a limit.
    if depth < _MAX_DEPTH and kind is dict:
        pairs = itertools.islice(value.items(), _MAX_ITEMS if depth else None)
        return len(value), [(_plain(k, depth + 1), _plain(v, depth + 1)) for k, v in pairs]
    if depth < _MAX_DEPTH and kind in (list, tuple):
        return len(value), [_plain(each, depth + 1) for each in value[:_MAX_ITEMS]]
    if kind in (dict, list, tuple, set, frozenset):  # A set's order differs between runs.
        return kind.__name__, len(value)
    if kind in (Vector, Color, Euler, Quaternion, Matrix) and value.owner is None:
        # Blender 4.2 cannot iterate over a frozen matrix, but can over its copy.
        return _quantised(value.copy()).tolist() if value.is_valid else None
    if isinstance(value, np.number | np.bool_):
        return value.tobytes()
    return kind.__name__
