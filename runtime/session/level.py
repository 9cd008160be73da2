"""One scene in play. A game has several while it shows one over another."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal

from ..core.graph import editing
from ..core.maths.channels import LOCATION
from ..scene.entities.table import Entity
from ..scene.objects import GameObject, object_at
from ..scene.physics.lazy_physics import LazyPhysics
from ..scene.queries import Queries
from ..scene.runtime_scene import RuntimeScene
from .components import Components

if TYPE_CHECKING:
    from .session import Session

Line = tuple[tuple[float, ...], tuple[float, ...], tuple[float, ...]]  # From, to, RGBA.


class Level(Queries):
    def __init__(self, session: Session, scene: Any, rate: float | None) -> None:
        self.session = session
        self._runtime = runtime = RuntimeScene(scene, rate, session.kernels)
        self.name = runtime.converted.name
        self.is_suspended = False
        self.lines: list[Line] = []  # Drawn until its next tick.
        self._lines_before: dict[str, int] = {}  # How many there were as each stage first drew.
        # By camera, in the order of drawing: left, bottom, right and top, in pixels.
        self.viewports: dict[Entity, tuple[int, int, int, int]] = {}
        self.watched: dict[Entity, dict[str, None]] = {}  # Properties that scripts ask to show.
        self._last_ticks: dict[Entity, int] = {}
        self._ending: dict[int, dict[Entity, None]] = {}  # The same, by tick.
        self.components = Components(self)
        self.bricks: Any = None  # Made when the first object needs it.
        runtime.graph.make_client = lambda slot: GameObject(runtime, runtime.table.by_slot[slot])
        runtime.components, runtime.on_merged = self.components, self._admit
        self.physics = runtime.physics = LazyPhysics(runtime)
        try:
            self._admit([each for each in runtime.table.by_slot if each])
        except BaseException:
            runtime.close()
            raise

    @property
    def is_open(self) -> bool:
        return not self._runtime.graph.closed

    def needed_bricks(self) -> Any:
        self.bricks = self.bricks or self.session.make_bricks(self)
        return self.bricks

    def spawn(self, entity: Entity) -> GameObject:
        animation = entity.definition.animation
        columns = {*animation.columns, *animation.blender_columns} if animation else set()
        keys_location = not columns.isdisjoint(range(LOCATION, LOCATION + 3))
        return object_at(
            self._runtime, editing.replicate(self._runtime.graph, entity.slot, keys_location)
        )

    def end_later(self, entity: Entity, seconds: float = 0.0) -> None:
        """Destroy it at the end of a tick: with no `seconds`, of this one."""
        clock = self._runtime.clock
        tick = clock.tick + math.ceil(seconds * clock.rate - 1e-6)
        if not seconds and self.physics.running:
            self.physics.running.on_ending(entity)
        if tick < self._last_ticks.get(entity, math.inf):
            if entity in self._last_ticks:
                del self._ending[self._last_ticks[entity]][entity]
            self._last_ticks[entity] = tick
            self._ending.setdefault(tick, {})[entity] = None

    def seconds_left(self, entity: Entity) -> float | None:
        clock, last = self._runtime.clock, self._last_ticks.get(entity)
        return None if last is None else (last - clock.tick) / clock.rate

    def begin_drawing(self, stage: Literal["tick", "frame"]) -> None:
        """Draw callbacks go on while no tick clears the lines, so each round replaces its last."""
        count = self._lines_before.setdefault(stage, len(self.lines))
        del self.lines[count:]
        if stage == "tick":
            self._lines_before.pop("frame", None)

    def step(self) -> None:
        self.lines, self._lines_before = [], {}
        self._end_due()
        self._runtime.step()
        self._end_due()

    def close(self) -> None:
        self.components.close()
        if self.bricks:
            self.bricks.close()
        runtime = self._runtime
        runtime.close()
        self.physics.close()
        # A stored value can lead to the engine through mathutils, where no cycle is collected.
        runtime.components = None
        runtime.before_destroy, runtime.on_merged = lambda root: None, lambda entities: None
        runtime.on_altered = lambda entity: None

    def _admit(self, entities: list[Entity]) -> None:
        if self.bricks or any(each.definition.settings.logic for each in entities):
            self.needed_bricks().admit(entities)
        self.components.attach_stored(entities)
        self.physics.admit(entities)

    def _end_due(self) -> None:
        tick = self._runtime.clock.tick
        while tick in self._ending and self.is_open:  # A `dispose` may end more.
            for entity in self._ending.pop(tick):
                del self._last_ticks[entity]
                if entity.alive and self.is_open:
                    self._runtime.destroy(entity)
