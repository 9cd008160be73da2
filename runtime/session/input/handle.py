"""`game.input`: reading the player's input, binding actions, and simulating a player."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from ...blend.settings.input_actions import Binding, Events, checked_binding
from ...blend.settings.input_events import (
    MOUSE_DIRECTIONS,
    PAD_BUTTONS,
    PAD_CONTROLS,
    PAD_DIRECTIONS,
    WHEEL,
)
from ...core.checks import FixedAttributes, checked_number, checked_numbers
from ...core.errors import InvalidValueError, PlaygraphError
from .actions import PlainBindings, as_plain, from_plain
from .gamepads import LONGEST_RUMBLE, Gamepads
from .pads import AXIS_COUNT, JOYSTICK_COUNT, PAD_EVENTS, Joystick, on_pad, renumbered
from .tick import TickInput

_MOUSE_SPEED = 1000.0  # The pixels a second that an axis reads as 1.
_PAD_CONTROLS = frozenset(PAD_CONTROLS)


class Input(FixedAttributes):
    """`game.input`. A name is an action's, a Blender event's or a pad control's.

    Reading gives what the current tick sees. What is pressed or moved arrives in the next tick.
    With `pad`, only that pad's controls count. Without, all pads act as one.
    """

    def __init__(self, tick: TickInput) -> None:
        self._tick = tick
        self._pending, self._actions = tick.pending, tick.actions

    def held(self, name: str, pad: int | None = None) -> bool:
        """Whether it is down, or was pressed and let go again within this tick."""
        return any(map(self._tick.is_held, self._keys(name, pad)))

    def pressed(self, name: str, pad: int | None = None) -> bool:
        """Whether it went down in this tick. An action does with the first of its events."""
        return True in self._edges(self._keys(name, pad))

    def released(self, name: str, pad: int | None = None) -> bool:
        """Whether it went up in this tick. An action does with the last of its events."""
        return False in self._edges(self._keys(name, pad))

    def axis(self, name: str, pad: int | None = None) -> float:
        """How far it is pushed, from -1 to 1. A fast mouse can go beyond."""
        positive, negative = self._binding(name, pad)
        return self._strength(positive, pad) - self._strength(negative, pad)

    @property
    def presses(self) -> tuple[str, ...]:
        """The events that went down in this tick, in order."""
        self._tick.reads_any_key = True
        self._tick.want_pads()
        return tuple(key for key, is_down in self._tick.events if is_down and key not in PAD_EVENTS)

    @property
    def text(self) -> str:
        """What was typed in this tick."""
        self._tick.reads_any_key = True
        return self._tick.text

    @property
    def size(self) -> tuple[int, int]:
        """The window's width and height, in pixels."""
        return self._pending.size

    @size.setter
    def size(self, size: tuple[int, int]) -> None:
        width, height = checked_numbers("Window", "size", size, (2,)).tolist()
        if min(width, height) < 1:
            raise InvalidValueError(f'"Window": size must be at least 1 by 1, not {size!r}')
        self._pending.size = round(width), round(height)

    @property
    def mouse_position(self) -> tuple[float, float]:
        """In pixels, from the window's top left."""
        return self._tick.mouse

    @property
    def mouse_motion(self) -> tuple[float, float]:
        """The pixels that the mouse has moved in this tick: right, and down."""
        (x, y), (from_x, from_y) = self._tick.mouse, self._tick.mouse_from
        return x - from_x, y - from_y

    @property
    def shows_mouse(self) -> bool:
        return self._tick.shows_mouse

    @shows_mouse.setter
    def shows_mouse(self, is_shown: bool) -> None:
        self._tick.shows_mouse = bool(is_shown)

    @property
    def captures_mouse(self) -> bool:
        """Whether the pointer is hidden and kept in the window, and moves without bounds."""
        return self._tick.wants_capture

    @captures_mouse.setter
    def captures_mouse(self, is_captured: bool) -> None:
        self._tick.capture_mouse(bool(is_captured))

    @property
    def pads(self) -> dict[int, str]:
        """The names of the pads that are plugged in, by index."""
        self._tick.want_pads()
        return {at: pad.name or f"Joystick {at}" for at, pad in sorted(self._tick.pads.items())}

    @property
    def dead_zone(self) -> float:
        """How far a stick or a trigger moves before `axis` reads more than 0."""
        return self._tick.dead_zone

    @dead_zone.setter
    def dead_zone(self, size: float) -> None:
        self._tick.dead_zone = checked_number("Input", "dead_zone", size, 0.0, 0.9)

    def rumble(
        self, strength: float | Sequence[float] = 1.0, seconds: float = 0.25, pad: int | None = None
    ) -> None:
        """Shake a pad, or all. `strength` is from 0 to 1, or a pair: the slow motor, the fast."""
        pair = (strength, strength) if isinstance(strength, Real) else strength
        motors = checked_numbers("Rumble", "strength", pair, (2,)).tolist()
        low, high = (checked_number("Rumble", "strength", each, 0.0, 1.0) for each in motors)
        seconds = checked_number("Rumble", "seconds", seconds, 0.0, LONGEST_RUMBLE)
        if seconds < 0.001:
            low = high = 0.0
        indices = range(JOYSTICK_COUNT) if pad is None else (_checked_pad(pad),)
        self._tick.want_pads()
        for index in indices:
            self._tick.rumble(index, low, high, seconds)

    @property
    def rumbling(self) -> dict[int, tuple[float, float]]:
        """The strengths of the two motors of each pad that is rumbling, by index."""
        return self._tick.rumbling()

    def use_gamepads(self) -> None:
        """Read the real pads in a game that has no window, too."""
        gamepads = self._tick.gamepads = self._tick.gamepads or Gamepads(self._pending)
        self._tick.want_pads()
        if gamepads.problem:
            raise PlaygraphError(f"Gamepads cannot be read: {gamepads.problem}")

    def bind(
        self, action: str, *events: Events, negative: Events = (), positive: Events = ()
    ) -> None:
        """Define an action, or replace all its events. With `negative`, it is an axis."""
        binding = checked_binding(action, (*events, positive), (negative,))
        self._actions.set_rebound(self._actions.rebound | {action: binding})

    @property
    def bindings(self) -> PlainBindings:
        """A copy of every action's events, as plain data. Setting it binds those that it names."""
        return as_plain(self._actions.bindings)

    @bindings.setter
    def bindings(self, bindings: Mapping[str, Events | Mapping[str, Events]]) -> None:
        self._actions.set_rebound(self._actions.rebound | from_plain(bindings))

    def reset_bindings(self) -> None:
        """Give the file's actions the events that are stored there."""
        self._actions.reset()

    def press(self, key: str, pad: int | None = None) -> None:
        """Press it until `release`: of an action, its first event. The wheel turns by one notch."""
        events = self._pressable(self._actions.find(key).positive, pad)
        if not events:
            what = "key or button" if pad is None else "control of a pad"
            raise InvalidValueError(f'"{key}" has no {what} to press')
        self._set(events[0], pad, True)

    def release(self, key: str, pad: int | None = None) -> None:
        positive, negative = self._actions.find(key)
        for event in self._pressable(positive + negative, pad):
            self._set(event, pad, False)

    def move_mouse(self, x: float, y: float) -> None:
        """Move the mouse to a pixel of the window, counted from the top left."""
        self._pending.move_mouse(x, y)

    def type_text(self, text: str) -> None:
        """Type text for `text` to give. It presses no keys."""
        if not isinstance(text, str):
            raise InvalidValueError(f"Typed text must be a string, not {text!r}")
        self._pending.text += text
        self._pending.is_dirty = True

    def set_joystick(
        self, index: int, axes: Sequence[float] = (0.0,) * AXIS_COUNT, buttons: Iterable[int] = ()
    ) -> None:
        """Plug in a pad, or change it. `buttons` are the numbers of those that are down."""
        index, owner = _checked_pad(index), f"Joystick {index}"
        values = checked_numbers(owner, "axes", axes, (AXIS_COUNT,)).clip(-1.0, 1.0)
        if not isinstance(buttons, Iterable):
            raise InvalidValueError(f'"{owner}": buttons must be a list, not {buttons!r:.80}')
        numbers = {int(checked_number(owner, "a button", each, 0)) for each in buttons}
        down = renumbered(numbers, self._tick.button_names, PAD_BUTTONS)
        pad = self._pending.joysticks.get(index, Joystick())
        self._pending.set_pad(index, pad._replace(axes=(*values.tolist(),), buttons=down))

    def unplug(self, index: int) -> None:
        """Pull a pad out, which releases all its controls."""
        self._pending.set_pad(_checked_pad(index), None)

    def _binding(self, name: str, pad: int | None) -> Binding:
        """The events that count for a name. The viewport leaves them to the game from now on."""
        binding = self._actions.find(name)
        if pad is None:
            self._tick.claimed.update(*binding)
            return binding
        _checked_pad(pad)
        self._tick.want_pads()
        return Binding(*(tuple(each for each in side if each in _PAD_CONTROLS) for side in binding))

    def _keys(self, name: str, pad: int | None) -> tuple[str, ...]:
        positive, negative = self._binding(name, pad)
        keys = positive + negative
        return keys if pad is None else tuple(on_pad(each, int(pad)) for each in keys)

    def _edges(self, keys: tuple[str, ...]) -> list[bool]:
        """True each time that the first of the keys went down, False as the last went up."""
        changes, edges = self._tick.changes, []
        if changes and not changes.keys().isdisjoint(keys):
            held = self._tick.held
            down = {key for key in keys if (not changes[key][0] if key in changes else key in held)}
            for key, is_down in self._tick.events:
                if key in keys:
                    down ^= {key}
                    if len(down) == is_down:
                        edges.append(is_down)
        return edges

    def _strength(self, events: tuple[str, ...], pad: int | None) -> float:
        """That of the strongest event."""
        tick, most = self._tick, 0.0
        for event in events:
            if event in PAD_DIRECTIONS:
                for index, each in tick.joysticks.items():
                    if pad is None or pad == index:
                        most = max(most, each.strength(event, tick.dead_zone))
            elif event in MOUSE_DIRECTIONS:
                axis, sign = MOUSE_DIRECTIONS[event]
                most = max(most, self.mouse_motion[axis] * sign * tick.rate / _MOUSE_SPEED)
            elif tick.is_held(event if pad is None else on_pad(event, int(pad))):
                most = max(most, 1.0)
        return most

    def _pressable(self, events: tuple[str, ...], pad: int | None) -> list[str]:
        if pad is None:
            return [each for each in events if each not in MOUSE_DIRECTIONS]
        _checked_pad(pad)
        return [each for each in events if each in _PAD_CONTROLS]

    def _set(self, event: str, pad: int | None, is_down: bool) -> None:
        pending, index = self._pending, int(pad or 0)
        if event not in _PAD_CONTROLS:
            pending.set_key(event, is_down)
            if event in WHEEL:
                pending.set_key(event, False)
        elif is_down or index in pending.joysticks:
            before = pending.joysticks.get(index, Joystick())
            pending.set_pad(index, before.with_control(event, is_down))


def _checked_pad(index: Any) -> int:
    if not (isinstance(index, Real) and index in range(JOYSTICK_COUNT)):
        raise InvalidValueError(f"A pad is from 0 to {JOYSTICK_COUNT - 1}, not {index!r}")
    return int(float(index))
