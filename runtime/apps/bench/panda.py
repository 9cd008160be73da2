"""Panda3D's scene graph."""

import functools
import importlib
from typing import Any

import numpy as np

from ...core.arrays import Floats
from .layouts import Layout
from .machine import can_import

NAME = "Panda3D"
is_installed = functools.partial(can_import, "panda3d.core")


class Panda:
    def __init__(self, layout: Layout) -> None:
        core = importlib.import_module("panda3d.core")
        # Its cache of transforms only costs time where every one of them changes in every tick.
        core.ConfigVariableBool("transform-cache").setValue(False)
        self._paths: list[Any] = []
        locations = layout.locations(layout.places).tolist()
        for parent, location in zip(layout.parents.tolist(), locations, strict=True):
            path = core.NodePath("") if parent < 0 else self._paths[parent].attachNewNode("")
            path.setPos(*location)
            self._paths.append(path)
        self._readers = [path.getNetTransform for path in self._paths]
        self._states: list[Any] = []

    def tick(self, root_location: tuple[float, float, float]) -> list[Any]:
        self._paths[0].setPos(*root_location)
        self._states = [read() for read in self._readers]  # They own the matrices.
        return [state.getMat() for state in self._states]

    def matrices(self, root_location: tuple[float, float, float]) -> Floats:
        columns = [[tuple(row) for row in matrix] for matrix in self.tick(root_location)]
        return np.array(columns).transpose(0, 2, 1)
