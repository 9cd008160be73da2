"""The wheels that travel in the extension: Rapier, SDL, some plain Python, and perhaps Numba.

Their other dependencies stay out. Blender brings NumPy and `zstandard`, and the reader of old files
lists `requests` only to upload. A wheel of `zstandard` would also tie the plain zip to one Python.
"""

import os
import platform
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

from blender_programs import ROOT

RAPIER = "rapier3d"
PURE = "blender-asset-tracer", "arabic-reshaper", "python-bidi"  # These install anywhere.
SDL = "pysdl2", "pysdl2-dll"  # The bindings, and the library.
_NAMES = {"darwin": "macos", "x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}


class Platform(NamedTuple):
    tags: tuple[str, ...]  # pip's names for it.
    has_rapier: bool = True
    # Blender 4.2 to 5.0 come with the first, and later ones with the second.
    pythons: tuple[str, ...] = ("3.11", "3.13")
    # A pair that takes any Blender's NumPy, from 1.24 up, within the bounds in pyproject.toml.
    numba: tuple[str, ...] = ("numba==0.68.*", "llvmlite==0.50.*")
    has_sdl: bool = True


# By Blender's name for each.
PLATFORMS = {
    "linux-x64": Platform(("manylinux2014_x86_64", "manylinux_2_28_x86_64")),
    "linux-arm64": Platform(("manylinux2014_aarch64", "manylinux_2_28_aarch64")),
    "macos-arm64": Platform(("macosx_12_0_arm64",)),
    # The last Numba for Intel Macs, whose last Blender is 4.5.
    "macos-x64": Platform(
        ("macosx_11_0_x86_64",), False, ("3.11",), ("numba==0.62.*", "llvmlite==0.45.*")
    ),
    "windows-x64": Platform(("win_amd64",)),
    "windows-arm64": Platform(("win_arm64",), False, ("3.13",), has_sdl=False),
}


class MissingWheelError(Exception):
    """The message says which wheel, and what pip said."""


def this_platform() -> str:
    parts = platform.system().lower(), platform.machine().lower()
    return "-".join(_NAMES.get(part, part) for part in parts)


def has_rapier(name: str) -> bool:
    return name in PLATFORMS and PLATFORMS[name].has_rapier


def has_wheels(name: str) -> bool:
    """Whether its plain zip holds a wheel that only that platform can install."""
    return name in PLATFORMS and (PLATFORMS[name].has_rapier or PLATFORMS[name].has_sdl)


def requirement(package: str) -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (line,) = (each for each in project["dependencies"] if re.match(f"{package}[<>=]", each))
    return line.partition(";")[0].strip()


def wheels_for(name: str, numba: bool = False) -> dict[str, Path]:
    """By their names in the zip. For a name that is no platform's, those that install anywhere."""
    rapier = _fetched((requirement(RAPIER),), name) if has_rapier(name) else []
    has_sdl = name in PLATFORMS and PLATFORMS[name].has_sdl
    sdl = _fetched(tuple(map(requirement, SDL)), name) if has_sdl else []
    pure = _fetched((*map(requirement, PURE), "six"), "any")  # The last is for python-bidi.
    wheels = {path.name: path for path in pure + rapier + sdl}
    for python in PLATFORMS[name].pythons if numba else ():
        for path in _fetched(PLATFORMS[name].numba, name, python):
            # The first releases of Blender 4.2 ignore the Python tag, and take the name that sorts
            # last. A build number puts the wheels for 3.13 first.
            wheels[path.name.replace("-cp313-cp313-", "-0-cp313-cp313-")] = path
    return wheels


def _fetched(wanted: tuple[str, ...], name: str, python: str = "3.11") -> list[Path]:
    """From wherever pip is set to look, the first time; then from the user's cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "playgraph"
    folder = cache / "wheels" / re.sub("[<>=,*]+", "-", "".join(wanted)) / f"{name}-{python}"
    if len(list(folder.glob("*.whl"))) < len(wanted):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as partial:  # Builds may run side by side.
            _download(wanted, name, python, partial)
            for wheel in Path(partial).iterdir():
                wheel.replace(folder / wheel.name)
    return sorted(folder.glob("*.whl"))


def _download(wanted: tuple[str, ...], name: str, python: str, folder: str) -> None:
    tags = PLATFORMS[name].tags if name in PLATFORMS else (name,)
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
    command += ["--only-binary", ":all:", *(f"--platform={tag}" for tag in tags)]
    command += ["--python-version", python, *wanted]
    pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if pip.returncode:
        cause = pip.stderr.strip().rpartition("\n")[2]
        raise MissingWheelError(f"pip could not fetch {' and '.join(wanted)} for {name} ({cause})")
