"""Laying bricks out in three columns, each in its running order."""

from collections import defaultdict
from typing import Any

from ..bricks import KINDS
from ..bricks.sensors import PULSES
from .callbacks import NODE_WIDTH
from .node_types import shown_fields
from .wiring import wires

_COLUMN_GAP, _GAP = 90, 30
_TOP = 400.0  # An editor opens with the origin in its middle.
# A node has no size until it is drawn, so these follow how the editor draws it.
_HEADER, _ROW = 32, 25
_ROWS_OF_TYPE = {"VECTOR": 2, "EULER": 2, "STATES": 4, "GROUPS": 2}
_PULSE_ROWS = 2


def arrange(tree: Any, nodes: list[Any]) -> None:
    """Lay the nodes out in bands: a controller with its sensors and actuators, if order allows."""
    linked = defaultdict(set)
    for start, end, _ in wires(tree):
        linked[start].add(end)
        linked[end].add(start)
    waiting = {name: [node for node in nodes if node.category == name] for name in KINDS}
    top = _TOP
    for controller in list(waiting["CONTROLLER"]):
        wanted = {controller} | {n for n in linked[controller] if n.category != "CONTROLLER"}
        counts = {name: _count_to_last(each, wanted) for name, each in waiting.items()}
        top = _place_band({name: waiting[name][:count] for name, count in counts.items()}, top)
        waiting = {name: waiting[name][count:] for name, count in counts.items()}
    _place_band(waiting, top)


def _count_to_last(nodes: list[Any], wanted: set[Any]) -> int:
    return max((count for count, node in enumerate(nodes, 1) if node in wanted), default=0)


def _place_band(columns: dict[str, list[Any]], top: float) -> float:
    """Place a band's nodes, and return the top of the next band."""
    bottom = top
    for column, nodes in enumerate(columns.values()):
        y = top
        for node in nodes:
            node.location = (column - 1.5) * (NODE_WIDTH + _COLUMN_GAP), y
            y -= _height(node) + _GAP
        bottom = min(bottom, y)
    return bottom


def _height(node: Any) -> float:
    if node.hide:
        return _HEADER
    rows = len(node.inputs) + len(node.outputs) + (1 if node.kind else 2)
    fields = shown_fields(node) if node.kind else {}
    if node.category == "SENSOR" and node.kind:
        rows += _PULSE_ROWS - len(PULSES)
    for name, field in fields.items():
        is_beside_another = name == "priority" and node.category == "CONTROLLER"
        is_beside_another |= name.startswith("local_") and name.removeprefix("local_") in fields
        rows += 0 if is_beside_another else _ROWS_OF_TYPE.get(field.type, 1)
    return _HEADER + rows * _ROW
