"""Controllers: each turns its actuators on or off when one of its sensors fires."""

from collections.abc import Callable
from typing import Any, ClassVar

from ...core.errors import InvalidValueError, NotFoundError, PlaygraphError
from ...session.scripts.runner import SCRIPT_EXCEPTIONS
from ..bge.arguments import parameters_of
from ..bge.lists import EXP_ListValue
from .actuator import SCA_IActuator
from .attributes import Numbered, Setting
from .brick import SCA_ILogicBrick
from .constants import PYTHON_MODES
from .expression import parse
from .sensor import SCA_ISensor


class SCA_IController(SCA_ILogicBrick):
    """The base of controllers."""

    useHighPriority = Setting("priority")

    _CATEGORY = "CONTROLLER"
    _IS_GATE: ClassVar[bool] = True  # It goes by its sensors alone.

    def _prepare(self) -> None:
        self._sensors: list[SCA_ISensor] = []
        self._actuators: list[SCA_IActuator] = []
        self._fired_by: list[SCA_ISensor] = []  # In this tick.
        self._is_on = False  # Whether its state is.
        self._is_new = False  # It has not run since its state came on.

    @property
    def state(self) -> int:
        return int(1 << self._settings.state - 1)

    @property
    def sensors(self) -> EXP_ListValue:
        self._owner.link()
        return EXP_ListValue(self._sensors)

    @property
    def actuators(self) -> EXP_ListValue:
        self._owner.link()
        return EXP_ListValue(self._actuators)

    def _goes_first(self) -> bool:
        return bool(self._settings.priority)

    def _on_changed(self) -> None:
        self._rerank()

    def _switch(self, is_on: bool) -> None:
        if is_on != self._is_on:
            self._is_on = self._is_new = is_on
            linked: list[Any] = [*self._sensors, *self._actuators]
            for brick in linked:
                (brick._link if is_on else brick._unlink)(self)

    def _drop(self, brick: Any) -> None:
        """Unlink a sensor or an actuator whose object has ended."""
        for linked in (self._sensors, self._actuators):
            if brick in linked:
                linked.remove(brick)
                if self._is_on:
                    brick._unlink(self)

    def _is_idempotent(self) -> bool:
        """Whether running it again, with its one sensor as it is, would change nothing."""
        if not (self._IS_GATE and len(self._sensors) == 1):
            return False
        return all(a._IGNORES_REPEATS and len(a._controllers) == 1 for a in self._actuators)

    def _run(self) -> None:
        is_on = self._decide()
        for actuator in self._actuators:
            actuator._signal(is_on)

    def _decide(self) -> bool:
        raise NotImplementedError


class SCA_ANDController(SCA_IController, kind="AND"):
    """On when all of its sensors are true."""

    def _decide(self) -> bool:
        for sensor in self._sensors:  # noqa: SIM110 (a third of the time of `all`)
            if not sensor._is_true:
                return False
        return True


def _add_gate(kind: str, test: Callable[[int, int], bool]) -> None:
    """Make a logic gate's class. `test` takes how many sensors are true, and how many there are."""

    def decide(self: SCA_IController) -> bool:
        return test(sum(each._is_true for each in self._sensors), len(self._sensors))

    type(f"SCA_{kind}Controller", (SCA_IController,), {"_decide": decide}, kind=kind)


_add_gate("OR", lambda true, count: true > 0)
_add_gate("NAND", lambda true, count: true < count)
_add_gate("NOR", lambda true, count: true == 0)
_add_gate("XOR", lambda true, count: true == 1)
_add_gate("XNOR", lambda true, count: true != 1)


class SCA_ExpressionController(SCA_IController, kind="EXPRESSION"):
    """On when an expression of its sensors and its object's properties is true."""

    expression = Setting("expression")

    _IS_GATE = False

    def _decide(self) -> bool:
        try:
            result = parse(self._settings.expression, self._bricks.engine)(self._value_of)
        except PlaygraphError as error:
            self._report(f"is off, since its expression cannot be worked out: {error}")
            return False
        return isinstance(result, int | float | str) and bool(result)

    def _value_of(self, name: str) -> Any:
        for sensor in self._sensors:
            if sensor.name == name:
                return sensor._is_true
        if name not in self._owner.obj:
            raise NotFoundError(f"{name} is neither one of its sensors nor a property")
        return self._owner.obj[name]


class SCA_PythonController(SCA_IController, kind="PYTHON"):
    """Runs a script. As in BGE, one that has raised an error runs again when it is next fired."""

    mode = Numbered("mode", PYTHON_MODES)

    _IS_GATE = False
    _source: str | None = None  # What a script has given it in place of its text.
    _call: Any = None

    @property
    def script(self) -> str:
        own = self._settings
        if own.mode == "MODULE":
            return str(own.function)
        if self._source is not None:
            return self._source
        return own.text.as_string() if own.text else ""

    @script.setter
    def script(self, script: str) -> None:
        if self._settings.mode == "MODULE":
            Setting("function").__set__(self, script)
        elif isinstance(script, str):
            self._source, self._call = script, None
        else:
            owner = self._owner.obj.name
            raise InvalidValueError(f'"{owner}": a script is a string, not {script!r}')

    def activate(self, actuator: Any) -> None:
        self._linked(actuator)._signal(True)

    def deactivate(self, actuator: Any) -> None:
        self._linked(actuator)._signal(False)

    def _linked(self, given: Any) -> SCA_IActuator:
        for actuator in self._actuators:
            if actuator is given or actuator.name == given:
                return actuator
        owner = self._owner.obj.name
        raise NotFoundError(f'"{owner}": the controller "{self.name}" has no actuator {given!r}')

    def _on_changed(self) -> None:
        super()._on_changed()
        self._call = None

    def _run(self) -> None:
        bricks = self._bricks
        if not bricks.level.session.allows_scripts:
            return
        runner = bricks.enter_scripts()
        bricks.api.adapter.controller = self
        try:
            if self._call is None:
                self._call = lambda: None  # So that one that cannot be loaded is tried only once.
                self._call = self._load(runner.modules)
            self._call()
        except SCRIPT_EXCEPTIONS as error:
            runner.report(self._owner.entity.definition.name, self.name, error)
        finally:
            bricks.api.adapter.controller = None

    def _load(self, modules: Any) -> Any:
        own = self._settings
        if own.mode == "MODULE" and own.function.strip():
            function = modules.load_function(own.function)
            takes_controller = any(p.kind < p.VAR_POSITIONAL for p in parameters_of(function))
            return (lambda: function(self)) if takes_controller else function
        if own.mode == "SCRIPT" and (own.text or self._source is not None):
            return modules.load_script(own.text if self._source is None else self._source)
        self._report("has no script")
        return lambda: None
