"""A material, whose values are those of its nodes."""

from typing import Any

from mathutils import Color

from ...core.checks import checked_number, checked_vector
from ...scene.copies.play_copies import original_of, plain
from ...scene.display.materials import nodes_of
from .inert import inert
from .lists import EXP_ListValue
from .scene_adapter import SceneAdapter
from .texture import BL_Texture


class _Input:
    """A value by its name in a converted material, and else in a Principled BSDF."""

    def __init__(self, converted: str, principled: str, default: Any) -> None:
        self._converted, self._principled, self._default = converted, principled, default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, material: Any, owner: type) -> Any:
        if material is None:
            return self
        socket = self._socket(material._current())
        value = socket.default_value if socket else material._unshown.get(self._name, self._default)
        return Color(value[:3]) if isinstance(self._default, tuple) else value

    def __set__(self, material: Any, value: Any) -> None:
        if isinstance(self._default, tuple):
            value = (*checked_vector(material.name, self._name, value, 3), 1.0)
        else:
            value = checked_number(material.name, self._name, value)
        adapter = material._adapter
        if self._socket(material._current()):
            socket = self._socket(adapter.runtime.edits.materials.of(material._block, True))
            socket.default_value = (
                value[: len(socket.default_value)] if _is_array(socket) else value
            )
        else:
            material._unshown[self._name] = value
            why = f'"{material.name[2:]}" has no node input for it, so the value is only kept'
            adapter.level.session.warn(f"KX_BlenderMaterial.{self._name}", why)

    def _socket(self, block: Any) -> Any:
        tree = block and plain(block).node_tree
        for node in tree.nodes if tree else ():
            if node.name == self._converted and node.type in ("RGB", "VALUE"):
                return node.outputs[0]
        names = {"GROUP": self._converted, "BSDF_PRINCIPLED": self._principled}
        found = (
            e.inputs.get(names[e.type]) for e in (tree.nodes if tree else ()) if e.type in names
        )
        return next((each for each in found if each and not each.is_linked), None)


class KX_BlenderMaterial:
    """A material. Its name starts with "MA", as in BGE."""

    name: str
    diffuseColor = _Input("Color", "Base Color", (0.8, 0.8, 0.8))
    specularColor = _Input("Specular Color", "Specular Tint", (1.0, 1.0, 1.0))
    alpha, emit = _Input("Alpha", "Alpha", 1.0), _Input("Emit", "Emission Strength", 0.0)
    diffuseIntensity, ambient = _Input("Intensity", "", 0.8), _Input("Ambient", "", 1.0)
    specularIntensity = _Input("Specular", "Specular IOR Level", 0.0)
    hardness, specularAlpha = _Input("Hardness", "", 50), _Input("Specular Alpha", "", 1.0)

    def __init__(self, adapter: SceneAdapter, block: Any) -> None:
        self._adapter, self._block = adapter, original_of(block)
        self.name = f"MA{block.name if block else ''}"
        self._unshown = adapter.runtime.edits.unshown_values[self.name]

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, KX_BlenderMaterial) and other._block == self._block

    def __hash__(self) -> int:
        return len(self.name)  # The same in every process, for replays.

    @property
    def textures(self) -> list[Any]:
        nodes = nodes_of(self._block) if self._block else ()
        images = (node.image for node in nodes if node.type == "TEX_IMAGE" and node.image)
        return EXP_ListValue(
            BL_Texture(self._adapter, self._block, each) for each in dict.fromkeys(images)
        )

    @property
    def shader(self) -> Any:
        return self.getShader()

    @property
    def blending(self) -> Any:
        return self._unshown.get("blending", (0, 0))

    @blending.setter
    def blending(self, functions: Any) -> None:
        self.setBlending(*functions)

    def getShader(self) -> Any:
        return inert(self._adapter.level.session, "KX_BlenderMaterial.getShader")

    def getTextureBindcode(self, textureslot: int) -> int:
        return inert(self._adapter.level.session, "KX_BlenderMaterial.getTextureBindcode")

    def setBlending(self, src: int, dest: int) -> None:
        self._unshown["blending"] = src, dest
        inert(self._adapter.level.session, "KX_BlenderMaterial.setBlending")

    def _current(self) -> Any:
        materials = self._adapter.open_runtime().edits.materials
        return self._block and (materials.shown_for(self._block) or self._block)


def block_of(material: KX_BlenderMaterial) -> Any:
    return material._block


def _is_array(socket: Any) -> bool:
    return hasattr(socket.default_value, "__len__")
