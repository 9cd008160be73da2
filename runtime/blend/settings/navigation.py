"""`Object.playgraph.navigation`: what an object is to the walkable surface, and where it goes."""

from typing import Any, NamedTuple

from .fields import amount, field, field_table, menu, switch

_LENGTH: dict[str, Any] = {"max": 1000.0, "soft_max": 5.0, "unit": "LENGTH"}
_ROLES = (
    ("AUTO", "Automatic", "If it collides, agents walk on it and round it", 0),
    ("MESH", "Navigation Mesh", "Agents walk on its faces, in place of the computed surface", 1),
    ("OBSTACLE", "Obstacle", "Agents go round it, even if it does not collide", 2),
    ("IGNORE", "Ignored", "Agents walk as if it were not there", 3),
)
_MODES = (
    ("PATH", "Follow Path", "Go to the target by the shortest way over the walkable surface", 0),
    ("SEEK", "Seek", "Go straight at the target", 1),
    ("FLEE", "Flee", "Run from the target, over the walkable surface if there is one", 2),
)
_FORWARDS = (
    *((axis, axis, "", number) for number, axis in enumerate(("Y", "-Y", "X", "-X"))),
    ("NONE", "None", "It does not turn", 4),
)


class NavigationSettings(NamedTuple):
    """An object's part in the walkable surface, and the agent that it is if it has a target."""

    role: str = menu(_ROLES, "Role", "What the object is to the agents that walk round the level")
    target: Any = field("Object", None, "Target", "The object to go to in play")
    mode: str = menu(_MODES, "Mode", "How it goes")
    speed: float = amount(3.0, "Speed", "Its top speed", max=1e4, soft_max=20.0, unit="VELOCITY")
    acceleration: float = amount(
        20.0, "Acceleration", "How fast it gains and loses speed. 0 is at once",
        max=1e6, soft_max=100.0, unit="ACCELERATION",
    )  # fmt: skip
    turn_speed: float = amount(
        10.0, "Turn Speed", "The radians that it turns in a second. 0 is at once",
        max=1e6, soft_max=30.0,
    )  # fmt: skip
    distance: float = amount(
        0.0, "Distance",
        "How near the target it stops, or how far it flees. With 0 it stops on reaching the "
        "target, or flees without end",
        max=1e6, soft_max=20.0, unit="LENGTH",
    )  # fmt: skip
    forward: str = menu(_FORWARDS, "Forward", "The axis that it turns to face where it goes")
    avoid: bool = switch("Avoid", "Go round other agents and moving obstacles", default=True)
    radius: float = amount(
        0.0, "Radius", "How far it keeps from walls and others. 0 fits its shape", **_LENGTH
    )
    height: float = amount(0.0, "Height", "The headroom that it needs. 0 fits its shape", **_LENGTH)
    idle_action: Any = field("Action", None, "Idle", "The action that it plays while it stands")
    move_action: Any = field("Action", None, "Move", "The action that it plays at its top speed")
    is_obstacle: bool = switch(
        "Create Obstacle", "Steering actuators keep such objects apart, with Obstacle Simulation on"
    )
    obstacle_radius: float = amount(
        1.0, "Radius", "The size of its circle in the obstacle simulation", **_LENGTH
    )


NAVIGATION_FIELDS = field_table(NavigationSettings)
