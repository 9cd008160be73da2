"""Orbit and fly cameras. Angles are in radians; a camera looks down its -Z axis with Y up."""

import math
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, read_only
from ..checks import checked_number, checked_numbers
from ..errors import InvalidValueError
from ..graph import Controller, Node, Solver, editing, graph_and_slot
from ..graph.relations import has_frame
from ..maths.basis import quaternion_matrices
from ..maths.channels import CHANNELS, DELTA_LOCATION, REST_CHANNELS
from ..maths.matrices import split_rotation
from ..maths.rotations import quaternion_product, quaternions_of, store_rotations

# At a pitch of exactly 90 degrees the yaw could not be told from the picture.
_MAX_PITCH = math.radians(89.9)
_NEAREST, _FARTHEST = 1e-6, 1e12
_AXES = {"X": (1, 0, 0), "Y": (0, 1, 0), "Z": (0, 0, 1)}


def _upright_frame(owner: str, up: Any) -> Floats:
    """The axes right, up and back at no yaw, as columns. With Z up, Blender's front view."""
    up = checked_numbers(owner, 'up, unless "X", "Y" or "Z",', _AXES.get(str(up), up), (3,))
    if not up.any():
        raise InvalidValueError(f'"{owner}": up must have a length')
    up /= np.abs(up).max()
    up /= np.linalg.norm(up)
    back = np.cross((1.0, 0.0, 0.0) if abs(up[0]) < 0.9 else (0.0, -up[0], 0.0), up)
    back /= np.linalg.norm(back)
    return np.column_stack((np.cross(up, back), up, back))


def _node_of(obj: Any) -> Node:
    if not isinstance(node := getattr(obj, "node", None), Node):
        raise InvalidValueError(f"A camera controller needs an object of a game, not {obj!r}")
    return node


def _place(node: Node, quaternion: Floats, position: Floats) -> None:
    graph, slot = graph_and_slot(node)
    nodes, row = graph.nodes, slice(slot, slot + 1)
    channels = nodes.channels[slot]
    has_deltas = (channels[DELTA_LOCATION:] != REST_CHANNELS[DELTA_LOCATION:]).any()
    if has_deltas or has_frame(nodes, slot):
        world = np.eye(4)
        world[:3, :3] = quaternion_matrices(quaternion)[0] * np.abs(channels[CHANNELS["scale"]])
        world[:3, 3] = position
        editing.set_world(graph, slot, world)
    else:
        channels[CHANNELS["location"]] = position
        store_rotations(nodes.channels[row], nodes.rotation_mode[row], quaternion)
        graph.schedule(slot)


def _rotated(quaternion: list[float], axis: Any, angle: float, is_local: bool) -> list[float]:
    """Rotate a quaternion about an axis, in plain floats: NumPy is twenty times slower for one."""
    delta = [math.cos(angle / 2), *(math.sin(angle / 2) * each for each in axis)]
    return list(quaternion_product(*((quaternion, delta) if is_local else (delta, quaternion))))


def _setting(name: str, low: float, high: float) -> Any:
    def write(self: "OrbitCamera", value: float) -> None:
        number = checked_number(self._node.name, name, value)
        self._settings[name] = min(max(number, low), high)
        self._place()

    return property(lambda self: self._settings[name], write)


