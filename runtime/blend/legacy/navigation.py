"""An old game's navigation meshes and obstacles."""

from typing import Any

from .bodies import MESH, Flag, lineage
from .model import OldObject
from .records import Record

_SHOWS_OBSTACLES = 1 << 16


def is_navmesh(record: Record) -> bool:
    return record.whole("type") == MESH and record.bit("gameflag", Flag.NAVIGATION)


def is_hidden_by_navmesh(record: Record) -> bool:
    """Whether it began invisible, as a navigation mesh and all its descendants did."""
    return any(map(is_navmesh, lineage(record)))


def read_navigation(record: Record, old: OldObject) -> None:
    """A navigation mesh's faces are its detail triangles, so its layer of polygons is not read."""
    if is_navmesh(record):
        old.navigation["role"] = "MESH"
    if record.bit("gameflag", Flag.OBSTACLE):
        radius = record.number("obstacleRad", 1.0)
        old.navigation |= {"is_obstacle": True, "obstacle_radius": radius}


def scene_obstacles(record: Record) -> dict[str, Any]:
    """A scene's obstacle simulation, as settings of `Scene.playgraph`. Both kinds become ours."""
    return {
        "simulates_obstacles": record.whole("gm.obstacleSimulation") in (1, 2),
        "level_height": record.number("gm.levelHeight", 2.0),
        "shows_obstacles": record.bit("gm.flag", _SHOWS_OBSTACLES),
    }
