"""Compiles an old script so that it means what it did. Each line keeps its number."""

import ast
import functools
import re
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any

from . import maths
from .library import CHANGED, old_name, open_file
from .syntax import parse_old

# Constants that stand for `_Support` and `float` until the code is compiled. So a script's
# globals gain no name, and its code runs in any namespace.
_SUPPORT, _FLOAT = "\0support", "\0float"
_OPENGL = re.compile(r"glu?[A-Z]|GLU?_")
_NEVER_MATHUTILS = ast.Constant, ast.List, ast.Tuple, ast.JoinedStr, ast.ListComp


@functools.lru_cache(1024)  # Logic nodes are hundreds of modules, and `eval` may run in each tick.
def compile_old(
    source: str | bytes, path: str, star_is_product: bool, mode: str = "exec"
) -> CodeType:
    support = _Support(star_is_product)
    tree = parse_old(source, path, mode)
    for node in reversed(list(ast.walk(tree))):  # Children first, and with no recursion.
        if isinstance(node, ast.ImportFrom) and (node.module, node.names[0].name) == ("bgl", "*"):
            node.names = _opengl_names(tree)
        if isinstance(node, ast.FunctionDef):
            _end_by_returning(node)
        for name, old in ast.iter_fields(node):
            if isinstance(old, list):
                old[:] = [new for each in old for new in _rewritten(each, star_is_product)]
            elif isinstance(old, ast.expr):
                setattr(node, name, *_rewritten(old, star_is_product))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of `is` with a literal.
        code = compile(ast.fix_missing_locations(tree), path, mode, dont_inherit=True)
    return _with_support(code, support)


class _Support:
    """What rewritten code calls."""

    def __init__(self, star_is_product: bool) -> None:
        self._star_is_product = star_is_product
        self.multiply, self.multiply_in_place = maths.multiply, maths.multiply_in_place

    def opener(self, function: Any) -> Any:
        return open_file if function is open else function

    def buffer_of(self, owner: Any) -> Any:
        """What may be a sound's method `buffer`, which is now `cache`."""
        is_sound = (type(owner).__module__, type(owner).__name__) == ("aud", "Sound")
        return owner.cache if is_sound else owner.buffer

    def source(self, function: Any, source: Any) -> Any:
        """The first argument of what may be `eval` or `exec`."""
        if function not in (eval, exec) or not isinstance(source, str):
            return source
        if "*" not in source and "import" not in source:
            return source
        source = source.lstrip(" \t") if function is eval else source
        return compile_old(source, "<string>", self._star_is_product, function.__name__)


def _with_support(code: CodeType, support: _Support) -> CodeType:
    def constant(old: Any) -> Any:
        if isinstance(old, CodeType):
            return _with_support(old, support)
        return {_SUPPORT: support, _FLOAT: float}.get(old, old) if isinstance(old, str) else old

    return code.replace(co_consts=tuple(map(constant, code.co_consts)))


def _rewritten(node: Any, star_is_product: bool) -> list[Any]:
    new: list[Any] = [node]
    match node:
        case ast.BinOp(left, ast.Mult(), right) if star_is_product:
            if not (_is_plain(left) or _is_plain(right)):
                new = [_multiplied(node)]
        case ast.AugAssign(target, ast.Mult(), value) if star_is_product:
            new = _multiplied_in_place(target, value)
            if isinstance(target, ast.Name):
                new = [ast.If(_is_float(target), [node], new)]
        case ast.Call(ast.Name("open") as function):
            node.func = _call("opener", function)
        case ast.Call(ast.Attribute(owner, "buffer"), [], []):
            node.func = _call("buffer_of", owner)
        case ast.Call(ast.Name("eval" | "exec") as function, [source, *_]):
            if not isinstance(source, ast.Starred):
                node.args[0] = _call("source", function, source)
        case ast.ImportFrom(str(module), _, 0) if module in CHANGED:
            node.module = old_name(module)
        case ast.Import(names):
            node.names = [new for each in names for new in _imports(each)]
    return [each if each is node else ast.copy_location(each, node) for each in new]


def _call(name: str, first: ast.expr, *more: ast.expr) -> ast.expr:
    method = ast.Attribute(ast.Constant(_SUPPORT), name, ast.Load())
    # A method's call is placed on the last line of its name.
    method.lineno = method.end_lineno = first.lineno
    method.col_offset = method.end_col_offset = first.col_offset
    return ast.Call(method, [first, *more], [])


def _is_plain(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, _NEVER_MATHUTILS)


def _is_float(name: ast.Name) -> ast.expr:
    kind = ast.Attribute(ast.Name(name.id, ast.Load()), "__class__", ast.Load())
    return ast.Compare(kind, [ast.Is()], [ast.Constant(_FLOAT)])


def _multiplied(node: ast.BinOp) -> ast.expr:
    """`left * right`. Where both are names or the like, floats are multiplied with no call."""
    call, sides = _call("multiply", node.left, node.right), (node.left, node.right)
    names = [side for side in sides if isinstance(side, ast.Name)]
    if names and all(isinstance(side, ast.Name | ast.Attribute) for side in sides):
        return ast.IfExp(_is_float(names[0]), node, ast.copy_location(call, node))
    return call


def _multiplied_in_place(target: Any, value: ast.expr) -> list[ast.stmt]:
    """`target *= value`. The target's owner and key are still evaluated only once."""
    parts = {".owner": getattr(target, "value", None), ".key": getattr(target, "slice", None)}
    held = {name: part for name, part in parts.items() if part}
    owner, key = (ast.Name(name, ast.Load()) for name in parts)

    def place(context: ast.expr_context) -> ast.expr:
        if isinstance(target, ast.Name):
            return ast.Name(target.id, context)
        if isinstance(target, ast.Attribute):
            return ast.Attribute(owner, target.attr, context)
        return ast.Subscript(owner, key, context)

    product = _call("multiply_in_place", ast.copy_location(place(ast.Load()), target), value)
    return [
        *(ast.Assign([ast.Name(name, ast.Store())], part) for name, part in held.items()),
        ast.Assign([place(ast.Store())], product),
        *(ast.Delete([ast.Name(name, ast.Del())]) for name in held),
    ]


def _imports(alias: ast.alias) -> Iterator[ast.alias]:
    top = alias.name.partition(".")[0]
    if alias.name in CHANGED and (alias.asname or alias.name == top):
        yield ast.alias(old_name(alias.name), alias.asname or top)
    else:
        yield alias
        if top in CHANGED and not alias.asname:
            yield ast.alias(old_name(top), top)


def _opengl_names(tree: ast.AST) -> list[ast.alias]:
    """What a script takes from `bgl` with a star. Ours has any such name, so it lists none."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return list(map(ast.alias, ["Buffer", *sorted(filter(_OPENGL.match, used))]))


def _end_by_returning(function: ast.FunctionDef) -> None:
    """Until Python 3.7, a StopIteration that a generator let out ended it."""
    waiting: list[ast.AST] = list(function.body)
    while waiting:
        if isinstance(node := waiting.pop(), ast.Yield | ast.YieldFrom):
            stop = ast.ExceptHandler(ast.Name("StopIteration", ast.Load()), None, [ast.Return()])
            start = ast.get_docstring(function) is not None
            function.body[start:] = [ast.Try(function.body[start:], [stop], [], [])]
            return
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            waiting += ast.iter_child_nodes(node)
