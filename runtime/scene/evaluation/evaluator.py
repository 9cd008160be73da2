"""The evaluator: proxies of one group's objects, which Blender evaluates in a scene never shown.

Its depsgraph is never made active, so Blender writes nothing back to any original. Proxies keep
their parents, constraints and animation: left alone, they play as Blender does.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np

from ...blend.convert.animation import Key
from ...blend.convert.dependencies import FOR_EVALUATION, has_nodes
from ...blend.convert.drivers import python_drivers
from ...blend.convert.object_def import Mount
from ...blend.convert.parts import Part, animated_parts, is_material, part_of, split_material
from ...blend.convert.scene import ConvertedScene
from ...blend.convert.temporary_ids import TemporaryIds
from ...blend.convert.text import write_body
from ...core.arrays import Floats, Floats32
from ...core.maths.channels import CHANNELS
from ..copies import parenting
from ..copies.id_copies import IdCopies, assign_mesh
from ..copies.temporary_scenes import start_simulations
from .driver_clocks import frame_drivers
from .frame_readers import always_reads_frame, blocks_read, plays_actions
from .scenes import Placement, ScenePair, SharedScenes

_ROTATIONS = {"rotation_quaternion": 4, "rotation_euler": 3, "rotation_axis_angle": 4}


class Evaluator:
    """Makes and edits proxies. They are in shared scenes for as long as none reads the frame."""

    def __init__(self, converted: ConvertedScene, shared: SharedScenes | None = None) -> None:
        """Without `shared` it keeps to its own scenes, and its drivers read their frame."""
        self._converted, self._shared = converted, shared
        self.temp_ids = temp_ids = TemporaryIds()
        self.placement = Placement(converted.scene, temp_ids)
        self.copies = IdCopies(converted, temp_ids, self._tie, FOR_EVALUATION, self._prepare)
        self.clock: int | None = None  # Among the shared ones, once a driver needs it.
        self._root = temp_ids.empty("Playgraph Root")
        self.proxies: dict[Any, Any] = {}
        self._unfinished: list[Any] = []
        self._private: set[Any] = set()
        self.swapped: dict[Any, Any] = {}  # By object: the mesh or text in place of its own.
        self.moving_swaps = 0  # How often that changed to or from a mesh with animation.
        self._own_meshes: dict[Any, Any] = {}  # By object, while it has another.
        self._rotations: dict[Any, dict[str, Floats32]] = {}  # Of bones whose actions are stopped.
        self._evaluated: dict[Any, Any] = {}
        self.required: dict[tuple[Any, bool], None] = {}
        self.probes: dict[tuple[Any, Mount], Any] = {}
        self.is_tied = False  # To one scene of its own, which has its geometry too.
        self.simulates = False  # Then it has state, which no other evaluator can take over.
        self._unstarted: list[Any] = []
        self._lender, self._borrowed = self, frozenset[Any]()
        self._linked_at: int | None = None  # The lender's `moving_swaps`. None after a change.
        self.depsgraph: Any = None  # Of transforms, poses and values, as of the last `evaluate`.

    def borrow(self, objects: Iterable[Any], lender: "Evaluator") -> None:
        """Point at the lender's proxies of those objects, which must include all that they read."""
        self._lender, self._borrowed = lender, frozenset(objects)
        for data in (obj.data for obj in self._borrowed):
            if data and self._converted.dependencies.owner_of(data):
                self.copies.borrow(data, lender.copies)

    def lend(self, obj: Any) -> Any:
        """An object's proxy, for another evaluator's scenes."""
        proxy = self._proxy(obj)
        self._finish()
        return proxy

    def require(self, block: Any, for_geometry: bool = False) -> Any:
        """Have a data-block, or an object's geometry, evaluated from now on. Returns its proxy."""
        if (block, for_geometry) not in self.required:
            self.required[block, for_geometry] = None
            copy = self._evaluated[block] = self.copies.shared(block, self._proxy)
            if isinstance(block, bpy.types.Object):
                self._want(copy, for_geometry)
                definition = self._converted.definitions.get(block)
                if definition and definition.keys_visibility:
                    # Of a hidden object, Blender evaluates only what a visible one needs.
                    self._want(parenting.dependant(self.temp_ids, copy, for_geometry), for_geometry)
            elif not isinstance(block, bpy.types.Scene):
                # A custom property is enough to pull any data-block into a depsgraph.
                self._root[str(len(self._evaluated))] = copy
                self._want(self._root)
            self._finish()
        return self._evaluated[block]

    def probe(self, parent: Any, mount: Mount) -> Any:
        if (parent, mount) not in self.probes:
            probe = parenting.attached_probe(self.temp_ids, self._proxy(parent), mount)
            self.probes[parent, mount] = probe
            self._want(probe)
            self._finish()
        return self.probes[parent, mount]

    def set_parent_space(self, obj: Any, frame: Any) -> None:
        """Put a proxy's parent-inverse node at `frame`, in place of its own parent."""
        proxy = self.proxies[obj]
        parenting.parent_deform_to_modifier(proxy, "ARMATURE")  # It goes on deforming.
        parenting.parent_to_root(proxy, self._root)
        proxy.matrix_parent_inverse = frame.T.tolist()
        self.mark_dirty()

    def stop_actions(self, obj: Any) -> None:
        """Stop a proxy's actions, and its data's, so that the game can supply their values."""
        if obj in self._own_meshes:
            mesh = self.swapped[obj]
            self.swap_data(obj, None)
            self.stop_actions(obj)
            self.swap_data(obj, mesh)
            return
        parts = list(animated_parts(self.proxies[obj]).values())
        if obj.data and animated_parts(obj.data):
            parts += animated_parts(self.own_part(obj, ("data",))).values()
        for data in (part.animation_data for part in parts):
            data.use_tweak_mode, data.action = False, None
            for track in list(data.nla_tracks):  # Even unused, they are evaluated at every frame.
                data.nla_tracks.remove(track)
        if pose := self.proxies[obj].pose:
            self._rotations[obj] = {}
            for name, width in _ROTATIONS.items():
                values = self._rotations[obj][name] = np.empty(len(pose.bones) * width, np.float32)
                pose.bones.foreach_get(name, values)
        self._linked_at = None
        self.mark_dirty()

    def own_part(self, obj: Any, part: Part) -> Any:
        """A part of a proxy that nothing else uses. Materials do not matter here."""
        proxy = self.proxies[obj]
        if is_material(part) or (part and obj in self._own_meshes):
            return None
        is_alone = proxy.data != obj.data and self._converted.dependencies.owner_of(obj.data)
        if part and not is_alone and obj not in self._private:
            self._private.add(obj)
            proxy.data = self.copies.private(obj.data, self._proxy)
            self._finish()
        return part_of(proxy, part)

    def swap_data(self, obj: Any, data: Any) -> None:
        """Give a proxy another mesh or text, or with None its own again."""
        proxy = self.proxies[obj]
        if obj.type == "FONT":
            write_body(self.own_part(obj, ("data",)), data, obj.data)
        elif data is None:
            assign_mesh(proxy, self._own_meshes.pop(obj))
        else:
            self._own_meshes.setdefault(obj, proxy.data)
            assign_mesh(proxy, self.copies.shared(data, self._proxy))
            self._finish()
        if any(map(self._converted.dependencies.is_moving_mesh, (data, self.swapped.get(obj)))):
            self.moving_swaps, self._linked_at = self.moving_swaps + 1, None
        self.swapped[obj] = data
        if data is None:
            del self.swapped[obj]
        self.mark_dirty()

    def has_moving_mesh(self) -> bool:
        meshes = *self.swapped.values(), *map(self._lender.swapped.get, self._borrowed)
        return any(map(self._converted.dependencies.is_moving_mesh, meshes))

    def freeze(self, obj: Any) -> None:
        """Leave a proxy's transform, pose and own values to the game alone."""
        self.stop_actions(obj)
        proxy = self.proxies[obj]
        proxy.constraints.clear()
        for curve in proxy.animation_data.drivers if proxy.animation_data else ():
            curve.mute = True

    def include(self, obj: Any, included: bool) -> bool:
        """Link or unlink a metaball, which shapes its family. Returns whether that is a change."""
        proxy = self.proxies[obj]
        if included == ((proxy, False) in self.placement.wanted):
            return False
        if included:
            self._want(proxy)
        else:
            del self.placement.wanted[proxy, False]
            self._linked_at = None
        self.link()
        for ball, _ in self.placement.wanted:
            if ball.type == "META":
                ball.update_tag()  # Another may now own the surface.
        self.mark_dirty()
        return True

    def reset(self) -> None:
        """Have Blender start afresh: a cycle of constraints or drivers reads its last result."""
        for obj, rotations in self._rotations.items():  # Setting a bone's mode converts these.
            for name, values in rotations.items():
                self.proxies[obj].pose.bones.foreach_set(name, values)
        for proxy in self.proxies.values():
            proxy.update_tag(refresh={"OBJECT"})  # But not its data, which others share.
        self.mark_dirty()

    def mark_dirty(self) -> None:
        """Call this after writing to a proxy."""
        self.placement.pair.edits += 1

    def note_write(self, obj: Any) -> None:
        """`mark_dirty` after a write that may be to a proxy's data.

        When an armature's data is tagged, Blender copies each object that has it again, which
        undoes its drivers. It runs them only if the object is tagged too.
        """
        if _is_driven_rig(proxy := self.proxies[obj]):
            proxy.update_tag(refresh={"OBJECT"})
        self.mark_dirty()

    def link(self) -> ScenePair:
        """Put the required proxies in the scenes that suit them, and return those."""
        placement, lender = self.placement, self._lender
        if self._linked_at != lender.moving_swaps:
            self._linked_at = lender.moving_swaps
            if self._shared and not (self.is_tied or self._reads_frame()):
                bones = sum(len(each.pose.bones) for each in self.proxies.values() if each.pose)
                placement.share(self._shared, len(self.proxies) + bones)
            else:
                placement.stop_sharing()
            placement.link(self.is_tied)
            if self._borrowed:
                placement.pair.lender = lender.placement.pair
            camera = self._converted.scene.camera
            proxy = (lender if camera in self._borrowed else self).proxies.get(camera)
            if self.is_tied and placement.own.scene().camera != proxy:
                placement.own.scene().camera = proxy
        return placement.pair

    def evaluate(self, frame: float, for_geometry: bool = False) -> Any:
        """Bring geometry, or else all the rest, up to date. Returns the depsgraph that has it."""
        scenes = self.link()
        if self._unstarted:
            start_simulations(self._converted.scene, self._unstarted)
            self._unstarted = []
            self.mark_dirty()
        frame = frame if scenes is self.placement.own else self._converted.scene.frame_start
        depsgraph = scenes.evaluate(frame, for_geometry and not self.is_tied)
        if not for_geometry:
            self.depsgraph = depsgraph
        return depsgraph

    def read(self, block: Any, keys: Sequence[Key]) -> Floats:
        """The evaluated numbers of a required data-block: transform columns, or channels."""
        parts = {each: self._part(block, each) for each in {getattr(k, "part", ()) for k in keys}}
        has_columns = any(isinstance(key, int) for key in keys)
        row = [x for name in CHANNELS for x in getattr(parts[()], name)] if has_columns else []
        numbers = np.zeros(len(keys))
        for index, key in enumerate(keys):
            if isinstance(key, int):
                numbers[index] = row[key]
            elif (holder := key.holder(parts[key.part])) is not None:
                numbers[index] = key.number_of(key.read(holder))
        return numbers

    def _part(self, block: Any, part: Part) -> Any:
        block, part = split_material(block, part)
        if part and block in self._own_meshes:  # Nothing evaluates the mesh that it had.
            return part_of(block, part)
        copy = self._evaluated[block]
        if part[-1:] == ("node_tree",):  # An embedded tree is evaluated with its owner.
            return part_of(copy, part[:-1]).evaluated_get(self.depsgraph).node_tree
        return part_of(copy, part).evaluated_get(self.depsgraph)

    def close(self) -> None:
        if self._shared and self.clock is not None:
            self._shared.clocks.remove(self.clock)
        self.placement.stop_sharing()
        self.temp_ids.clear()

    def _reads_frame(self) -> bool:
        dependencies = self._converted.dependencies
        objects = [*self.proxies]
        others = blocks_read(dependencies, [*objects, *self._evaluated])
        copies = [*self.proxies.values(), *map(self.copies.in_place_of, others)]
        copies += [each.data for each in self.proxies.values() if each.data]
        return (
            self.has_moving_mesh()
            or any(map(plays_actions, copies))
            or any(always_reads_frame(dependencies, each) for each in (*objects, *others))
        )

    def _tie(self) -> Any:
        """Keep all in one scene from now on, which stands for the user's. Returns that scene."""
        scene, like = self.placement.own.scene(), self._converted.scene
        if not self.is_tied:
            self.is_tied, self._linked_at = True, None
            if like.animation_data:
                for curve in like.animation_data.drivers:
                    scene.animation_data.drivers.from_existing(src_driver=curve)
                self._prepare(like, scene)
                self.copies.redirect(scene, self._proxy)
        return scene

    def _proxy(self, obj: Any) -> Any:
        if obj in self._borrowed:
            return self._lender.lend(obj)
        if obj not in self.proxies:
            self.proxies[obj] = self.copies.of_object(obj)
            self._prepare(obj, self.proxies[obj])
            self._unfinished.append(obj)
            self._linked_at = None
        return self.proxies[obj]

    def _prepare(self, original: Any, copy: Any) -> None:
        if self._converted.animations.skips_python:
            for curve in list(python_drivers(copy)):
                curve.mute = True
        if self._shared:
            for driver in frame_drivers(copy):
                self.clock = self._shared.clocks.add() if self.clock is None else self.clock
                self._shared.clocks.connect(driver, self.clock)

    def _finish(self) -> None:
        while self._unfinished:
            obj = self._unfinished.pop()
            proxy = self.proxies[obj]
            if obj.parent:
                parenting.set_parent(proxy, self._proxy(obj.parent))
            self.copies.redirect(proxy, self._proxy)
            if _is_driven_rig(proxy):
                self.own_part(obj, ("data",))  # No other's update must reach it; see `note_write`.
            if definition := self._converted.definitions.get(obj):
                if definition.simulates:
                    self.simulates, proxy.use_simulation_cache = True, False
                    self._unstarted.append(proxy)
                inputs = [each.object for each in definition.needs]
                needed = [self._proxy(each) for each in inputs]
                if (collection := definition.collection) and definition.is_read_by_nodes:
                    proxy.instance_collection = self.copies.shared(collection, self._proxy)
                if definition.type == "META":
                    parenting.name_metaballs([proxy, *needed], [obj, *inputs])
                reads_camera = has_nodes(obj) and self._converted.scene.camera in inputs
                if definition.simulates or definition.type == "META" or reads_camera:
                    self._tie()

    def _want(self, obj: Any, for_geometry: bool = False) -> None:
        self.placement.wanted[obj, for_geometry and obj.type != "META"] = None  # See `include`.
        self._linked_at = None


def _is_driven_rig(obj: Any) -> bool:
    return bool(obj.type == "ARMATURE" and obj.animation_data and obj.animation_data.drivers)
