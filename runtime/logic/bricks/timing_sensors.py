"""The sensors that go by time alone: Always, Delay and Random."""

from ..bge.values import read_only
from .attributes import Setting
from .sensor import SCA_ISensor


class SCA_AlwaysSensor(SCA_ISensor, kind="ALWAYS"):
    """Always true."""

    _STARTS_INVERTED = False

    def _sense(self, tick: int) -> bool:
        return True


class SCA_DelaySensor(SCA_ISensor, kind="DELAY"):
    """False for `delay` ticks, and then true for `duration` ticks, or with none for good.

    As in BGE, a repeat takes one more tick, and with no duration never fires as it turns false.
    """

    delay, duration, repeat = Setting("delay"), Setting("duration"), Setting("repeat")

    _STARTS_INVERTED = False

    def _begin(self, tick: int) -> None:
        self._start = tick

    def _sense(self, tick: int) -> bool:
        own = self._settings
        if tick == self._start:
            self._was = False
        first_true = self._start + own.delay
        if tick < first_true:
            self._wake_at(first_true)
            return False
        if tick < first_true + own.duration:
            self._wake_at(first_true + own.duration)
            return True
        if own.repeat:
            self._start = tick + 1
            self._wake()
        return not own.duration


class SCA_RandomSensor(SCA_ISensor, kind="RANDOM"):
    """True or false at random."""

    seed, lastDraw = Setting("seed"), read_only("_was")

    _STARTS_INVERTED = False

    def _begin(self, tick: int) -> None:
        self._next_draw = tick + self._settings.skip

    def _sense(self, tick: int) -> bool:
        is_due = tick >= self._next_draw
        if is_due:
            self._next_draw = tick + self._settings.skip + 1
        self._wake_at(self._next_draw)
        return self._bricks.rng_of(self).random() < 0.5 if is_due else self._was
