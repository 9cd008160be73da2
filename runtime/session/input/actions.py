"""The input actions of a game in play."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...blend.convert.report import Report
from ...blend.settings.input_actions import (
    STICK_AXES,
    Binding,
    checked_binding,
    read_actions,
)
from ...blend.settings.input_events import OTHER_NAMES, event_names
from ...core.errors import InvalidValueError, NotFoundError
from ...core.wording import suggestion

PlainBindings = dict[str, list[str] | dict[str, list[str]]]


class UnknownInputError(NotFoundError, InvalidValueError):
    """A name that is neither an event's nor an action's."""


class Actions:
    """What the file stores, and over that what has been bound in play, which lasts for the game."""

    def __init__(self, claimed: set[str]) -> None:
        self._claimed = claimed
        self._stored: dict[str, Binding] = {}
        self.rebound: dict[str, Binding] = {}  # Replaced and never changed, as is `bindings`.
        self.bindings: dict[str, Binding] = {}

    def load(self, scenes: Iterable[Any], report: Report) -> None:
        """Add those scenes' actions. Of two with one name, the earlier scene's counts."""
        found: dict[str, Binding] = {}
        for scene in scenes:
            own, problems = read_actions(scene)
            for problem in problems.values():
                advice = "The action is left out: correct it in the Input panel"
                report.add(scene, problem.partition(". Did you mean")[0], advice)
            found = own | found
        self._stored |= found
        self.set_rebound(self.rebound)

    def set_rebound(self, rebound: dict[str, Binding]) -> None:
        self.rebound, self.bindings = rebound, self._stored | rebound
        for positive, negative in self.bindings.values():
            self._claimed.update(positive, negative)

    def reset(self) -> None:
        """Undo the rebinding of stored actions. Those that were defined in play stay."""
        self.set_rebound({k: v for k, v in self.rebound.items() if k not in self._stored})

    def find(self, name: Any) -> Binding:
        """The events behind the name of an action or an event."""
        if isinstance(name, str):
            if binding := self.bindings.get(name) or STICK_AXES.get(name):
                return binding
            if name in event_names():
                return Binding((name,))
        actions = f" ({', '.join(self.bindings):.200})" if self.bindings else ""
        hint = suggestion(name, (*event_names(), *self.bindings), OTHER_NAMES)
        raise UnknownInputError(
            f"{name!r:.80} is not an input action{actions}, a Blender event such as W, SPACE or "
            f"LEFTMOUSE, or a pad's control{hint}"
        )


def as_plain(bindings: dict[str, Binding]) -> PlainBindings:
    return {
        name: {"negative": [*negative], "positive": [*positive]} if negative else [*positive]
        for name, (positive, negative) in bindings.items()
    }


def from_plain(plain: Any) -> dict[str, Binding]:
    if not isinstance(plain, Mapping):
        raise InvalidValueError(f"Input bindings must be a dictionary, not {plain!r:.80}")
    bindings = {}
    for name, events in plain.items():
        sides = events if isinstance(events, Mapping) else {"positive": events}
        if unknown := sides.keys() - {"negative", "positive"}:
            why = f'{unknown.pop()!r:.80} is neither "negative" nor "positive"'
            raise InvalidValueError(f'Input action "{name}": {why}')
        positive, negative = sides.get("positive", ()), sides.get("negative", ())
        bindings[name] = checked_binding(name, (positive,), (negative,))
    return bindings
