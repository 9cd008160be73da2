"""A game's state as a failed test shows it: a screenful, however large the game."""

import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...core.wording import printable
from ...game import Game, session_of
from ...scene.entities.table import Entity
from ...scene.objects import object_at
from ...session.ui.widget import Widget
from .relevance import Relevance, is_as_stored

_MOST_OBJECTS, _MOST_ITEMS, _LONGEST_VALUE, _LONGEST_LINE = 20, 10, 100, 400
_WIDGET_CONTENTS = {"label": "text", "button": "text", "bar": "value", "slider": "value"}


class _Brief(reprlib.Repr):
    """A `repr` that cuts long values short and rounds floats."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring, self.maxother, self.maxdict = 3, 70, 70, 6

    def repr_float(self, number: float, level: int) -> str:
        return repr(float(f"{number:.6g}"))


def state_text(game: Game, relevance: Relevance) -> str:
    return "\n".join(_cut(printable(line), _LONGEST_LINE) for line in _lines(game, relevance))


def _lines(game: Game, relevance: Relevance) -> Iterator[str]:
    session, ended = session_of(game), ", ended" * game.ended
    yield f'Scene "{game.scene_name}", tick {game.tick} ({game.time:.2f} s){ended}'
    if others := [f'"{each.name}"' for each in session.levels if each is not session.main]:
        yield f"Other scenes: {_listed(others)}"
    yield f"Held keys: {_listed(sorted(session.tick_input.pending.down)) or 'none'}"
    if game.global_dict:
        pairs = [f"{_key(key)}={_brief(value)}" for key, value in game.global_dict.items()]
        yield f"globalDict: {_listed(pairs)}"
    if game.messages:
        yield f"Messages of the last tick: {_listed([repr(m.subject) for m in game.messages])}"
    if widgets := [_widget(game, each) for each in session.canvas.shown()]:
        yield from _section("Visible widgets", widgets, _MOST_OBJECTS)
    if session.is_closed:
        yield "Objects: gone, since an undo or another file closed the game"
    else:
        yield from _objects(game, relevance)
    if errors := session.errors.all:
        yield from _section("Script errors", errors)
    yield from _section("Report", game.report)


def _widget(game: Game, widget: Widget) -> str:
    member = _WIDGET_CONTENTS.get(widget.kind)
    content = f": {_brief(getattr(widget, member))}" if member else ""
    state = ", disabled" * (not widget.enabled) + ", focused" * (widget is game.ui.focus)
    return f'{widget.kind} "{widget.name}" at {tuple(widget.rect)}{state}{content}'


def _objects(game: Game, relevance: Relevance) -> Iterator[str]:
    entities = relevance.ranked()
    yield f"Objects ({len(game.objects)} active), first those that the test used or that changed:"
    for entity in entities[:_MOST_OBJECTS]:
        yield f'  "{entity.definition.name}" {_object(entity, relevance)}'
    if len(entities) > _MOST_OBJECTS:
        yield f"  and {len(entities) - _MOST_OBJECTS} more"
    if gone := Counter(entity.definition.name for entity in relevance.destroyed()):
        names = [f'"{name}"' + f" ({count})" * (count > 1) for name, count in gone.items()]
        yield f"Destroyed since the scene began: {_listed(names)}"


def _object(entity: Entity, relevance: Relevance) -> str:
    if not entity.alive:
        return "was destroyed"
    runtime = relevance.runtime
    obj, first = object_at(runtime, entity.slot), relevance.first_position(entity)
    now = _point(runtime.graph.nodes.world[entity.slot, :3, 3].tolist())
    if not runtime.table.active[entity.slot]:
        history = ", hidden"
    elif first is None:
        history = ", spawned"
    else:
        history = f", from {_point(first)}" * (_point(first) != now)
    stored, changed, same = entity.definition.properties, [], []
    for key in obj.keys():  # noqa: SIM118  (It is no dict.)
        value = obj[key]
        text = f"{_key(key)}={_brief(value)}"
        if is_as_stored(entity, key, value):
            same.append(text)
        else:
            changed.append(f"{text} (was {_brief(stored[key])})" if key in stored else text)
    properties = _listed(changed + same)
    return f"at {now}{history}" + f": {properties}" * bool(properties)


def _section(title: str, items: Sequence[Any], most: int = _MOST_ITEMS) -> Iterator[str]:
    yield f"{title}:" + " empty" * (not items)
    yield from (f"  {item}" for item in items[:most])
    if len(items) > most:
        yield f"  and {len(items) - most} more"


def _listed(items: list[str]) -> str:
    more = len(items) - _MOST_ITEMS
    return ", ".join(items[:_MOST_ITEMS]) + f" and {more} more" * (more > 0)


def _point(numbers: Iterable[float]) -> str:
    return f"({', '.join(f'{round(number, 3) + 0.0:.9g}' for number in numbers)})"


def _key(key: Any) -> str:
    return key if isinstance(key, str) and key.isidentifier() else _brief(key)


def _brief(value: Any) -> str:
    return _cut(_Brief().repr(value), _LONGEST_VALUE)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."
