"""The seam between the runtime and its hot loops, which exist once in NumPy and once in Numba."""

import functools
import importlib
import importlib.util
import os
from typing import Any

from ..errors import InvalidValueError, PlaygraphError
from .curves import CurveKernels
from .follow import FollowKernels
from .ik import IkKernels
from .paths import PathKernels
from .poses import PoseKernels
from .skins import SkinKernels
from .spatial import SpatialKernels
from .transforms import TransformKernels

BACK_ENDS = ("numba", "numpy")
CHOICES = ("auto", *BACK_ENDS)
ENVIRONMENT_VARIABLE = "PLAYGRAPH_KERNELS"
_PACKAGES = {"numba": "compiled", "numpy": "vectorised"}
_cache_folder: str | None = None


class Kernels:
    """One back end. Each family loads on first use, so a run compiles only what it calls."""

    def __init__(self, name: str) -> None:
        self.name = name

    @functools.cached_property
    def transforms(self) -> TransformKernels:
        return self._family("transforms")  # type: ignore[no-any-return]

    @functools.cached_property
    def curves(self) -> CurveKernels:
        return self._family("curves")  # type: ignore[no-any-return]

    @functools.cached_property
    def poses(self) -> PoseKernels:
        return self._family("poses")  # type: ignore[no-any-return]

    @functools.cached_property
    def follow(self) -> FollowKernels:
        return self._family("follow")  # type: ignore[no-any-return]

    @functools.cached_property
    def spatial(self) -> SpatialKernels:
        return self._family("spatial")  # type: ignore[no-any-return]

    @functools.cached_property
    def skins(self) -> SkinKernels:
        return self._family("skins")  # type: ignore[no-any-return]

    @functools.cached_property
    def ik(self) -> IkKernels:
        return self._family("ik")  # type: ignore[no-any-return]

    @functools.cached_property
    def paths(self) -> PathKernels:
        return self._family("paths")  # type: ignore[no-any-return]

    def _family(self, family: str) -> Any:
        module = f".{_PACKAGES[self.name]}.{family}"
        if self.name == "numpy" or _cache_folder is None:
            return importlib.import_module(module, __package__)
        # Numba reads this global as it decorates a function; other add-ons keep their own value.
        config: Any = importlib.import_module("numba").config
        theirs, config.CACHE_DIR = config.CACHE_DIR, _cache_folder
        try:
            return importlib.import_module(module, __package__)
        finally:
            config.CACHE_DIR = theirs


def cache_compiled_code_in(folder: str) -> None:
    """Keep Numba's cache out of the install folder, where an extension may not write."""
    global _cache_folder
    _cache_folder = folder


def load_kernels(choice: str = "auto") -> Kernels:
    """The chosen back end. "auto" obeys PLAYGRAPH_KERNELS, then takes Numba if that works here."""
    origin, choice = ENVIRONMENT_VARIABLE if choice == "auto" else "kernels", _resolved(choice)
    if choice not in CHOICES:
        raise InvalidValueError(f"{origin} must be one of {', '.join(CHOICES)}, not {choice!r}")
    if choice == "numpy":
        return Kernels("numpy")
    error = _numba_error()
    if error and choice == "numba":
        raise PlaygraphError(f"The Numba kernels were asked for, but Numba fails here: {error}")
    return Kernels("numpy" if error else "numba")


def numba_untried(choice: str) -> bool:
    """Whether `load_kernels(choice)` would now import and test Numba, which takes seconds."""
    return (
        _resolved(choice) in ("auto", "numba")
        and not _numba_error.cache_info().currsize
        and importlib.util.find_spec("numba") is not None
    )


def _resolved(choice: str) -> str:
    if choice != "auto":
        return choice
    return os.environ.get(ENVIRONMENT_VARIABLE, "").strip().lower() or "auto"


@functools.cache
def _numba_error() -> str:
    try:
        Kernels("numba")._family("self_test").run()
    except Exception as error:  # A clash of LLVM or NumPy versions can raise anything.
        return f"{type(error).__name__}: {error}".splitlines()[0]
    return ""
