"""The Blender object that a script gets for an entity, and what follows from writing to it.

Its transform, colour and visibility are the entity's own. A value that can be animated is passed on
as if logic had set it. After any other change, the display draws a copy of this object.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np
from mathutils import Vector

from ...blend.convert.parts import Part, is_material, part_of
from ...blend.convert.temporary_ids import TAG, is_temporary
from ...core.errors import PlaygraphError
from ...core.graph import links
from ...core.kernels.transforms import NONE
from ...core.maths.channels import CHANNELS
from ..copies.id_copies import assign_mesh
from ..copies.play_copies import HARMLESS, PlayCopy, hook, original_of, plain, play_copy_of
from ..display.materials import Materials, materials_of
from ..entities.table import Entity
from ..entities.value_writer import ValueWriter
from . import snapshots
from .parts import ByName, Pose, Slots
from .play_mesh import PlayMesh
from .watches import Snapshot, Watch

if TYPE_CHECKING:
    from .edits import Edits

_TRANSFORM = {"matrix_world", "rotation_mode", *(n for n in CHANNELS if not n.startswith("delta"))}
_HIDING = ("hide_viewport", "hide_render")
_KEYING = ("animation_data", "animation_data_create", "keyframe_insert", "keyframe_delete")
# The settings that UPBGE's logic nodes add to every object, with their defaults.
_NODE_SETTINGS = {
    "reverb_volume": False, "reverb_samples": 10, "sound_occluder": True, "sound_blocking": 0.05,
}  # fmt: skip
# The parts that a script can keep, and write to later.
_PARTS: dict[str, Callable[[Any], Snapshot]] = {
    "modifiers": snapshots.modifiers,
    "constraints": snapshots.constraints,
    "pose": snapshots.pose,
    "material_slots": snapshots.material_slots,
    "color": lambda obj: {"color": obj.color[:]},
    "properties": snapshots.properties,
    "data": lambda obj: snapshots.object_data(plain(obj.data)),
}


class PlayData(PlayCopy):
    """An entity's own light, camera, text, curve or armature."""

    def __init__(self, owner: PlayObject, edits: Edits, original: Any, block: Any) -> None:
        block.animation_data_clear()
        super().__init__(edits.ids, original, block)
        self._owner = owner

    def get(self, name: str) -> Any:
        if name not in HARMLESS and self._owner.is_in_play:
            self._owner.reach("data")
            if name == "materials":
                self._owner.copy_materials(plain(self.block))
                return ByName(super().get(name))
        return super().get(name)

    def set(self, name: str, value: Any) -> None:
        watch = self._owner.reach("data") if self._owner.is_in_play else None
        super().set(name, value)
        if watch:
            watch.poll()


