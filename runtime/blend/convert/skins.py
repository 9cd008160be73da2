"""Which meshes an armature deforms, and whether our kernels can do it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...core.pose.skin_reach import Growth
from .channel import Channel
from .geometry import bounds_of, shaping_modifiers
from .skin_mesh import SHAPE_KEYS, Binding, SkinMesh, read_points
from .skin_reach import Deformer, SkinReach

if TYPE_CHECKING:
    from .object_def import ObjectDef

# With no object to read, these give the same mesh at any time and place.
_STATIC = {
    "ARRAY", "BEVEL", "DECIMATE", "EDGE_SPLIT", "MASK", "MIRROR", "MULTIRES", "SCREW",
    "SIMPLE_DEFORM", "SMOOTH", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL", "WELD",
    "WIREFRAME",
}  # fmt: skip
_OBJECT_SETTINGS = (
    "armature", "curve", "end_cap", "mirror_object", "object", "offset_object", "origin",
    "start_cap",
)  # fmt: skip
# These leave every face where it is, with its UVs and its material.
_KEEP_SURFACE = {
    "COLLISION", "EDGE_SPLIT", "VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX", "VERTEX_WEIGHT_PROXIMITY",
    "WEIGHTED_NORMAL",
}  # fmt: skip
# Each vertex that these give is a mean of vertices that they were given.
_KEEP_HULL = {
    "DATA_TRANSFER", "MASK", "NORMAL_EDIT", "SUBSURF", "TRIANGULATE", "UV_PROJECT", "UV_WARP",
    "WELD",
}  # fmt: skip
_BONE_SETTINGS = (
    "bbone_handle_", "bbone_segments", "envelope_distance", "head_radius", "tail_radius",
    "use_deform", "use_envelope_multiply",
)  # fmt: skip


@dataclass(eq=False, slots=True)
class SkinDef:
    """How an armature deforms one mesh object."""

    armature: ObjectDef
    binding: Binding
    earlier: list[str]  # The names of the modifiers that come before the armature's.
    later: list[str]
    keeps_surface: bool  # The later ones change nothing that a ray can find.
    growth: Growth | None  # What they can do to the vertices' bounds, if that is known.
    obstacles: list[str]  # Why only Blender can give the vertices.
    deformers: list[Deformer]  # The first is `armature`. Empty if bones cannot bound it.
    # Read when the scene starts: the mesh if there are no obstacles, and else the reach.
    mesh: SkinMesh | None = None
    reach: SkinReach | None = None

    @property
    def is_bounded(self) -> bool:
        return bool(self.growth and (self.mesh or self.reach))


def read_skin(definition: ObjectDef) -> SkinDef | None:
    """The skin of an object whose `needs` are known, if an armature deforms it."""
    obj = definition.object
    stack = [each for each in shaping_modifiers(obj) if each.show_viewport]
    found = [each for each in stack if each.type == "ARMATURE" and each.object]
    bindings = [(each.object, Binding.of(each)) for each in found]
    if by_parent := bool(obj.parent and obj.parent_type == "ARMATURE"):
        bindings.insert(0, (obj.parent, Binding()))
    rigs = {each.object: each for each in definition.needs if each.type == "ARMATURE"}
    if definition.type != "MESH" or not bindings or bindings[0][0] not in rigs:
        return None
    earlier = [] if by_parent else stack[: stack.index(found[0])]
    later = [each for each in stack[len(earlier) :] if each not in found]
    # A second modifier with Multi Modifier starts from the same vertices as the one just above it.
    places = [obj.modifiers.find(each.name) for each in found[:2]]
    is_multi = not by_parent and places[1:] == [places[0] + 1] and found[1].use_multi_modifier
    deformers = [
        Deformer(rigs[target], binding, place <= is_multi)
        for place, (target, binding) in enumerate(bindings)
        if target in rigs
    ]
    obstacles = list(_obstacles(obj, earlier))
    if definition.animation:
        obstacles += mesh_obstacles(definition.animation.channels)
    for each in deformers:
        obstacles += ["its armature is in edit mode"] * each.armature.object.data.is_editmode
        if each.armature.animation:
            obstacles += armature_obstacles(each.armature.animation.channels)
    can_bound = not obstacles and stack == [*earlier, *found, *later]
    can_bound &= len(deformers) == len(bindings)
    if obj.data.shape_keys and not obstacles and (name := first_nonlinear(earlier)):
        obstacles.append(f'the modifier "{name}" comes between its shape keys and the armature')
        can_bound &= bool(growth_of(earlier))
    return SkinDef(
        deformers[0].armature,
        deformers[0].binding,
        [each.name for each in earlier],
        [each.name for each in later],
        all(map(_keeps_surface, later)),
        growth_of(later),
        [*obstacles, *["several armatures deform it"] * (len(bindings) > 1)],
        deformers if can_bound else [],
    )


def growth_of(modifiers: list[Any]) -> Growth | None:
    """What those modifiers can do to the bounds of the vertices, if that is known."""
    margins = [margin for margin in map(_margin, modifiers) if margin is not None]
    mirrors = [each for each in modifiers if each.type == "MIRROR"]
    axes = tuple(axis for axis in range(3) if any(each.use_axis[axis] for each in mirrors))
    return Growth(sum(margins), axes) if len(margins) == len(modifiers) else None


def is_shape_value(key: object) -> bool:
    """Whether it is a shape key's value. A skin's bounds hold for any."""
    return isinstance(key, Channel) and key.part == SHAPE_KEYS and key.key == "value"


def mesh_obstacles(channels: Iterable[Channel]) -> list[str]:
    """Why a skin is left to Blender if these values of its object change."""
    for channel in channels:
        if channel.is_custom or is_shape_value(channel):
            continue
        if channel.path.startswith("modifiers"):
            return ["a setting of one of its modifiers changes"]
        if channel.part[:1] == ("data",) or channel.key == "show_only_shape_key":
            return [f"the {channel.key} of its mesh or shape keys changes"]
    return []


def armature_obstacles(channels: Iterable[Channel]) -> list[str]:
    """Why a skin is left to Blender if these values of its armature change."""
    keys = sorted({each.key for each in channels if not each.is_custom})
    return [f"the {key} of a bone changes" for key in keys if key.startswith(_BONE_SETTINGS)]


def _obstacles(obj: Any, earlier: list[Any]) -> Iterator[str]:
    keys = obj.data.shape_keys
    if obj.data.is_editmode:
        yield "its mesh is in edit mode"
    if obj.parent and obj.parent_type == "LATTICE":
        yield "its parent deforms it too"
    if keys and (obj.show_only_shape_key or not keys.use_relative):
        yield "its shape keys are absolute, or one is pinned"
    if keys and any(len(each.data) != len(obj.data.vertices) for each in keys.key_blocks):
        yield "its shape keys do not fit its mesh"
    for modifier in earlier:
        reads_object = any(getattr(modifier, name, None) for name in _OBJECT_SETTINGS)
        if reads_object or not (modifier.type in _STATIC or _only_smooths(modifier)):
            yield f'the modifier "{modifier.name}" comes before the armature, and can change'


def first_nonlinear(earlier: list[Any]) -> str | None:
    """The name of the first of them whose result for a sum of shape keys may not be the sum."""
    for place, each in enumerate(earlier):
        is_mirror = each.type == "MIRROR" and place == 0 and not any(each.use_bisect_axis)
        if not (is_mirror or each.type == "SUBSURF"):
            return str(each.name)
    return None


def _keeps_surface(modifier: Any) -> bool:
    return modifier.type in _KEEP_SURFACE or _only_smooths(modifier)


def _only_smooths(modifier: Any) -> bool:
    """Whether it is Smooth by Angle, or other nodes that only set smooth shading."""
    if modifier.type != "NODES" or not modifier.node_group:
        return False
    outputs = [each for each in modifier.node_group.nodes if each.type == "GROUP_OUTPUT"]
    node = outputs[0] if len(outputs) == 1 else None
    while node and len(links := node.inputs[0].links) == 1:
        if links[0].is_muted or not links[0].is_valid:
            break
        node = links[0].from_node
        if node.type == "GROUP_INPUT":
            return bool(links[0].from_socket == node.outputs[0])
        if node.bl_idname not in ("GeometryNodeSetShadeSmooth", "NodeReroute"):
            break
    return False


def _margin(modifier: Any) -> float | None:
    """How far a modifier can put a vertex outside the bounds of those it is given, if known."""
    kind = modifier.type
    if kind == "SOLIDIFY" and modifier.solidify_mode == "EXTRUDE" and not modifier.use_even_offset:
        return float(abs(modifier.thickness) * (abs(modifier.offset) + 1.0) / 2)
    if kind == "MIRROR":
        return None if modifier.mirror_object else 0.0
    if kind == "CORRECTIVE_SMOOTH" and modifier.rest_source == "ORCO":
        # It smooths, and adds back what the same smoothing takes from the mesh at rest.
        is_mean = 0.0 <= modifier.factor <= (1.0 if modifier.smooth_type == "SIMPLE" else 0.5)
        corners = bounds_of(read_points(modifier.id_data.data.vertices))
        return abs(modifier.scale) * math.dist(*corners) if is_mean else None
    is_mean = kind in _KEEP_HULL or (kind == "SMOOTH" and 0.0 <= modifier.factor <= 1.0)
    return 0.0 if is_mean or _keeps_surface(modifier) else None
