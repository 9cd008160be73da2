"""The objects of a baked scene: one for each entity, and for each mesh or text that it had."""

from itertools import pairwise
from typing import Any

import bpy
import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.object_def import shapes_geometry
from ...blend.convert.parts import MATERIALS
from ...blend.convert.text import write_body
from ...blend.settings import ENGINES, read_scene
from ...scene.copies.id_copies import ObjectFor, assign_mesh
from ...scene.copies.play_copies import original_of
from ...scene.display.draw_settings import draw_settings_of, layer_overrides
from ...scene.display.materials import Materials, materials_of
from ...scene.display.node_groups import NodeGroups
from .context import BakeContext
from .curves import Columns, as_booleans, columns_under
from .naming import Names
from .plain_copies import PlainCopies
from .poses import BONE_CHANNELS, pose_keys, write_pose
from .samples import Ref, Segment, Track
from .timing import Keys
from .transform_keys import TransformKeys, transform_keys

_HIDE_RENDER = Channel((), "", "hide_render", kind=bool)

Shape = Ref | str | None


class BakedObjects:
    """Builds the objects of one segment."""

    def __init__(self, bake: BakeContext, segment: Segment, scene: Any, layer: Any) -> None:
        self._bake, self._segment, self._blocks = bake, segment, bake.originals.blocks
        self.copies = PlainCopies(bake, scene, layer)
        self._overrides = dict(layer_overrides(layer))
        engine = ENGINES[read_scene(scene).engine]
        self._inherits_color = engine.instancer_gives_color
        self._obeys_hide_render = engine.keeps_out_of_renders
        self._materials, self._names = Materials(), Names(bake.report)
        self._objects: dict[Track, dict[Shape, Any]] = {}
        self._node_groups = NodeGroups(bake.temp_ids)
        self._unlinked: dict[Any, Any] = {}
        self._unfinished: list[Track] = []

    def of(self, track: Track) -> Any:
        """A track's object with its first shape, for others to point to. `finish` must follow."""
        if track not in self._objects:
            original = track.edited or self._blocks[track.original]
            shapes = dict.fromkeys(self._shapes(track).values())
            self._objects[track] = {shape: self.copies.of_object(original) for shape in shapes}
            self._unfinished.append(track)
        return next(iter(self._objects[track].values()))

    def finish(self) -> None:
        while self._unfinished:
            tracks, self._unfinished = self._unfinished, []
            for track in tracks:
                self._build(track)
        self._names.finish()

    def finder(self, track: Track | None = None) -> ObjectFor:
        """A function from an object that the track, or else the scene, points to, to its copy."""

        def find(obj: Any) -> Any:
            ref: Any = self._bake.originals.refs.get(obj := original_of(obj))
            if not (found := (track and track.group.get(ref)) or self._segment.group.get(ref)):
                return self._unlinked_copy(obj)
            copy = self.of(found)
            if len(self._objects[found]) > 1:
                problem = "its mesh or text changes, but what reads it gets only the first"
                self._bake.report.add(obj, problem, "Give each shape an object of its own")
            return copy

        return find

    def _unlinked_copy(self, obj: Any) -> Any:
        """The copy of an object that is in no scene, such as a bone's custom shape."""
        if obj not in self._unlinked:
            copy = self._unlinked[obj] = self.copies.of_object(obj)
            copy.matrix_basis = obj.matrix_world
            self.copies.ids.redirect(copy, self.finder())
        return self._unlinked[obj]

    def _shapes(self, track: Track) -> dict[int, Shape]:
        """A track's shapes by frame index. Before it is spawned it has the one it starts with."""
        shapes = [
            (tick, None if isinstance(shape, Ref) and shape not in self._blocks else shape)
            for tick, shape in track.shapes
        ]
        start = self._bake.first_shown_tick(track)
        first = [None, *(shape for tick, shape in shapes if tick <= start)][-1]
        return self._bake.timing.switches([each for each in shapes if each[0] > start], first)

    def _build(self, track: Track) -> None:
        bake, original = self._bake, self._blocks[track.original]
        first, last = bake.samples.span(track)
        columns = track.values.columns(first, last) | self._inherited(track)
        if track.shape_source:
            columns = {key: each for key, each in columns.items() if not shapes_geometry(key)}
        unrendered = columns.pop(_HIDE_RENDER, None)
        transform, shapes = self._transform_keys(track), self._shapes(track)
        spans: dict[Shape, list[tuple[int, int]]] = {}
        for start, end in pairwise([*shapes, len(bake.timing.frames)]):
            spans.setdefault(shapes[start], []).append((start, end))
        drawn = self._drawn(track)
        for number, (shape, copy) in enumerate(self._objects[track].items()):
            self._assign_data(track, copy, shape, columns)
            if track.dress:
                track.dress(copy)
            self._assign_draw_settings(track, copy)
            shown = np.zeros_like(drawn)
            for start, end in spans[shape]:
                shown[start:end] = drawn[start:end]
            self._names.add(track, original, copy, shown, self._materials)
            own = {channel: each for channel, each in columns.items() if not channel.part}
            bake.curves.write_values(copy, first, self._key_pose(track, copy, own))
            self._key_visibility(track, copy, shown, unrendered)
            frames = bake.timing.frames[[spans[shape][0][0], spans[shape][-1][1] - 1]]
            self._key_transform(copy, transform.within(*frames) if number else transform)
            if track.shape_source:
                self._node_groups.borrow_shape(copy, self.of(track.shape_source))
            self.copies.ids.redirect(copy, self.finder(track))
            bake.objects.append(copy)

    def _transform_keys(self, track: Track) -> TransformKeys:
        bake = self._bake
        ticks, matrices = bake.moves[track]
        if not (is_finite := np.isfinite(matrices).all(axis=(1, 2))).all():
            problem = "its matrix was NaN or infinite, and at those ticks it stays where it was"
            bake.report.add(track.original.name, problem, "Look at what moves it")
            ticks, matrices = ticks[is_finite], matrices[is_finite]
            if not len(ticks):
                ticks, matrices = np.zeros(1, np.intp), np.eye(3, 4, dtype=np.float32)[None]
        last = bake.samples.span(track)[1]
        return transform_keys(bake.timing, ticks, matrices.astype(np.float64), last, track.signs)

    def _key_transform(self, copy: Any, transform: TransformKeys) -> None:
        """Key the transform. Only a parent inverse holds shear, so that takes an empty parent."""
        bake, carrier = self._bake, copy
        if transform.has_shear:
            carrier = copy.parent = bake.temp_ids.empty(f"Carrier of {copy.name}")
            carrier.rotation_mode, carrier.empty_display_size = "QUATERNION", 0.1
            bake.objects.append(carrier)
            frames, stretches, holds = transform.stretch
            columns = np.tile(np.eye(4), (len(frames), 1, 1))
            columns[:, :3, :3] = stretches.reshape(-1, 3, 3).transpose(0, 2, 1)
            copy.matrix_parent_inverse = columns[0].tolist()
            keys = Keys(frames, columns.reshape(-1, 16), holds)
            bake.curves.write_columns(copy, "matrix_parent_inverse", keys)
        else:
            bake.curves.write_vector(copy, "scale", transform.stretch)
        bake.curves.write_vector(carrier, "location", transform.location)
        bake.curves.write_vector(carrier, "rotation_quaternion", transform.rotation)

    def _drawn(self, track: Track) -> Any:
        """Whether the track is drawn, for each frame."""
        ticks = self._bake.timing.ticks
        changes = [(-1, False), *track.drawn]
        changes += [] if track.end_tick is None else [(track.end_tick, False)]
        states = np.array([state and not track.keeps_collection for _, state in changes])
        return states[np.searchsorted([tick for tick, _ in changes], ticks, "right") - 1]

    def _key_visibility(self, track: Track, copy: Any, shown: Any, unrendered: Any) -> None:
        bake, hidden = self._bake, ~shown
        bake.curves.write_boolean(copy, "hide_viewport", hidden)
        if copy.type == "CAMERA":  # Blender skips the marker of one that is not rendered.
            hidden = np.zeros_like(hidden)
        elif not self._obeys_hide_render:
            pass
        elif track.is_unrendered:
            hidden = np.ones_like(hidden)
        elif unrendered is None:
            hidden = hidden | copy.hide_render
        else:
            own = self._blocks[track.original].hide_render
            states = as_booleans(_HIDE_RENDER, np.where(np.isnan(unrendered), own, unrendered))
            rows = np.clip(bake.timing.ticks - track.first_tick, 0, len(states) - 1)
            owner = self._blocks.get((track.instancer or track).original)
            never = ("hide_render", True) in self._overrides.get(owner, ())
            hidden = hidden | (states[rows] > 0.0) | never
        bake.curves.write_boolean(copy, "hide_render", hidden)

    def _assign_draw_settings(self, track: Track, copy: Any) -> None:
        """Apply what its collections and its instancer did to it, since here it has neither."""
        owner = self._blocks.get((track.instancer or track).original)
        changes = dict(self._overrides.get(owner, ()))
        if owner and (changes or track.instancer):
            settings = draw_settings_of(owner)._replace(**changes)
            own = draw_settings_of(copy)
            settings = own.within(settings) if track.instancer else settings
            (settings if self._inherits_color else settings._replace(color=own.color)).apply(copy)
        if owner and track.instancer:
            for name in self._materials.reads(materials_of(copy)).instancer_properties:
                if name in owner:
                    copy[name] = owner[name]
        if track.keeps_collection:
            collection = self.copies.ids.shared(copy.instance_collection, self.finder(track))
            copy.instance_collection = collection
        elif copy.instance_type != "NONE" or copy.instance_collection:
            copy.instance_type = "NONE"
            if copy.instance_collection:
                copy.instance_collection = None

    def _inherited(self, track: Track) -> Columns:
        """The animated values that a member of a collection instance takes from the instancer."""
        if not track.instancer:
            return {}
        original = self._blocks[track.original]
        names = self._materials.reads(materials_of(original)).instancer_properties
        given = ("hide_render", "color") if self._inherits_color else ("hide_render",)
        columns = track.instancer.values.columns(*self._bake.samples.span(track))
        return {
            channel: numbers
            for channel, numbers in columns.items()
            if not (channel.part or channel.path)
            and channel.key in (names if channel.is_custom else given)
        }

    def _assign_data(self, track: Track, copy: Any, shape: Shape, columns: Columns) -> None:
        """Assign its data and materials: private copies if it has its own values for them."""
        original, find = self._blocks[track.original], self.finder(track)
        first, last = self._bake.samples.span(track)
        data, own = original.data, columns_under(columns, ("data",))
        if isinstance(shape, Ref):
            data, numbers = self._blocks[shape], track.mesh_values.get(shape)
            own = numbers.columns(first, last) if numbers else {}
        if isinstance(shape, str):
            copy.data = self.copies.fresh(data, first, own, find)
            write_body(copy.data, shape, data)
        elif own or data != original.data:
            given = self.copies.private(data, first, own, find, track.group) if own else data
            if copy.type == "MESH":
                assign_mesh(copy, given)
            else:
                copy.data = given
        materials = materials_of(original, data if isinstance(data, bpy.types.Mesh) else None)
        slots = original.material_slots[: len(materials)] if columns else ()
        for index, authored in enumerate(slots):
            own = columns_under(columns, (MATERIALS, index, "material"))
            if own and authored.material and materials[index] == authored.material:
                slot = copy.material_slots[index]
                slot.link = "OBJECT"
                slot.material = self.copies.private(materials[index], first, own, find, track.group)

    def _key_pose(self, track: Track, copy: Any, columns: Columns) -> Columns:
        """Key the results of its bones' constraints, if any. Returns the values that are left."""
        if not track.poses:
            return columns
        bake = self._bake
        bone_keys = pose_keys(bake.timing, copy, track.poses, bake.samples.span(track)[1])
        if bone_keys is None:
            problem = "its bones keep their constraints, since keys alone cannot give their pose"
            bake.report.add(track.original.name, problem, "They read the baked objects")
            return columns
        write_pose(bake.curves, copy, bone_keys)
        return {
            channel: numbers
            for channel, numbers in columns.items()
            if channel.is_custom
            or not (channel.path.startswith("pose.bones") and channel.key.startswith(BONE_CHANNELS))
        }
