"""The actuators that change a property or send a message."""

import copy
import math
import random
from typing import Any

from ...core.errors import InvalidValueError, NotFoundError, PlaygraphError
from .actuator import SCA_IActuator
from .attributes import Numbered, Setting
from .constants import DISTRIBUTIONS, PROPERTY_CHANGES
from .expression import add, parse
from .properties import as_number, as_text, assign

_LARGEST_COUNTED_MEAN = 500.0  # Beyond it, exp(-mean) nears zero and the normal curve is as good.


class SCA_PropertyActuator(SCA_IActuator, kind="PROPERTY"):
    """Assigns, adds to, copies or toggles a property."""

    mode = Numbered("mode", PROPERTY_CHANGES)
    propName, value = Setting("property"), Setting("value")

    def _update(self, signal: bool | None) -> bool:
        own, obj = self._settings, self._owner.obj
        if not own.property:
            self._report("has no property")
        elif own.mode == "LEVEL":
            assign(obj, own.property, bool(signal))
        elif signal:
            self._act()
        return False

    def _act(self) -> None:
        own, obj, style = self._settings, self._owner.obj, self._bricks.engine.float_format
        if own.mode == "TOGGLE":
            assign(obj, own.property, not as_number(obj.get(own.property, False)))
        elif own.mode == "ASSIGN":
            assign(obj, own.property, self._result(), style)
        elif own.mode == "ADD":
            assign(obj, own.property, add(obj[own.property], self._result(), style))
        elif (other := self._needed_target()) is not None:
            value = other[own.value]
            obj[own.property] = copy.copy(value) if isinstance(value, list | dict) else value

    def _result(self) -> Any:
        """Its expression's value. For a text property, an invalid one is taken as it is typed."""
        own = self._settings
        try:
            return parse(own.value, self._bricks.engine)(self._value_of)
        except PlaygraphError as error:
            if isinstance(self._owner.obj.get(own.property), str):
                return own.value
            raise InvalidValueError(f"its value cannot be worked out: {error}") from None

    def _value_of(self, name: str) -> Any:
        if name not in self._owner.obj:
            raise NotFoundError(f"{name} is not a property")
        return self._owner.obj[name]


def _distribution(mode: str) -> Any:
    def choose(self: "SCA_RandomActuator", *parameters: float) -> None:
        for field, value in zip(("first", "second"), parameters, strict=False):
            Setting(field).__set__(self, float(value))
        self._settings.mode = mode

    return choose


class SCA_RandomActuator(SCA_IActuator, kind="RANDOM"):
    """Puts a random value into a property."""

    seed, propName = Setting("seed"), Setting("property")
    para1, para2 = Setting("first"), Setting("second")
    distribution = Numbered("mode", DISTRIBUTIONS)

    setBoolConst, setBoolUniform = _distribution("BOOL_CONSTANT"), _distribution("BOOL_UNIFORM")
    setBoolBernouilli = _distribution("BOOL_BERNOULLI")
    setIntConst, setIntUniform = _distribution("INT_CONSTANT"), _distribution("INT_UNIFORM")
    setIntPoisson, setFloatConst = _distribution("INT_POISSON"), _distribution("FLOAT_CONSTANT")
    setFloatUniform, setFloatNormal = _distribution("FLOAT_UNIFORM"), _distribution("FLOAT_NORMAL")
    setFloatNegativeExponential = _distribution("FLOAT_EXPONENTIAL")

    def _act(self) -> None:
        own = self._settings
        if own.property:
            drawn = _draw(self._bricks.rng_of(self), own.mode, own.first, own.second)
            assign(self._owner.obj, own.property, drawn, self._bricks.engine.float_format)
        else:
            self._report("has no property")


def _draw(rng: random.Random, mode: str, first: float, second: float) -> Any:
    """A random value, from `random()` alone: Python promises to keep only that one's numbers."""
    chance = rng.random()
    match mode:
        case "BOOL_UNIFORM" | "BOOL_BERNOULLI":
            return chance < (0.5 if mode == "BOOL_UNIFORM" else first)
        case "INT_UNIFORM":
            low, high = sorted((round(first), round(second)))
            return low + int(chance * (high - low + 1))
        case "INT_POISSON" if first > _LARGEST_COUNTED_MEAN:
            return round(_draw(rng, "FLOAT_NORMAL", first, math.sqrt(first)))
        case "INT_POISSON":
            count, limit = 0, math.exp(-max(first, 0.0))
            while chance > limit:
                count, chance = count + 1, chance * rng.random()
            return count
        case "FLOAT_UNIFORM":
            return first + chance * (second - first)
        case "FLOAT_NORMAL":  # Box and Muller, 1958.
            radius = math.sqrt(-2.0 * math.log1p(-chance))
            return first + second * radius * math.cos(math.tau * rng.random())
        case "FLOAT_EXPONENTIAL":
            return -first * math.log1p(-chance)
    return bool(first) if mode == "BOOL_CONSTANT" else round(first) if mode[0] == "I" else first


class SCA_NetworkMessageActuator(SCA_IActuator, kind="MESSAGE"):
    """Sends a message."""

    propName, subject, body = Setting("to"), Setting("subject"), Setting("body")

    @property
    def usePropBody(self) -> bool:
        return bool(self._settings.mode == "PROPERTY")

    @usePropBody.setter
    def usePropBody(self, is_property: bool) -> None:
        self._settings.mode = "PROPERTY" if is_property else "TEXT"

    def _act(self) -> None:
        own, style = self._settings, self._bricks.engine.float_format
        body = as_text(self._owner.obj.get(own.body, ""), style) if self.usePropBody else own.body
        self.owner.sendMessage(own.subject, body, own.to)
