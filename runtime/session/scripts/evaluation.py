"""Evaluates a script's constants and classes from its syntax tree. Nothing is run."""

import ast
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy
from mathutils import Euler, Quaternion, Vector

from .arguments import is_block_type
from .dialect.maths import Color
from .scopes import END, Import, Scope

# Enough for any `args` that was written by hand, and spent in a small part of a second.
_MAX_STEPS = 100_000
_MAX_BITS = 1024
_MAX_QUOTE = 80
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (Vector, Color, Euler, Quaternion, list, tuple, set)},
    **{each.__name__: each for each in (frozenset, bool, int, float, str, abs, min, max)},
    **{each.__name__: each for each in (math.radians, math.degrees, math.sqrt)},
}
_CONSTANTS = {"math.pi": math.pi, "math.tau": math.tau, "math.e": math.e, "pi": math.pi}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Pow: operator.pow,
    ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
    ast.BitOr: operator.or_, ast.LShift: operator.lshift,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: operator.not_,
}  # fmt: skip
_OBJECT_BASES = {"KX_GameObject", "KX_Camera", "KX_LightObject", "KX_FontObject"}
_EMPTY_BASES = {"object", "ABC", *_OBJECT_BASES}


class TooMuchWorkError(Exception):
    """An evaluation has used up its steps."""


@dataclass(eq=False)
class Unreadable:
    """A value that only running the script would tell. As a key, it means any number of keys."""

    source: str = ""


@dataclass(eq=False)
class Outside:
    """A module, or a name that no script of ours defines."""

    name: str

    @property
    def last(self) -> str:
        return self.name.rpartition(".")[2]


@dataclass(eq=False)
class Class:
    """A class that a script defines."""

    scope: Scope
    line: int
    mro: list[Any] = field(default_factory=list)  # Itself, then its bases in Python's order.

    @property
    def is_component(self) -> bool:
        return any(map(_is_component_base, self.mro))

    @property
    def is_object(self) -> bool:
        """Whether it is a class for the game object itself, which UPBGE runs as a component."""
        return any(getattr(each, "last", "") in _OBJECT_BASES for each in self.mro)

    @property
    def is_known(self) -> bool:
        return all(isinstance(each, Class) or _is_empty(each) for each in self.mro)


