"""A level: one scene in play, with its logic. Overlay scenes are levels too."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, Protocol

from ..scene.entities.table import Entity
from ..scene.objects import GameObject
from ..scene.runtime_scene import RuntimeScene
from .components import Components

if TYPE_CHECKING:
    from .session import Session

Line = tuple[tuple[float, ...], tuple[float, ...], tuple[float, ...]]  # From, to, RGBA.


class LevelBricks(Protocol):
    """A level's logic bricks, as the level sees them."""

    def admit(self, entities: list[Entity]) -> None: ...

    def on_altered(self, entity: Entity) -> None: ...

    def sense(self, dt: float) -> None: ...

    def act(self, dt: float) -> None: ...

    def bricks_of(self, entity: Entity) -> Any: ...

    def update_sound_positions(self) -> None: ...

    def close(self) -> None: ...


class Level:
    """Owns a `RuntimeScene`, and the components and bricks that drive it."""

    def __init__(self, session: Session, scene: Any, rate: float | None) -> None:
        self.session = session
        self.bricks: LevelBricks | None = None  # Made when the first object needs them.
        runtime = RuntimeScene(scene, rate, session.kernels, session.profiler, self, GameObject)
        self.runtime, self.name, self.is_suspended = runtime, runtime.converted.name, False
        self.lines: list[Line] = []  # Drawn until its next tick.
        self._lines_before: dict[str, int] = {}  # Their count before each round of callbacks.
        # By camera, in the order of drawing: left, bottom, right and top, in pixels.
        self.viewports: dict[Entity, tuple[int, int, int, int]] = {}
        self.watched: dict[Entity, dict[str, None]] = {}  # Properties that scripts ask to show.
        self.on_destroy: list[Callable[[Entity], None]] = []  # Given the root of what is to go.
        self.components = Components(self)
        if session.started:
            runtime.libraries += [each.share() for each in session.started.libraries]
        try:
            runtime.begin_play([each for each in runtime.table.by_slot if each])
        except BaseException:
            runtime.close()
            raise

    @property
    def is_open(self) -> bool:
        return not self.runtime.graph.closed

    def ensure_bricks(self) -> LevelBricks:
        self.bricks = self.bricks or self.session.make_bricks(self)
        return self.bricks

    def run_controllers(self, dt: float) -> None:
        if self.bricks:
            self.bricks.sense(dt)

    def run_actuators(self, dt: float) -> None:
        if self.bricks:
            self.bricks.act(dt)

    def on_added(self, entities: list[Entity]) -> None:
        if self.bricks or any(each.definition.settings.logic for each in entities):
            self.ensure_bricks().admit(entities)
        self.components.attach_stored(entities)

    def on_altered(self, entity: Entity) -> None:
        if self.bricks:
            self.bricks.on_altered(entity)

    def before_destroy(self, root: Entity) -> None:
        if self.components.records:
            self.components.before_destroy(root)
        for listener in self.on_destroy:
            listener(root)

    def add_component(self, entity: Entity, name: str, args: dict[str, Any]) -> Any:
        return self.components.add(entity, name, args)

    def components_of(self, entity: Entity) -> list[Any]:
        return self.components.instances(entity)

    def clear_lines(self) -> None:
        self.lines, self._lines_before = [], {}

    def begin_drawing(self, after: Literal["tick", "frame"]) -> None:
        """Drop the lines of the last round of draw callbacks, which go on while no tick does."""
        count = self._lines_before.setdefault(after, len(self.lines))
        del self.lines[count:]
        if after == "tick":
            self._lines_before.pop("frame", None)

    def close(self) -> None:
        self.components.close()
        if self.bricks:
            self.bricks.close()
        self.runtime.close()
