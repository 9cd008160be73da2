"""Object definitions: what conversion learns about each Blender object."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import bpy

from ...core.graph import Relation
from .. import settings
from ..versions import mount_options
from .animation import Animation, AnimationReader
from .blend_file import note_object
from .channel import Channel
from .constraint_order import order_stacks
from .constraints import Stack, object_stack
from .dependencies import Dependencies, hair_of, has_nodes
from .geometry import BOXED_TYPES, MESH_TYPES, is_emitter
from .references import Role
from .rigs import Rig, Rigs
from .skins import SkinDef, read_skin
from .temporary_ids import TAG
from .text import TEXT, first_value

HIDE = Channel((), "", "hide_viewport")
SIMULATIONS = {"CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT"}
_PLACING = frozenset((Role.CONSTRAINT, Role.DRIVER))
_SHAPING_PATHS = ("modifiers", "grease_pencil_modifiers")


class Mount(NamedTuple):
    """A bone, vertex or path of a parent, as the object settings that attach a child to it."""

    relation: Relation
    settings: tuple[tuple[str, Any], ...]


def bone_mount(bone: str, options: tuple[tuple[str, Any], ...] = ()) -> Mount:
    return Mount(Relation.BONE, (("parent_type", "BONE"), ("parent_bone", bone), *options))


@dataclass(eq=False, slots=True)
class ObjectDef:
    """What is known of one Blender object. All its instances and spawned copies share this."""

    object: Any
    name: str
    type: str
    settings: settings.ObjectSettings
    properties: dict[str, Any]
    animation: Animation | None
    parent: ObjectDef | None = None
    mount: Mount | None = None
    collection: Any = None  # The one that it instances.
    instancing: str | None = None  # "VERTS" or "FACES", if it instances its children on those.
    rig: Rig | None = None  # Of an armature.
    stack: Stack | None = None  # If constraints, or keys on how it is parented, say where it is.
    deforms: bool = False  # Only Blender can say what shape it has at a given time.
    simulates: bool = False  # It has a simulation zone, so its shape depends on its past.
    emits: bool = False  # It has a particle system other than hair.
    skin: SkinDef | None = None  # If an armature deforms it.
    needs: list[ObjectDef] = field(default_factory=list)  # What Blender reads, besides the parent.
    placed_by: list[ObjectDef] = field(default_factory=list)  # Those of them that move it.
    is_read: bool = False  # Among another's `needs`.
    is_read_by_nodes: bool = False
    paths: dict[str, tuple[Any, list[Channel], bool]] = field(default_factory=dict)  # A cache.
    row: int = 0  # In the arrays of authored transforms.
    body: str | None = None  # Of a text object.
    timers: tuple[str, ...] = ()
    scene: Any = None  # The background scene that brings it in, if one does.

    @property
    def is_constrained(self) -> bool:
        return self.stack is not None

    @property
    def is_placed_by_blender(self) -> bool:
        """Whether it has drivers, NLA strips or constraints that our kernels cannot evaluate."""
        is_driven = self.animation and self.animation.blender_columns
        return bool(is_driven or (self.stack and self.stack.obstacles))

    @property
    def is_drawn(self) -> bool:
        return self.type in MESH_TYPES or self.type in BOXED_TYPES

    @property
    def keys_visibility(self) -> bool:
        return self.animation is not None and HIDE in self.animation.channels

    @property
    def is_instanced(self) -> bool:
        """Whether its parent instances it. Blender then neither renders it nor, in a collection
        instance, shows it."""
        return bool(self.parent and self.parent.instancing) and self.type != "META"

    def moves_mount(self, mount: Mount) -> bool:
        """Whether that attachment point on this object can move."""
        return self.deforms or mount.relation is Relation.BONE


class ObjectDefs:
    """Reads each object once, with its ancestors and all that Blender needs to evaluate it."""

    def __init__(
        self, dependencies: Dependencies, animations: AnimationReader, is_old: bool = False
    ) -> None:
        self._is_old = is_old
        self._dependencies, self._animations = dependencies, animations
        self.by_object: dict[Any, ObjectDef] = {}
        self._unlinked: list[ObjectDef] = []
        self._rigs = Rigs()
        self._logics: dict[Any, settings.Logic | None] = {}

    def read(self, objects: list[Any]) -> list[ObjectDef]:
        definitions = [self._of(obj) for obj in objects]
        linked = []
        while self._unlinked:
            linked.append(self._unlinked.pop())
            self._link(linked[-1])
        for definition in linked:
            if definition.rig and definition.rig.targets:
                definition.rig.obstacles += self._moved_by_own_bones(definition, definition.rig)
            for reader in definition.rig, definition.stack:
                for target in reader.targets if reader else ():
                    if target.bone and (rig := self.by_object[target.object].rig):
                        rig.is_target = True
        order_stacks([definition for definition in linked if definition.is_constrained])
        _join_metaballs([definition for definition in definitions if definition.type == "META"])
        return definitions

    def forget(self, objects: Iterable[Any]) -> None:
        for obj in objects:
            self.by_object.pop(obj, None)
        self._unlinked.clear()
        self._logics.clear()

    def _of(self, obj: Any) -> ObjectDef:
        definition = self.by_object.get(obj)
        if definition is None:
            try:
                definition = self.by_object[obj] = ObjectDef(
                    obj,
                    obj.name,
                    obj.type,
                    settings.read_object(obj, self._logics),
                    custom_properties(obj),
                    self._animations.read(obj),
                )
                if obj.type == "ARMATURE":
                    definition.rig = self._rigs.read(obj, definition.animation)
            except Exception as error:
                note_object(error, obj)
                raise
            _read_game_properties(definition, self._is_old)
            if definition.type == "MESH" and obj.instance_type in ("VERTS", "FACES"):
                definition.instancing = obj.instance_type
                _read_show_instancer(definition)
            self._unlinked.append(definition)
        return definition

    def _moved_by_own_bones(self, armature: ObjectDef, rig: Rig) -> list[str]:
        """An obstacle for each target of the rig's constraints that may depend on its pose."""
        found = []
        for obj in dict.fromkeys(target.object for target in rig.targets):
            inputs = with_inputs([self.by_object[obj]])
            others = (each for each in inputs if each is not armature)
            if any(armature in e.needs or (e.mount and e.parent is armature) for e in others):
                found.append(f'its bones follow "{obj.name}", which follows its bones')
        return found

    def _link(self, definition: ObjectDef) -> None:
        obj, animation = definition.object, definition.animation
        if (parent := obj.parent) is not None:
            definition.parent = self._of(parent)
            definition.mount = _mount(obj, definition.parent)
        for stored in (definition.settings.follow, definition.settings.navigation):
            if stored and stored.target:
                self._of(stored.target)
        if definition.type == "EMPTY" and obj.instance_type == "COLLECTION":
            definition.collection = obj.instance_collection
        # Most objects are plain, and walking their references would double the conversion time.
        is_plain = definition.type in ("MESH", "EMPTY") and not (animation or obj.modifiers)
        if is_plain and not obj.constraints and obj.parent_type not in ("ARMATURE", "LATTICE"):
            return

        channels = animation.channels if animation else []
        definition.emits = any(map(is_emitter, obj.modifiers))
        if definition.emits and not (self._is_old or hair_of(obj)):  # With hair, Blender hides it.
            _read_show_instancer(definition)
        definition.stack = object_stack(obj, animation)
        definition.needs = [self._of(each) for each in self._dependencies.objects_read(obj)]
        if definition.parent and obj.parent_type in ("ARMATURE", "LATTICE"):
            definition.needs.append(definition.parent)
        for needed in definition.needs:
            needed.is_read = True
            needed.is_read_by_nodes |= has_nodes(obj)
        if definition.is_constrained or (animation and animation.blender_columns):
            read = self._dependencies.objects_read(obj, _PLACING)
            definition.placed_by = [self._of(each) for each in read]
        if definition.is_drawn or definition.type == "LATTICE":
            definition.deforms = (
                any(map(shapes_geometry, channels))
                or any(each.type in SIMULATIONS for each in obj.modifiers)
                or self._dependencies.reshapes(obj)
            )
            definition.simulates = definition.deforms and bool(
                self._dependencies.simulation_zones(obj)
            )
            definition.skin = read_skin(definition)


