"""Deciding each body's mode: whether it is fixed, kinematic, dynamic or a character right now."""

from ...blend.convert.bodies import FORCE_DRIVEN, KINEMATIC, SIMULATED
from ...core.maths.channels import CHANNEL_COUNT
from .body_record import BodyRecord, OnRecord, Records, RecordSet, set_member
from .character_controller import CharacterController
from .context import PhysicsContext
from .parenting import Parenting, is_animated, is_driven
from .pose_sync import DynamicBatch

IDLE_TICKS = 16  # After this many with no move, a kinematic body becomes fixed.
_ALL_COLUMNS = frozenset(range(CHANNEL_COUNT))


class Modes:
    def __init__(
        self, context: PhysicsContext, records: Records, parenting: Parenting, on_change: OnRecord
    ) -> None:
        self._context, self._records = context, records
        self._parenting, self._on_change = parenting, on_change
        self.characters: RecordSet = {}
        self.batch: DynamicBatch | None = None  # None once those bodies or their types change.
        self.dynamic: RecordSet = {}
        self._polled: RecordSet = {}  # Their mode can change though nothing moves them.
        self._moved_at: dict[BodyRecord, int] = {}  # The tick of the last move not by physics.

    def decide(self, record: BodyRecord) -> None:
        mode, body = self._mode_of(record), record.body
        can_wake = is_held(record, mode) and not record.root_body
        set_member(self._polled, record, can_wake or bool(record.plan.switches))
        if mode != record.mode:
            if record.mode == "dynamic" and record.is_suspended:
                record.saved_velocities = body.velocity(False), body.velocity(True)
            self._set(record, mode)
            self._on_change(record)
            body.set_mode("kinematic" if mode == "character" else mode)
            if mode == "dynamic" and record.saved_velocities:
                body.set_velocity(record.saved_velocities[0], False)
                body.set_velocity(record.saved_velocities[1], True)
                record.saved_velocities = None
        if record.settings.type != "CHARACTER":
            record.character = None
        elif record.character is None:
            record.character = CharacterController(record, self._records)

    def resume(self, record: BodyRecord) -> None:
        """Enable a body that was distant. If it is now to fall, it keeps its velocity."""
        if record.settings.type in FORCE_DRIVEN:
            record.saved_velocities = record.velocity(False, False), record.velocity(True, False)
        record.body.set_enabled(True)

    def poll(self) -> None:
        for record in tuple(self._polled):
            self.decide(record)

    def on_moved(self, record: BodyRecord, tick: int) -> None:
        self._moved_at[record], record.has_moved = tick, True
        if not record.is_suspended:
            record.saved_velocities = None  # Rapier has its velocity again.
        if record.mode != "kinematic":
            self.decide(record)

    def fix_idle(self, tick: int) -> None:
        """Make idle kinematic bodies fixed: rounding leaves them speed, which wakes others."""
        if tick % IDLE_TICKS:
            return
        for record in [each for each, at in self._moved_at.items() if at < tick - IDLE_TICKS]:
            del self._moved_at[record]
            record.has_moved = False
            if record.entity.alive:
                self.decide(record)

    def remove(self, record: BodyRecord) -> None:
        self._set(record, "fixed")
        self._polled.pop(record, None)

    def _set(self, record: BodyRecord, mode: str) -> None:
        set_member(self.dynamic, record, mode == "dynamic")
        set_member(self.characters, record, mode == "character")
        if "dynamic" in (mode, record.mode):
            self.batch = None
        record.mode = mode

    def _mode_of(self, record: BodyRecord) -> str:
        settings, definition = record.settings, record.entity.definition
        if settings.type in SIMULATED and record.colliders and not self._must_hold(record):
            if settings.type == "CHARACTER":
                return "character"
            if settings.mass > 0.0:
                return "dynamic"
            self._context.report(definition, "it has zero mass, so it is static", "Give it a mass")
        return "kinematic" if record.has_moved else "fixed"

    def _must_hold(self, record: BodyRecord) -> bool:
        """Whether suspension, a parent or animation keeps physics from moving it."""
        if record.is_suspended or record.root_body or self._parenting.is_held_by_parent(record):
            return True
        entity = record.entity
        if switches := record.plan.switches:
            value = self._context.values.value
            held = any(value(entity, each, was) == (each == KINEMATIC) for each, was in switches)
            if record.ignores_keys == held:
                record.ignores_keys = not held
                columns = frozenset() if held else _ALL_COLUMNS
                self._context.animator.exclude_columns(entity, columns)
            return held
        return is_driven(entity) if record.engine.simulates_animated else is_animated(entity)


def is_held(record: BodyRecord, mode: str) -> bool:
    """Whether physics would move an object of its type, but does not in that mode."""
    return mode in ("fixed", "kinematic") and record.settings.type in SIMULATED