class PlayObject(PlayCopy):
    def __init__(self, edits: Edits, entity: Entity, source: Any) -> None:
        """`source` is what it starts as: the user's object, or its template's play copy."""
        super().__init__(edits.ids, entity.definition.object, edits.ids.copy(source))
        self._edits, self.entity, self._handle = edits, entity, edits.handle(entity)
        self._watches: dict[str, Watch] = {}
        self._writers: list[ValueWriter] = []
        self._refreshed_at: tuple[int, int] | None = None
        self.copied_data: list[Any] = []
        self._written: Snapshot = {}
        if source != self.original and self._handle.type != "MESH" and plain(source).data:
            self._set_own_data(plain(source).data, is_copied=True)

    @property
    def is_in_play(self) -> bool:
        return bool(self._handle.alive)

    def get(self, name: str) -> Any:
        if name == "name" or not self.is_in_play:
            return super().get(name)
        if name in _TRANSFORM:
            return getattr(self._handle, name)
        if name in _NODE_SETTINGS:
            return self.original.get(name, _NODE_SETTINGS[name])
        if read := getattr(self, f"_get_{name}", None):
            return read()
        if name in ("users_collection", "users_scene", "bound_box"):
            return getattr(self.original, name)
        if name in _HIDING:
            return not self._handle.visible
        if name in _KEYING:
            self._copy_action()
        elif name in _PARTS:
            self.reach(name)
        else:
            self._refresh()
        return super().get(name)

    def set(self, name: str, value: Any) -> None:
        handle, edits = self._handle, self._edits
        if name == "name" or not self.is_in_play:
            super().set(name, value)
        elif name in _TRANSFORM:
            setattr(handle, name, value)
        elif name in _HIDING:
            handle.visible = not value
        elif name == "parent":
            parent = None if value is None else edits.handle(edits.entity_for(value))
            handle.set_parent(parent, keep_transform=False)
        elif name == "data":
            self._set_data(value)
        elif name == "active_material":
            self._get_material_slots()
            super().set(name, value)
        else:
            super().set(name, value)
            self._apply({name: super().get(name)})
            if name in self._watches:
                self._watches[name].reset()

    def on_item(self, key: Any, is_written: bool) -> None:
        """Keep a custom property of the file the same here and on the entity."""
        if not self.is_in_play:
            return
        obj, handle = plain(self.block), self._handle
        is_shared = key in self.entity.definition.properties and key in obj and key in handle
        watch = self.reach("properties")
        if is_written:
            watch.poll()
        elif is_shared and isinstance(now := handle[key], int | float | str) and now != obj[key]:
            watch.poll()
            with contextlib.suppress(OverflowError, TypeError):  # Blender's have limits.
                obj[key] = handle[key]
            watch.reset()

    def reach(self, part: str) -> Watch:
        """Bring a part up to date for a script, and look for changes to it from now on."""
        if part not in self._watches:
            read = _PARTS[part]
            watch = Watch(lambda: read(plain(self.block)), self._apply)
            self._watches[part], self._writers = self._edits.watches.add(watch), []
        self._refresh()
        self._edits.watches.touch(self._watches[part])
        return self._watches[part]

    def bone_matrix(self, name: str) -> Any:
        if not self.is_in_play:
            return plain(self.block).pose.bones[name].matrix
        self.reach("pose").poll()
        return self._handle.bones[name].matrix.copy()

    def forget_parts(self) -> None:
        """Let go of its modifiers, materials and the like, some of which may have been removed."""
        self._writers = []

    def copy_materials(self, data: Any) -> None:
        self._edits.copy_materials(data)

    def blocks(self) -> list[Any]:
        """Its own data-block, and those without which that would be removed."""
        data = plain(self.block).data
        is_own = data and not isinstance(play_copy_of(data), PlayMesh)
        return [self.block, *self.copied_data, *[data] * bool(is_own)]

    def resume(self, edits: Edits, entity: Entity) -> None:
        """Stand for the same object in another scene, and give that what was written."""
        self._edits, self.entity, self._handle = edits, entity, edits.handle(entity)
        self._writers, self._refreshed_at = [], None
        for watch in self._watches.values():
            edits.watches.add(watch)
        if self._written:
            self._apply(dict(self._written))

    def close(self) -> None:
        for watch in self._watches.values():
            watch.is_open = False

    def _get_data(self) -> Any:
        data = self._data()
        if isinstance(mesh := play_copy_of(data), PlayMesh):
            mesh.watch_geometry()
        self._refresh()
        return data

    def _get_material_slots(self) -> Any:
        obj, data = plain(self.block), self._data()
        if isinstance(mesh := play_copy_of(data), PlayMesh):
            mesh.copy_materials()
        elif data:
            getattr(data, "materials", None)
        for slot in obj.material_slots:
            if slot.link == "OBJECT" and slot.material and not is_temporary(plain(slot.material)):
                slot.material = self._edits.materials.of(slot.material)
        self.reach("material_slots")
        return Slots(obj.material_slots)

    def _get_active_material(self) -> Any:
        self._get_material_slots()
        return plain(self.block).active_material

    def _get_modifiers(self) -> Any:
        for each in (modifiers := plain(self.block).modifiers):
            if each.type == "NODES" and each.node_group and not is_temporary(each.node_group):
                each.node_group = self._edits.materials.of(each.node_group)
        self.reach("modifiers")
        return modifiers

    def _get_pose(self) -> Any:
        if not plain(self.block).pose:
            return None
        self._data()  # Each pose bone leads to it.
        self.reach("pose")
        return Pose(plain(self.block).pose)

    def _get_parent(self) -> Any:
        parent = self._edits.graph.nodes.parent.item(self.entity.slot)
        return None if parent == NONE else self._edits.object_at(parent)

    def _get_children(self) -> tuple[Any, ...]:
        slots = links.children(self._edits.graph.nodes, self.entity.slot)
        return tuple(sorted(map(self._edits.object_at, slots), key=lambda each: each.name))

    def _get_children_recursive(self) -> list[Any]:
        return [each for c in self._get_children() for each in (c, *c.children_recursive)]

    def _get_matrix_local(self) -> Any:
        parent, world = self._handle.parent, self._handle.matrix_world.copy()
        return parent.matrix_world.inverted_safe() @ world if parent else world

    def _get_dimensions(self) -> Vector:
        low, high = self._handle.node.bounding_box
        return Vector((np.abs(self._handle.matrix_world.to_scale()) * (high - low)).tolist())

    def _get_game(self) -> Any:
        """The little that scripts read of UPBGE's own settings."""
        physics = self.entity.definition.settings.physics
        kind = physics.type if physics else "AUTO"
        if kind == "AUTO":
            body = self.original.rigid_body
            kind = "RIGID_BODY" if body and body.type == "ACTIVE" else "STATIC"
        return SimpleNamespace(physics_type=kind, use_obstacle_create=False, obstacle_radius=1.0)

    def _get_hide_set(self) -> Any:
        return lambda state, **_: self.set("hide_viewport", state)

    def _get_hide_get(self) -> Any:
        return lambda **_: not self._handle.visible

    def _get_visible_get(self) -> Any:
        return lambda **_: self._handle.visible

    def _get_keys(self) -> Any:
        return lambda: [key for key in plain(self.block).keys() if key != TAG]  # noqa: SIM118

    def _get_items(self) -> Any:
        return lambda: [(key, self.block[key]) for key in self.block.keys()]  # noqa: SIM118

    def _get_values(self) -> Any:
        return lambda: [value for _, value in self.block.items()]

    def _get_get(self) -> Any:
        return lambda key, default=None: self.block[key] if key in self.block else default  # noqa: SIM401

    def _data(self) -> Any:
        """Its data, which is first made a play copy."""
        obj, entity = plain(self.block), self.entity
        if obj.type == "MESH":
            mesh = self._edits.mesh(entity.swapped_data or self.original.data).block
            if obj.data != mesh:
                assign_mesh(obj, mesh)
                self._writers = []
        elif obj.data and not play_copy_of(obj.data):
            self._set_own_data(obj.data, is_copied=True)
        if obj.type == "FONT" and (text := plain(obj.data)).body != entity.body:
            text.body = entity.body
            if watch := self._watches.get("data"):
                watch.accept("data.body", entity.body)
        return obj.data and hook(obj.data)

    def _set_data(self, data: Any) -> None:
        if self._handle.type == "MESH" and isinstance(data, bpy.types.Mesh):
            self._edits.give_mesh(self.entity, data)
            if is_temporary(plain(data)):  # The script has it in hand.
                self._edits.mesh(data).watch_geometry()
            return
        self._data()
        watch = self.reach("data") if plain(self.block).data else None
        plain(self.block).data = data  # Blender refuses what is of the wrong type.
        if watch:
            self._set_own_data(data, bool(play_copy_of(data)) or not is_temporary(plain(data)))
            watch.poll()
        self._edits.redraw(self)

    def _set_own_data(self, data: Any, is_copied: bool) -> None:
        block = self._edits.ids.copy(data) if is_copied else data
        self.copied_data += [block] * is_copied
        PlayData(self, self._edits, original_of(data), block)
        plain(self.block).data, self._writers = block, []

    def _copy_action(self) -> None:
        animation = plain(self.block).animation_data
        if animation and (action := animation.action) and not is_temporary(action):
            animation.action = PlayCopy(self.ids, action, self.ids.copy(action)).block

    def _refresh(self) -> None:
        """Write the values that animation and logic have given the entity."""
        edits = self._edits
        if (self._writers and self._refreshed_at == edits.moment) or not (
            samples := edits.samples(self.entity)
        ):
            return
        mesh = play_copy_of(plain(self.block).data)
        watches = [*self._watches.values(), *([mesh.values] if isinstance(mesh, PlayMesh) else ())]
        if any([each.poll() for each in watches]):  # noqa: C419
            samples = edits.samples(self.entity)
        self._writers = self._writers or [ValueWriter(self._own_part) for _ in range(2)]
        self._refreshed_at = edits.moment
        if any([w.write(each) for w, each in zip(self._writers, samples, strict=False)]):  # noqa: C419
            for watch in watches:
                watch.reset()

    def _own_part(self, part: Part) -> Any:
        length = 3 if is_material(part) else 1
        with contextlib.suppress(IndexError, AttributeError):
            block = part_of(plain(self.block), part[:length]) if part else self.block
            if play_copy_of(block):
                return part_of(plain(block), part[length:])
        return None

    def _apply(self, changed: Snapshot) -> None:
        handle, edits = self._handle, self._edits
        self._written |= {path: value for path, value in changed.items() if path[0] != "["}
        if (body := changed.pop("data.body", None)) is not None:
            edits.set_text(self.entity, body)
        for key in self.entity.definition.properties:
            if (value := changed.get(snapshots.item_path(key))) is not None:
                with contextlib.suppress(PlaygraphError):
                    handle[key] = value
        others = {path: value for path, value in changed.items() if path[0] != "["}
        is_passed_on = edits.set_values(self.entity, others)
        if not edits.set_values(self.entity, {p: v for p, v in changed.items() if p not in others}):
            is_passed_on &= not Materials().reads(materials_of(plain(self.block))).properties
        if not is_passed_on:
            self.forget_parts()
            edits.redraw(self)
