"""How far each sidebar was scrolled. Blender scrolls one back when play takes panels out of it."""

from typing import Any

import bpy

from .regions import window_manager

# A sidebar can be scrolled only once it has been drawn with its panels again.
_TRIES, _PAUSE = 3, 0.02

Scroll = tuple[str, int]  # The tab, and the pixels that are scrolled away.


class SavedSidebars:
    def __init__(self) -> None:
        self._before = _scrolls()
        self._in_play: dict[int, Scroll] | None = None

    def note_first_frame(self) -> None:
        """Note where play has put the sidebars: any change from here on is the user's."""
        if self._in_play is None:
            self._in_play = _scrolls()

    def restore(self) -> None:
        now, tries = _scrolls(), iter(range(1, _TRIES))
        first = self._in_play or now
        wanted = {
            key: scroll
            for key, scroll in self._before.items()
            if scroll != now.get(key) == first.get(key)
        }

        def scroll_back() -> float | None:
            _scroll_to(wanted)
            return _PAUSE if next(tries, None) else None

        if wanted:
            bpy.app.timers.register(scroll_back, first_interval=_PAUSE)


def _sidebars() -> list[tuple[Any, Any, Any]]:
    """The open sidebars, looked up each time, since one that was closed must not be touched."""
    return [
        (window, area, region)
        for window in window_manager().windows
        for area in window.screen.areas
        for region in area.regions
        if region.type == "UI" and region.width > 1
    ]


def _scrolls() -> dict[int, Scroll]:
    return {region.as_pointer(): _scroll_of(region) for *_, region in _sidebars()}


def _scroll_of(region: Any) -> Scroll:
    top = region.view2d.view_to_region(0, 0, clip=False)[1]
    return region.active_panel_category, top - region.height


def _scroll_to(scrolls: dict[int, Scroll]) -> None:
    pan: Any = bpy.ops.view2d.pan
    for window, area, region in _sidebars():
        tab, pixels = _scroll_of(region)
        wanted_tab, wanted = scrolls.get(region.as_pointer(), (tab, pixels))
        if tab == wanted_tab and pixels != wanted:
            with bpy.context.temp_override(window=window, area=area, region=region):
                if pan.poll():
                    pan(deltax=0, deltay=pixels - wanted)
