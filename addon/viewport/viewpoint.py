"""Looking at the game through its camera, or with an orbit or fly camera of the viewer's own."""

import math
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from mathutils import Matrix

from ...runtime.core.arrays import Floats
from ...runtime.core.follow.camera_rigs import FlyCamera, OrbitCamera
from ...runtime.core.graph import SceneGraph
from ...runtime.core.kernels import Kernels
from ...runtime.core.kernels.transforms import NONE
from ...runtime.core.spatial import View
from .regions import main_regions

# Right, up and forward. The letters are those of Blender's own Walk Navigation.
FLY_KEYS = {
    "W": (0, 0, 1), "S": (0, 0, -1), "A": (-1, 0, 0), "D": (1, 0, 0), "E": (0, 1, 0),
    "Q": (0, -1, 0), "UP_ARROW": (0, 0, 1), "DOWN_ARROW": (0, 0, -1), "LEFT_ARROW": (-1, 0, 0),
    "RIGHT_ARROW": (1, 0, 0),
}  # fmt: skip
_RADIANS_PER_PIXEL = math.radians(0.25)
_MAX_PITCH = math.radians(89)
_WHEEL_FACTOR, _FAST_FACTOR = 1.2, 4.0


class Viewpoint:
    """The viewer's camera, in a graph of its own so that looking around never changes the game."""

    def __init__(self, area: Any) -> None:
        self._area = area
        self.mode = "CURRENT"
        self._graph = SceneGraph(Kernels("numpy"))
        self._graph.add(["View"], np.array([NONE]))
        self._eye = SimpleNamespace(node=self._graph.node(0))
        self.rig: OrbitCamera | FlyCamera | None = None
        self.followed: Any = None
        self.held_keys: set[str] = set()  # Of `FLY_KEYS`.
        self._speed, self.is_fast = 1.0, False
        self._shift = np.zeros(3)

    @property
    def region(self) -> Any:
        return main_regions(self._area)[-1]

    def steers(self, region: Any) -> bool:
        return self.rig is not None and region == self.region

    def choose(self, mode: str, subject: Any, position: Floats | None) -> None:
        """Change the mode, from the view as it is. An orbit is about `subject`, at `position`."""
        self.mode, self.rig, self.followed = mode, None, None
        view = self.region.data
        if mode == "CAMERA":
            view.view_perspective = "CAMERA"
        if mode not in ("ORBIT", "FLY"):
            return
        pose = np.array(view.view_matrix.inverted_safe().normalized(), np.float64)
        if view.view_perspective == "ORTHO":
            pose[:3, 3] = np.array(view.view_location) + pose[:3, 2] * view.view_distance
        view.view_perspective = "PERSP"
        self._speed, self._shift = max(1.0, view.view_distance / 2), np.zeros(3)
        centre = pose[:3, 3] - pose[:3, 2] * view.view_distance
        if mode == "ORBIT" and position is not None:
            self.followed, centre = subject, position
        distance = max(math.dist(pose[:3, 3], centre), 1e-3)
        x, y, z = (pose[:3, 3] - centre) if distance > 1e-3 else pose[:3, 2]
        # From straight above, only the view's own X axis tells the yaw.
        is_steep = math.hypot(x, y) < 1e-3 * distance
        yaw = math.atan2(pose[1, 0], pose[0, 0]) if is_steep else math.atan2(x, -y)
        pitch = min(max(math.atan2(z, math.hypot(x, y)), -_MAX_PITCH), _MAX_PITCH)
        self.rig = OrbitCamera(self._eye, centre, yaw=yaw, pitch=pitch, distance=distance)
        if mode == "FLY":  # From there, with a level horizon.
            self.rig = FlyCamera(self._eye)

    def follow_camera(self, camera: Any) -> None:
        """Look through the game's camera, which Blender sees to unless the view has a local one."""
        space = self._area.spaces.active
        if self.mode == "CAMERA" and space.use_local_camera and space.camera != camera:
            space.camera = camera

    def drag(self, right: float, up: float, pans: bool) -> None:
        """Rotate or pan by a mouse movement, in pixels."""
        rig, across, above = self.rig, right * _RADIANS_PER_PIXEL, up * _RADIANS_PER_PIXEL
        if isinstance(rig, FlyCamera):
            pitch = -math.asin(min(max(self._eye.node.world[2, 2], -1.0), 1.0))
            rig.turn(-across, min(max(pitch + above, -_MAX_PITCH), _MAX_PITCH) - pitch)
        elif rig and pans:
            step = self._eye.node.world[:3, :2] @ (-right, -up) * rig.distance / self.region.height
            self._shift += step
            rig.target = rig.target + step
        elif rig:
            rig.orbit(-across, -above)

    def scroll(self, steps: float) -> None:
        if isinstance(self.rig, OrbitCamera):
            self.rig.zoom(_WHEEL_FACTOR**steps)
        else:
            self._speed = min(max(self._speed * _WHEEL_FACTOR**steps, 1e-3), 1e5)

    def advance(self, seconds: float, position: Floats | None) -> bool:
        """Move the view by wall time, so also in a pause. Returns whether it changed."""
        rig = self.rig
        if rig is None:
            return False
        if isinstance(rig, FlyCamera):
            step = np.sum([(0, 0, 0), *(FLY_KEYS[key] for key in self.held_keys)], axis=0)
            if step.any():
                speed = self._speed * (_FAST_FACTOR if self.is_fast else 1.0)
                rig.move(*step / np.linalg.norm(step) * speed * seconds)
        elif position is not None and np.isfinite(position).all():
            rig.target = position + self._shift
        view, pose = self.region.data, self._eye.node.world
        before = *view.view_location, *view.view_rotation, view.view_distance
        if isinstance(rig, OrbitCamera):
            view.view_distance = rig.distance
        view.view_location = pose[:3, 3] - pose[:3, 2] * view.view_distance
        view.view_rotation = Matrix(pose[:3, :3].tolist()).to_quaternion()
        return before != (*view.view_location, *view.view_rotation, view.view_distance)

    def moved(self, region: Any, drawn: View) -> View:
        """What the region will see, given what it saw when it was last drawn."""
        if not self.steers(region):
            return drawn
        pose = self._eye.node.world
        return replace(drawn, axes=pose[:3, :3], eye=pose[:3, 3])
