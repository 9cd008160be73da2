"""Backface culling for Cycles, which draws both sides of every face."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy


@contextlib.contextmanager
def back_faces_culled(scene: Any) -> Iterator[None]:
    """Within the block, one-sided materials are transparent from behind."""
    culled = (each for each in bpy.data.materials if each.use_backface_culling and each.node_tree)
    trees: list[Any] = [each.node_tree for each in culled if scene.render.engine == "CYCLES"]
    with contextlib.ExitStack() as undo:
        for tree in trees:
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
        yield
