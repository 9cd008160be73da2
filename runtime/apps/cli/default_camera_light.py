"""A camera and a light, for the screenshot of a game that has none."""

import math
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Vector

from ...blend.legacy.looks.graph import Graph
from ...scene.display.materials import nodes_of
from ...session.bake.worlds import plain_channels

_VIEW = math.radians(64), 0.0, math.radians(47)  # As in Blender's startup scene.
_MARGIN = 1.15
_SUN_ROTATION = -0.5, 0.4, 0.0  # From the camera's direction, so that shapes have shading.
_SUN_STRENGTH = 3.0
_STUDIO, _BACKDROP = "forest.exr", 0.05  # Those of a new 3D view.
_DIM = 0.1  # Blender's default world gives half of this, which shows next to nothing.


def add_camera(scene: Any) -> None:
    """Add a camera that sees the bounds of all that is drawn."""
    layer, corners = scene.view_layers[0], []
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    for each in layer.depsgraph.object_instances:
        if (box := np.array(each.object.bound_box)).any() and not each.object.hide_render:
            matrix = np.array(each.matrix_world)
            corners.append(box @ matrix[:3, :3].T + matrix[:3, 3])
    points = np.concatenate(corners or [np.zeros((1, 3))])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2.0
    radius = _MARGIN * float(np.linalg.norm(points - middle, axis=1).max()) or 1.0
    render, data = scene.render, bpy.data.cameras.new("Camera")
    sides = render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y
    distance = radius / math.sin(math.atan(math.tan(data.angle / 2.0) * min(sides) / max(sides)))
    data.clip_start, data.clip_end = (distance - radius) / 2.0, 2.0 * (distance + radius)
    camera = scene.camera = _add(scene, data)
    camera.rotation_euler = _VIEW
    camera.location = Vector(middle) + Euler(_VIEW).to_matrix() @ Vector((0.0, 0.0, distance))


def is_dark(scene: Any) -> bool:
    """Whether it has no lamp, nothing that glows, and no world to speak of."""
    shown = [obj for obj in scene.objects if not obj.hide_render]
    materials = {slot.material for obj in shown for slot in obj.material_slots} - {None}
    return not (
        scene.render.engine == "BLENDER_WORKBENCH"
        or any(obj.type == "LIGHT" for obj in shown)
        or any(_glows(node) for material in materials for node in nodes_of(material))
        or (scene.world and _brightness(scene.world) > _DIM)
    )


def add_light(scene: Any) -> None:
    data: Any = bpy.data.lights.new("Sun", "SUN")
    data.energy, sun = _SUN_STRENGTH, _add(scene, data)
    sun.parent, sun.rotation_euler = scene.camera, _SUN_ROTATION


def light_as_preview(scene: Any) -> None:
    """Light it as Material Preview does: by a studio's image, which the camera does not see."""
    studios = bpy.context.preferences.studio_lights  # type: ignore[union-attr]
    if (studio := studios.get(_STUDIO)) is None:
        return
    for obj in scene.objects:
        if obj.type == "LIGHT":
            obj.animation_data_clear()
            obj.hide_render = True
    scene.world = bpy.data.worlds.new("Studio")
    graph = Graph.of(scene.world, is_linked=False)
    around = graph.node("TexEnvironment", image=bpy.data.images.load(studio.path))[0]
    color = graph.mix("MIX", graph.node("LightPath")["Is Camera Ray"], around, _BACKDROP)
    graph.finish(graph.new("OutputWorld", {0: graph.node("Background", {0: color})[0]}))


def _add(scene: Any, data: Any) -> Any:
    obj = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(obj)
    return obj


def _brightness(world: Any) -> float:
    if not world.node_tree:
        return float(max(world.color))
    if not (channels := plain_channels(world)):
        return math.inf
    *colour, strength = (each.read(each.holder(world.node_tree)) for each in channels)
    return float(max(colour) * strength)


def _glows(node: Any) -> bool:
    if node.type != "BSDF_PRINCIPLED":
        return bool(node.type == "EMISSION")
    colour, strength = node.inputs["Emission Color"], node.inputs["Emission Strength"]
    has_colour = colour.is_linked or any(colour.default_value[:3])
    return bool(has_colour and (strength.is_linked or strength.default_value))
