"""Which camera the scene looks through, and what that camera sees."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from ...blend.convert.channel import Channel
from ...blend.convert.object_def import ObjectDef
from ...core.spatial import Lens, View
from ..entities.context import Context
from ..entities.table import Entity
from .animated_values import AnimatedValues

# Blender looks through any object, with a new camera's lens.
_DEFAULTS = {"type": "PERSP", **asdict(Lens())}
del _DEFAULTS["orthographic"]
_CHANNELS = [Channel(("data",), "", name) for name in _DEFAULTS]


class Cameras:
    def __init__(self, context: Context, values: AnimatedValues) -> None:
        self._graph, self._clock, self._values = context.graph, context.clock, values
        converted, main = context.converted, context.main
        scene, render = converted.scene, converted.scene.render
        self.size = (
            max(1, render.resolution_x * render.resolution_percentage // 100),
            max(1, render.resolution_y * render.resolution_percentage // 100),
        )
        self._pixel_aspect = render.pixel_aspect_x, render.pixel_aspect_y
        self._authored: dict[ObjectDef, dict[str, Any]] = {}
        bound = [m for m in scene.timeline_markers if m.camera and not m.camera.hide_render]
        cuts = {marker.frame: marker.camera for marker in reversed(bound)}
        cuts = cuts or ({0: scene.camera} if scene.camera else {})
        self._cut_frames = sorted(cuts)
        self._cut_cameras = [main.entities[converted.definitions[cuts[at]]] for at in sorted(cuts)]
        self.chosen: Entity | None = None
        self._overlay: Entity | None = None
        # By overlay collection: its objects, and the copies that were made of the inactive ones.
        self.overlays: dict[Any, tuple[set[ObjectDef], list[Entity]]] = {}
        self.overlaid: frozenset[ObjectDef] = frozenset()  # Only the overlay camera draws these.

    @property
    def overlay(self) -> Entity | None:
        """The camera that draws the overlay collections, over the scene's own picture."""
        camera = self._overlay
        return camera if self.overlays and camera and camera.alive else None

    def on_overlays_changed(self, camera: Entity | None = None) -> None:
        self._overlay = camera or self._overlay
        self.overlaid = frozenset().union(*(members for members, _ in self.overlays.values()))

    def add(self, definitions: Iterable[ObjectDef]) -> None:
        for definition in definitions:
            if definition.type == "CAMERA":
                data = definition.object.data
                self._authored[definition] = {name: getattr(data, name) for name in _DEFAULTS}

    def forget(self, blocks: set[Any]) -> None:
        self._authored = {s: each for s, each in self._authored.items() if s.object not in blocks}

    def current(self) -> Entity | None:
        """The camera that the game chose, else that of the last marker, else the scene's."""
        if self.chosen and self.chosen.alive:
            return self.chosen
        if not self._cut_cameras:
            return None
        cut = bisect_right(self._cut_frames, self._clock.frame() * self._clock.remap + 1e-6)
        camera = self._cut_cameras[max(0, cut - 1)]
        return camera if camera.alive else None

    def view(
        self,
        camera: Entity,
        size: tuple[int, int] | None = None,
        world: Any = None,
        square_pixels: bool = False,
    ) -> View:
        """What a camera sees: by default at render size, from where it is."""
        self._graph.update()
        world = self._graph.nodes.world[camera.slot] if world is None else world
        aspect = (1.0, 1.0) if square_pixels else self._pixel_aspect
        return View.from_camera(self._lens(camera), world, *(size or self.size), aspect)

    def near_radius(self, camera: Entity) -> float:
        """Of a sphere round a perspective camera that holds its near plane, in any usual window."""
        lens = self._lens(camera)
        if lens.orthographic or lens.lens <= 0.0:
            return 0.0
        side = 2.5 * lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
        half = side / lens.lens * (0.5 + max(abs(lens.shift_x), abs(lens.shift_y)))
        return lens.clip_start * math.hypot(1.0, half, half)

    def _lens(self, camera: Entity) -> Lens:
        authored = self._authored.get(camera.definition, _DEFAULTS)
        settings = {c.key: self._values.value(camera, c, authored[c.key]) for c in _CHANNELS}
        return Lens(orthographic=settings.pop("type") == "ORTHO", **settings)
