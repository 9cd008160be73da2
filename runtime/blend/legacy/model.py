"""An old file's game data in Playgraph's terms. It holds nothing of the file, nor of Blender."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..settings import Brick, ComponentSettings, End
from .looks.model import Looks

Note = tuple[str, str]  # What is not carried over, and what to do about it.


class Ref(NamedTuple):
    """A reference to a data-block, by name."""

    code: str  # Blender's two letters for its type.
    name: str
    library: str = ""  # The name of the file that it is linked from.


OWN_ACTION = Ref("AC", "")  # Whichever the object has once Blender has converted its curves.


class Property(NamedTuple):
    """A game property."""

    name: str
    value: bool | int | float | str
    is_timer: bool
    is_watched: bool


class Joint(NamedTuple):
    """A Rigid Body Joint constraint."""

    name: str
    target: Ref
    pivot: tuple[float, ...]  # With `rotation`, an Euler, in its owner's space.
    rotation: tuple[float, ...]
    values: dict[str, Any]  # Of Blender's rigid body constraint.


@dataclass
class OldObject:
    """The game data of one object."""

    ref: Ref
    notes: list[Note] = field(default_factory=list)
    slow_offset: float = 0.0
    invisible: bool = False
    ignores_eye: bool = False  # Hidden in the editor, and yet in the game.
    groups: int = 1
    settings: dict[str, Any] = field(default_factory=dict)  # More of `Object.playgraph`.
    physics: dict[str, Any] = field(default_factory=dict)
    navigation: dict[str, Any] = field(default_factory=dict)
    joints: list[Joint] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    components: list[ComponentSettings] = field(default_factory=list)
    bricks: list[Brick] = field(default_factory=list)
    switched_off: set[End] = field(default_factory=set)
    links: list[tuple[End, End]] = field(default_factory=list)
    state: int = 1


class OldScene(NamedTuple):
    """The game settings of one scene."""

    ref: Ref
    tick_rate: int
    gravity: float
    frame: int  # The one at which it was saved.
    time_scale: float
    settings: dict[str, Any]  # More of `Scene.playgraph`.
    notes: list[Note]


class OldFile(NamedTuple):
    """The game data of one file."""

    is_game: bool  # If not, only its slow parents count.
    engine: str  # Its name in `ENGINES`.
    objects: list[OldObject]
    scenes: list[OldScene]
    looks: Looks | None = None
    passable: tuple[Ref, ...] = ()  # The materials that have Physics off.

    @property
    def has_game_data(self) -> bool:
        return self.is_game or any(each.slow_offset for each in self.objects)
