"""Every place where one data-block points to another that affects how it is evaluated or drawn."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import bpy

from ..versions import action_curves, all_modifiers, node_inputs, property_groups
from .parts import animated_parts


class Role(Enum):
    """What a reference is for."""

    DATA = auto()  # An object's own data.
    CONSTRAINT = auto()  # Places the object.
    SHAPE = auto()  # Poses or deforms it.
    DRIVER = auto()
    LOOK = auto()  # Matters only to the picture.


class Reference(NamedTuple):
    """A pointer from a struct to a data-block, which can be redirected."""

    holder: Any
    key: Any
    is_item: bool
    target: Any
    role: Role

    def point_at(self, target: Any) -> None:
        if self.is_item:
            self.holder[self.key] = target
        elif isinstance(self.holder, bpy.types.HookModifier):
            rest = self.holder.matrix_inverse.copy()  # Setting the object resets the hook.
            setattr(self.holder, self.key, target)
            self.holder.matrix_inverse = rest
        else:
            setattr(self.holder, self.key, target)


# These point to nothing that moves, and some are far too large to copy.
_LEAVES = (
    bpy.types.Image, bpy.types.VectorFont, bpy.types.Action, bpy.types.Library, bpy.types.Text,
    bpy.types.Sound, bpy.types.MovieClip, bpy.types.CacheFile, bpy.types.Mask,
)  # fmt: skip
_TIMED_SCENE_PATHS = ("frame_current", "frame_float", "frame_subframe", "camera")
_NESTED_LISTS = ("targets", "projectors", "texture_slots")
_LOOK_PROPERTIES = {"material", "target_material", "filter_material", "material_filter"}
_pointer_names: dict[type, tuple[str, ...]] = {}


def references(block: Any) -> Iterator[Reference]:
    """A block's references, but for a parent, an instanced collection and collection members."""
    if isinstance(block, bpy.types.Object):
        yield from _of_object(block)
    elif not isinstance(block, bpy.types.Scene | bpy.types.Collection):
        yield from _of_data(block)
    for _, target in driver_targets(block):
        if _may_change(target):
            yield from _at(target, "id", Role.DRIVER)
    for group in property_groups(block):
        yield from _in_properties(group)


def driver_targets(block: Any) -> Iterator[tuple[Any, Any]]:
    """Each variable of each driver, with each of its targets."""
    for owner in animated_parts(block).values():
        for curve in owner.animation_data.drivers:
            for variable in curve.driver.variables:
                yield from ((variable, target) for target in variable.targets)


def _changes_with_time(scene: Any, path: str) -> bool:
    data = scene.animation_data
    curves = (
        [*data.drivers, *(action_curves(data.action, data) if data.action else ())] if data else []
    )
    return path.startswith(_TIMED_SCENE_PATHS) or any(path.startswith(c.data_path) for c in curves)


def _may_change(target: Any) -> bool:
    """Whether a driver's target can change. If not, the original is read: a copy may differ."""
    block, path = target.id, target.data_path
    if isinstance(block, bpy.types.Scene):
        return _changes_with_time(block, path)
    if isinstance(block, bpy.types.Object) and path in ("hide_viewport", "hide_select"):
        return block.animation_data is not None
    return not isinstance(block, bpy.types.Collection)


def constraints_of(holder: Any) -> list[Any]:
    """An object's or bone's constraints, but for old files' obsolete ones, which are empty."""
    return [each for each in holder.constraints if isinstance(each, bpy.types.Constraint)]


def _of_object(obj: Any) -> Iterator[Reference]:
    yield from _at(obj, "data", Role.DATA)
    for constraint in constraints_of(obj):
        yield from _in_struct(constraint, Role.CONSTRAINT)
    for modifier in all_modifiers(obj):
        yield from _in_struct(modifier, Role.SHAPE)
        for holder, key, is_item in node_inputs(modifier) if modifier.type == "NODES" else ():
            yield from _at(holder, key, Role.SHAPE, is_item)
    for bone in obj.pose.bones if obj.pose else ():
        yield from _at(bone, "custom_shape", Role.LOOK)
        for constraint in constraints_of(bone):
            yield from _in_struct(constraint, Role.SHAPE)
    for struct in (*obj.particle_systems, *obj.shader_effects, obj.light_linking):
        yield from _in_struct(struct, Role.LOOK)
    for slot in obj.material_slots:
        if slot.link == "OBJECT":
            yield from _at(slot, "material", Role.LOOK)


def _of_data(block: Any) -> Iterator[Reference]:
    yield from _in_struct(block, Role.SHAPE)
    if isinstance(block, bpy.types.Camera):
        yield from _in_struct(block.dof, Role.LOOK)
    for index, material in enumerate(getattr(block, "materials", ())):
        if material is not None:
            yield Reference(block.materials, index, True, material, Role.LOOK)
    tree = block if isinstance(block, bpy.types.NodeTree) else getattr(block, "node_tree", None)
    for node in tree.nodes if tree else ():
        yield from _in_struct(node, Role.SHAPE)
        for socket in node.inputs:
            if "default_value" in _pointers(socket):
                yield from _at(socket, "default_value", Role.SHAPE)


def _in_properties(group: Any) -> Iterator[Reference]:
    """The references in custom properties and add-ons' settings, which Blender evaluates too."""
    for key, value in group.items():
        if isinstance(value, bpy.types.ID):
            yield from _at(group, key, Role.LOOK, is_item=True)
        for nested in value if isinstance(value, list) else [value]:
            if hasattr(nested, "to_dict"):
                yield from _in_properties(nested)


def _in_struct(struct: Any, role: Role) -> Iterator[Reference]:
    if struct is None:
        return
    for name in _pointers(struct):
        yield from _at(struct, name, Role.LOOK if name in _LOOK_PROPERTIES else role)
    for name in _NESTED_LISTS:
        for item in getattr(struct, name, ()):
            yield from _in_struct(item, role)


def _at(holder: Any, key: str, role: Role, is_item: bool = False) -> Iterator[Reference]:
    target = holder[key] if is_item else getattr(holder, key)
    if isinstance(target, bpy.types.ID) and not isinstance(target, _LEAVES):
        role = Role.LOOK if isinstance(target, bpy.types.Material) and role is Role.SHAPE else role
        yield Reference(holder, key, is_item, target, role)


def _pointers(struct: Any) -> tuple[str, ...]:
    if type(struct) not in _pointer_names:
        _pointer_names[type(struct)] = tuple(
            each.identifier
            for each in struct.bl_rna.properties
            if each.type == "POINTER" and not each.is_readonly
        )
    return _pointer_names[type(struct)]
