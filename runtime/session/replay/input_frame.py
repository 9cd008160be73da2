"""A tick's input frame: all that reaches a game from outside, as plain JSON values."""

from typing import Any

from ..input import Joystick
from ..session import Session


def read_state(session: Session) -> dict[str, Any]:
    """The input that holds until it is changed."""
    pending = session.tick_input.pending
    return {
        "size": list(pending.size),
        "mouse": list(pending.mouse),
        "joysticks": [[int(at), *map(list, pad)] for at, pad in pending.joysticks.items()],
        "time_scale": session.time_scale,
        "frame_rate": session.frame_rate,
    }


def read_events(session: Session) -> dict[str, Any]:
    """The input that counts for one tick."""
    pending = session.tick_input.pending
    events = {"keys": list(pending.events), "text": pending.text}
    return {name: value for name, value in events.items() if value}


def apply(session: Session, state: dict[str, Any], events: dict[str, Any]) -> None:
    """Replace whatever has come from the window since the last tick."""
    pending = session.tick_input.pending
    session.input.size = tuple(state["size"])
    pending.mouse, pending.is_dirty = (float(state["mouse"][0]), float(state["mouse"][1])), True
    pending.joysticks = {at: Joystick((*axes,), (*down,)) for at, axes, down in state["joysticks"]}
    session.time_scale, session.frame_rate = state["time_scale"], state["frame_rate"]
    pending.events, pending.text = [*map(tuple, events.get("keys", ()))], events.get("text", "")
    last = dict(pending.events)
    pending.down = {key for key in (*session.tick_input.held, *last) if last.get(key, True)}
