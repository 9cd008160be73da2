"""How the old engine drew the faces of a material: turned to the camera, or as bitmap text."""

from typing import Any

from ..convert.bitmap_font import BitmapFont, font_node
from ..convert.report import Report

HALO, BILLBOARD, SHADOW = 512, 1024, 2048
_BY_FACE_FLAG = {256: HALO, 4096: BILLBOARD, 8192: SHADOW}
_TEXT_FACE = 16384


def of_face_flags(flags: int) -> dict[str, Any]:
    """What a material takes from the switches that each face had until 2.60."""
    orientation = next((each for bit, each in _BY_FACE_FLAG.items() if flags & bit), 0)
    return {"orientation": orientation, "is_text": bool(flags & _TEXT_FACE)}


def store_faces(material: Any, orientation: int, is_text: bool, report: Report) -> None:
    """Call it once the material has its nodes."""
    if orientation & (HALO | BILLBOARD):
        material.playgraph.orientation = "HALO" if orientation & HALO else "BILLBOARD"
    elif orientation & SHADOW:
        problem = "its Shadow faces are not tilted to the ground below them"
        report.add(material, problem, "Align their object to a ray's normal")
    if is_text:
        material.playgraph.is_text = True
        node = font_node(material)
        if node and node.image.depth < 32 and BitmapFont(node.image).glyphs:
            _take_alpha_from_brightness(node)


def _take_alpha_from_brightness(image_node: Any) -> None:
    """A font with no alpha was as opaque as its brightest channel, in sRGB."""
    tree, alpha = image_node.id_data, image_node.outputs["Alpha"]
    parts, curve = tree.nodes.new("ShaderNodeSeparateColor"), tree.nodes.new("ShaderNodeMath")
    parts.mode, curve.operation, curve.inputs[1].default_value = "HSV", "POWER", 1 / 2.2
    parts.location = curve.location = image_node.location.x, image_node.location.y - 320
    curve.location.x += 180
    tree.links.new(image_node.outputs["Color"], parts.inputs[0])
    tree.links.new(parts.outputs[2], curve.inputs[0])
    for socket in [link.to_socket for link in alpha.links]:
        tree.links.new(curve.outputs[0], socket)