class OrbitCamera(Solver):
    """Keeps `camera` looking at `target`, a point or an object, from a yaw, a pitch and a distance.

    A change shows at once. Add it to the game to have it keep up with a target that moves.
    """

    yaw = _setting("yaw", -math.inf, math.inf)
    pitch = _setting("pitch", -_MAX_PITCH, _MAX_PITCH)
    distance = _setting("distance", _NEAREST, _FARTHEST)

    def __init__(
        self,
        camera: Any,
        target: Any = (0.0, 0.0, 0.0),
        *,
        yaw: float = 0.0,
        pitch: float = 0.0,
        distance: float = 10.0,
        up: Any = "Z",
    ) -> None:
        self._node = _node_of(camera)
        self._upright = _upright_frame(self._node.name, up)
        self._followed: Node | None = None
        self._shift: Floats = np.zeros(3)
        self._last_inputs = b""
        for name, value in (("yaw", yaw), ("pitch", pitch)):
            checked_number(self._node.name, name, value)
        checked_number(self._node.name, "distance", distance, 0.0)
        self._settings = {"yaw": 0.0, "pitch": 0.0, "distance": 1.0}
        self.target = target
        self.yaw, self.pitch, self.distance = yaw, pitch, distance

    @property
    def target(self) -> Floats:
        """The point that it looks at. Assign a point or an object."""
        if self._followed and self._followed.alive:
            self._centre = self._followed.world[:3, 3]
        return read_only(self._centre + self._shift)

    @target.setter
    def target(self, target: Any) -> None:
        if hasattr(target, "node"):
            graph, slot = graph_and_slot(self._node)
            other, followed = graph_and_slot(target.node)
            if graph is not other:
                raise InvalidValueError(f'"{self._node.name}": its target is of another game')
            editing.refuse_cycle(graph, slot, followed, "target")
            self._followed = target.node
        else:
            self._centre = checked_numbers(self._node.name, "target", target, (3,))
            self._followed = None
        self._shift = np.zeros(3)
        self._place()

    def orbit(self, yaw: float = 0.0, pitch: float = 0.0) -> None:
        pitch = checked_number(self._node.name, "pitch", pitch)
        self.yaw += checked_number(self._node.name, "yaw", yaw)
        self.pitch += pitch

    def pan(self, right: float = 0.0, up: float = 0.0) -> None:
        """Slide the point that it looks at across the picture, in world units."""
        step = checked_numbers(self._node.name, "pan", (right, up), (2,))
        self._shift += self._rotation()[:, :2] @ step
        self._place()

    def zoom(self, factor: float) -> None:
        """Divide the distance by `factor`, so that 2 halves it."""
        self.distance /= checked_number(self._node.name, "factor", factor, 1e-12)

    def _solve(self) -> Ints | None:
        if not self._node.alive or self._last_inputs == self._inputs():
            return None
        self._place()
        return np.array([graph_and_slot(self._node)[1]])

    def _depends_on(self, slot: int) -> list[int]:
        is_ours, target = self._node.alive and slot == graph_and_slot(self._node)[1], self._followed
        return [graph_and_slot(target)[1]] if is_ours and target and target.alive else []

    def _inputs(self) -> bytes:
        above = self._node.parent
        graph, slot = graph_and_slot(self._node)
        own: bytes = graph.nodes.channels[slot].tobytes()  # Its own keys may have moved it.
        return self.target.tobytes() + own + (above.world.tobytes() if above else b"")

    def _rotation(self) -> Floats:
        sy, cy = math.sin(self.yaw), math.cos(self.yaw)
        sp, cp = math.sin(self.pitch), math.cos(self.pitch)
        rotation = np.array([[cy, -sy * sp, sy * cp], [0, cp, sp], [-sy, -cy * sp, cy * cp]])
        return np.asarray(self._upright @ rotation)

    def _place(self) -> None:
        rotation = self._rotation()
        position = self.target + self.distance * rotation[:, 2]
        _place(self._node, quaternions_of(rotation[None]), position)
        self._last_inputs = self._inputs()


class FlyCamera(Controller):
    """Rotates and moves `camera` from where it is. It keeps a quaternion, so has no gimbal lock.

    Yaw is about `up`, which keeps the horizon level; with None, about the camera's own up.
    """

    def __init__(self, camera: Any, *, up: Any = "Z") -> None:
        self._node = _node_of(camera)
        self._up = None if up is None else _upright_frame(self._node.name, up)[:, 1].tolist()
        self._velocity: Floats = np.zeros(3)
        self._last_matrix = b""
        self._heading()

    @property
    def orientation(self) -> Floats:
        """The camera's rotation in world space, as a unit quaternion with W first."""
        return read_only(self._heading()[0].copy())

    @property
    def velocity(self) -> Floats:
        """Units per second right, up and forward. It applies once this is added to the game."""
        return read_only(self._velocity.copy())

    @velocity.setter
    def velocity(self, velocity: Any) -> None:
        self._velocity = checked_numbers(self._node.name, "velocity", velocity, (3,))

    def turn(self, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> None:
        """Rotate the camera. Positive angles are to the left, upwards and anticlockwise."""
        angles = checked_numbers(self._node.name, "turn", (yaw, pitch, roll), (3,))
        yaw, pitch, roll = angles.tolist()
        heading = _rotated(self._heading()[0].tolist(), self._up or _AXES["Y"], yaw, not self._up)
        heading = _rotated(_rotated(heading, _AXES["X"], pitch, True), _AXES["Z"], roll, True)
        self._move_to(np.array([heading]) / math.hypot(*heading), np.zeros(3))

    def move(self, right: float = 0.0, up: float = 0.0, forward: float = 0.0) -> None:
        step = checked_numbers(self._node.name, "move", (right, up, forward), (3,))
        heading = self._heading()
        self._move_to(heading, quaternion_matrices(heading)[0] @ (step * (1, 1, -1)))

    def update(self, dt: float) -> None:
        if self._node.alive and self._velocity.any():
            self.move(*self._velocity * dt)

    def _heading(self) -> Floats:
        """The world rotation, decomposed again only if something else has rotated the camera."""
        linear = self._node.world[:3, :3]
        if linear.tobytes() != self._last_matrix:
            self._quaternion = quaternions_of(split_rotation(linear[None])[0])
        return self._quaternion

    def _move_to(self, heading: Floats, step: Floats) -> None:
        _place(self._node, heading, self._node.world[:3, 3] + step)
        self._quaternion, self._last_matrix = heading, self._node.world[:3, :3].tobytes()
