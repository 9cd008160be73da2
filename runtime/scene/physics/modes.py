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

    def decide(self, entry: BodyRecord) -> None:
        mode, rigid = self._builder.mode(entry), entry.rigid
        can_wake = is_held(entry, mode) and not entry.carrier
        keep(self._undecided, entry, can_wake or bool(entry.plan.switches))
        if mode != entry.mode:
            if entry.mode == "dynamic" and entry.is_suspended:
                entry.kept_velocities = rigid.velocity(False), rigid.velocity(True)
            self._set(entry, mode)
            self._on_change(entry)
            rigid.set_mode("kinematic" if mode == "walking" else mode)
            if mode == "dynamic" and entry.kept_velocities:
                rigid.set_velocity(entry.kept_velocities[0], False)
                rigid.set_velocity(entry.kept_velocities[1], True)
                entry.kept_velocities = None
        if entry.settings.type != "CHARACTER":
            entry.character = None
        elif entry.character is None:
            entry.character = self._new_character(entry)

    def decide_the_undecided(self) -> None:
        for entry in tuple(self._undecided):
            self.decide(entry)

    def note_moved(self, entry: BodyRecord, tick: int) -> None:
        self._moved_at[entry], entry.has_moved = tick, True
        if entry.mode != "kinematic":
            self.decide(entry)

    def rest_the_still(self, tick: int) -> None:
        """Rounding leaves a kinematic body some speed, which keeps all that touches it awake."""
        if tick % TICKS_TO_REST:
            return
        for entry in [each for each, at in self._moved_at.items() if at < tick - TICKS_TO_REST]:
            del self._moved_at[entry]
            entry.has_moved = False
            if entry.entity.alive:
                self.decide(entry)

    def remove(self, entry: BodyRecord) -> None:
        self._set(entry, "fixed")
        self._undecided.pop(entry, None)

    def _set(self, entry: BodyRecord, mode: str) -> None:
        keep(self._dynamic, entry, mode == "dynamic")
        keep(self.walking, entry, mode == "walking")
        if "dynamic" in (mode, entry.mode):
            self._crowd = None
        entry.mode = mode


def is_held(entry: BodyRecord, mode: str) -> bool:
    """Whether physics would move an object of its type, but does not in that mode."""
    return mode in ("fixed", "kinematic") and entry.settings.type in SIMULATED


def keep(listed: dict[BodyRecord, None], entry: BodyRecord, is_in: bool) -> None:
    if is_in:
        listed[entry] = None
    else:
        listed.pop(entry, None)
