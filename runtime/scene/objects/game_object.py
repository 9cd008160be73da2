"""One object in play."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar, overload

import bpy
from mathutils import Euler, Matrix, Quaternion, Vector

from ...blend.convert.linked_library import find_block
from ...blend.convert.object_def import bone_mount
from ...blend.settings import DEFAULT_HALF_LIFE, EVERY_GROUP, GROUP_COUNT, FollowSettings
from ...blend.settings.follow import DEFAULT_CLEARANCE
from ...core.checks import (
    checked_bits,
    checked_choice,
    checked_number,
    checked_numbers,
)
from ...core.errors import InvalidValueError, NotFoundError
from ...core.graph import Node, editing, links
from ...core.graph.channels import change_rotation_mode
from ...core.kernels.transforms import NONE
from ...core.maths.channels import MODE_NAMES, ROTATION_MODES
from ..entities.table import Entity
from ..runtime_scene import RuntimeScene
from .agent import Navigating
from .animated import Animated
from .body import Body
from .bones import Bones
from .effects import Effects
from .handle import object_at, transform_of
from .properties import Properties
from .transform_values import transform_value
from .values import Values
from .write_through import bound, rows_of_matrix

if TYPE_CHECKING:
    from ...game_scene import Scene

T = TypeVar("T")


class GameObject(Animated, Effects, Navigating, Values, Properties):
    """A handle to an object in play. Once destroyed, only `name`, `id` and `alive` answer."""

    __slots__ = ("_links",)

    location = transform_value(Vector, "location")
    rotation_euler = transform_value(Euler, "rotation_euler")
    rotation_quaternion = transform_value(Quaternion, "rotation_quaternion")
    rotation_axis_angle = transform_value(Vector, "rotation_axis_angle")
    scale = transform_value(Vector, "scale")
    world_position = transform_value(Vector, "world_position")
    world_rotation = transform_value(Quaternion, "world_rotation")

    def __init__(self, runtime: RuntimeScene, entity: Entity) -> None:
        self._runtime, self._entity = runtime, entity
        self._links: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"<GameObject {self.name!r} #{self.id}{'' if self.alive else ', destroyed'}>"

    def __hash__(self) -> int:
        return self._entity.id  # No address, so that a set has the same order in a replay.

    @property
    def id(self) -> int:
        """A number that is unique within the game, and never reused."""
        return self._entity.id

    @property
    def alive(self) -> bool:
        return self._runtime.table.is_alive(self._entity)

    @property
    def type(self) -> str:
        self._slot()
        return self._entity.definition.type

    @property
    def scene(self) -> Scene:
        self._slot()
        scene: Scene = self._runtime.owner.handle
        return scene

    @property
    def bge(self) -> Any:
        """The same object as a `bge.types.KX_GameObject`."""
        self._slot()
        return self._runtime.owner.proxy_of(self)

    @property
    def life(self) -> float | None:
        """The seconds until it is destroyed, or None. With 0 it lasts to the end of the tick."""
        self._slot()
        return self._runtime.spawner.seconds_left(self._entity)

    @life.setter
    def life(self, seconds: float | None) -> None:
        self._slot()
        seconds = None if seconds is None else checked_number(self.name, "life", seconds, 0.0)
        self._runtime.spawner.keep(self._entity)
        if seconds is not None:
            self._runtime.spawner.destroy_later(self._entity, seconds)

    @property
    def node(self) -> Node:
        return self._runtime.graph.node(self._slot())

    @property
    def parent(self) -> GameObject | None:
        """Its parent, which may be a hidden object and so not among `game.objects`."""
        parent = self._runtime.graph.nodes.parent.item(self._slot())
        return None if parent == NONE else object_at(self._runtime, parent)

    @property
    def children(self) -> list[GameObject]:
        """Its active children, oldest first. A collection instance's members count."""
        runtime = self._runtime
        slots = links.children(runtime.graph.nodes, self._slot())
        children = [object_at(runtime, slot) for slot in slots if runtime.table.active[slot]]
        return sorted(children, key=lambda child: child.id)

    @property
    def bones(self) -> Bones:
        self._slot()
        return Bones(self)

    @property
    def visible(self) -> bool:
        """Whether it is drawn, found by culling and hit by rays. An invisible object plays on."""
        slot, table = self._slot(), self._runtime.table
        self._runtime.visibility.refresh()
        return bool(table.active[slot] and table.visible[slot] and not table.keyed_hidden[slot])

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._runtime.table.set_visible(self._slot(), bool(visible))

    @property
    def groups(self) -> int:
        """A bit for each of the 16 groups. A query with a `mask` finds it if they share one."""
        self._slot()
        return self._runtime.masks.groups_of(self._entity)

    @groups.setter
    def groups(self, groups: int) -> None:
        slot = self._slot()
        bits = checked_bits(self.name, "groups", groups, GROUP_COUNT)
        self._runtime.masks.set_groups(self._entity, bits)
        if (physics := self._runtime.physics.running) and (record := physics.records.get(slot)):
            physics.builder.apply_settings(record)

    @property
    def body(self) -> Body:
        """Its physics. Asking starts the simulation, if the scene had nothing to simulate."""
        if not self._runtime.table.active[self._slot()]:
            raise InvalidValueError(f'"{self.name}" is hidden, so it has no body; its copies do')
        return Body(self._runtime.physics.start(), self)

    @property
    def mesh(self) -> str | None:
        """The name of its mesh; None if it is not a mesh object."""
        entity = self._entity
        is_mesh = self.type == "MESH"
        return str((entity.swapped_data or entity.definition.object.data).name) if is_mesh else None

    def replace_mesh(self, mesh: Any) -> None:
        """Give this one object any mesh of the file, or its name. Its modifiers go on applying."""
        name = self.name
        if self.type != "MESH":
            raise InvalidValueError(f'"{name}" has no mesh to replace: its type is {self.type}')
        if not isinstance(mesh, str | bpy.types.Mesh):
            wanted = "a bpy.types.Mesh or its name"
            raise InvalidValueError(f'"{name}": a mesh must be {wanted}, not {mesh!r:.80}')
        edits, obj = self._runtime.edits, self._entity.definition.object
        found = edits.made.get(mesh) if isinstance(mesh, str) else edits.find_mesh(mesh) and mesh
        found = found or find_block(self._runtime.libraries, "meshes", mesh, obj)
        if found is None:
            raise NotFoundError(f'"{self.name}" cannot take {mesh!r}: the file has no such mesh')
        edits.give_mesh(self._entity, found)

    @property
    def rotation_mode(self) -> str:
        """Which rotation counts. Setting it converts the rotation, as in bpy."""
        return MODE_NAMES[self._runtime.graph.nodes.rotation_mode.item(self._slot())]

    @rotation_mode.setter
    def rotation_mode(self, name: str) -> None:
        slot = self._slot()
        mode = ROTATION_MODES[checked_choice(self.name, "rotation_mode", name, ROTATION_MODES)]
        change_rotation_mode(self._runtime.graph.nodes, slot, mode)
        self._runtime.graph.schedule(slot)

    @property
    def matrix_world(self) -> Matrix:
        """Its world matrix, always up to date. Setting it sets location, rotation and scale."""
        return bound(Matrix, self._read_world, self._write_world)

    @matrix_world.setter
    def matrix_world(self, matrix: Matrix | Iterable[Iterable[float]]) -> None:
        self._write_world(matrix)

    def _read_world(self) -> Any:
        slot, graph = self._slot(), self._runtime.graph
        if graph.is_current:
            return graph.nodes.world[slot].tolist()
        world = list(transform_of(self).world_matrix())
        return [world[:4], world[4:8], world[8:], [0.0, 0.0, 0.0, 1.0]]

    def _write_world(self, matrix: Any) -> None:
        self._slot()
        matrix = rows_of_matrix(matrix) if isinstance(matrix, Matrix) else matrix
        matrix = checked_numbers(self.name, "matrix_world", matrix, (4, 4))
        transform_of(self).set_world_matrix(matrix[:3].ravel().tolist())

    def set_parent(
        self,
        parent: GameObject | None,
        keep_transform: bool = True,
        slow: float = 0.0,
        *,
        bone: str | None = None,
    ) -> None:
        """Become a child of `parent` or of its bone, or of nothing. `slow` is the slow offset."""
        slot, runtime = self._slot(), self._runtime
        slow = checked_number(self.name, "slow", slow, 0.0)
        above = NONE if parent is None else self._other("parent", parent, bone)
        mount = None if bone is None else bone_mount(bone)
        if mount is None:
            editing.set_parent(runtime.graph, slot, above, keep_transform)
        elif parent is None:
            raise InvalidValueError(f'"{self.name}": the bone "{bone}" needs a parent to be in')
        else:
            anchor = runtime.attachments.anchor(parent._entity, mount)
            readers = runtime.attachments.inputs(parent._entity)
            editing.refuse_cycle(runtime.graph, slot, above, "parent", also=readers)
            editing.set_parent(runtime.graph, slot, above, keep_transform, mount.relation, anchor)
        runtime.attachments.attach(self._entity, mount)
        editing.make_slow(runtime.graph, slot, slow)

    def follow(
        self,
        target: GameObject | None,
        *,
        bone: str | None = None,
        position: bool | str = True,
        rotation: bool | str = False,
        scale: bool | str = False,
        look_at: bool | str = False,
        forward: str = "AUTO",
        offset: Any = (0.0, 0.0, 0.0),
        offset_space: str = "target",
        rotation_offset: Any = (0.0, 0.0, 0.0),
        scale_offset: Any = (1.0, 1.0, 1.0),
        snap: bool = False,
        half_life: float | None = None,
        spring: tuple[float, float] | None = None,
        curve: Any = None,
        expression: str | None = None,
        duration: float = 1.0,
        avoid_walls: bool = False,
        clearance: float = DEFAULT_CLEARANCE,
        wall_mask: int = EVERY_GROUP,
    ) -> None:
        """Follow `target` from the next tick on, in place of what it followed; None stops.

        Each channel is True, False or axes such as "XY". Give one response at most.
        """
        self._slot()
        following, physics = self._runtime.following, self._runtime.physics.running
        if target is None:
            following.stop(self._entity)
            if physics:
                physics.on_follows(self._entity)
            return
        self._other("target", target, bone)
        responses = {"LAG": half_life, "SPRING": spring, "CURVE": curve, "EXPRESSION": expression}
        given = [name for name, value in responses.items() if value is not None] or ["LAG"]
        if len(given) > 1 or (rotation and look_at):
            names = "half_life, spring, curve and expression"
            choice = names if len(given) > 1 else "rotation and look_at"
            raise InvalidValueError(f'"{self.name}": follow takes only one of {choice}')
        spring = (0, 0) if spring is None else spring
        frequency, damping = checked_numbers(self.name, "spring", spring, (2,)).tolist()
        settings = FollowSettings(
            target=target, bone=bone, position=position, rotation=look_at or rotation, scale=scale,
            look_at=bool(look_at), forward=forward, offset=offset, offset_space=offset_space,
            rotation_offset=rotation_offset, scale_offset=scale_offset, snap=snap,
            response=given[0], half_life=DEFAULT_HALF_LIFE if half_life is None else half_life,
            frequency=frequency, damping=damping, expression=expression or "", duration=duration,
            curve=curve, avoid_walls=avoid_walls, clearance=clearance, wall_mask=wall_mask,
        )  # fmt: skip
        following.start(self._entity, target._entity, settings)
        if physics:
            physics.on_follows(self._entity)

    @overload
    def add_component(self, name: builtins.type[T], args: dict[str, Any] | None = None) -> T: ...
    @overload
    def add_component(self, name: str, args: dict[str, Any] | None = None) -> Any: ...
    def add_component(self, name: Any, args: dict[str, Any] | None = None) -> Any:
        """Attach a class or a "module.Class", and return it. It starts in the next tick.

        Naming a script here is consent to run it.
        """
        self._slot()
        return self._runtime.owner.add_component(self._entity, name, {} if args is None else args)

    @overload
    def component(self, kind: builtins.type[T]) -> T | None: ...
    @overload
    def component(self, kind: str) -> Any: ...
    def component(self, kind: Any) -> Any:
        """Its first component of that class, or of a class of that name, or None."""
        if not isinstance(kind, str | type):
            wanted = "its class or that class's name"
            raise InvalidValueError(
                f'"{self.name}": give a component by {wanted}, not {kind!r:.80}'
            )
        for each in self.components:
            bases = type(each).__mro__
            names = (name for b in bases for name in (b.__name__, f"{b.__module__}.{b.__name__}"))
            if kind in (names if isinstance(kind, str) else bases):
                return each
        return None

    @property
    def components(self) -> list[Any]:
        self._slot()
        return self._runtime.owner.components_of(self._entity)

    def destroy(self) -> None:
        """Remove it and all its descendants. Destroying it again does nothing."""
        if self.alive:
            self._runtime.spawner.destroy(self._entity)

    def _other(self, role: str, other: Any, bone: str | None) -> int:
        """The slot of an object that this one is to depend on."""
        if not (isinstance(other, GameObject) and other._runtime is self._runtime):
            raise InvalidValueError(
                f'"{self.name}": a {role} must be an object of the same game, not {other!r}'
            )
        if bone is not None and bone not in other.bones:
            raise NotFoundError(f'"{self.name}": its {role} "{other.name}" has no bone "{bone}"')
        return other._slot()

    def _slot(self) -> int:
        return self._runtime.table.slot_of(self._entity)
