"""BGE's expressions. They are parsed into functions here, and never handed to `eval`."""

import functools
import math
import operator
import re
from collections.abc import Callable
from typing import Any

from ...blend.settings import ENGINES, Engine
from ...core.errors import InvalidValueError
from .properties import as_text, comparable, plain

Lookup = Callable[[str], Any]
Expression = Callable[[Lookup], Any]

# With this many, neither parsing nor evaluating can strain Python's stack.
_MOST_TOKENS = 200
_MOST_CHARACTERS = 1 << 16  # Of a text that is built up; doubling it each tick would fill memory.
_LARGEST_WHOLE = 1 << 63
_TOKEN = re.compile(
    r"""\s*(?: (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
             | "(?P<text>[^"]*)" | '(?P<quoted>[^']*)' | \u201c(?P<curly>[^\u201d]*)\u201d
             | (?P<name>[^\W\d][\w.]*)
             | (?P<sign>[=!<>]=|&&|\|\||\S) )""",
    re.VERBOSE,
)
# What a word processor or a web page leaves in pasted text.
_TYPOGRAPHY = {
    "\u2212": "-",
    "\u2013": "-",
    "\xd7": "*",
    "\xf7": "/",
    "\u2264": "<=",
    "\u2265": ">=",
}
_SYNONYMS = _TYPOGRAPHY | {"=": "==", "&&": "and", "&": "and", "||": "or", "|": "or"}
_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge,
}  # fmt: skip
_OR, _AND, _COMPARISON, _SUM, _PRODUCT, _SIGN = range(6)
_BINDING = {"or": _OR, "and": _AND, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}
_BINDING |= {"%": _PRODUCT} | dict.fromkeys(_COMPARISONS, _COMPARISON)
_END = "sign", ""


@functools.lru_cache(1024)
def parse(text: str, engine: Engine = ENGINES["PLAYGRAPH"]) -> Expression:
    """The function that evaluates it. An error, which says why, comes here or from that."""
    is_open = engine.old_expressions and text.count('"') % 2
    parser = _Parser(_tokens(text + '"' if is_open else text), engine)
    expression = parser.binary(_OR)
    parser.expect("")
    return expression


def add(left: Any, right: Any, float_format: str) -> Any:
    if not (isinstance(left, str) or isinstance(right, str)):
        return _arithmetic("+", left, right)
    if (
        len(joined := _as_text(left, float_format) + _as_text(right, float_format))
        > _MOST_CHARACTERS
    ):
        raise InvalidValueError(f"it makes a text of over {_MOST_CHARACTERS:,} characters")
    return joined


def _tokens(text: str) -> list[tuple[str, Any]]:
    tokens: list[tuple[str, Any]] = []
    for match in _TOKEN.finditer(text.strip()):
        kind = str(match.lastgroup)
        word = match[kind]
        if kind == "number":
            is_whole = word.isdigit() and len(word) < len(str(_LARGEST_WHOLE))
            tokens.append(("value", int(word) if is_whole else float(word)))
        elif kind in ("text", "quoted", "curly"):
            tokens.append(("value", word.replace("\\n", "\n")))
        elif word.lower() in ("true", "false"):
            tokens.append(("value", word.lower() == "true"))
        elif kind == "sign" or word.lower() in ("and", "or", "not", "if"):
            tokens.append(("sign", _SYNONYMS.get(word, word.lower())))
        else:
            tokens.append(("name", word))
        if len(tokens) > _MOST_TOKENS:
            raise InvalidValueError(f"it has more than {_MOST_TOKENS} parts")
    if not tokens:
        raise InvalidValueError("it is empty")
    return tokens


