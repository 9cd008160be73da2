"""Evaluates a maths expression in `t` by walking its syntax tree. It is never handed to `eval`."""

import ast
import math
import operator
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InvalidValueError

# Ample for a formula, and too short to nest deeply enough to strain Python's parser or our stack.
MAX_CHARACTERS = 256

_CONSTANTS = {"pi": math.pi, "tau": math.tau, "e": math.e}
_FUNCTIONS: dict[str, tuple[Callable[..., Any], int]] = {
    **{name: (getattr(np, name), 1) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: (getattr(np, name), 1) for name in ("exp", "log", "sqrt", "abs", "floor", "ceil")},
    **{f"a{name}": (getattr(np, f"arc{name}"), 1) for name in ("sin", "cos", "tan")},
    "min": (np.minimum, 2),
    "max": (np.maximum, 2),
    "pow": (np.power, 2),
    "clamp": (np.clip, 3),
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Mod: operator.mod, ast.Pow: operator.pow, ast.USub: operator.neg, ast.UAdd: operator.pos,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
# What a word processor or a web page leaves in a pasted formula.
_TYPOGRAPHY = str.maketrans(
    {0x2212: "-", 0x2013: "-", 0xD7: "*", 0xB7: "*", 0xF7: "/", 0x3C0: "pi"}
)


class _NotAllowedError(Exception):
    """Carries the node of a syntax that a formula may not use."""


def evaluate(text: str, times: Floats) -> Floats:
    """The expression's value at each time. Raises, saying why, unless all are finite numbers."""
    text = " ".join(text.translate(_TYPOGRAPHY).split())
    if not text:
        raise InvalidValueError("it is empty")
    if len(text) > MAX_CHARACTERS:
        raise InvalidValueError(f"it is longer than {MAX_CHARACTERS} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
    except (SyntaxError, ValueError, MemoryError) as error:
        raise InvalidValueError(f"it is not a formula ({getattr(error, 'msg', error)})") from None
    try:
        with np.errstate(all="ignore"):
            values = np.broadcast_to(_value(tree.body, times), times.shape).astype(np.float64)
    except _NotAllowedError as error:  # Quoted as typed: `ast.unparse` can overflow the stack.
        part = ast.get_source_segment(text, error.args[0])
        raise InvalidValueError(f"{part} is not allowed in it") from None
    if not np.isfinite(values).all():
        time = times[np.isfinite(values).argmin()]
        raise InvalidValueError(f"it has no finite value at t = {time:g}")
    return values


def _value(node: ast.expr, times: Floats) -> Any:
    """A node's value: always float64, so that no power grows into an integer that takes forever."""
    match node:
        case ast.Constant(value=int() | float() as number):
            return np.float64(number)
        case ast.Name(id="t"):
            return times
        case ast.Name(id=name) if name in _CONSTANTS:
            return np.float64(_CONSTANTS[name])
        case ast.Name(id=name):
            raise InvalidValueError(f"{name} is not known: use t, {', '.join(_CONSTANTS)}")
        case ast.UnaryOp(op=sign) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(node.operand, times))
        case ast.BinOp(op=ast.BitXor()):
            raise InvalidValueError("a power is written **, not ^")
        case ast.BinOp(op=sign, right=right) | ast.Compare(ops=[sign], comparators=[right]) if (
            type(sign) in _OPERATORS
        ):
            return _OPERATORS[type(sign)](_value(node.left, times), _value(right, times)) * 1.0
        case ast.IfExp():
            return np.where(*(_value(each, times) for each in (node.test, node.body, node.orelse)))
        case ast.Call(func=ast.Name(id=name), keywords=[]) if name in _FUNCTIONS:
            function, count = _FUNCTIONS[name]
            if len(node.args) != count:
                raise InvalidValueError(f"{name} takes {count}, not {len(node.args)} arguments")
            return function(*(_value(each, times) for each in node.args))
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            raise InvalidValueError(f"{name} is not one of {', '.join(_FUNCTIONS)}")
        case ast.Tuple():
            raise InvalidValueError("decimals are written with a point, not a comma")
    raise _NotAllowedError(node)