def with_inputs(
    definitions: list[ObjectDef], left_out: Container[ObjectDef] = ()
) -> list[ObjectDef]:
    """These, their ancestors and all that Blender reads to evaluate any of them."""
    found, waiting = dict.fromkeys(definitions), list(definitions)
    while waiting:
        definition = waiting.pop()
        needs = (each for each in definition.needs if each not in left_out)
        for other in (definition.parent, *needs):
            if other is not None and other not in found:
                found[other] = None
                waiting.append(other)
    return list(found)


def _read_game_properties(definition: ObjectDef, is_old: bool) -> None:
    if is_old:  # A group is no game property, but what Cycles or an add-on left behind.
        own = definition.properties.items()
        definition.properties = {key: each for key, each in own if not isinstance(each, dict)}
    properties = definition.properties
    if definition.type == "FONT":
        definition.body = body = definition.object.data.body
        properties[TEXT] = first_value(body, properties.get(TEXT))
    if timers := dict.fromkeys(definition.settings.timers):
        definition.timers = tuple(key for key in timers if is_time(properties.get(key)))


def _read_show_instancer(definition: ObjectDef) -> None:
    """An instancer or emitter that does not show itself collides only when given physics."""
    obj, own = definition.object, definition.settings
    if not obj.show_instancer_for_viewport:
        physics = own.physics or settings.PhysicsSettings()
        if physics.type == "AUTO" and not (obj.rigid_body or own.invisible):
            physics = physics._replace(type="NO_COLLISION")
        definition.settings = own._replace(invisible=True, physics=physics)


