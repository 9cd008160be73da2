"""The base class of components."""

import inspect
from collections import OrderedDict
from typing import Any, ClassVar

from ...core.errors import InvalidValueError
from ...session.component import check_class
from ...session.scripts.names import NOT_A_COMPONENT
from .game_object import KX_GameObject
from .values import Computed, logger_members


class KX_PythonComponent:
    """A script that is attached to a game object."""

    args: ClassVar[Any] = OrderedDict()
    object: KX_GameObject
    _bge_hash = 0

    name = Computed(lambda self: type(self).__name__)
    invalid = Computed(lambda self: self.object.invalid)
    loggerName, logger = logger_members(lambda self: self.object.name)

    def __init__(self, owner: Any = None) -> None:
        pass

    def __repr__(self) -> str:
        return type(self).__name__

    def __hash__(self) -> int:
        return self._bge_hash  # Its object's, so that a set has the same order in a replay.

    def start(self, args: Any) -> None:
        """Called once, before its first `update`."""

    def update(self) -> None:
        """Called once a tick."""

    def dispose(self) -> None:
        """Called once, just before its object or its scene ends."""


def new_component(kind: Any, owner: KX_GameObject) -> Any:
    if issubclass(kind, KX_GameObject):
        return _take_over(kind, owner)
    if not issubclass(kind, KX_PythonComponent):
        raise InvalidValueError(f"{kind.__name__} {NOT_A_COMPONENT}")
    check_class(kind)
    component: Any = kind.__new__(kind)
    component.object, component._bge_hash = owner, owner._bge_entity.id
    if kind.__init__ is not KX_PythonComponent.__init__:
        # Releases of UPBGE differ in whether it is given the object.
        takes_owner = len(inspect.signature(component.__init__).parameters) > 0
        component.__init__(*[owner] * takes_owner)
    return component


def _take_over(kind: Any, owner: KX_GameObject) -> Any:
    """UPBGE's own class for an object, which is started and updated as a component is."""
    for name in ("args", "start", "update", "dispose"):
        if not hasattr(kind, name):
            setattr(kind, name, getattr(KX_PythonComponent, name))
    instance = kind.__new__(kind, owner)
    instance.__init__()
    return instance
