"""What each body does now: whether it is fixed, kinematic, dynamic or walking."""

from collections.abc import Callable

from ...blend.convert.bodies import SIMULATED
from .body_record import BodyRecord
from .builder import Builder
from .character_controller import CharacterController
from .pose_sync import Crowd

TICKS_TO_REST = 16


class Modes:
    """Its dictionaries serve as sets, whose order must be the same in every run."""

    def __init__(
        self,
        builder: Builder,
        new_character: Callable[[BodyRecord], CharacterController],
        on_change: Callable[[BodyRecord], None],
    ) -> None:
        self._builder, self._new_character, self._on_change = builder, new_character, on_change
        self.walking: dict[BodyRecord, None] = {}
        self._dynamic: dict[BodyRecord, None] = {}
        self._undecided: dict[
            BodyRecord, None
        ] = {}  # Their mode can change though nothing moves them.
        self._moved_at: dict[
            BodyRecord, int
        ] = {}  # The tick in which something else last moved it.
        self._crowd: Crowd | None = None

    def crowd(self) -> Crowd:
        self._crowd = self._crowd or Crowd(self._dynamic)
        return self._crowd

    def forget_crowd(self) -> None:
        """After a change of type, which decides whether a body turns."""
        self._crowd = None

    def decide(self, record: BodyRecord) -> None:
        mode, rigid = self._builder.mode(record), record.body
        can_wake = is_held(record, mode) and not record.root_body
        keep(self._undecided, record, can_wake or bool(record.plan.switches))
        if mode != record.mode:
            if record.mode == "dynamic" and record.is_suspended:
                record.kept_velocities = rigid.velocity(False), rigid.velocity(True)
            self._set(record, mode)
            self._on_change(record)
            rigid.set_mode("kinematic" if mode == "character" else mode)
            if mode == "dynamic" and record.kept_velocities:
                rigid.set_velocity(record.kept_velocities[0], False)
                rigid.set_velocity(record.kept_velocities[1], True)
                record.kept_velocities = None
        if record.settings.type != "CHARACTER":
            record.character = None
        elif record.character is None:
            record.character = self._new_character(record)

    def decide_the_undecided(self) -> None:
        for record in tuple(self._undecided):
            self.decide(record)

    def note_moved(self, record: BodyRecord, tick: int) -> None:
        self._moved_at[record], record.has_moved = tick, True
        if record.mode != "kinematic":
            self.decide(record)

    def rest_the_still(self, tick: int) -> None:
        """Rounding leaves a kinematic body some speed, which keeps all that touches it awake."""
        if tick % TICKS_TO_REST:
            return
        for record in [each for each, at in self._moved_at.items() if at < tick - TICKS_TO_REST]:
            del self._moved_at[record]
            record.has_moved = False
            if record.entity.alive:
                self.decide(record)

    def remove(self, record: BodyRecord) -> None:
        self._set(record, "fixed")
        self._undecided.pop(record, None)

    def _set(self, record: BodyRecord, mode: str) -> None:
        keep(self._dynamic, record, mode == "dynamic")
        keep(self.walking, record, mode == "character")
        if "dynamic" in (mode, record.mode):
            self._crowd = None
        record.mode = mode


def is_held(record: BodyRecord, mode: str) -> bool:
    """Whether physics would move an object of its type, but does not in that mode."""
    return mode in ("fixed", "kinematic") and record.settings.type in SIMULATED


def keep(listed: dict[BodyRecord, None], record: BodyRecord, is_in: bool) -> None:
    if is_in:
        listed[record] = None
    else:
        listed.pop(record, None)
