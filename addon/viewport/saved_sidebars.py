"""How far each sidebar was scrolled. Blender scrolls one back when play takes panels out of it."""

from typing import Any

import bpy

from .regions import window_manager

# A sidebar can be scrolled only once it has been drawn with its panels again.
_TRIES, _PAUSE = 3, 0.02

Place = tuple[str, int]  # The tab, and the pixels that are scrolled away.


class SavedSidebars:
    def __init__(self) -> None:
        self._before = _places()
        self._in_play: dict[int, Place] | None = None

    def note_first_frame(self) -> None:
        """Any change from here on is the user's."""
        if self._in_play is None:
            self._in_play = _places()

    def restore(self) -> None:
        now, tries = _places(), iter(range(1, _TRIES))
        first = self._in_play or now
        wanted = {
            key: place
            for key, place in self._before.items()
            if place != now.get(key) == first.get(key)
        }

        def scroll_back() -> float | None:
            _scroll_to(wanted)
            return _PAUSE if next(tries, None) else None

        if wanted:
            bpy.app.timers.register(scroll_back, first_interval=_PAUSE)


def _sidebars() -> list[tuple[Any, Any, Any]]:
    """Looked up each time, since one that has been closed must not be touched."""
    return [
        (window, area, region)
        for window in window_manager().windows
        for area in window.screen.areas
        for region in area.regions
        if region.type == "UI" and region.width > 1
    ]


def _places() -> dict[int, Place]:
    return {region.as_pointer(): _place_of(region) for *_, region in _sidebars()}


def _place_of(region: Any) -> Place:
    top = region.view2d.view_to_region(0, 0, clip=False)[1]
    return region.active_panel_category, top - region.height


def _scroll_to(places: dict[int, Place]) -> None:
    pan: Any = bpy.ops.view2d.pan
    for window, area, region in _sidebars():
        tab, pixels = _place_of(region)
        wanted_tab, wanted = places.get(region.as_pointer(), (tab, pixels))
        if tab == wanted_tab and pixels != wanted:
            with bpy.context.temp_override(window=window, area=area, region=region):
                if pan.poll():
                    pan(deltax=0, deltay=pixels - wanted)
