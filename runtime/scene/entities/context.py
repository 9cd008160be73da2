"""What all the systems of a running scene share."""

from typing import Any, NamedTuple, Protocol

from ...blend.convert.scene import ConvertedScene
from ...core.animation.curve_table import CurveTable
from ...core.animation.player import AnimationPlayers
from ...core.graph import SceneGraph
from ...core.time.clock import Clock
from .table import Entity, EntityTable, Group


class SceneOwner(Protocol):
    """The level that runs a scene's logic, as the scene sees it."""

    def on_added(self, entities: list[Entity]) -> None:
        """Take on entities that a library, a template or a changed mesh has brought."""

    def on_altered(self, entity: Entity) -> None:
        """Called after a change to which properties it has, to its mesh, or to its solidity."""

    def before_destroy(self, root: Entity) -> None:
        """Called with a subtree that is about to be destroyed, while it can still be read."""

    def add_component(self, entity: Entity, name: str | type, args: dict[str, Any]) -> Any:
        """Attach a component, and return the script's instance."""

    def components_of(self, entity: Entity) -> list[Any]: ...

    @property
    def handle(self) -> Any:
        """The `Scene` through which users see it."""

    def proxy_of(self, obj: Any) -> Any:
        """A game object as `bge` shows it."""

    def script_callback(self, owner: str, what: str, function: Any) -> Any:
        """What to call for a user's function. One that a script gave runs as that script does."""

    def raise_later(self, error: Exception) -> None:
        """Have `step` raise it, once the tick is complete."""


class Context(NamedTuple):
    """The parts of a running scene that its systems are built on."""

    converted: ConvertedScene
    graph: SceneGraph
    clock: Clock
    curve_table: CurveTable
    players: AnimationPlayers
    table: EntityTable
    main: Group  # The scene's own objects.
    owner: SceneOwner
