"""All that reaches a game from outside between two ticks, as plain JSON values."""

from typing import Any

from ..input import Joystick
from ..session import Session


def standing(session: Session) -> dict[str, Any]:
    """What holds until it is changed."""
    source = session.input
    return {
        "size": list(source.size),
        "mouse": list(source._pointer),
        "joysticks": [[int(at), [*pad.axes], [*pad.buttons]] for at, pad in source._pads.items()],
        "time_scale": session.time_scale,
        "frame_rate": session.frame_rate,
    }


def passing(session: Session) -> dict[str, Any]:
    """What counts for one tick."""
    events = {"keys": list(session.input._waiting), "text": session.input._typed}
    return {name: value for name, value in events.items() if value}


def impose(session: Session, values: dict[str, Any], news: dict[str, Any]) -> None:
    """In place of whatever has come from the window since the last tick."""
    source = session.input
    source.size = tuple(values["size"])
    source._pointer = float(values["mouse"][0]), float(values["mouse"][1])
    source._pads = {at: Joystick((*axes,), (*down,)) for at, axes, down in values["joysticks"]}
    session.time_scale, session.frame_rate = values["time_scale"], values["frame_rate"]
    source._waiting, source._typed = [*map(tuple, news.get("keys", ()))], news.get("text", "")
    last = dict(source._waiting)
    source._down = {key for key in (*session.tick_input.held, *last) if last.get(key, True)}
    source._is_settled = False
