"""What Blender's one view cannot show: other scenes, and the parts of a split screen."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...runtime.core.errors import InvalidValueError
from ...runtime.core.spatial import View
from ...runtime.scene.entities.table import Entity
from ...runtime.session.frame_loop import FrameLoop
from ...runtime.session.level import Level
from .game_rect import Box, GameRect

_DRAW_OFFSCREEN = ("BLENDER_EEVEE", "BLENDER_EEVEE_NEXT", "BLENDER_WORKBENCH")
_ADD_SCENE, _SET_VIEWPORT = "bge.logic.addScene", "KX_Camera.setViewport"


class Layer(NamedTuple):
    """One view of one level, which is drawn off screen."""

    level: Level
    box: Box  # In whole pixels, and inside the region.
    view: View | None  # None for the region's own.
    matrices: tuple[Any, Any] | None  # Its view matrix and its projection.
    is_opaque: bool
    is_overlay: bool = False  # It shows the level's overlay collections, and nothing else.


class Layers:
    """Works out the layers of each frame."""

    def __init__(self, loop: FrameLoop, rect: GameRect) -> None:
        self._loop, self._session, self._rect = loop, loop.session, rect
        self.all: list[Layer] = []  # From the back to the front.
        self.covers_view = False  # Whether what Blender draws of the main scene must not show.
        self._transparent: set[Level] = set()

    def plan(self, space: Any) -> None:
        session, layers = self._session, list[Layer]()
        main, self.covers_view = session.main, False
        is_split = self._rect.is_framed and main.runtime.cameras.current() in main.viewports
        for number, level in enumerate(session.levels):
            is_first = not layers and number <= session.levels.index(main)
            is_blenders = level is main and is_first and not is_split
            cameras = list(self._cameras(level, is_blenders))
            if cameras and self._can_draw(level, space):
                parts = (self._layer(level, *each, is_first) for each in cameras)
                layers += filter(None, parts)
                self.covers_view |= level is main and not is_blenders
            if (camera := level.runtime.cameras.overlay) and self._can_draw(level, space):
                layer = self._layer(level, camera, self._rect.box, False)
                layers += [layer._replace(is_overlay=True)] if layer else []
            self._set_transparent(level, not is_first)
        self.all = layers

    def views_of(self, level: Level) -> list[View]:
        return [each.view for each in self.all if each.level is level and each.view]

    def _cameras(self, level: Level, is_blenders: bool) -> Iterator[tuple[Entity | None, Box]]:
        """Each camera with its box: the game rect, or its viewport. None is the user's own view."""
        rect, active = self._rect, level.runtime.cameras.current()
        if level is self._session.main and not rect.is_framed:
            if not is_blenders:
                yield None, rect.region
            if active:  # The user has left the game's cameras.
                return
        elif active is None and not level.viewports:
            self._session.warn(_ADD_SCENE, f'the scene "{level.name}" has no camera to draw it')
        if active and active not in level.viewports and not is_blenders:
            yield active, rect.box
        scale = np.divide((rect.box.width, rect.box.height), rect.size)
        for camera, sides in level.viewports.items():
            corners = np.reshape(sides, (2, 2)) * scale + rect.box[:2]
            yield camera, Box(*corners.ravel().tolist())

    def _can_draw(self, level: Level, space: Any) -> bool:
        engine = self._loop.displays[level].scene.render.engine
        if space.shading.type != "RENDERED" or engine in _DRAW_OFFSCREEN:
            return True
        member = _SET_VIEWPORT if level.viewports else _ADD_SCENE
        why = f'{engine.title()} cannot draw "{level.name}" as a layer; use Material Preview'
        self._session.warn(member, why)
        return False

    def _layer(self, level: Level, camera: Entity | None, box: Box, opaque: bool) -> Layer | None:
        if camera is None:
            return Layer(level, box, None, None, opaque)
        region = self._rect.region
        shown = Box(*np.rint(np.clip(box, 0, region[2:] * 2)).astype(int).tolist())
        if shown.width < 1 or shown.height < 1:
            return None
        blend = self._loop.blend(level)
        world = self._loop.displays[level].matrices(np.array([camera.slot]), blend)[0]
        size: Any = box.width, box.height
        x, y = shown.left - box.left, box.top - shown.top
        try:
            view = level.runtime.cameras.view(camera, size, world, square_pixels=True)
            view = view.cropped(x, y, x + shown.width - 1, y + shown.height - 1)
            matrices = np.linalg.inv(view.pose()), view.projection()
            return Layer(level, shown, view, matrices, opaque)
        except InvalidValueError as error:
            self._session.warn(camera.definition.name, f"nothing is drawn through it: {error}")
            return None

    def _set_transparent(self, level: Level, is_on: bool) -> None:
        """Make a level's film transparent, or EEVEE would draw its world over what is behind."""
        render = self._loop.displays[level].scene.render
        if is_on and not render.film_transparent:
            render.film_transparent = True
            self._transparent.add(level)
        elif not is_on and level in self._transparent:
            render.film_transparent = False
        self._transparent &= set(self._session.levels) - (set() if is_on else {level})
