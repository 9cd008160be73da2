"""Evaluation scenes, which are never shown: an evaluator's own, and those that many share."""

from typing import Any

from ...blend.convert.temporary_ids import TemporaryIds
from ..copies.temporary_scenes import evaluation_scene, set_frame
from .driver_clocks import DriverClocks

# In objects and bones. An evaluation visits all of its scene, however little has changed, but
# every write to a proxy visits all scenes.
_MOST_LOAD = 1024
_LEAST_LOAD = 8  # What any evaluator counts for.


class ScenePair:
    """A scene for transforms, poses and values, and a second one for geometry.

    Blender evaluates all that has changed in a scene. So geometry, which is seldom asked for, is
    kept apart from what every tick needs. Each scene is made when it is first used.
    """

    def __init__(self, like: Any, temp_ids: TemporaryIds) -> None:
        self._like, self._temp_ids = like, temp_ids
        self._scenes: dict[bool, Any] = {}
        self.evaluated: dict[bool, tuple[float, int]] = {}  # At which frame and edit.
        self.edits = 0  # Increment this after any change to what the scenes evaluate.
        self.lender: ScenePair | None = None  # Whose edits count as its own.
        self.load = 0

    def scene(self, for_geometry: bool = False) -> Any:
        if for_geometry not in self._scenes:
            self._scenes[for_geometry] = evaluation_scene(self._temp_ids, self._like)
        return self._scenes[for_geometry]

    def evaluate(self, frame: float, for_geometry: bool) -> Any:
        """That scene's depsgraph, brought up to date."""
        scene = self.scene(for_geometry)
        state = frame, self.edits + (self.lender.edits if self.lender else 0)
        if self.evaluated.get(for_geometry) != state:
            set_frame(scene, frame)
            self.evaluated[for_geometry] = state
        return scene.view_layers[0].depsgraph


class SharedScenes:
    """The scenes of evaluators that do not read the frame, and so can be evaluated together."""

    def __init__(self, like: Any) -> None:
        self._like = like
        self.temp_ids = TemporaryIds()
        self.clocks = DriverClocks(self.temp_ids, like)
        self._pairs: list[ScenePair] = []

    def with_room(self) -> ScenePair:
        pair = next((each for each in self._pairs if each.load < _MOST_LOAD), None)
        if pair is None:
            self._pairs.append(pair := ScenePair(self._like, self.temp_ids))
        return pair


class Placement:
    """The scenes that one evaluator's objects are linked to: its own, or shared ones."""

    def __init__(self, like: Any, temp_ids: TemporaryIds) -> None:
        self.pair = self.own = ScenePair(like, temp_ids)
        self.wanted: dict[tuple[Any, bool], None] = {}  # Objects, and whether for their geometry.
        self._links: dict[tuple[Any, Any], None] = {}  # Objects, and the scenes that they are in.
        self._load = 0

    def share(self, scenes: SharedScenes, load: int) -> None:
        if self.pair is self.own:
            self.pair, self._load = scenes.with_room(), max(load, _LEAST_LOAD)
            self.pair.load += self._load

    def stop_sharing(self) -> None:
        self.pair.load -= self._load
        self.pair, self._load = self.own, 0

    def link(self, in_one_scene: bool) -> None:
        """Link just what is wanted. Any change has Blender rebuild all relations."""
        scene = self.pair.scene
        links = {(obj, scene(apart and not in_one_scene)): None for obj, apart in self.wanted}
        for obj, old in self._links.keys() - links.keys():
            old.collection.objects.unlink(obj)
        for obj, new in [link for link in links if link not in self._links]:
            new.collection.objects.link(obj)
        self._links = links
        self.pair.edits += 1