class Evaluator:
    """Evaluates names lazily. `scope_of` gives a module's scope, or None."""

    def __init__(self, scope_of: Callable[[str], Scope | None]) -> None:
        self._scope_of = scope_of
        self._values: dict[tuple[Scope, str, int], Any] = {}
        self._steps = 0

    def member(self, owner: Any, name: str) -> Any:
        self._spend(1)
        if isinstance(owner, Class):
            for each in owner.mro:
                if isinstance(each, Class) and name in each.scope.bindings:
                    return self._name(each.scope, name, END)
                if not (isinstance(each, Class) or _is_empty(each)):
                    return Unreadable()
            return {} if name == "args" else Unreadable()
        if not isinstance(owner, Outside):
            return Unreadable()
        if owner.name == "bpy.types" and is_block_type(kind := getattr(bpy.types, name, None)):
            return kind
        scope = self._scope_of(owner.name)
        if scope and (found := self._in_module(scope, name, END)) is not _ABSENT:
            return found
        return _CONSTANTS.get(dotted := f"{owner.name}.{name}", Outside(dotted))

    def is_plain(self, value: Any) -> bool:
        """Whether it is known all through. This also charges for its size, shared parts and all."""
        waiting, is_plain = [value], True
        while waiting:
            each = waiting.pop()
            self._spend(1 + (len(each) // 16 if isinstance(each, str | bytes) else 0))
            is_plain &= not isinstance(each, Unreadable | Outside | Class)
            if isinstance(each, dict | list | tuple | set | frozenset):
                waiting += each.items() if isinstance(each, dict) else each
        return is_plain

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise TooMuchWorkError

    def _name(self, scope: Scope, name: str, before: int) -> Any:
        while scope.outer and not scope.last(name, before):
            scope, before = scope.outer
        found = self._in_module(scope, name, before)
        return _CONSTANTS.get(name, Outside(name)) if found is _ABSENT else found

    def _in_module(self, scope: Scope, name: str, before: int) -> Any:
        binding = scope.last(name, before)
        key = scope, name, binding.position if binding else -1
        if key not in self._values:
            self._values[key] = _ABSENT  # For imports that go round in a circle.
            if binding:
                self._values[key] = self._bound(scope, *binding)
            else:
                self._spend(len(scope.starred))
                others = filter(None, map(self._scope_of, reversed(scope.starred)))
                values = (self._in_module(each, name, END) for each in others)
                self._values[key] = next((each for each in values if each is not _ABSENT), _ABSENT)
        return self._values[key]

    def _bound(self, scope: Scope, position: int, to: Any) -> Any:
        if isinstance(to, Import):
            return self.member(Outside(to.module), to.member) if to.member else Outside(to.module)
        if not isinstance(to, ast.ClassDef):
            return self._value(to, scope, position)
        self._spend(len(to.body))
        made = Class(Scope(to.body, scope.lines, scope.package, (scope, position)), to.lineno)
        bases = [self._value(each, scope, position) for each in to.bases]
        inherited = [each for base in bases for each in getattr(base, "mro", [base])]
        self._spend(len(inherited))
        # A base that several share comes after them all.
        made.mro = [made, *reversed({id(each): each for each in inherited[::-1]}.values())]
        return made

    def _value(self, node: Any, scope: Scope, position: int) -> Any:
        self._spend(1)
        try:
            value = self._expression(node, lambda each: self._value(each, scope, position))
            if isinstance(node, ast.Name):
                value = self._name(scope, node.id, position)
        except (ArithmeticError, LookupError, TypeError, ValueError):
            value = Unreadable()
        if isinstance(value, Unreadable) and not value.source:
            line = scope.lines[node.lineno - 1]
            self._spend(len(line) // 1000)
            end = node.end_col_offset if node.end_lineno == node.lineno else None
            quote = line.encode()[node.col_offset : end][:_MAX_QUOTE]
            return Unreadable(quote.decode(errors="ignore"))
        return value

    def _expression(self, node: Any, value: Callable[[Any], Any]) -> Any:
        match node:
            case ast.Constant(constant) if not _is_huge(constant):
                return constant
            case ast.Tuple(items) | ast.List(items):
                return (tuple if isinstance(node, ast.Tuple) else list)(map(value, items))
            case ast.Set(items):
                return self._call(set, list(map(value, items)))
            case ast.Dict(keys, values):
                pairs = zip(keys, map(value, values), strict=True)
                return self._merged([[(value(key), each)] if key else each for key, each in pairs])
            case ast.Attribute(owner, name):
                return self.member(value(owner), name)
            case ast.Subscript(owner, key):
                return self._call(operator.getitem, value(owner), value(key))
            case ast.UnaryOp(kind, operand):
                return self._call(_OPERATORS[type(kind)], value(operand))
            case ast.BinOp(left, kind, right):
                return self._binary(kind, value(left), value(right))
            case ast.Call(ast.Attribute(owner, "copy" | "items" as method), [], []):
                copy = self._merged([value(owner)])
                return copy if method == "copy" else list(copy.items())
            case ast.Call(function, arguments, keywords):
                name = getattr(value(function), "last", "")
                given = list(map(value, arguments))
                if name in ("dict", "OrderedDict"):
                    named = [
                        [(each.arg, value(each.value))] if each.arg else value(each.value)
                        for each in keywords
                    ]
                    return self._merged([*given, *named])
                if name in ("copy", "deepcopy") and len(given) == 1:
                    return given[0]
                if name in ("list", "tuple") and len(given) == 1 and type(given[0]) is list:
                    return _FUNCTIONS[name](given[0])  # Pairs, of which some may be unreadable.
                return Unreadable() if keywords else self._call(_FUNCTIONS[name], *given)
        return Unreadable()

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        result = function(*arguments) if self.is_plain(arguments) else Unreadable()
        return Unreadable() if _is_huge(result) else result

    def _binary(self, kind: ast.operator, left: Any, right: Any) -> Any:
        if isinstance(kind, ast.BitOr) and dict in (type(left), type(right)):
            return self._merged([left, right])
        if isinstance(kind, ast.Add) and type(left) is type(right) in (list, tuple, str):
            self._spend(len(left) + len(right))
            return left + right
        if isinstance(kind, ast.Mult) and isinstance(left, Vector) and isinstance(right, Vector):
            return Unreadable()  # What it means depends on the engine.
        are_numbers = all(isinstance(each, int | float | Vector) for each in (left, right))
        if not are_numbers or (isinstance(kind, ast.Pow | ast.LShift) and right > _MAX_BITS):
            return Unreadable()
        self._spend(_MAX_BITS if isinstance(kind, ast.Pow) and right > 64 else 0)
        return self._call(_OPERATORS[type(kind)], left, right)

    def _merged(self, parts: list[Any]) -> dict[Any, Any]:
        """Merge parts into one dictionary. Each is a dictionary or a sequence of pairs."""
        merged: dict[Any, Any] = {}
        for part in parts:
            pairs = list(part.items()) if isinstance(part, dict) else part
            for pair in pairs if isinstance(pairs, list | tuple) else [None]:
                self._spend(1)
                if isinstance(pair, list | tuple) and len(pair) == 2 and self.is_plain(pair[0]):
                    merged[pair[0]] = pair[1]
                else:
                    merged[Unreadable()] = None
        return merged


_ABSENT = Unreadable()


def _is_component_base(base: Any) -> bool:
    is_outside = isinstance(base, Outside)
    return is_outside and (base.last == "KX_PythonComponent" or base.name == "playgraph.Component")


def _is_empty(base: Any) -> bool:
    return _is_component_base(base) or (isinstance(base, Outside) and base.last in _EMPTY_BASES)


def _is_huge(value: Any) -> bool:
    return isinstance(value, int) and value.bit_length() > _MAX_BITS