class _Parser:
    """A parser by precedence climbing, whose methods give an `Expression`."""

    def __init__(self, tokens: list[tuple[str, Any]], engine: Engine) -> None:
        self._ahead = [_END, *reversed(tokens)]
        self._is_old, self._float_format = engine.old_expressions, engine.float_format

    def binary(self, weakest: int) -> Expression:
        left = self._operand()
        while (token := self._ahead[-1])[0] == "sign" and _BINDING.get(token[1], -1) >= weakest:
            sign = self._ahead.pop()[1]
            left = _joined(sign, left, self.binary(_BINDING[sign] + 1), self._float_format)
        return left

    def expect(self, sign: str) -> None:
        if not (self._takes(sign) or (sign == ")" and self._is_old)):
            raise self._unexpected(self._ahead[-1], repr(sign) if sign else "the end")

    def _takes(self, sign: str) -> bool:
        return self._ahead[-1] == ("sign", sign) and bool(self._ahead.pop())

    def _operand(self) -> Expression:
        token = kind, word = self._ahead.pop()
        if kind == "value":
            return lambda lookup: word
        if kind == "name":
            return lambda lookup: lookup(word)
        if word in ("not", "!"):
            inner = self.binary(_COMPARISON if word == "not" and not self._is_old else _SIGN)
            return lambda lookup: not _plain(inner(lookup))
        if word in ("-", "+"):
            return _joined("*", lambda lookup: int(f"{word}1"), self.binary(_SIGN))
        if word == "if":
            return self._choice()
        if word != "(":
            raise self._unexpected(token, "a value")
        inner = self.binary(_OR)
        self.expect(")")
        return inner

    def _choice(self) -> Expression:
        self.expect("(")
        test = self.binary(_OR)
        self.expect(",")
        yes = self.binary(_OR)
        no = self.binary(_OR) if self._takes(",") else lambda lookup: False
        self.expect(")")
        return lambda lookup: yes(lookup) if _plain(test(lookup)) else no(lookup)

    def _unexpected(self, token: tuple[str, Any], wanted: str) -> InvalidValueError:
        found = "ends" if token == _END else f"has {token[1]!r:.40}"
        return InvalidValueError(f"it {found} where {wanted} should be")


def _joined(sign: str, left: Expression, right: Expression, float_format: str = "") -> Expression:
    if sign == "and":
        return lambda lookup: bool(_plain(left(lookup)) and _plain(right(lookup)))
    if sign == "or":
        return lambda lookup: bool(_plain(left(lookup)) or _plain(right(lookup)))
    apply = functools.partial(_compare if sign in _COMPARISONS else _arithmetic, sign)
    combine = functools.partial(add, float_format=float_format) if sign == "+" else apply
    return lambda lookup: combine(left(lookup), right(lookup))


def _plain(value: Any) -> Any:
    if not isinstance(value := plain(value), int | float | str):
        raise InvalidValueError(f"a {type(value).__name__} is neither a number nor a text")
    return value


def _as_text(value: Any, float_format: str = "") -> str:
    try:
        return as_text(value, float_format)
    except ValueError:  # Python writes no more than 4,300 digits.
        raise InvalidValueError("a number in it is too large") from None


def _compare(sign: str, left: Any, right: Any) -> bool:
    left, right = _plain(left), _plain(right)
    if isinstance(left, str) or isinstance(right, str):
        return bool(_COMPARISONS[sign](_as_text(left), _as_text(right)))
    return bool(_COMPARISONS[sign](*comparable(left, right)))


def _arithmetic(sign: str, left: Any, right: Any) -> Any:
    """Apply an operator to two numbers. Whole numbers divide as in C, towards zero."""
    left, right = _plain(left), _plain(right)
    for each in (left, right):
        if isinstance(each, str):
            raise InvalidValueError(f"{sign} needs numbers, not the text {each!r:.40}")
        if not abs(each) < (_LARGEST_WHOLE if isinstance(each, int) else math.inf):
            raise InvalidValueError("a number in it is too large")
    if sign in "+-*":
        return left + right if sign == "+" else left - right if sign == "-" else left * right
    if not right:
        raise InvalidValueError("it divides by zero")
    if isinstance(left, float) or isinstance(right, float):
        return left / right if sign == "/" else math.fmod(left, right)
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return quotient if sign == "/" else left - quotient * right
