"""Widgets come and go with scenes: those stored in one, and those that its scripts made."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from ...blend.settings.hud import StoredWidget, read_hud
from ...core.wording import unused_name
from ...scene.objects import GameObject, Objects, object_at
from ..level import Level
from .binding import Binding
from .canvas import Canvas

if TYPE_CHECKING:
    from ..session import Session


class SceneWidgets:
    """Keeps a canvas in step with the session's levels."""

    def __init__(self, session: Session, canvas: Canvas) -> None:
        self._session, self._canvas = session, canvas
        self._levels: list[Level] = []
        self._unchecked: list[tuple[Level, StoredWidget]] = []
        self._follow_levels()
        session.on_levels_changed.append(self._follow_levels)

    def _report_problems(self) -> None:
        """Check each binding once its scene has run, since a `start` may add the property."""
        due = [e for e in self._unchecked if e[0].runtime.clock.tick or not e[0].is_open]
        for each in due:
            self._unchecked.remove(each)
            self._check(*each)
        if not self._unchecked:
            self._session.after_tick.remove(self._report_problems)

    def _follow_levels(self) -> None:
        before, self._levels = self._levels, list(self._session.levels)
        for widget in [*self._canvas.widgets.values()]:
            if widget._level and widget._level not in self._levels:
                widget.remove()
        for level in self._levels:
            if level not in before and not self._session.is_closed:
                for stored in read_hud(level.runtime.converted.scene):
                    self._add(level, stored)

    def _add(self, level: Level, stored: StoredWidget) -> None:
        name = unused_name(stored.name or stored.kind.title(), self._canvas.widgets)
        values = stored._asdict()
        own = ("font_size",) if stored.kind == "LABEL" else ("maximum", "size")
        values = {key: values[key] for key in ("offset", *own)}
        values |= {"anchor": stored.anchor.lower(), "color": stored.color}
        widget = self._canvas.add(stored.kind.lower(), name, None, values)
        widget._level = level
        if stored.object or stored.property:
            find = functools.partial(self._find, level, stored.object)
            self._canvas.bind(widget, Binding(find, stored.property, stored.text))
            if not self._unchecked:
                self._session.after_tick.append(self._report_problems)
            self._unchecked.append((level, stored._replace(name=name)))
        elif stored.kind == "LABEL":
            widget.text = stored.text

    def _find(self, own: Level, name: str) -> GameObject | None:
        """The active object of that name, in the widget's own scene or else in another in play."""
        for level in own, *self._levels:
            if level.is_open and (found := Objects(level.runtime).get(name)):
                return found
        return None

    def _check(self, level: Level, stored: StoredWidget) -> None:
        if not level.is_open:
            return
        runtime, found = level.runtime, self._find(level, stored.object)
        if found is None and (hidden := next(iter(runtime.table.named(stored.object)), None)):
            found = object_at(runtime, hidden.slot)
        if found is not None and stored.property not in found:
            problem = f'"{stored.object}" has no property "{stored.property}"'
        elif not stored.is_in_a_scene:
            problem = f'"{stored.object}" is in no scene' if stored.object else "it has no object"
        else:
            return
        what = f'The {stored.kind.lower()} "{stored.name}" shows no value, since {problem}'
        runtime.converted.report.add(runtime.converted.scene, what, "Choose one in the HUD panel")
