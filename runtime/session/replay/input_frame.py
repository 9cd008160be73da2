"""A tick's input frame: all that reaches a game from outside, as plain JSON values."""

from typing import Any

from ...blend.settings.input_events import PAD_CONTROLS
from ..input.actions import as_plain, from_plain
from ..input.pads import JOYSTICK_COUNT, Joystick
from ..session import Session

# Of a `TickInput`.
_SETTINGS = "dead_zone", "shows_mouse", "wants_capture", "captured_at", "warped_to"


def read_state(session: Session) -> dict[str, Any]:
    """The input that holds until it is changed."""
    pending = session.tick_input.pending
    return {
        "size": list(pending.size),
        "mouse": list(pending.mouse),
        "time_scale": session.time_scale,
        "frame_rate": session.frame_rate,
    }


def read_pads(session: Session) -> dict[str, Any]:
    """More of that state. It is read after the tick, in which real pads may first be looked for."""
    pads = session.tick_input.pads.items()
    return {
        "joysticks": [[at, [*map(_short, pad.axes)], [*pad.buttons]] for at, pad in pads],
        "pads": [[at, pad.name, pad.can_rumble] for at, pad in pads if pad[2:] != Joystick()[2:]],
    }


def read_settings(session: Session) -> dict[str, Any]:
    """What is recorded only if it was changed between two ticks, and so not by the game itself."""
    given = session.tick_input
    settings = {name: getattr(given, name) for name in _SETTINGS}
    return settings | {"bindings": as_plain(given.actions.rebound)}


def read_events(session: Session) -> dict[str, Any]:
    """The input that counts for one tick."""
    pending = session.tick_input.pending
    events = {"keys": list(pending.events), "text": pending.text}
    return {name: value for name, value in events.items() if value}


def apply(session: Session, state: dict[str, Any], events: dict[str, Any]) -> None:
    """Replace whatever has come from the window since the last tick."""
    given, pending = session.tick_input, session.tick_input.pending
    session.input.size = tuple(state["size"])
    pending.mouse, pending.is_dirty = (float(state["mouse"][0]), float(state["mouse"][1])), True
    session.time_scale, session.frame_rate = state["time_scale"], state["frame_rate"]
    pending.events, pending.text = [*map(tuple, events.get("keys", ()))], events.get("text", "")
    last = dict(pending.events)
    pending.down = {key for key in (*given.down, *last) if last.get(key, True)} - {*PAD_CONTROLS}
    names = {at: rest for at, *rest in state["pads"]}
    pads = {
        at: Joystick((*map(float, axes),), (*down,), *names.get(at, ()))
        for at, axes, down in state["joysticks"]
    }
    pending.joysticks = given.pads
    for index in range(JOYSTICK_COUNT):  # This adds the events that an older recording lacks.
        pending.set_pad(index, pads.get(index))
    for name in events.keys() & _SETTINGS:
        setattr(given, name, (*events[name],) if type(events[name]) is list else events[name])
    if "bindings" in events:
        given.actions.set_rebound(from_plain(events["bindings"]))


def _short(number: float) -> float:
    return int(number) if number.is_integer() else number
