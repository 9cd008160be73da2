"""The objects of a baked scene: one for each entity, and for each mesh or text that it had."""

from itertools import pairwise
from typing import Any

import bpy
import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.object_def import shapes_geometry
from ...blend.convert.parts import MATERIALS
from ...blend.convert.text import write_body
from ...scene.copies.id_copies import ObjectFor, assign_mesh
from ...scene.display.draw_settings import draw_settings_of, layer_overrides
from ...scene.display.materials import Materials, materials_of
from ...scene.display.node_groups import NodeGroups
from .context import BakeContext
from .curves import Columns, below, switched
from .naming import Names
from .placement import Placement, place
from .plain_copies import PlainCopies
from .poses import BONE_CHANNELS, pose_placements, write_pose
from .take import Act, Ref, Track
from .timing import Keys

_HIDE_RENDER = Channel((), "", "hide_render", kind=bool)

Shape = Ref | str | None


class BakedObjects:
    """Those of one act."""

    def __init__(self, bench: BakeContext, act: Act, played: tuple[Any, Any]) -> None:
        self._bench, self._act, self._blocks = bench, act, bench.originals.blocks
        self.copies = PlainCopies(
            bench.take, bench.originals, bench.temp_ids, bench.curves, played, bench.scene
        )
        self._by_layers = dict(layer_overrides(played[1]))
        self._materials, self._names = Materials(), Names(bench.take.report)
        self._of: dict[Track, dict[Shape, Any]] = {}
        self._node_groups = NodeGroups(bench.temp_ids)
        self._strays: dict[Any, Any] = {}
        self._unfinished: list[Track] = []

    def of(self, track: Track) -> Any:
        """The object with its first shape, for others to point to. `finish` must follow."""
        if track not in self._of:
            original = self._blocks[track.original]
            shapes = dict.fromkeys(self._shapes(track).values())
            self._of[track] = {shape: self.copies.of_object(original) for shape in shapes}
            self._unfinished.append(track)
        return next(iter(self._of[track].values()))

    def finish(self) -> None:
        while self._unfinished:
            tracks, self._unfinished = self._unfinished, []
            for track in tracks:
                self._fill(track)
        self._names.finish()

    def finder(self, track: Track | None = None) -> ObjectFor:
        """What stands for an object that this one, or else the scene, points to."""

        def find(obj: Any) -> Any:
            ref: Any = self._bench.originals.refs.get(obj)
            if not (found := (track and track.batch.get(ref)) or self._act.batch.get(ref)):
                return self._stray(obj)
            copy = self.of(found)
            if len(self._of[found]) > 1:
                problem = "its mesh or text changes, but what reads it gets only the first"
                self._bench.take.report.add(obj, problem, "Give each shape an object of its own")
            return copy

        return find

    def _stray(self, obj: Any) -> Any:
        """In no scene, and only looked at: a bone's custom shape."""
        if obj not in self._strays:
            copy = self._strays[obj] = self.copies.of_object(obj)
            copy.matrix_basis = obj.matrix_world
            self.copies.redirect(copy, self.finder())
        return self._strays[obj]

    def _shapes(self, track: Track) -> dict[int, Shape]:
        """By place among the frames. Before it is spawned, it has the shape that it starts with."""
        shapes = [
            (tick, None if isinstance(shape, Ref) and shape not in self._blocks else shape)
            for tick, shape in track.shapes
        ]
        start = self._bench.first_shown_tick(track)
        first = [None, *(shape for tick, shape in shapes if tick <= start)][-1]
        return self._bench.timing.switches([each for each in shapes if each[0] > start], first)

    def _fill(self, track: Track) -> None:
        bench, original = self._bench, self._blocks[track.original]
        first, last = bench.take.span(track)
        columns = track.values.columns(first, last) | self._inherited(track)
        if track.shape_source:
            columns = {key: each for key, each in columns.items() if not shapes_geometry(key)}
        unrendered = columns.pop(_HIDE_RENDER, None)
        placement, shapes = self._placement(track), self._shapes(track)
        starts = [*shapes, len(bench.timing.frames)]
        spans: dict[Shape, list[tuple[int, int]]] = {}
        for start, end in pairwise(starts):
            spans.setdefault(shapes[start], []).append((start, end))
        drawn = self._drawn(track)
        for number, (shape, copy) in enumerate(self._of[track].items()):
            self._give_data(track, copy, shape, columns)
            self._give_look(track, copy)
            shown = np.zeros_like(drawn)
            for start, end in spans[shape]:
                shown[start:end] = drawn[start:end]
            self._names.add(track, original, copy, shown, self._materials)
            own = {channel: each for channel, each in columns.items() if not channel.part}
            bench.curves.write_values(copy, first, self._pose(track, copy, own))
            self._show(track, copy, shown, unrendered)
            frames = bench.timing.frames[[spans[shape][0][0], spans[shape][-1][1] - 1]]
            self._place(copy, placement.within(*frames) if number else placement)
            if track.shape_source:
                self._node_groups.borrow_shape(copy, self.of(track.shape_source))
            self.copies.redirect(copy, self.finder(track))
            bench.objects.append(copy)

    def _placement(self, track: Track) -> Placement:
        bench = self._bench
        ticks, matrices = bench.moves[track]
        if not (is_finite := np.isfinite(matrices).all(axis=(1, 2))).all():
            problem = "its matrix was NaN or infinite, and at those ticks it stays where it was"
            bench.take.report.add(track.original.name, problem, "Look at what moves it")
            ticks, matrices = ticks[is_finite], matrices[is_finite]
            if not len(ticks):
                ticks, matrices = np.zeros(1, np.intp), np.eye(3, 4, dtype=np.float32)[None]
        last = bench.take.span(track)[1]
        return place(bench.timing, ticks, matrices.astype(np.float64), last, track.signs)

    def _place(self, copy: Any, placement: Placement) -> None:
        """No channel holds shear, but a parent inverse does. So an empty carries what has it."""
        bench, carrier = self._bench, copy
        if placement.has_shear:
            carrier = copy.parent = bench.temp_ids.empty(f"Carrier of {copy.name}")
            carrier.rotation_mode, carrier.empty_display_size = "QUATERNION", 0.1
            bench.objects.append(carrier)
            frames, stretches, holds = placement.stretch
            columns = np.tile(np.eye(4), (len(frames), 1, 1))
            columns[:, :3, :3] = stretches.reshape(-1, 3, 3).transpose(0, 2, 1)
            copy.matrix_parent_inverse = columns[0].tolist()
            keys = Keys(frames, columns.reshape(-1, 16), holds)
            bench.curves.write_columns(copy, "matrix_parent_inverse", keys)
        else:
            bench.curves.write_vector(copy, "scale", placement.stretch)
        bench.curves.write_vector(carrier, "location", placement.location)
        bench.curves.write_vector(carrier, "rotation_quaternion", placement.rotation)

    def _drawn(self, track: Track) -> Any:
        """For each frame."""
        ticks = self._bench.timing.ticks
        changes = [(-1, False), *track.drawn]
        changes += [] if track.end_tick is None else [(track.end_tick, False)]
        states = np.array([state and not track.keeps_collection for _, state in changes])
        return states[np.searchsorted([tick for tick, _ in changes], ticks, "right") - 1]

    def _show(self, track: Track, copy: Any, shown: Any, unrendered: Any) -> None:
        bench, hidden = self._bench, ~shown
        bench.curves.write_switch(copy, "hide_viewport", hidden)
        if copy.type == "CAMERA":  # Blender passes over the marker of one that is not rendered.
            hidden = np.zeros_like(hidden)
        elif track.is_unrendered:
            hidden = np.ones_like(hidden)
        elif unrendered is None:
            hidden = hidden | copy.hide_render
        else:
            own = self._blocks[track.original].hide_render
            states = switched(_HIDE_RENDER, np.where(np.isnan(unrendered), own, unrendered))
            rows = np.clip(bench.timing.ticks - track.first_tick, 0, len(states) - 1)
            hidden = hidden | (states[rows] > 0.0) | self._is_never_rendered(track)
        bench.curves.write_switch(copy, "hide_render", hidden)

    def _is_never_rendered(self, track: Track) -> bool:
        owner = self._blocks.get((track.instancer or track).original)
        return ("hide_render", True) in self._by_layers.get(owner, ())

    def _give_look(self, track: Track, copy: Any) -> None:
        """What its collections and its instancer did to it, since here it has neither."""
        owner = self._blocks.get((track.instancer or track).original)
        changes = dict(self._by_layers.get(owner, ()))
        if owner and (changes or track.instancer):
            look = draw_settings_of(owner)._replace(**changes)
            (draw_settings_of(copy).within(look) if track.instancer else look).apply(copy)
        if owner and track.instancer:
            for name in self._materials.reads(materials_of(copy)).instancer_properties:
                if name in owner:
                    copy[name] = owner[name]
        if track.keeps_collection:
            collection = self.copies.shared(copy.instance_collection, self.finder(track))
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
        columns = track.instancer.values.columns(*self._bench.take.span(track))
        return {
            channel: numbers
            for channel, numbers in columns.items()
            if not (channel.part or channel.path)
            and channel.key in (names if channel.is_custom else ("color", "hide_render"))
        }

    def _give_data(self, track: Track, copy: Any, shape: Shape, columns: Columns) -> None:
        """Its data and its materials, which are its own if it has values of its own for them."""
        original, find = self._blocks[track.original], self.finder(track)
        first, last = self._bench.take.span(track)
        data, own = original.data, below(columns, ("data",))
        if isinstance(shape, Ref):
            data, numbers = self._blocks[shape], track.mesh_values.get(shape)
            own = numbers.columns(first, last) if numbers else {}
        if isinstance(shape, str):
            copy.data = self.copies.fresh(data, first, own, find)
            write_body(copy.data, shape, data)
        elif own or data != original.data:
            given = self.copies.private(data, first, own, find, track.batch) if own else data
            if copy.type == "MESH":
                assign_mesh(copy, given)
            else:
                copy.data = given
        worn = materials_of(original, data if isinstance(data, bpy.types.Mesh) else None)
        for index, authored in enumerate(original.material_slots[: len(worn)] if columns else ()):
            own = below(columns, (MATERIALS, index, "material"))
            if own and authored.material and worn[index] == authored.material:
                slot = copy.material_slots[index]
                slot.link = "OBJECT"
                slot.material = self.copies.private(worn[index], first, own, find, track.batch)

    def _pose(self, track: Track, copy: Any, columns: Columns) -> Columns:
        """Key the results of its bones' constraints, if any. Returns the values that are left."""
        if not track.poses:
            return columns
        bench = self._bench
        placements = pose_placements(bench.timing, copy, track.poses, bench.take.span(track)[1])
        if placements is None:
            problem = "its bones keep their constraints, since keys alone cannot give their pose"
            bench.take.report.add(track.original.name, problem, "They read the baked objects")
            return columns
        write_pose(bench.curves, copy, placements)
        return {
            channel: numbers
            for channel, numbers in columns.items()
            if channel.is_custom
            or not (channel.path.startswith("pose.bones") and channel.key.startswith(BONE_CHANNELS))
        }
