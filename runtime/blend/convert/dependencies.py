"""What a data-block depends on, and whether that can change in play."""

from collections.abc import Iterable
from typing import Any

import bpy

from .layers import scene_objects
from .parts import animated_parts
from .references import Role, constraints_of, driver_targets, references

FOR_EVALUATION = frozenset(Role) - {Role.LOOK}
FOR_DISPLAY = frozenset((Role.DATA, Role.SHAPE, Role.LOOK))

# These read the frame without being keyed.
_TIMED_MODIFIERS = {"WAVE", "BUILD", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}
_TIMED_CONSTRAINTS = {"TRANSFORM_CACHE", "CAMERA_SOLVER", "OBJECT_SOLVER", "FOLLOW_TRACK"}
_ZONE_NODES = {"GeometryNodeSimulationOutput"}
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeBake", *_ZONE_NODES}
_TIMED_TYPES = {"GPENCIL", "GREASEPENCIL", "VOLUME"}
# These read where the object is.
_PLACED_NODES = {"GeometryNodeSelfObject", "GeometryNodeInputActiveCamera"}


class Dependencies:
    """The graph of references. Each block is walked once, with no recursion on long chains."""

    def __init__(self, scene: Any) -> None:
        self._scene = scene
        self._targets: dict[Any, list[tuple[Any, Role]]] = {}
        self._varies: dict[tuple[Any, frozenset[Role]], bool] = {}
        self._owners: dict[Any, Any] | None = None
        self._timed: dict[Any, bool] = {}
        self._unanimated: dict[Any, bool] = {}

    def forget(self) -> None:
        """Clear the caches, before data-blocks are removed."""
        self._targets, self._varies, self._timed, self._unanimated = {}, {}, {}, {}

    def targets(self, block: Any, roles: frozenset[Role]) -> list[Any]:
        if block not in self._targets:
            if isinstance(block, bpy.types.Collection):
                found = [(member, Role.SHAPE) for member in (*block.objects, *block.children)]
            elif isinstance(block, bpy.types.Key):
                found = [(block.user, Role.SHAPE)]
            else:
                found = self._referenced(block)
            self._targets[block] = found
        return [target for target, role in self._targets[block] if role in roles]

    def _referenced(self, block: Any) -> list[tuple[Any, Role]]:
        found = [(each.target, each.role) for each in references(block)]
        owners = [self.owner_of(target) for target, role in found if role is Role.DRIVER]
        found += [(owner, Role.DRIVER) for owner in owners if owner]
        if self._scene.camera and (role := _reads_camera(block)):
            found.append((self._scene.camera, role))
        return found

    def owner_of(self, block: Any) -> Any:
        """The one object whose data or shape keys these are, and through which logic sets them."""
        if self._owners is None:
            self._owners = {}
            for obj in scene_objects(self._scene):
                self._owners[obj.data] = None if obj.data in self._owners else obj
        return self._owners.get(block.user if isinstance(block, bpy.types.Key) else block)

    def reach(self, starts: Iterable[Any], roles: frozenset[Role]) -> list[Any]:
        """The starts and all that they lead to, stopping at objects."""
        found = dict.fromkeys(starts)
        waiting = list(found)
        while waiting:
            block = waiting.pop()
            if not isinstance(block, bpy.types.Object | bpy.types.Scene):
                fresh = [each for each in self.targets(block, roles) if each not in found]
                found.update(dict.fromkeys(fresh))
                waiting += fresh
        return list(found)

    def objects_read(self, obj: Any, first: frozenset[Role] = FOR_EVALUATION) -> list[Any]:
        """The other objects that Blender reads for `obj`, starting by the `first` roles."""
        reached = self.reach(self.targets(obj, first), FOR_EVALUATION)
        count = 0
        while has_nodes(obj) and count != len(reached):  # They read what an empty instances, too.
            count = len(reached)
            instanced = [getattr(each, "instance_collection", None) for each in reached]
            reached = self.reach([*reached, *filter(None, instanced)], FOR_EVALUATION)
        return [each for each in reached if isinstance(each, bpy.types.Object) and each != obj]

    def varies(self, block: Any, roles: frozenset[Role]) -> bool:
        """Whether it is, or leads to, an object or anything animated. Then it must be copied."""
        if (block, roles) not in self._varies:
            self._varies[block, roles] = any(
                isinstance(each, bpy.types.Object | bpy.types.Scene) or is_animated(each)
                for each in self.reach([block], roles)
            )
        return self._varies[block, roles]

    def reshapes(self, obj: Any) -> bool:
        """Whether its modifiers or data can give another shape later, or somewhere else."""
        if obj.type == "META" or (obj.parent and obj.parent_type in ("ARMATURE", "LATTICE")):
            return True
        if _shape_reads_frame(obj) or any(map(_reads_placement, obj.modifiers)):
            return True
        starts = self.targets(obj, frozenset((Role.DATA, Role.SHAPE)))
        return any(self.varies(each, FOR_EVALUATION) for each in starts) or any(
            _has_node(each, _TIMED_NODES | _PLACED_NODES)
            for each in self.reach(starts, FOR_EVALUATION)
        )

    def is_moving_mesh(self, shape: Any) -> bool:
        """Whether what an object was given in place of its own data has animation of its own."""
        return isinstance(shape, bpy.types.Mesh) and self.varies(shape, FOR_EVALUATION)

    def reads_frame_unkeyed(self, obj: Any) -> bool:
        starts = self.targets(obj, frozenset((Role.DATA, Role.SHAPE)))
        return _shape_reads_frame(obj) or any(
            _has_node(each, _TIMED_NODES) for each in self.reach(starts, FOR_EVALUATION)
        )

    def reads_frame_unanimated(self, block: Any) -> bool:
        """Whether the block itself would read the frame if it had no actions and no drivers."""
        if block not in self._unanimated:
            self._unanimated[block] = _reads_frame_unanimated(block)
        return self._unanimated[block]

    def simulation_zones(self, obj: Any) -> list[Any]:
        """The object's modifiers that have a simulation zone."""
        return [
            each
            for each in obj.modifiers
            if each.type == "NODES" and each.node_group and each.show_viewport
            if any(_has_node(b, _ZONE_NODES) for b in self.reach([each.node_group], FOR_EVALUATION))
        ]

    def is_timed(self, block: Any) -> bool:
        """Whether the frame alone can change it."""
        if block not in self._timed:
            seen, waiting, timed = {block}, [block], False
            while waiting and not timed:
                each = waiting.pop()
                timed = self._timed.get(each) or is_animated(each) or _reads_frame_unanimated(each)
                if not timed and each not in self._timed:
                    inputs = {getattr(each, n, None) for n in ("parent", "instance_collection")}
                    inputs.update(self.targets(each, FOR_EVALUATION), _hair_inputs(each))
                    waiting += inputs - seen - {None}
                    seen |= inputs - {None}
            self._timed.update({block: True} if timed else dict.fromkeys(seen, False))
        return self._timed[block]


