"""The evaluator: a scene that is never shown, where Blender evaluates proxies of objects.

Its depsgraph is never made active, so Blender writes nothing back to any original. Proxies keep
their parents, constraints and animation: left alone, they play as Blender does.
"""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...blend.convert.animation import Key
from ...blend.convert.dependencies import FOR_EVALUATION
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
from ..copies.temporary_scenes import evaluation_scene, set_frame, start_simulations

_ROTATIONS = {"rotation_quaternion": 4, "rotation_euler": 3, "rotation_axis_angle": 4}


class Evaluator:
    def __init__(self, converted: ConvertedScene) -> None:
        self._converted = converted
        self.temp_ids = temp_ids = TemporaryIds()
        self._scene = evaluation_scene(temp_ids, converted.scene)
        self._copies = IdCopies(converted, temp_ids, self._scene, FOR_EVALUATION, self._prepare)
        self._root = temp_ids.empty("Playgraph Root")
        self.proxies: dict[Any, Any] = {}
        self._unfinished: list[Any] = []
        self._private: set[Any] = set()
        self.swapped: dict[Any, Any] = {}  # By object: the mesh or text in place of its own.
        self._own_meshes: dict[Any, Any] = {}  # By object, while it has another.
        self._rotations: dict[Any, dict[str, Floats32]] = {}  # Of bones whose actions are stopped.
        self._linked: set[Any] = set()
        self._evaluated: dict[Any, Any] = {}
        self._probes: dict[tuple[Any, Mount], Any] = {}
        self._frame: float | None = None
        self.simulates = False  # Then it has state, which no other evaluator can take over.
        self._unstarted: list[Any] = []
        if data := converted.scene.animation_data:
            for curve in data.drivers:
                self._scene.animation_data.drivers.from_existing(src_driver=curve)
            self._prepare(converted.scene, self._scene)
            self._copies.redirect(self._scene, self._proxy)
            self._finish()

    @property
    def depsgraph(self) -> Any:
        return self._scene.view_layers[0].depsgraph

    def require(self, block: Any) -> Any:
        """Have a data-block evaluated from now on, and return its proxy."""
        if block not in self._evaluated:
            copy = self._evaluated[block] = self._copies.shared(block, self._proxy)
            if isinstance(block, bpy.types.Object):
                self._link(copy)
            elif copy != self._scene:
                # A custom property is enough to pull any data-block into a depsgraph.
                self._root[str(len(self._evaluated))] = copy
                self._link(self._root)
            self._finish()
        return self._evaluated[block]

    def probe(self, parent: Any, mount: Mount) -> Any:
        if (parent, mount) not in self._probes:
            probe = parenting.attached_probe(self.temp_ids, self._proxy(parent), mount)
            self._probes[parent, mount] = probe
            self._link(probe)
            self._finish()
        return self._probes[parent, mount]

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
        for part in parts:
            part.animation_data.use_tweak_mode = part.animation_data.use_nla = False
            part.animation_data.action = None
        if pose := self.proxies[obj].pose:
            self._rotations[obj] = {}
            for name, width in _ROTATIONS.items():
                values = self._rotations[obj][name] = np.empty(len(pose.bones) * width, np.float32)
                pose.bones.foreach_get(name, values)
        self.mark_dirty()

    def own_part(self, obj: Any, part: Part) -> Any:
        """A part of a proxy that nothing else uses. Materials do not matter here."""
        proxy = self.proxies[obj]
        if is_material(part) or (part and obj in self._own_meshes):
            return None
        is_alone = proxy.data != obj.data and self._converted.dependencies.owner_of(obj.data)
        if part and not is_alone and obj not in self._private:
            self._private.add(obj)
            proxy.data = self._copies.private(obj.data, self._proxy)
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
            assign_mesh(proxy, self._copies.shared(data, self._proxy))
            self._finish()
        self.swapped[obj] = data
        if data is None:
            del self.swapped[obj]
        self.mark_dirty()

    def has_moving_mesh(self) -> bool:
        return any(map(self._converted.dependencies.is_moving_mesh, self.swapped.values()))

    def freeze(self, obj: Any) -> None:
        """Leave a proxy's transform to the game alone."""
        self.stop_actions(obj)
        proxy = self.proxies[obj]
        proxy.constraints.clear()
        for curve in proxy.animation_data.drivers if proxy.animation_data else ():
            curve.mute |= curve.data_path in CHANNELS

    def include(self, obj: Any, included: bool) -> bool:
        """Link or unlink a metaball, which shapes its family. Returns whether that is a change."""
        proxy = self.proxies[obj]
        if included == (proxy in self._linked):
            return False
        if included:
            self._link(proxy)
        else:
            self._linked.remove(proxy)
            self._scene.collection.objects.unlink(proxy)
            self.mark_dirty()
        for ball in self._linked:
            if ball.type == "META":
                ball.update_tag()  # Another may now own the surface.
        return True

    def reset(self) -> None:
        """Have Blender start afresh: a cycle of constraints or drivers reads its last result."""
        for obj, rotations in self._rotations.items():  # Setting a bone's mode converts these.
            for name, values in rotations.items():
                self.proxies[obj].pose.bones.foreach_set(name, values)
        for proxy in self.proxies.values():
            proxy.update_tag()
        self.mark_dirty()

    def mark_dirty(self) -> None:
        """Call this after writing to a proxy."""
        self._frame = None

    def evaluate(self, frame: float) -> None:
        if self._unstarted:
            start_simulations(self._converted.scene, self._unstarted)
            self._unstarted, self._frame = [], None
        if frame != self._frame:
            set_frame(self._scene, frame)
            self._frame = frame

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
        self.temp_ids.clear()

    def _proxy(self, obj: Any) -> Any:
        if obj not in self.proxies:
            self.proxies[obj] = self._copies.of_object(obj)
            self._prepare(obj, self.proxies[obj])
            self._unfinished.append(obj)
        return self.proxies[obj]

    def _prepare(self, original: Any, copy: Any) -> None:
        if self._converted.animations.skips_python:
            for curve in list(python_drivers(copy)):
                curve.mute = True

    def _finish(self) -> None:
        while self._unfinished:
            obj = self._unfinished.pop()
            proxy = self.proxies[obj]
            if obj.parent:
                parenting.set_parent(proxy, self._proxy(obj.parent))
            self._copies.redirect(proxy, self._proxy)
            if obj == self._converted.scene.camera:
                self._scene.camera = proxy
            if definition := self._converted.definitions.get(obj):
                if definition.simulates:
                    self.simulates, proxy.use_simulation_cache = True, False
                    self._unstarted.append(proxy)
                inputs = [each.object for each in definition.needs]
                needed = [self._proxy(each) for each in inputs]
                if (collection := definition.collection) and definition.is_read_by_nodes:
                    proxy.instance_collection = self._copies.shared(collection, self._proxy)
                if definition.type == "META":
                    parenting.name_metaballs([proxy, *needed], [obj, *inputs])

    def _link(self, obj: Any) -> None:
        if obj not in self._linked:
            self._linked.add(obj)
            self._scene.collection.objects.link(obj)
        self.mark_dirty()
