"""`Component`, the base class of a game's own scripts."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from ..core.errors import InvalidValueError
from ..scene.objects import GameObject
from .messages import Message

if TYPE_CHECKING:
    from ..game import Game

_DEFERRED = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_PARAMETERS = {"start": ["args"], "update": ["dt"], "on_message": ["message"], "dispose": []}


class Component:
    """A script that an object runs during play. Each of `args` is a field in its panel."""

    args: ClassVar[Mapping[str, Any]] = {}
    runs_while_paused: bool = False  # Whether it is updated while its scene is paused.
    object: GameObject
    game: Game

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {getattr(self, 'object', None)}>"

    def __hash__(self) -> int:
        return hash(self.object)  # No address, so that a set has the same order in a replay.

    def start(self, args: dict[str, Any]) -> None:
        """Called once, before the first `update`, with the values that the panel shows."""

    def update(self, dt: float) -> None:
        """Called once a tick, with the length of a tick in seconds."""

    def on_message(self, message: Message) -> None:
        """Called before `update`, with each message of the last tick that is for its object."""

    def dispose(self) -> None:
        """Called once, just before its object or its scene ends."""


def new_component(kind: type[Component], obj: GameObject, game: Game) -> Component:
    component = kind.__new__(kind)
    component.object, component.game = obj, game
    component.__init__()  # type: ignore[misc]
    return component


def check_class(kind: Any) -> None:
    """Refuse a component class, native or `bge`'s, that would fail or do nothing."""
    name = kind.__name__
    if kind.args and not isinstance(kind.args, Mapping):
        raise InvalidValueError(f"{name}.args must be a dictionary, not {kind.args!r}")
    for method, parameters in _PARAMETERS.items():
        function = inspect.getattr_static(kind, method, None)
        is_native = issubclass(kind, Component)
        if not inspect.isfunction(function) or (method == "on_message" and not is_native):
            continue
        code = function.__code__
        if code.co_flags & _DEFERRED:
            raise InvalidValueError(f"{name}.{method} would never run: it is async, or has a yield")
        if (
            is_native
            and code.co_argcount <= len(parameters)
            and not code.co_flags & inspect.CO_VARARGS
        ):
            form = ", ".join(["self", *parameters])
            raise InvalidValueError(f"{name}.{method} must be written as {method}({form})")