def has_nodes(obj: Any) -> bool:
    return any(each.type == "NODES" for each in obj.modifiers)


def is_animated(block: Any) -> bool:
    return any(
        part.animation_data.action or part.animation_data.nla_tracks or part.animation_data.drivers
        for part in animated_parts(block).values()
    )


def _reads_frame_unanimated(block: Any) -> bool:
    if not isinstance(block, bpy.types.Object):
        return isinstance(block, bpy.types.Scene) or _has_node(block, _TIMED_NODES)
    holders = (block, *(block.pose.bones if block.pose else ()))
    constraints = (each.type for holder in holders for each in constraints_of(holder))
    return (
        _shape_reads_frame(block, with_still_hair=False)
        or block.type == "META"  # Any other metaball of its family may be animated.
        or not _TIMED_CONSTRAINTS.isdisjoint(constraints)
    )


def _shape_reads_frame(obj: Any, with_still_hair: bool = True) -> bool:
    return (
        obj.type in _TIMED_TYPES
        or any(each.type in _TIMED_MODIFIERS for each in obj.modifiers)
        or any(with_still_hair or each.use_hair_dynamics for each in hair_of(obj))
    )


def _hair_inputs(block: Any) -> list[Any]:
    """An object's particle settings. Without dynamics, hair changes only with these and it."""
    return [each.settings for each in hair_of(block)]


def hair_of(block: Any) -> list[Any]:
    return [each for each in getattr(block, "particle_systems", ()) if each.settings.type == "HAIR"]


def _reads_camera(block: Any) -> Role | None:
    """The role in which a block reads the scene's camera, which needs no pointer to it."""
    for variable, target in driver_targets(block):
        is_scene = variable.type == "CONTEXT_PROP" or isinstance(target.id, bpy.types.Scene)
        if is_scene and target.data_path.startswith("camera"):
            return Role.DRIVER
    return Role.SHAPE if _has_node(block, {"GeometryNodeInputActiveCamera"}) else None


def _reads_placement(modifier: Any) -> bool:
    names = ("texture_coords", "mask_tex_mapping", "space")
    return any(getattr(modifier, name, "") == "GLOBAL" for name in names)


def _has_node(block: Any, kinds: set[str]) -> bool:
    return isinstance(block, bpy.types.NodeTree) and any(
        node.bl_idname in kinds for node in block.nodes
    )
