"""Modules as old scripts knew them. Each is a copy for one play; the real one stays as it is."""

import collections.abc
import importlib
import importlib.util
import inspect
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from ..paths import found_path
from . import maths
from .syntax import OR_WINDOWS

PREFIX = "old-"  # Rewritten code imports `time` as "old-time", which no other code can.


def old_name(module: str) -> str:
    return PREFIX + module.replace(".", "-")


def open_file(file: Any, mode: str = "r", *more: Any, **named: Any) -> Any:
    mode = mode.replace("U", "")
    if mode in ("", "r", "rt") and len(more) < 2 and not named.keys() & {"encoding", "errors"}:
        named |= {"encoding": "utf-8", "errors": OR_WINDOWS}
    return open(found_path(file), mode or "r", *more, **named)  # noqa: PTH123


def _finding(module: Any, names: str) -> dict[str, Any]:
    """Those functions, such that they find their first argument as Windows would."""

    def finding(function: Any) -> Any:
        return lambda *given, **named: function(*map(found_path, given[:1]), *given[1:], **named)

    return {name: finding(getattr(module, name)) for name in names.split()}


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _with_whole_floats(function: Any) -> Any:
    return lambda *given, **named: function(*map(_whole, given), **named)


def _random(random: Any, _: Any) -> dict[str, Any]:
    def sample(population: Any, *more: Any, **named: Any) -> Any:
        if isinstance(population, collections.abc.Set):
            is_ordered = not isinstance(population, set | frozenset)
            population = list(population) if is_ordered else sorted(population, key=str)
        return random.sample(population, *more, **named)

    def seed(a: Any = None, version: int = 2) -> None:
        is_taken = a is None or isinstance(a, int | float | str | bytes | bytearray)
        random.seed(a if is_taken else hash(a), version)

    return {
        "randint": _with_whole_floats(random.randint),
        "randrange": _with_whole_floats(random.randrange),
        "sample": sample,
        "seed": seed,
        "shuffle": lambda x, *_, **__: random.shuffle(x),
    }


def _imp(*_: Any) -> dict[str, Any]:
    def load_source(name: str, pathname: str, file: Any = None) -> Any:
        path = os.fspath(found_path(pathname))
        spec: Any = importlib.util.spec_from_file_location(
            name, loader=SourceFileLoader(name, path)
        )
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return {"load_source": load_source, "new_module": ModuleType, "reload": importlib.reload}


def _inspect(*_: Any) -> dict[str, Any]:
    spec = collections.namedtuple("spec", "args varargs keywords defaults")
    return {"getargspec": lambda function: spec(*inspect.getfullargspec(function)[:4])}


def _operator(_: Any, star_is_product: bool) -> dict[str, Any]:
    return {"mul": maths.multiply, "imul": maths.multiply_in_place} if star_is_product else {}


def _mathutils(_: Any, star_is_product: bool) -> dict[str, Any]:
    return {"Color": maths.Color, "noise": old_module("mathutils.noise", star_is_product)}


def _os(real: Any, star_is_product: bool) -> dict[str, Any]:
    functions = _finding(real, "chdir listdir makedirs mkdir remove scandir stat walk")
    return functions | {"path": old_module("os.path", star_is_product)}


def _time(*_: Any) -> dict[str, Any]:
    start = time.perf_counter()  # Windows counted wall time, from about the start of the game.
    return {"clock": lambda: time.perf_counter() - start}


class _Thread(threading.Thread):
    isAlive = threading.Thread.is_alive


# By module: what to add or replace, given the real module and whether `*` is the product.
CHANGED: dict[str, Callable[[Any, bool], dict[str, Any]]] = {
    "base64": lambda real, _: {"encodestring": real.encodebytes, "decodestring": real.decodebytes},
    # `bge` provides these.
    **dict.fromkeys(("blf", "bpy", "bpy.types", "gpu", "gpu_extras.batch"), lambda *_: {}),
    "collections": lambda real, _: {name: getattr(real.abc, name) for name in real.abc.__all__},
    "configparser": lambda real, _: {"SafeConfigParser": real.ConfigParser},
    "fractions": lambda *_: {"gcd": math.gcd},
    "glob": lambda real, _: _finding(real, "glob iglob"),
    "imp": _imp,
    "inspect": _inspect,
    "math": lambda *_: {"factorial": _with_whole_floats(math.factorial)},
    "mathutils": _mathutils,
    "mathutils.noise": lambda *_: maths.noise_members(),
    "numpy": lambda *_: {each.__name__: each for each in (bool, int, float, complex, object, str)},
    "operator": _operator,
    "os": _os,
    "os.path": lambda real, _: _finding(real, "exists getmtime getsize isdir isfile"),
    "random": _random,
    "threading": lambda *_: {"Thread": _Thread},
    "time": _time,
}


def old_module(name: str, star_is_product: bool) -> ModuleType:
    real = ModuleType(name) if name == "imp" else importlib.import_module(name)
    module = ModuleType(name)
    vars(module).update(vars(real), **CHANGED[name](real, star_is_product))
    vars(module)["__getattr__"] = lambda key: getattr(real, key)  # Submodules imported later.
    return module
