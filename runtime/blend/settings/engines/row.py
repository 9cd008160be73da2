"""A row of the table of engines."""

from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Row(Generic[Value]):
    """One difference between the engines. Read from an `Engine`, it gives that engine's value."""

    def __init__(self, playgraph: Value, bge: Value, upbge_02: Value, upbge_03: Value) -> None:
        self._values = playgraph, bge, upbge_02, upbge_03

    def __get__(self, engine: Any, _: Any = None) -> Value:
        value: Value = self._values[engine.column]
        return value
