"""What the figures were measured with."""

import contextlib
import importlib.metadata
import platform
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.spatial.threads import core_count


def versions() -> dict[str, str | None]:
    """The version of each package that matters, or None if pip has not installed it."""
    found: dict[str, str | None] = {
        "python": platform.python_version(),
        "blender": bpy.app.version_string,
        "numpy": np.__version__,
    }
    for package in ("playgraph", "numba", "rapier3d", "embreex", "panda3d", "pynavmesh"):
        try:
            found[package] = importlib.metadata.version(package)
        except importlib.metadata.PackageNotFoundError:
            found[package] = None
    return found


def can_import(module: str) -> bool:
    try:
        importlib.import_module(module)
    except ImportError:
        return False
    return True


def hardware() -> dict[str, Any]:
    return {"processor": _processor(), "cores": core_count(), "system": platform.platform()}


def _processor() -> str:
    with contextlib.suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text("utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
