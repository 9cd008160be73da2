"""pynavmesh, a path finder in pure Python. Its Y axis is up."""

import functools
import importlib
import sys
from collections.abc import Sequence

from .machine import can_import

NAME = "pynavmesh"
is_installed = functools.partial(can_import, "pathfinder.navmesh")

Point = Sequence[float]


class Pynavmesh:
    def __init__(self, vertices: Sequence[Point], polygons: list[list[int]]) -> None:
        finder, limit = importlib.import_module("pathfinder").PathFinder, sys.getrecursionlimit()
        sys.setrecursionlimit(limit + len(polygons))  # It finds the islands recursively.
        try:
            self.search = finder([y_up(each) for each in vertices], polygons).search_path
        finally:
            sys.setrecursionlimit(limit)


def y_up(point: Point) -> Point:
    return point[0], point[2], -point[1]
