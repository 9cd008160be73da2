"""The objects of a game, as scripts see them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .arrays import Floats
from .bound import bound
from .convert.channel import Channel
from .convert.source import bone_mount
from .engine import Engine
from .errors import DestroyedError, InvalidValueError, NotFoundError
from .graph import Node, editing, links
from .graph.channels import fit_rotation
from .kernels.transforms import CHANNELS, NONE, REST_CHANNELS, ROTATION_MODES
from .kernels.vectorised.basis import rotation_matrices
from .stage.roster import Actor

from mathutils import Euler, Matrix, Quaternion, Vector  # isort: skip  (needs bpy first)

_MODE_NAMES = {number: name for name, number in ROTATION_MODES.items()}
# float32's range: beyond it, mathutils and the viewport would hold infinity.
_LARGEST = 3.4e38


class _Channels:
    """An authored value of the transform, named and meant as in bpy."""

    def __init__(self, kind: Any) -> None:
        self._kind = kind

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self._columns = name, CHANNELS[name]

    def __get__(self, obj: GameObject | None, owner: type) -> Any:
        if obj is None:
            return self
        is_euler = self._kind is Euler and len(obj.rotation_mode) == 3
        order = (obj.rotation_mode,) if is_euler else ()
        return bound(self._kind, lambda: self._read(obj), lambda new: self._edit(obj, new), *order)

    def __set__(self, obj: GameObject, value: Any) -> None:
        slot, graph, columns = obj._slot(), obj._engine.graph, self._columns
        numbers = obj._numbers(self._name, value, (columns.stop - columns.start,))
        graph.nodes.channels[slot, columns] = numbers
        graph.schedule(slot)

    def _read(self, obj: GameObject) -> Any:
        slot, animation = obj._slot(), obj._actor.source.animation
        if animation and animation.blender_columns:
            obj._engine.graph.update()
        return obj._engine.graph.nodes.channels[slot, self._columns].tolist()

    def _edit(self, obj: GameObject, value: Any) -> None:
        """mathutils holds float32; the numbers that were not edited keep their precision."""
        exact, edited = np.array(self._read(obj)), np.array(value[:])
        self.__set__(obj, np.where(exact.astype(np.float32) == edited, exact, edited))


class GameObject:
    """A handle to an object in play. Once destroyed, only `name`, `id` and `alive` answer."""

    __slots__ = ("_actor", "_engine", "_generation")

    location = _Channels(Vector)
    rotation_euler = _Channels(Euler)
    rotation_quaternion = _Channels(Quaternion)
    rotation_axis_angle = _Channels(Vector)
    scale = _Channels(Vector)

    def __init__(self, engine: Engine, actor: Actor) -> None:
        self._engine, self._actor = engine, actor
        self._generation = engine.graph.nodes.generation.item(actor.slot)

    def __repr__(self) -> str:
        return f"<GameObject {self.name!r} #{self.id}{'' if self.alive else ', destroyed'}>"

    @property
    def name(self) -> str:
        """The Blender object's name, which its instances and spawned copies share."""
        return self._actor.source.name

    @property
    def id(self) -> int:
        """Unique within the game, and never reused."""
        return self._actor.id

    @property
    def alive(self) -> bool:
        graph = self._engine.graph
        is_same = graph.nodes.generation.item(self._actor.slot) == self._generation
        return is_same and self._actor.alive and not graph.closed

    @property
    def type(self) -> str:
        self._slot()
        return self._actor.source.type

    @property
    def node(self) -> Node:
        return self._engine.graph.node(self._slot())

    @property
    def parent(self) -> GameObject | None:
        """It may be a hidden object, which is not among `game.objects`."""
        parent = self._engine.graph.nodes.parent.item(self._slot())
        return None if parent == NONE else object_at(self._engine, parent)

    @property
    def children(self) -> list[GameObject]:
        """The active ones, oldest first. A collection instance's members are its children."""
        engine = self._engine
        slots = links.children(engine.graph.nodes, self._slot())
        children = [object_at(engine, slot) for slot in slots if engine.roster.active[slot]]
        return sorted(children, key=lambda child: child.id)

    @property
    def visible(self) -> bool:
        """An invisible object plays on, but is not drawn, found by culling or hit by rays."""
        slot, roster = self._slot(), self._engine.roster
        self._engine.shapes.refresh_visibility()
        return bool(roster.active[slot] and roster.visible[slot] and not roster.keyed_hidden[slot])

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._engine.roster.set_visible(self._slot(), bool(visible))

    @property
    def rotation_mode(self) -> str:
        """Setting it converts the rotation, as in bpy."""
        return _MODE_NAMES[self._engine.graph.nodes.rotation_mode.item(self._slot())]

    @rotation_mode.setter
    def rotation_mode(self, name: str) -> None:
        slot, nodes = self._slot(), self._engine.graph.nodes
        if name not in ROTATION_MODES:
            known = ", ".join(ROTATION_MODES)
            raise InvalidValueError(
                f'"{self.name}": rotation_mode must be one of {known}, not {name!r}'
            )
        old, new = nodes.rotation_mode.item(slot), ROTATION_MODES[name]
        if old != new and min(old, new) < 1:  # Between Euler orders, Blender keeps the angles.
            row = nodes.channels[slot].copy()
            for delta in ("delta_rotation_euler", "delta_rotation_quaternion"):
                row[CHANNELS[delta]] = REST_CHANNELS[CHANNELS[delta]]
            fit_rotation(
                nodes.channels[slot], new, rotation_matrices(row[None], np.array([old]))[0]
            )
        nodes.rotation_mode[slot] = new
        self._engine.graph.schedule(slot)

    @property
    def matrix_world(self) -> Any:
        """Right straight after any write. Setting it rewrites location, rotation and scale."""
        return bound(Matrix, self._read_world, self._write_world)

    @matrix_world.setter
    def matrix_world(self, matrix: Any) -> None:
        self._write_world(matrix)

    def _read_world(self) -> Any:
        slot, graph = self._slot(), self._engine.graph
        graph.update()
        return graph.nodes.world[slot].tolist()

    def _write_world(self, matrix: Any) -> None:
        slot = self._slot()
        matrix = Matrix.__getitem__(matrix, slice(None)) if isinstance(matrix, Matrix) else matrix
        editing.set_world(self._engine.graph, slot, self._numbers("matrix_world", matrix, (4, 4)))

    def set_parent(
        self,
        parent: GameObject | None,
        keep_transform: bool = True,
        slow: float = 0.0,
        *,
        bone: str | None = None,
    ) -> None:
        """Hang from `parent`, from one of its bones, or from nothing. `slow` is the offset."""
        slot, engine = self._slot(), self._engine
        if parent is not None and not (isinstance(parent, GameObject) and parent._engine is engine):
            raise InvalidValueError(
                f'"{self.name}": a parent must be of the same game, not {parent!r}'
            )
        if not (isinstance(slow, int | float | np.number) and 0.0 <= slow < math.inf):
            raise InvalidValueError(
                f'"{self.name}": slow must be a finite number from 0, not {slow!r}'
            )
        above = NONE if parent is None else parent._slot()
        if bone is None:
            editing.set_parent(engine.graph, slot, above, keep_transform, float(slow))
            engine.backstage.mount(self._actor, None)
            return
        if parent is None or parent.type != "ARMATURE" or bone not in parent._bones():
            holder = f'"{parent.name}" has' if parent else "there is"
            raise NotFoundError(f'"{self.name}" cannot hang from a bone: {holder} no bone "{bone}"')
        mount = bone_mount(bone)
        anchor = engine.backstage.anchor(parent._actor, mount)
        readers = engine.backstage.mount_inputs(parent._actor)
        editing.refuse_cycle(engine.graph, slot, above, "parent", also=readers)
        editing.set_parent(
            engine.graph, slot, above, keep_transform, float(slow), mount.relation, anchor
        )
        engine.backstage.mount(self._actor, mount)

    def destroy(self) -> None:
        """Remove it and all that hangs from it. Destroying it again does nothing."""
        if self.alive:
            self._engine.graph.update()  # Whatever still points to it keeps its last place.
            editing.destroy(self._engine.graph, self._actor.slot)

    def __getitem__(self, key: str) -> Any:
        """A custom property. Each instance and spawned copy has its own."""
        properties = self._properties()
        if key not in properties:
            raise NotFoundError(f'"{self.name}" has no property {key!r}')
        if animation := self._actor.source.animation:
            keyed = [each for each in animation.all_channels() if _is_property(each, key)]
            for channel, value in self._engine.backstage.values(self._actor, keyed).items():
                if channel.index < 0:
                    return value
                properties[key][channel.index] = value
        return properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self._properties()[key] = value

    def __delitem__(self, key: str) -> None:
        self[key]
        del self._properties()[key]

    def __contains__(self, key: object) -> bool:
        return key in self._properties()

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def keys(self) -> list[str]:
        return list(self._properties())

    def _properties(self) -> dict[str, Any]:
        self._slot()
        return self._actor.properties

    def _bones(self) -> Any:
        return self._actor.source.object.data.bones

    def _slot(self) -> int:
        if not self.alive:
            cause = ": its game is closed" if self._engine.graph.closed else ""
            raise DestroyedError(f'"{self.name}" was destroyed{cause}')
        return self._actor.slot

    def _numbers(self, name: str, value: Any, shape: tuple[int, ...]) -> Floats:
        try:
            numbers = np.array(value, np.float64)
        except (TypeError, ValueError):
            numbers = np.empty(0)
        if numbers.shape != shape:
            count = " by ".join(map(str, shape))
            given = " ".join(repr(value).split())
            raise InvalidValueError(f'"{self.name}": {name} must be {count} numbers, not {given}')
        if not np.abs(numbers).max() < _LARGEST:
            raise InvalidValueError(f'"{self.name}": {name} must not be NaN or infinite')
        return numbers


