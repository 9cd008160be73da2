"""Backface culling for Cycles, which draws both sides of every face."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy

# Of faces in one plane, a ray meets only one. So each is moved forwards, by up to twice this.
_LIFT = 2e-4


@contextlib.contextmanager
def back_faces_culled(scene: Any) -> Iterator[None]:
    """Within the block, one-sided materials are transparent from behind."""
    culled: list[Any] = [e for e in bpy.data.materials if e.use_backface_culling and e.node_tree]
    with contextlib.ExitStack() as undo:
        for material in culled if scene.render.engine == "CYCLES" else ():
            tree = material.node_tree
            output = tree.get_output_node("CYCLES")
            if not (output and output.inputs[0].is_linked):
                continue
            shader = output.inputs[0].links[0].from_socket
            undo.callback(tree.links.new, shader, output.inputs[0])
            kinds = "NewGeometry", "BsdfTransparent", "MixShader"
            geometry, clear, mix = nodes = [tree.nodes.new(f"ShaderNode{each}") for each in kinds]
            for node in nodes:
                undo.callback(tree.nodes.remove, node)
            sources = geometry.outputs["Backfacing"], shader, clear.outputs[0]
            for source, socket in zip(sources, mix.inputs, strict=True):
                tree.links.new(source, socket)
            tree.links.new(mix.outputs[0], output.inputs[0])
            if not output.inputs["Displacement"].is_linked:
                undo.callback(
                    setattr, material, "displacement_method", material.displacement_method
                )
                undo.callback(tree.nodes.remove, lift := tree.nodes.new("ShaderNodeDisplacement"))
                material.displacement_method, lift.space = "DISPLACEMENT", "WORLD"
                undo.callback(tree.nodes.remove, info := tree.nodes.new("ShaderNodeObjectInfo"))
                lift.inputs["Midlevel"].default_value, lift.inputs["Scale"].default_value = (
                    -1,
                    _LIFT,
                )
                tree.links.new(info.outputs["Random"], lift.inputs["Height"])
                tree.links.new(lift.outputs[0], output.inputs["Displacement"])
        yield
