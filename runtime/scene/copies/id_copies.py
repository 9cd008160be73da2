"""Private copies of the user's data-blocks, pointing at each other in place of the originals."""

from collections.abc import Callable
from typing import Any, Protocol

import bpy

from ...blend.convert.dependencies import Dependencies
from ...blend.convert.references import Role, driver_targets, references
from ...blend.convert.temporary_ids import TemporaryIds, is_temporary, remove_blocks
from ...blend.convert.unsupported import is_simulation
from .parenting import parent_deform_to_modifier
from .play_copies import plain, play_copy_of

ObjectFor = Callable[[Any], Any]


class Origin(Protocol):
    """The scene that the copies are made from."""

    scene: Any
    view_layer: Any
    dependencies: Dependencies


def clear_shape_keys(copy: Any) -> None:
    """Take them from an object whose mesh is a copy too."""
    if keys := copy.data.shape_keys:
        copy.shape_key_clear()
        remove_blocks([keys])  # Blender 4.2 and 5.0 count a user too many for a copy's.


def assign_mesh(copy: Any, mesh: Any) -> None:
    """Give a copy another mesh. Blender would drop spare slots without releasing materials."""
    for slot in copy.material_slots[len(plain(mesh).materials) :]:
        slot.link, slot.material = "OBJECT", None
    copy.data = mesh


class IdCopies:
    """Copies the data-blocks that can change in play. Static ones are shared with the user."""

    def __init__(
        self,
        origin: Origin,
        temp_ids: TemporaryIds,
        scene: Callable[[], Any],
        roles: frozenset[Role],
        prepare: Callable[[Any, Any], None] = lambda original, copy: None,
        play_copy: Callable[[Any], Any] = lambda block: None,
    ) -> None:
        """`scene` gives the one that stands for the origin's, and is called only if need be.

        `play_copy` gives what scripts have put in a data-block's place, if anything.
        """
        self._origin, self._temp_ids, self._scene = origin, temp_ids, scene
        self._roles, self._prepare, self._play_copy = roles, prepare, play_copy
        self._shared: dict[Any, Any] = {}
        self._lenders: dict[Any, IdCopies] = {}

    def borrow(self, data: Any, lender: "IdCopies") -> None:
        """Use the lender's copy of an object's data, since the lender has the object's."""
        self._lenders[data] = lender

    def in_place_of(self, block: Any) -> Any:
        """What `shared` has given for a block that is no object. This makes no copy."""
        block = block.user if isinstance(block, bpy.types.Key) else block
        lender = self._lenders.get(block)
        return lender.in_place_of(block) if lender else self._shared.get(block, block)

    def of_object(self, obj: Any) -> Any:
        """A copy of an object. Its references are still the original's, until `redirect`."""
        copy = self._temp_ids.copy(plain(obj))
        copy.hide_viewport = copy.hide_select = False
        if copy.instance_type in ("VERTS", "FACES") and copy.type == "MESH":
            copy.instance_type = "NONE"  # Its instances are entities themselves.
        for modifier in [each for each in copy.modifiers if is_simulation(each)]:
            copy.modifiers.remove(modifier)
        # Blender may apply a lattice parent before it has placed the child; a modifier waits.
        parent_deform_to_modifier(copy, "LATTICE")
        return copy

    def redirect(self, copy: Any, object_for: ObjectFor) -> None:
        """Point a copy's references at our copies of their targets."""
        self._retarget_context(copy)
        for reference in list(references(copy)):
            if reference.role in self._roles:
                if reference.role is Role.DRIVER:
                    self.copy_driver_input(reference.target, object_for)
                target = self.shared(reference.target, object_for)
                if target != reference.target:
                    reference.point_at(target)

    def shared(self, block: Any, object_for: ObjectFor) -> Any:
        """What to use for `block`: our one copy of it, or itself if it never changes."""
        if isinstance(block, bpy.types.Key):
            return self.shared(block.user, object_for).shape_keys
        if isinstance(block, bpy.types.Object) and (play_copy_of(block) or not is_temporary(block)):
            return object_for(block)
        if block.is_embedded_data or is_temporary(block):
            return block
        if copy := self._play_copy(block):
            return copy
        if isinstance(block, bpy.types.Scene):
            return self._scene() if block == self._origin.scene else block
        if block in self._lenders:
            return self._lenders[block].shared(block, object_for)
        if block not in self._shared:
            if not self._origin.dependencies.varies(block, self._roles):
                return block
            self._shared[block] = copy = self._copy(block)
            self._fill(block, copy, object_for)
        return self._shared[block]

    def private(self, block: Any, object_for: ObjectFor) -> Any:
        """A copy for one user alone."""
        copy = self._copy(block)
        self._fill(block, copy, object_for)
        return copy

    def copy_driver_input(self, block: Any, object_for: ObjectFor) -> None:
        """Copy the data that a driver reads even if it is static, since logic may set it."""
        dependencies = self._origin.dependencies
        owner = dependencies.owner_of(block)
        if not owner or owner.data in self._shared:
            return
        if owner.data in self._lenders:
            self._lenders[owner.data].copy_driver_input(block, object_for)
        elif not dependencies.varies(owner.data, self._roles):
            object_for(owner).data = self._shared[owner.data] = self.private(owner.data, object_for)

    def _retarget_context(self, copy: Any) -> None:
        """Point drivers that read "the active scene" at the user's: ours lacks most settings."""
        scene, layer = self._origin.scene, self._origin.view_layer
        for variable, target in list(driver_targets(copy)):
            if variable.type == "CONTEXT_PROP":
                path = target.data_path
                if target.context_property == "ACTIVE_VIEW_LAYER":
                    path = layer.path_from_id() + "." * (not path.startswith("[")) + path
                variable.type = "SINGLE_PROP"
                target.id_type, target.id, target.data_path = "SCENE", scene, path

    def _copy(self, block: Any) -> Any:
        if isinstance(block, bpy.types.Collection):
            copy = self._temp_ids.own(bpy.data.collections.new(block.name))
            copy.instance_offset = block.instance_offset
            return copy
        return self._temp_ids.copy(plain(block))

    def _fill(self, block: Any, copy: Any, object_for: ObjectFor) -> None:
        if isinstance(block, bpy.types.Collection):
            for member in block.objects:
                copy.objects.link(object_for(member))
            for child in block.children:
                copy.children.link(self.shared(child, object_for))
            for links in ("collection_objects", "collection_children"):
                for theirs, ours in zip(getattr(block, links), getattr(copy, links), strict=True):
                    ours.light_linking.link_state = theirs.light_linking.link_state
        else:
            self._prepare(block, copy)
            self.redirect(copy, object_for)