def is_time(value: Any) -> bool:
    """Whether a timer property can count from this value."""
    return isinstance(value, Real) and not isinstance(value, bool)


def shapes_geometry(channel: Channel) -> bool:
    return channel.part[:1] == ("data",) or channel.path.startswith(_SHAPING_PATHS)


def custom_properties(block: Any) -> dict[str, Any]:
    """A block's custom properties as plain values, without the add-ons' settings among them."""
    return {
        key: _plain(value)
        for key, value in block.items()
        if key != TAG and not getattr(block.bl_rna.properties.get(key), "is_runtime", False)
    }


def _plain(value: Any) -> Any:
    if isinstance(value, bpy.types.ID):
        return value.name  # A game never holds the user's data-blocks.
    if hasattr(value, "items"):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list) or hasattr(value, "to_list"):
        return [_plain(item) for item in value]
    return value


def _mount(obj: Any, parent: ObjectDef) -> Mount | None:
    kind = obj.parent_type
    if kind == "BONE":
        return bone_mount(obj.parent_bone, mount_options(obj))
    if kind in ("VERTEX", "VERTEX_3"):
        where = ("parent_type", kind), ("parent_vertices", tuple(obj.parent_vertices))
        relation = Relation.VERTEX if kind == "VERTEX" else Relation.TRIANGLE
        return Mount(relation, (*where, *mount_options(obj)))
    if kind == "OBJECT" and parent.type == "CURVE":
        keyed = parent.animation.channels if parent.animation else []
        if parent.object.data.use_path or any(each.key == "use_path" for each in keyed):
            return Mount(Relation.PATH, (("track_axis", obj.track_axis), ("up_axis", obj.up_axis)))
    return None


def _join_metaballs(balls: list[ObjectDef]) -> None:
    """Make metaballs of one family depend on each other: they form one surface."""
    families: dict[str, list[ObjectDef]] = {}  # By name, without the number.
    for ball in balls:
        stem, _, number = ball.name.rpartition(".")
        families.setdefault(stem if stem and number.isdigit() else ball.name, []).append(ball)
    for family in families.values():
        for ball in family:
            ball.needs += [each for each in family if each is not ball and each not in ball.needs]