def _is_property(channel: Channel, key: str) -> bool:
    return channel.is_custom and channel.key == key and not channel.part and not channel.path


def object_at(engine: Engine, slot: int) -> GameObject:
    client: GameObject = engine.graph.client(slot)
    return client


class Objects:
    """The active objects. Their order is that of the rows of `Game.world_matrices`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __len__(self) -> int:
        return len(self._slots())

    def __iter__(self) -> Iterator[GameObject]:
        return iter([object_at(self._engine, slot) for slot in self._slots().tolist()])

    def __contains__(self, item: object) -> bool:
        if isinstance(item, GameObject):
            is_here = item.alive and item._engine is self._engine
            return is_here and bool(self._engine.roster.active[item._slot()])
        return isinstance(item, str) and self.get(item) is not None

    def __getitem__(self, key: str | int) -> GameObject:
        """By row, or by name: the scene's own object first, then the oldest instance or copy."""
        if isinstance(key, int | np.integer):
            return object_at(self._engine, int(self._slots()[key]))
        if found := self.get(key):
            return found
        if next(iter(self._engine.roster.named(key)), None):
            raise NotFoundError(
                f'"{key}" is hidden, so it is not active; spawn("{key}") makes a copy'
            )
        raise missing(self._engine, key)

    def get(self, name: str) -> GameObject | None:
        engine = self._engine
        engine.check_open()
        slots = (actor.slot for actor in engine.roster.named(name))
        return next((object_at(engine, slot) for slot in slots if engine.roster.active[slot]), None)

    def _slots(self) -> Any:
        self._engine.check_open()
        return self._engine.roster.active_slots()


def missing(engine: Engine, name: str) -> NotFoundError:
    if any(source.name == name for source in engine.converted.sources.values()):
        return NotFoundError(f'"{name}" was destroyed')
    return NotFoundError(f'The scene "{engine.converted.name}" has no object "{name}"')
