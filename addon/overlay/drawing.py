"""The overlay of a game view. It is worked out with the frame: only `post_draw` runs scripts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import bpy
import blf
import gpu
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ...runtime.scene.objects import slot_of
from ...runtime.session.level import Level
from ...runtime.session.scripts.errors import ErrorRecord
from ...runtime.session.ui.draw_list import Shape
from ..viewport.game_view import GameView
from .drawing_only import drawing_only
from .lines import Lines, lines_of, script_lines
from .navigation import NavigationLines
from .offscreen import Offscreens
from .readouts import (
    Table,
    Watched,
    divergence_table,
    error_table,
    no_navigation_table,
    no_physics_table,
    profile_table,
)
from .shapes import draw_lines, fill, pushed_matrices, stroke
from .text import FONT_SIZE, MARGIN, PADDING, TEXT, draw_errors, draw_table
from .widgets import WidgetPainter

if TYPE_CHECKING:
    from .collision_shapes import CollisionShapes

_CROSS = 7  # In pixels at a scale of 1.
_BLACK = 0.0, 0.0, 0.0, 1.0


class Overlay:
    def __init__(self, view: GameView) -> None:
        self._view = view
        self._scene: Any = None
        self._watched: Watched | None = None
        self._collision_shapes: CollisionShapes | None = None
        self._navigation = NavigationLines()
        self.lines: list[Lines] = []  # In the main scene.
        self._other_lines: dict[Level, list[Lines]] = {}
        self.tables: list[Table] = []
        self.errors: Table = []
        self._label: tuple[str, Any] | None = None
        self._region: Any = None  # The one that play began in.
        self._is_aiming = False
        self._boxes: Any = None
        self._offscreens, self._painter = Offscreens(), WidgetPainter()
        self._shapes: list[Shape] = []
        self._ui_place = 0, 0, (1, 1)  # Its left and top in the region, and its size.
        self._ui_corners = 0, 0  # How far it reaches from the top left and the bottom left.
        add = bpy.types.SpaceView3D.draw_handler_add
        self._handlers = [
            add(self._draw_in_scene, (), "WINDOW", "POST_VIEW"),
            add(self._draw_on_screen, (), "WINDOW", "POST_PIXEL"),
        ]

    def update(self, errors: list[ErrorRecord], is_aiming: bool) -> bool:
        """Work out what to draw over this frame. Returns whether it may look different."""
        view, before = self._view, self._summary()
        self._scene, picked, session = view.display.scene, view.selected, view.loop.session
        if self._watched is None or self._watched.runtime is not view.runtime:
            self._watched = Watched(view.runtime)
        self._other_lines = {level: script_lines(level) for level in session.levels}
        self.lines = [each for each in lines_of(view) if len(each.ends)]
        self.lines += self._other_lines.pop(session.main)
        self.tables = [profile_table(view)] if view.settings.show_profile else []
        self._add_collision_shapes()
        if view.settings.show_navigation:
            self._add_navigation()
        if view.settings.show_watched and (table := self._watched.table(picked, session.levels)):
            self.tables.append(table)
        self.errors, self._label = divergence_table(view) + error_table(errors), None
        if picked and picked.alive:
            position = view.display.matrices(np.array([slot_of(picked)]))[0, :3, 3]
            self._label = picked.name, position.tolist()
        self._offscreens.prepare(view.layers.all)
        if view.layers.all:
            self._offscreens.camera.prepare(view.area.spaces.active)
        self._region, self._is_aiming = view.viewpoint.region, is_aiming
        self._boxes = view.rect.box, view.rect.visible
        self._update_widgets()
        return bool(self._summary() != before)

    def _update_widgets(self) -> None:
        canvas, rect = self._view.loop.session.canvas, self._view.rect
        self._shapes = []
        if not canvas.widgets:
            return
        box, size = rect.box, rect.size
        if not (rect.is_framed or canvas.has_controls()):  # So it can avoid the editor's panels.
            box, size = rect.visible, (round(rect.visible.width), round(rect.visible.height))
        self._shapes = canvas.draw_list(size)
        self._ui_place = round(box.left), round(box.top), size
        self._ui_corners = canvas.left_corners(size)

    def _add_collision_shapes(self) -> None:
        view, shapes = self._view, self._collision_shapes
        physics, self._collision_shapes = view.runtime.physics.running, None
        if not view.settings.show_collision_shapes:
            return
        if physics is None:
            self.tables.append(no_physics_table())
            return
        from .collision_shapes import CollisionShapes  # It loads Rapier.

        if shapes is None or shapes.physics is not physics:
            shapes = CollisionShapes(physics)
        self._collision_shapes = shapes
        self.lines += shapes.lines(view.display.matrices)

    def _add_navigation(self) -> None:
        navigation = self._view.runtime.navigation
        self.lines += (lines := list(self._navigation.lines(navigation)))
        if not lines:
            self.tables.append(no_navigation_table(navigation))

    def _summary(self) -> Any:
        lines = [
            (each.colour, each.ends.sum() if each.batch is None else id(each))
            for each in self.lines
        ]
        readouts = self.tables, self.errors, self._label, self._is_aiming
        return lines, readouts, self._boxes, self._shapes

    def close(self) -> None:
        while self._handlers:
            bpy.types.SpaceView3D.draw_handler_remove(self._handlers.pop(), "WINDOW")
        self._offscreens.close()
        self._painter.close()
        self._shapes = []

    def _draw_in_scene(self) -> None:
        context: Any = bpy.context
        if context.scene == self._scene:
            draw_lines(self.lines, (context.region.width, context.region.height))

    def _draw_on_screen(self) -> None:
        context: Any = bpy.context
        if context.scene != self._scene:
            return
        region, scale = context.region, context.preferences.system.ui_scale
        if region == self._region:
            self._draw_game()
        blf.size(0, FONT_SIZE * scale)
        if self._label and (at := location_3d_to_region_2d(region, region.data, self._label[1])):
            draw_table([(self._label[0], "")], at.x + PADDING * scale, at.y, scale)
        if region == self._region:
            self._draw_readouts(scale)

    def _draw_game(self) -> None:
        """Draw each scene's layers and its `post_draw`, from the back to the front; then the UI."""
        view = self._view
        session, layers, rect = view.loop.session, view.layers, view.rect
        if layers.covers_view:
            fill(rect.region, _BLACK)
        for level in session.levels:
            lines = self.lines if level is session.main else self._other_lines.get(level, [])
            for number, layer in enumerate(layers.all):
                if layer.level is level and layer.is_overlay:
                    self._offscreens.draw(
                        number, layer, view.loop.displays[level].overlay_scene, []
                    )
                elif layer.level is level:
                    self._offscreens.draw(number, layer, view.loop.displays[level].scene, lines)
            with pushed_matrices(), drawing_only():
                gpu.matrix.translate([round(side) for side in rect.box[:2]])
                session.after_draw(level)
            gpu.state.blend_set("NONE")
            gpu.state.depth_test_set("NONE")
        if self._shapes and not session.is_closed:
            self._painter.draw(self._shapes, *self._ui_place)
        if view.hides_editor and rect.is_framed:  # Then nothing else marks the frame.
            (left, bottom, right, top), (_, _, width, height) = rect.box, rect.region
            fill((0, 0, left, height), _BLACK)
            fill((right, 0, width, height), _BLACK)
            fill((0, 0, width, bottom), _BLACK)
            fill((0, top, width, height), _BLACK)

    def _draw_readouts(self, scale: float) -> None:
        rect = self._view.rect
        x, y, _, top = rect.visible
        if self._shapes:  # Below and above the widgets that are in their corners.
            (_, ui_top, (_, height)), (upper, lower) = self._ui_place, self._ui_corners
            top = min(top, ui_top - upper) if upper else top
            y = max(y, ui_top - height + lower) if lower else y
        for each in self._view.area.regions:  # Beside the panel of the last operator.
            if each.type == "HUD" and min(each.width, each.height) > 1:
                x = max(x, each.x + each.width - self._region.x)
        for table in self.tables:
            x += draw_table(table, x + MARGIN * scale, y + MARGIN * scale, scale)
        if self.errors:
            draw_errors(self.errors, rect.visible._replace(top=top), scale)
        if self._is_aiming:
            arms = _CROSS * scale * np.array([(-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0)])
            centre = np.floor([*rect.in_region(*rect.centre_in_window()), 0])
            stroke(arms + centre, TEXT, 1.5, rect.region[2:])
