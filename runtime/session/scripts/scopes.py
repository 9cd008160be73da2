"""Scopes: what each name of a module or a class is bound to, as far as its syntax tells."""

from __future__ import annotations

import ast
import bisect
from collections.abc import Iterator
from typing import Any, NamedTuple

END = 1 << 62  # A position after every statement.


class Import(NamedTuple):
    """An imported module, or a member of one."""

    module: str
    member: str | None = None


class Binding(NamedTuple):
    """What a name is bound to by the statement at `position`."""

    position: int
    to: Any  # An expression, a class definition, an Import, or a statement that cannot be followed.


class Scope:
    """The bindings of each name in the body of a module or a class."""

    def __init__(
        self, body: list[ast.stmt], lines: list[str], package: str, outer: tuple[Scope, int] | None
    ) -> None:
        self.lines, self.package, self.outer = lines, package, outer
        self.bindings: dict[str, list[Binding]] = {}
        self.starred: list[str] = []  # The modules of `from ... import *`.
        for position, (statement, is_certain) in enumerate(_statements(body, True)):
            for name, to in self._bound_by(statement):
                is_followed = is_certain or not isinstance(to, ast.expr)
                binding = Binding(position, to if is_followed else statement)
                self.bindings.setdefault(name, []).append(binding)

    def last(self, name: str, before: int) -> Binding | None:
        bindings = self.bindings.get(name, [])
        count = bisect.bisect_left(bindings, before, key=lambda each: each.position)
        return bindings[count - 1] if count else None

    def _bound_by(self, statement: ast.stmt) -> Iterator[tuple[str, Any]]:
        """The names that a statement binds. Changing a dictionary binds it to a changed copy."""
        match statement:
            case ast.Import(names):
                for each in names:
                    top = each.name.partition(".")[0]
                    yield each.asname or top, Import(each.name if each.asname else top)
            case ast.ImportFrom(module, names, level):
                steps = self.package.split(".")
                steps = steps[: max(len(steps) - level + 1, 0)] if level else []
                module = ".".join(filter(None, (*steps, module)))
                self.starred += [module] * (names[0].name == "*")
                yield from ((each.asname or each.name, Import(module, each.name)) for each in names)
            case ast.ClassDef(name) | ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                yield name, statement
            case ast.Assign(targets, value):
                for target in targets:
                    yield from _assigned(target, value, statement)
            case ast.AnnAssign(target, _, ast.expr() as value):
                yield from _assigned(target, value, statement)
            case ast.AugAssign(ast.Name(name) as target, operator, value):
                yield name, ast.copy_location(ast.BinOp(target, operator, value), statement)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name) as target, "update"), args, named)):
                more = ast.Call(ast.Name("dict"), args, named)
                merged = ast.Dict([None, None], [target, ast.copy_location(more, statement)])
                yield name, ast.copy_location(merged, statement)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))) if method in _CHANGES:
                yield name, statement
            case ast.Delete(targets):
                for target in targets:
                    yield from _assigned(target, None, statement)


_CHANGES = {"add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault"}


def _statements(body: list[ast.stmt], is_certain: bool) -> Iterator[tuple[ast.stmt, bool]]:
    """Each statement, and whether it is sure to run once. A `try` is taken to succeed."""
    for statement in body:
        if isinstance(statement, ast.Try):
            for handler in statement.handlers:
                yield from _statements(handler.body, False)
            tried = [*statement.body, *statement.orelse, *statement.finalbody]
            yield from _statements(tried, is_certain)
        elif isinstance(statement, ast.If | ast.For | ast.While | ast.With):
            yield from _statements([*getattr(statement, "orelse", ()), *statement.body], False)
        else:
            yield statement, is_certain


def _assigned(
    target: ast.expr, value: ast.expr | None, statement: ast.stmt
) -> Iterator[tuple[str, Any]]:
    match target:
        case ast.Name(name):
            yield name, value or statement
        case ast.Subscript(ast.Name(name) as changed, key):
            merged = value and ast.Dict([None, key], [changed, value])
            yield name, ast.copy_location(merged, statement) if merged else statement
        case ast.Tuple(targets) | ast.List(targets):
            values = value.elts if isinstance(value, ast.Tuple | ast.List) else []
            for index, each in enumerate(targets):
                part = values[index] if len(values) == len(targets) else None
                yield from _assigned(each, part, statement)
