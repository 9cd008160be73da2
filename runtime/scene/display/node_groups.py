"""The Geometry Nodes groups of the display."""

import functools
from typing import Any

import bpy

from ...blend.convert.temporary_ids import TemporaryIds
from ...blend.versions import set_node_input

# Point attributes. COUNT has a row for each prototype; the next three, one for each instance.
COUNT, MATRIX, IDENTITY, RANDOM = "count", "matrix", "identity", "playgraph_random"
PIECE = "playgraph_piece"
SIZE, ROTATION, PICK = "size", "rotation", "pick"  # Of particles.


class NodeGroups:
    """Gives objects the display's Geometry Nodes modifiers. Each group is built on first use."""

    def __init__(self, temp_ids: TemporaryIds) -> None:
        self._temp_ids = temp_ids

    def list_collection(self, obj: Any, collection: Any) -> None:
        """Make `obj` a prototype set: one instance of each object of the collection, by name."""
        _add_modifier(obj, self._listing, collection)

    def unpack(self, obj: Any) -> None:
        """Make `obj` a prototype set: one instance of each PIECE of its mesh."""
        _add_modifier(obj, self._unpacking, None)

    def instance(self, obj: Any, prototypes: Any) -> None:
        """Make `obj` draw COUNT of each prototype, each with the next MATRIX."""
        _add_modifier(obj, self._instancing, prototypes)

    def borrow_shape(self, obj: Any, source: Any) -> None:
        """Make `obj` show the evaluated shape of `source`, in place of its own."""
        obj.modifiers.clear()
        _add_modifier(obj, self._borrowing, source)

    def scatter(self, obj: Any, shapes: Any, picks: bool) -> None:
        """Make `obj` draw the collection on each point that has a SIZE, or with `picks` the child
        that its PICK says, which takes twice as long."""
        _add_modifier(obj, self._picking if picks else self._scattering, shapes)

    def balls(self, obj: Any, material: Any) -> None:
        """Make `obj` draw a ball on each point that has a SIZE."""
        _add_modifier(obj, self._balls, material)

    @functools.cached_property
    def _scattering(self) -> Any:
        return self._on_points(picks=False)

    @functools.cached_property
    def _picking(self) -> Any:
        return self._on_points(picks=True)

    def _on_points(self, picks: bool) -> Any:
        group = _Group(self._temp_ids, "Playgraph Particles", "NodeSocketCollection")
        kinds = {SIZE: "FLOAT", PICK: "INT", ROTATION: "QUATERNION"}
        size, pick, rotation = (
            group.node("InputNamedAttribute", name, data_type=kind) for name, kind in kinds.items()
        )
        shapes = group.node("CollectionInfo", group.argument, picks, False)
        inputs = group.geometry, size, shapes, picks, pick, rotation, size
        return group.ending_in(group.node("InstanceOnPoints", *inputs))

    @functools.cached_property
    def _balls(self) -> Any:
        group = _Group(self._temp_ids, "Playgraph Halos", "NodeSocketMaterial")
        size = group.node("InputNamedAttribute", SIZE, data_type="FLOAT")
        points = group.node("MeshToPoints", group.geometry, size, group.node("InputPosition"), size)
        return group.ending_in(group.node("SetMaterial", points, True, group.argument))

    @functools.cached_property
    def _borrowing(self) -> Any:
        group = _Group(self._temp_ids, "Playgraph Same Shape", "NodeSocketObject")
        return group.ending_in(group.node("ObjectInfo", group.argument).node.outputs["Geometry"])

    @functools.cached_property
    def _listing(self) -> Any:
        group = _Group(self._temp_ids, "Playgraph Listing", "NodeSocketCollection")
        return group.ending_in(group.node("CollectionInfo", group.argument, True, True))

    @functools.cached_property
    def _unpacking(self) -> Any:
        group = _Group(self._temp_ids, "Playgraph Unpacking", None)
        piece = group.node("InputNamedAttribute", PIECE, data_type="INT")
        return group.ending_in(group.node("SplitToInstances", group.geometry, True, piece))

    @functools.cached_property
    def _instancing(self) -> Any:
        """The instancer's group. Instance on Points would cost the square of the set's size."""
        group = _Group(self._temp_ids, "Playgraph Instancing", "NodeSocketObject")
        index = group.node("InputIndex")

        def row(name: str, kind: str) -> Any:
            values = group.node("InputNamedAttribute", name, data_type=kind)
            return group.node("SampleIndex", group.geometry, values, index, data_type=kind)

        source = group.node("ObjectInfo", group.argument).node.outputs["Geometry"]
        made = group.node("DuplicateElements", source, True, row(COUNT, "INT"), domain="INSTANCE")
        placed = group.node("SetInstanceTransform", made, True, row(MATRIX, "FLOAT4X4"))
        named = group.node("SetID", placed, True, row(IDENTITY, "INT"))
        stored = named, True, RANDOM, row(RANDOM, "FLOAT")
        inner = group.ending_in(group.node("StoreNamedAttribute", *stored, domain="INSTANCE"))
        # For tooltips, Blender lists the attributes of every prototype at each socket of a
        # modifier's own group, but not of the groups inside it.
        outer = _Group(self._temp_ids, "Playgraph Instancer", "NodeSocketObject")
        return outer.ending_in(outer.node("Group", outer.geometry, outer.argument, node_tree=inner))


class _Group:
    """A node group under construction, with a geometry input and at most one other."""

    def __init__(self, temp_ids: TemporaryIds, name: str, argument_type: str | None) -> None:
        self._tree = tree = temp_ids.own(bpy.data.node_groups.new(name, "GeometryNodeTree"))
        for side in ("OUTPUT", "INPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        if argument_type:
            tree.interface.new_socket("Source", in_out="INPUT", socket_type=argument_type)
        self.geometry, self.argument = tree.nodes.new("NodeGroupInput").outputs[:2]

    def node(self, kind: str, *inputs: Any, **settings: Any) -> Any:
        """Add a node, and return its first output. Each input is a socket or a value."""
        node = self._tree.nodes.new(f"GeometryNode{kind}")
        for name, setting in settings.items():
            setattr(node, name, setting)
        for socket, given in zip(node.inputs, inputs, strict=False):
            if isinstance(given, bpy.types.NodeSocket):
                self._tree.links.new(given, socket)
            else:
                socket.default_value = given
        return node.outputs[0]

    def ending_in(self, geometry: Any) -> Any:
        self._tree.links.new(geometry, self._tree.nodes.new("NodeGroupOutput").inputs[0])
        return self._tree


def _add_modifier(obj: Any, tree: Any, argument: Any) -> None:
    modifier = obj.modifiers.new("Playgraph", "NODES")
    modifier.node_group = tree
    if argument is not None:
        set_node_input(modifier, tree.interface.items_tree["Source"].identifier, argument)
