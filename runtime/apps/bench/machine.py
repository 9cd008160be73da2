"""What the figures were measured with."""

import contextlib
import importlib.metadata
import os
import platform
from pathlib import Path
from typing import Any

import bpy
import numpy as np


def versions() -> dict[str, str | None]:
    """None for what pip has not installed."""
    found: dict[str, str | None] = {
        "python": platform.python_version(),
        "blender": bpy.app.version_string,
        "numpy": np.__version__,
    }
    for package in ("playgraph", "numba", "rapier3d", "embreex", "panda3d"):
        try:
            found[package] = importlib.metadata.version(package)
        except importlib.metadata.PackageNotFoundError:
            found[package] = None
    return found


def hardware() -> dict[str, Any]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return {"processor": _processor(), "cores": cores, "system": platform.platform()}


def _processor() -> str:
    with contextlib.suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text("utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
