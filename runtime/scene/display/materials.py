"""What a material reads of the object that uses it."""

from typing import Any, NamedTuple

import bpy

from ...blend.settings.properties import WORLD_PREFIX
from ..copies.play_copies import plain

_OWN_COORDINATES = ("TEX_IMAGE", "TEX_COORD")
_BY_TEXTURE_SPACE = ("Generated", "Tangent")
_OBJECT_NODES = (
    "VECT_TRANSFORM", "AMBIENT_OCCLUSION", "BEVEL", "MATERIAL_RAYCAST", "BSDF_GLASS",
    "BSDF_REFRACTION", "BSDF_TRANSLUCENT", "SUBSURFACE_SCATTERING",
)  # fmt: skip
# By type of node. EEVEE takes the thickness of what light passes through from the object's bounds.
_OBJECT_SOCKETS = {
    "TEX_COORD": ("Object", "Normal"),
    "OBJECT_INFO": ("Location",),
    "NEW_GEOMETRY": ("Random Per Island", "Pointiness"),
    "OUTPUT_MATERIAL": ("Volume", "Displacement", "Thickness"),
    "BSDF_PRINCIPLED": ("Subsurface Weight", "Transmission Weight"),
}


class Reads(NamedTuple):
    """What some materials' nodes read, beyond the mesh's own attributes."""

    properties: bool = False  # The object's, by an Attribute node.
    instancer_properties: frozenset[str] = frozenset()  # Those that its instancer may supply.
    texture_space: bool = False  # The mesh's, from which Generated coordinates come.
    frame: bool = False
    random: bool = False  # Object Info's.
    random_in_group: bool = False
    object_space: bool = False  # Where it is, or where it ends and the next one begins.


class Materials:
    """A cache of `Reads`, by an object's materials."""

    def __init__(self) -> None:
        self._known: dict[Any, Reads] = {}

    def reads(self, materials: tuple[Any, ...]) -> Reads:
        if materials not in self._known:
            nodes = [node for each in materials if each for node in nodes_of(each)]
            attributes = [node for node in nodes if node.type == "ATTRIBUTE"]
            kinds = {node.attribute_type for node in attributes}
            infos = (node for node in nodes if node.type == "OBJECT_INFO")
            randoms = [node for node in infos if node.outputs["Random"].is_linked]
            self._known[materials] = Reads(
                not kinds.isdisjoint(("OBJECT", "INSTANCER")),
                frozenset(a.attribute_name for a in attributes if a.attribute_type == "INSTANCER"),
                any(map(_reads_texture_space, nodes)),
                any(map(_reads_scene, attributes)),
                bool(randoms),
                any(not node.id_data.is_embedded_data for node in randoms),
                any(map(_reads_object_space, nodes)) or any(map(_is_sorted, materials)),
            )
        return self._known[materials]


def materials_of(obj: Any, mesh: Any = None) -> tuple[Any, ...]:
    """An object's materials, or those that it would have with `mesh` in place of its own."""
    slots = obj.material_slots
    if not isinstance(mesh, bpy.types.Mesh):
        return tuple(slot.material for slot in slots)
    own = {index: slot.material for index, slot in enumerate(slots) if slot.link == "OBJECT"}
    return tuple(own.get(index, material) for index, material in enumerate(plain(mesh).materials))


def nodes_of(owner: Any) -> list[Any]:
    """The nodes of a material or world, with those of its groups at any depth."""
    trees = [tree] if (tree := plain(owner).node_tree) else []
    for tree in trees:
        inner = {getattr(node, "node_tree", None) for node in tree.nodes}
        trees += [plain(each) for each in inner if each and each not in trees]
    return [node for tree in trees for node in tree.nodes]


def _reads_scene(attribute: Any) -> bool:
    """An old game's mist and ambient light are written by the game, whatever the frame."""
    is_ours = attribute.attribute_name.startswith(WORLD_PREFIX)
    return bool(attribute.attribute_type == "VIEW_LAYER" and not is_ours)


def _reads_texture_space(node: Any) -> bool:
    if node.type in ("TANGENT", "ATTRIBUTE", "SCRIPT"):
        return True
    if node.type.startswith("TEX_") and node.type not in _OWN_COORDINATES:
        return "Vector" not in node.inputs or not node.inputs["Vector"].is_linked
    return any(each.is_linked and each.name in _BY_TEXTURE_SPACE for each in node.outputs) or any(
        each.name in ("Anisotropic", "Anisotropy") and (each.is_linked or each.default_value)
        for each in node.inputs
    )


def _reads_object_space(node: Any) -> bool:
    if node.type in _OBJECT_NODES or (node.type == "NORMAL_MAP" and "OBJECT" in node.space):
        return True
    names = _OBJECT_SOCKETS.get(node.type, ())
    return any(
        each.is_linked or (node.type == "BSDF_PRINCIPLED" and each.default_value)
        for each in ((*node.inputs, *node.outputs) if names else ())
        if each.name in names
    )


def _is_sorted(material: Any) -> bool:
    """Whether the viewport draws its objects from back to front."""
    return getattr(plain(material), "surface_render_method", "") == "BLENDED"
