"""The wheels that travel in the extension: Rapier's for the platform, and the reader of old files.

The reader lists `requests`, but only to upload, and Blender brings its own `zstandard`.
"""

import os
import platform
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from blender_programs import ROOT

# Blender's name for each, and pip's.
PLATFORMS = {
    "linux-x64": "manylinux2014_x86_64",
    "linux-arm64": "manylinux2014_aarch64",
    "macos-arm64": "macosx_11_0_arm64",
    "windows-x64": "win_amd64",
}
RAPIER, READER = "rapier3d", "blender-asset-tracer"
_NAMES = {"darwin": "macos", "x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}


class MissingWheelError(Exception):
    """The message says which wheel, and what pip said."""


def this_platform() -> str:
    parts = platform.system().lower(), platform.machine().lower()
    return "-".join(_NAMES.get(part, part) for part in parts)


def requirement(package: str) -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (line,) = (each for each in project["dependencies"] if each.startswith(package))
    return line.partition(";")[0].strip()


def wheels_for(name: str | None) -> list[Path]:
    """With no platform, those that install anywhere."""
    return [*([_wheel(RAPIER, name)] if name else []), _wheel(READER, "any")]


def _wheel(package: str, name: str) -> Path:
    """From wherever pip is set to look, the first time; then from the user's cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "playgraph"
    wanted = requirement(package)
    folder = cache / "wheels" / re.sub("[<>=,]+", "-", wanted) / name
    if not any(folder.glob("*.whl")):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as partial:  # Builds may run side by side.
            _download(wanted, name, partial)
            for wheel in Path(partial).iterdir():
                wheel.replace(folder / wheel.name)
    return next(folder.glob("*.whl"))


def _download(wanted: str, name: str, folder: str) -> None:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
    command += ["--only-binary", ":all:", "--platform", PLATFORMS.get(name, name), "--abi", "abi3"]
    command += ["--python-version", "3.11", wanted]
    pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if pip.returncode:
        cause = pip.stderr.strip().rpartition("\n")[2]
        raise MissingWheelError(f"pip could not fetch {wanted} for {name} ({cause})")
