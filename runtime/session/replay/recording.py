"""The file format of a recording, in JSON lines: a header, a line per tick, and their count."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...blend.settings.input_events import event_names
from ...core.checks import LARGEST, SEEDS
from ...core.errors import InvalidValueError, LoadError
from ...core.outputs import start_of_json
from ...core.time.clock import RATES
from ..input.actions import from_plain
from ..input.pads import JOYSTICK_COUNT, PAD_EVENTS
from .state_hash import DIGITS, PARTS

FORMAT, VERSION = "playgraph-recording", 2
_HASH = re.compile(f"[0-9a-f]{{{DIGITS * len(PARTS)}}}")
_START = re.compile(rf'\{{[^{{\r\n]*(?<!\\)"format"\s*:\s*"{FORMAT}"')

Test = Callable[[Any], Any]  # Whether a JSON value is valid.


class Header(NamedTuple):
    """What a recording was made of, and with."""

    file: str
    scene: str
    rate: float
    seed: int
    scripts: bool  # Whether they were allowed.
    kernels: str
    blender: str
    hash: str  # At tick 0.


class Tick(NamedTuple):
    """One recorded tick."""

    hash: str  # At its end.
    inputs: dict[str, Any]  # What came from outside, as far as it differs from the tick before.


@dataclass(frozen=True)
class Recording:
    """A recording as read from its file."""

    path: Path
    header: Header
    ticks: list[Tick]
    is_truncated: bool
    version: int

    @property
    def is_checked(self) -> bool:
        """Whether its hashes can be compared. An earlier version's are of other results."""
        return self.version == VERSION


def header_line(header: Header) -> str:
    return _line({"format": FORMAT, "version": VERSION, **header._asdict()})


def tick_line(tick: Tick) -> str:
    return _line(tick if tick.inputs else [tick.hash])


def last_line(ticks: int) -> str:
    return _line({"ticks": ticks})


def _line(value: Any) -> str:
    """Encode a line as ASCII, so that truncation never falls inside a character."""
    return json.dumps(value, separators=(",", ":")) + "\n"


def is_recording(path: Path) -> bool:
    return bool(_START.match(start_of_json(path)))


def read_recording(path: Path) -> Recording:
    try:
        if not is_recording(path):
            raise LoadError(f"{path} is not a recording of Playgraph")
        content = path.read_bytes()
    except (OSError, ValueError) as error:
        raise LoadError(f"Cannot open {path}: {getattr(error, 'strerror', error)}") from None
    # A crash of the machine can leave zeros where the last lines were to be.
    text = content.decode(json.detect_encoding(content), "replace").rstrip("\0")
    lines = [pair for pair in enumerate(re.split("\r\n?|\n", text), 1) if pair[1].strip()]
    header, count, version = None, None, VERSION
    ticks: list[Tick] = []
    for number, line in lines:
        try:
            try:
                value = json.loads(line)
            except (ValueError, RecursionError):
                if header and count is None and number == lines[-1][0]:
                    break
                raise ValueError("it is cut off, or is not JSON") from None
            if header is None:
                header, version = _header(value, path), value["version"]
            elif count is not None:
                raise ValueError("it comes after the end")
            elif isinstance(value, dict):
                if (count := value.get("ticks")) != len(ticks):
                    raise ValueError(f"it counts {count!r:.20} ticks, but there are {len(ticks)}")
            else:
                ticks.append(_tick(value))
        except ValueError as error:
            raise LoadError(f"{path} is damaged in line {number}: {error}") from None
    assert header
    return Recording(path, header, ticks, is_truncated=count is None, version=version)


def _header(value: Any, path: Path) -> Header:
    if not (isinstance(value, dict) and value.get("format") == FORMAT):
        raise LoadError(f"{path} is not a recording of Playgraph")
    if type(version := value.get("version")) is int and version > VERSION:
        raise LoadError(f"{path} was recorded by a newer Playgraph, in format {version}: update it")
    _check({name: value.get(name) for name in _HEADER}, _HEADER)
    return Header(*(value[name] for name in Header._fields))


def _tick(value: Any) -> Tick:
    match value:
        case [str(digest)] if _HASH.fullmatch(digest):
            return Tick(digest, {})
        case [str(digest), dict(inputs)] if _HASH.fullmatch(digest):
            _check(inputs, _INPUTS)
            return Tick(digest, inputs)
    raise ValueError("a tick is a list of its hash and its input")


def _check(values: dict[str, Any], tests: dict[str, Test]) -> None:
    for name, value in values.items():
        if name not in tests:
            raise ValueError(f"{name!r:.40} is no kind of input")
        if not tests[name](value):
            raise ValueError(f"{name} cannot be {json.dumps(value):.60}")


def _of_type(*kinds: type) -> Test:
    return lambda value: type(value) in kinds


def _within(low: float, high: float, *kinds: type) -> Test:
    return lambda value: type(value) in (kinds or (int, float)) and low <= value <= high


def _row(*tests: Test) -> Test:
    return lambda value: (
        type(value) is list
        and len(value) == len(tests)
        and all(test(each) for test, each in zip(tests, value, strict=True))
    )


def _list_of(test: Test) -> Test:
    return lambda value: type(value) is list and all(map(test, value))


def _is_key(value: Any) -> bool:
    return type(value) is str and (value in event_names() or value in PAD_EVENTS)


def _are_bindings(value: Any) -> bool:
    try:
        from_plain(value)
    except InvalidValueError:
        return False
    return True


_HEADER: dict[str, Test] = {
    "version": _within(1, VERSION, int),
    "file": _of_type(str),
    "scene": _of_type(str),
    "rate": _within(*RATES),
    "seed": _within(SEEDS[0], SEEDS[-1], int),
    "scripts": _of_type(bool),
    "kernels": lambda value: value in ("numba", "numpy"),
    "blender": _of_type(str),
    "hash": lambda value: type(value) is str and _HASH.fullmatch(value),
}
_PIXEL = _row(*[_within(-LARGEST, LARGEST)] * 2)
_PAD = _within(0, JOYSTICK_COUNT - 1, int)
_INPUTS: dict[str, Test] = {
    "keys": _list_of(_row(_is_key, _of_type(bool))),
    "text": _of_type(str),
    "mouse": _PIXEL,
    "captured_at": lambda value: value is None or _PIXEL(value),
    "warped_to": lambda value: value is None or _PIXEL(value),
    "shows_mouse": _of_type(bool),
    "wants_capture": _of_type(bool),
    "size": _row(*[_within(1, LARGEST)] * 2),
    "joysticks": _list_of(_row(_PAD, _row(*[_within(-1, 1)] * 6), _list_of(_of_type(int)))),
    "pads": _list_of(_row(_PAD, _of_type(str), _of_type(bool))),
    "bindings": _are_bindings,
    "dead_zone": _within(0, 0.9),
    "time_scale": _within(1e-6, 1e6),
    "frame_rate": lambda value: value is None or _within(0, LARGEST)(value),
    "saves": _list_of(_of_type(str, type(None))),
}
