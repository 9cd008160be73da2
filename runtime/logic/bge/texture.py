"""An image of a material, which scripts can move across its faces."""

from functools import partial
from typing import Any

from mathutils import Vector

from ...core.checks import checked_number
from ...core.maths.scalar_rotation import Triple
from ...scene.copies.play_copies import original_of, plain
from ...scene.objects.write_through import bound
from .arguments import as_triple
from .inert import inert
from .scene_adapter import SceneAdapter

_CENTRE = 0.5, 0.5, 0.0
_OWN = "Scripted UV"  # The label of the nodes that belong to one image alone.


def _vector(index: int, name: str) -> Any:
    def write(texture: "BL_Texture", vector: Any) -> None:
        texture._set(index, as_triple(texture.name, name, vector))

    def read(texture: "BL_Texture") -> Any:
        return bound(Vector, lambda: texture._mapping()[index], partial(write, texture))

    return property(read, write)


class BL_Texture:
    """Its mapping is an imported slot's: a rotation, a size and an offset about the centre."""

    name: str
    _adapter: SceneAdapter
    _material: Any
    _image: Any

    uvOffset, uvSize = _vector(0, "uvOffset"), _vector(1, "uvSize")

    def __init__(self, adapter: SceneAdapter, material: Any, image: Any) -> None:
        vars(self).update(_adapter=adapter, _material=material, _image=image)
        vars(self)["name"] = f"IM{image.name}"

    @property
    def uvRotation(self) -> float:
        return float(self._mapping()[2])

    @uvRotation.setter
    def uvRotation(self, angle: float) -> None:
        self._set(2, checked_number(self.name, "uvRotation", angle))

    def __getattr__(self, name: str) -> Any:
        return inert(self._adapter.level.session, f"BL_Texture.{name}")

    def __setattr__(self, name: str, value: Any) -> None:
        if not hasattr(type(self), name):
            self.__getattr__(name)
        super().__setattr__(name, value)

    def _lookups(self, material: Any) -> list[Any]:
        nodes = (each for each in plain(material).node_tree.nodes if each.type == "TEX_IMAGE")
        return [each for each in nodes if each.image and original_of(each.image) == self._image]

    def _mapping(self) -> tuple[Triple, Triple, float]:
        """Its offset, size and rotation."""
        materials = self._adapter.open_runtime().edits.materials
        lookups = self._lookups(materials.shown_for(self._material) or self._material)
        move, turn, _ = _chain(lookups[0]) if lookups else (None, None, None)
        size: Any = move.inputs["Scale"].default_value[:] if move else (1.0, 1.0, 1.0)
        shift = move.inputs["Location"].default_value if move else (0.0, 0.0, 0.0)
        offset: Any = tuple(a - 0.5 + 0.5 * b for a, b in zip(shift, size, strict=True))
        return offset, size, turn.inputs["Angle"].default_value if turn else 0.0

    def _set(self, index: int, value: Any) -> None:
        values: list[Any] = list(self._mapping())
        values[index] = value
        offset, size, angle = values
        materials = self._adapter.open_runtime().edits.materials
        if not (lookups := self._lookups(materials.of(self._material, True))):
            why = f'"{self.name[2:]}" is inside a node group, so it stays where it is'
            self._adapter.level.session.warn("BL_Texture", why)
        for lookup in lookups:
            move, turn = _own_chain(lookup)
            turn.inputs["Angle"].default_value, move.inputs["Scale"].default_value = angle, size
            shift = [a + 0.5 - 0.5 * b for a, b in zip(offset, size, strict=True)]
            move.inputs["Location"].default_value = shift


def _chain(lookup: Any) -> tuple[Any, Any, Any]:
    """The Mapping and Vector Rotate nodes before an image, and the output that feeds them."""
    found, socket = [], lookup.inputs["Vector"]
    for kind in ("MAPPING", "VECTOR_ROTATE"):
        node = socket.links[0].from_node if socket.is_linked else None
        found.append(node if node and node.type == kind else None)
        socket = found[-1].inputs["Vector"] if found[-1] else socket
    return found[0], found[1], socket.links[0].from_socket if socket.is_linked else None


def _own_chain(lookup: Any) -> tuple[Any, Any]:
    """Those two nodes, made anew the first time, since other images may share the material's."""
    move, turn, source = _chain(lookup)
    if not (move and move.label == _OWN):
        tree = lookup.id_data
        source = source or tree.nodes.new("ShaderNodeTexCoord").outputs["UV"]
        turn, move = map(tree.nodes.new, ("ShaderNodeVectorRotate", "ShaderNodeMapping"))
        turn.rotation_type, move.label = "Z_AXIS", _OWN
        turn.inputs["Center"].default_value = _CENTRE
        for node in (turn, move, lookup):
            tree.links.new(source, node.inputs["Vector"])
            source = node.outputs[0]
    return move, turn
