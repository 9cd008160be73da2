"""Input actions: the names that a game gives to keys, buttons and sticks, and their storage.

Like `updates`, this must not keep bpy alive: `store_action` is a method of a property group.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...core.errors import InvalidValueError
from ...core.wording import suggestion
from .input_events import OTHER_NAMES, event_names
from .pointers import pointed_to
from .updates import FORMAT_VERSION

Events = str | Iterable[str]  # One event's name, or several.


class Binding(NamedTuple):
    """The events of an action. Only an axis has negative ones."""

    positive: tuple[str, ...]
    negative: tuple[str, ...] = ()


STICK_AXES = {
    f"{side}_STICK_{axis}": Binding((f"{side}_STICK_{more}",), (f"{side}_STICK_{less}",))
    for side in ("LEFT", "RIGHT")
    for axis, more, less in (("X", "RIGHT", "LEFT"), ("Y", "UP", "DOWN"))
}


def checked_binding(action: Any, positive: Iterable[Events], negative: Iterable[Events]) -> Binding:
    if not (isinstance(action, str) and action):
        raise InvalidValueError(f"The name of an input action cannot be {action!r:.80}")
    if action in event_names() or action in STICK_AXES:
        raise InvalidValueError(f'An input action cannot be named "{action}", as an event is')
    more, less = (tuple(dict.fromkeys(_events(action, side))) for side in (positive, negative))
    for axis in (STICK_AXES[name] for name in more if name in STICK_AXES):
        more, less = more + axis.positive, less + axis.negative
    for axis in (STICK_AXES[name] for name in less if name in STICK_AXES):  # Inverted.
        more, less = more + axis.negative, less + axis.positive
    return Binding(*(tuple(n for n in side if n not in STICK_AXES) for side in (more, less)))


def _events(action: str, groups: Iterable[Any]) -> Iterator[str]:
    for group in groups:
        is_one = isinstance(group, str) or not isinstance(group, Iterable)
        for name in [group] if is_one else group:
            if not (isinstance(name, str) and (name in event_names() or name in STICK_AXES)):
                raise InvalidValueError(
                    f'Input action "{action}": {name!r:.80} is not the name of an event, such as '
                    f"SPACE, LEFTMOUSE or PAD_A{suggestion(name, event_names(), OTHER_NAMES)}"
                )
            yield name


def store_action(
    settings: Any, action: str, *events: Events, negative: Events = (), positive: Events = ()
) -> None:
    """Add an input action to the scene, or give it other events."""
    binding = checked_binding(action, (*events, positive), (negative,))
    stored = settings.actions[action] if action in settings.actions else settings.actions.add()
    stored.name, stored.is_axis = action, bool(binding.negative)
    stored.positive, stored.negative = map(" ".join, binding)


def stored_actions(scene: Any) -> list[Any]:
    settings = pointed_to(scene, "playgraph")
    is_readable = settings is not None and settings.format_version <= FORMAT_VERSION
    return list(pointed_to(settings, "actions") or ()) if is_readable else []


def read_actions(scene: Any) -> tuple[dict[str, Binding], dict[int, str]]:
    """The scene's valid actions, and by its index what is wrong with each of the others."""
    actions, problems = {}, {}
    for index, stored in enumerate(stored_actions(scene)):
        name, sides = stored.name, (stored.positive.split(), stored.negative.split())
        try:
            if name in actions:
                raise InvalidValueError(f'Two input actions are named "{name}"')
            actions[name] = checked_binding(name, *sides)
        except InvalidValueError as error:
            problems[index] = str(error)
    return actions, problems
