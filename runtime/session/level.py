"""A level: one scene in play, with its logic. Overlay scenes are levels too."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol
from weakref import WeakSet

from ..core.checks import checked_vector
from ..scene.entities.table import Entity
from ..scene.objects import GameObject
from ..scene.runtime_scene import RuntimeScene
from .components import Components
from .scripts.runner import ScriptCallback

if TYPE_CHECKING:
    from ..game_scene import Scene
    from .session import Session

Line = tuple[tuple[float, ...], tuple[float, ...], tuple[float, ...]]  # From, to, RGBA.
# What can draw lines while no tick runs, in the order in which it does.
_DRAWERS = "paused", "tick", "frame"


class LevelBricks(Protocol):
    """A level's logic bricks, as the level sees them."""

    def admit(self, entities: list[Entity]) -> None: ...

    def on_altered(self, entity: Entity) -> None: ...

    def sense(self, dt: float) -> None: ...

    def act(self, dt: float) -> None: ...

    def bricks_of(self, entity: Entity) -> Any: ...

    def draw_obstacles(self) -> None: ...

    def close(self) -> None: ...


class Level:
    """Owns a `RuntimeScene`, and the components and bricks that drive it."""

    def __init__(self, session: Session, scene: Any, rate: float | None) -> None:
        self.session = session
        self.bricks: LevelBricks | None = None  # Made when the first object needs them.
        kernels, profiler, seed = session.kernels, session.profiler, session.rng.seed
        runtime = RuntimeScene(scene, rate, kernels, profiler, self, GameObject, seed)
        self.runtime: RuntimeScene = runtime
        self.name, self.is_suspended = runtime.converted.name, False
        self.lines: list[Line] = []  # Drawn until its next tick.
        self._lines_before: dict[str, int] = {}  # Their count before each round of callbacks.
        # By camera, in the order of drawing: left, bottom, right and top, in pixels.
        self.viewports: dict[Entity, tuple[int, int, int, int]] = {}
        self.watched: dict[Entity, dict[str, None]] = {}  # Properties that scripts ask to show.
        self.on_destroy: list[Callable[[Entity], None]] = []  # Given the root of what is to go.
        self.components = Components(self)
        self.callbacks = WeakSet[ScriptCallback]()  # Those that its scripts have given.
        self.has_script_controllers = False  # Whether a script has added a `Controller`.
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

    @cached_property
    def handle(self) -> Scene:
        return self.session.make_handle(self)

    def ensure_bricks(self) -> LevelBricks:
        self.bricks = self.bricks or self.session.make_bricks(self)
        return self.bricks

    def run_controllers(self, dt: float) -> None:
        if self.bricks:
            self.bricks.sense(dt)

    def run_actuators(self, dt: float) -> None:
        if self.bricks:
            self.bricks.act(dt)

    def call_controllers(self, call: Callable[..., None], *args: Any) -> None:
        """Reach users' controllers. A script's need its imports and its random numbers."""
        if self.has_script_controllers and self.is_open:
            with self.session.runner().running(self):
                call(*args)
        else:
            call(*args)

    def on_added(self, entities: list[Entity]) -> None:
        if self.bricks or any(each.definition.settings.logic for each in entities):
            self.ensure_bricks().admit(entities)
        self.components.attach_stored(entities)
        self.session.audio.admit(self, entities)

    def on_altered(self, entity: Entity) -> None:
        if self.bricks:
            self.bricks.on_altered(entity)

    def before_destroy(self, root: Entity) -> None:
        if self.components.records:
            self.components.before_destroy(root)
        for listener in self.on_destroy:
            listener(root)

    def add_component(self, entity: Entity, name: str | type, args: dict[str, Any]) -> Any:
        return self.components.add(entity, name, args)

    def components_of(self, entity: Entity) -> list[Any]:
        return self.components.instances(entity)

    def proxy_of(self, obj: GameObject) -> Any:
        return self.session.runner().api.proxy_of(self, obj)

    def script_callback(self, owner: str, what: str, function: Any) -> Any:
        return self.session.script_callback(owner, what, function)

    def raise_later(self, error: Exception) -> None:
        self.session.errors.raise_later(error)

    def draw_line(self, start: Any, end: Any, color: Any) -> None:
        is_opaque = not (hasattr(color, "__len__") and len(color) == 4)
        ends = (checked_vector("A line", "an end", each, 3) for each in (start, end))
        shade = checked_vector("A line", "color", color, 4 - is_opaque)
        first, last = map(tuple, ends)
        self.lines.append((first, last, (*shade, *[1.0] * is_opaque)))

    def clear_lines(self) -> None:
        self.lines, self._lines_before = [], {}

    def begin_drawing(self, after: Literal["paused", "tick", "frame"]) -> None:
        """Drop the lines of the last round of scripts that go on while no tick does."""
        later = _DRAWERS[_DRAWERS.index(after) :]
        counts = [self._lines_before.pop(each) for each in later if each in self._lines_before]
        self._lines_before[after] = count = min(counts, default=len(self.lines))
        del self.lines[count:]

    def close(self) -> None:
        self.components.close()
        if self.bricks:
            self.bricks.close()
        self.runtime.close()
        for callback in self.callbacks:
            callback.release()
