"""Small pieces of the text that users read."""

import difflib
import itertools
from collections.abc import Container, Iterable, Mapping
from typing import Any


def counted(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{number} {noun if number == 1 else plural}"


def unused_name(stem: str, taken: Container[str]) -> str:
    """The stem, or else it with the first number that is free, as in "Cube.001"."""
    names = itertools.chain([stem], (f"{stem}.{number:03}" for number in itertools.count(1)))
    return next(each for each in names if each not in taken)


def printable(line: str) -> str:
    """The line with escapes in place of what a terminal would not show."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def suggestion(name: Any, known: Iterable[str], others: Mapping[str, str] = {}) -> str:
    """A question that ends the message about an unknown name, if a known one is like it."""
    by_capitals = {each.upper(): each for each in sorted(known)} | dict(others)
    alike = difflib.get_close_matches(str(name)[:64].upper(), by_capitals, 1)
    return f'. Did you mean "{by_capitals[alike[0]]}"?' if alike else ""
