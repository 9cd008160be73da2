"""The few shapes that the demos are made of."""

import math
from typing import Any

import bpy
import bmesh

from ...blend.versions import action_curves

LOOP = 96  # Frames.


class Builder:
    def __init__(self, scene: Any, colours: dict[str, Any], frames: int = LOOP) -> None:
        self.scene, scene.frame_start, scene.frame_end = scene, 1, frames
        self.materials = {name: _material(name, colour) for name, colour in colours.items()}

    def add(self, name: str, data: Any, location: Any, parent: Any = None) -> Any:
        obj = bpy.data.objects.new(name, data)
        obj.location, obj.parent = location, parent
        self.scene.collection.objects.link(obj)
        return obj

    def mesh(self, name: str, colour: str, location: Any, parent: Any, fill: Any) -> Any:
        editable, mesh = bmesh.new(), bpy.data.meshes.new(name)
        fill(editable)
        editable.to_mesh(mesh)
        editable.free()
        mesh.materials.append(self.materials[colour])
        return self.add(name, mesh, location, parent)

    def box(self, name: str, half: Any, colour: str, location: Any, parent: Any = None) -> Any:
        def fill(mesh: Any) -> None:
            bmesh.ops.scale(mesh, vec=half, verts=bmesh.ops.create_cube(mesh, size=2.0)["verts"])

        return self.mesh(name, colour, location, parent, fill)

    def ball(self, name: str, colour: str, location: Any, parent: Any) -> Any:
        def fill(mesh: Any) -> None:
            bmesh.ops.create_icosphere(mesh, subdivisions=3, radius=0.4)

        return self.mesh(name, colour, location, parent, fill)

    def text(self, name: str, body: str, colour: str, location: Any, parent: Any = None) -> Any:
        text: Any = bpy.data.curves.new(name, "FONT")
        text.body, text.align_x = body, "CENTER"
        text.materials.append(self.materials[colour])
        return self.add(name, text, location, parent)

    def camera(self, location: Any, tilt: float, lens: float, parent: Any = None) -> Any:
        """Add the scene's camera. `tilt` is in degrees from straight down."""
        camera = self.add("Camera", bpy.data.cameras.new("Camera"), location, parent)
        self.scene.camera = camera
        camera.rotation_euler.x, camera.data.lens = math.radians(tilt), lens
        return camera

    def finish(self) -> None:
        """Add the sun, and go to the first frame."""
        sun = self.add("Sun", bpy.data.lights.new("Sun", "SUN"), (0, 8, 14))
        sun.rotation_euler, sun.data.energy = (0.7, 0.3, 0.0), 3.0
        self.scene.frame_set(1)


def loop(
    holder: Any,
    name: str,
    index: int,
    values: tuple[float, ...],
    interpolation: str = "BEZIER",
    frames: int = LOOP,
) -> None:
    """Key the values at even steps, and repeat them: in play the timeline does not wrap."""
    for step, value in enumerate(values):
        if index < 0:
            setattr(holder, name, value)
        else:
            getattr(holder, name)[index] = value
        holder.keyframe_insert(name, index=index, frame=1 + step * frames / (len(values) - 1))
    data = holder.id_data.animation_data
    for curve in action_curves(data.action, data):
        if not curve.modifiers:
            curve.modifiers.new("CYCLES")
            for key in curve.keyframe_points:
                key.interpolation = interpolation


def _material(name: str, colour: tuple[float, float, float]) -> Any:
    material: Any = bpy.data.materials.new(name.title())
    material.diffuse_color = (*colour, 1.0)
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = material.diffuse_color
    return material
