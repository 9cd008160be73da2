"""Seeded random skinned meshes, and Blender's own vertices for them."""

import bpy
import numpy as np

import build


def limbs(rng, name="Rig", count=6, scales=(0.6, 1.5)):
    """An armature whose bones are all keyed to move, turn and stretch."""
    bones = {}
    for index in range(count):
        head = rng.uniform(-1, 1, 3)
        parent = f"B{rng.integers(index)}" if index else None
        bones[f"B{index}"] = head, head + rng.uniform(0.2, 0.6, 3), parent
    rig = build.armature(name, bones)
    for bone in rig.pose.bones:
        build.key(bone, "rotation_quaternion", {f: rng.normal(size=4) for f in (1, 6, 11)})
        build.key(bone, "location", {f: rng.uniform(-0.3, 0.3, 3) for f in (1, 11)})
        if scales and rng.random() < 0.5:
            build.key(bone, "scale", {f: rng.uniform(*scales, 3) for f in (1, 11)})
    return rig


def weigh(rng, obj, names):
    """Give each vertex up to six groups in any order, with weights that may be 0 or tiny."""
    groups = [obj.vertex_groups.new(name=str(name)) for name in rng.permutation(names)]
    for index in range(len(obj.data.vertices)):
        for place in rng.permutation(len(groups))[: rng.integers(7)]:
            weight = rng.choice([rng.random(), 1.0, 0.0, 1e-5], p=[0.8, 0.1, 0.05, 0.05])
            groups[place].add([index], weight, "REPLACE")


def add_shape_keys(rng, obj):
    blocks = [obj.shape_key_add(name="Basis")]
    for index in range(4):
        block = obj.shape_key_add(name=f"Key{index}", from_mix=False)
        for point in block.data:
            point.co = np.array(point.co) + rng.normal(0, 0.2, 3) * (rng.random() < 0.4)
        blocks.append(block)
        block.relative_key = blocks[rng.integers(len(blocks))]
        block.vertex_group = str(rng.choice(["", "", "Other", "Missing"]))
        block.slider_min, block.slider_max = -0.5, 1.5
        block.value, block.mute = rng.random(), bool(rng.random() < 0.2)
        if rng.random() < 0.6:
            build.key(block, "value", {frame: rng.uniform(-1, 2) for frame in (1, 11)})


def random_skin(rng, rig, name="Skin"):
    """A mesh on `rig`, with a random choice of the settings that our kernels follow."""
    obj = build.add(name, build.monkey_mesh().copy(), rig if rng.random() < 0.7 else None)
    obj.data.uv_layers.new()
    bones = [bone.name for bone in rig.pose.bones]
    weigh(rng, obj, [*bones, "Other"])
    if len(bones) > 2 and rng.random() < 0.3:
        rig.data.bones[str(rng.choice(bones))].use_deform = False
    if rng.random() < 0.6:
        obj.location, obj.rotation_euler = rng.uniform(-1, 1, (2, 3))
        obj.scale = rng.uniform(0.5, 2, 3) * rng.choice([1, 1, -1])
    if rng.random() < 0.3:
        build.key(obj, "location", {frame: rng.uniform(-1, 1, 3) for frame in (1, 11)})
    if (choice := rng.random()) < 0.4:
        add_shape_keys(rng, obj)
    elif choice < 0.6:
        obj.modifiers.new("Mirror", "MIRROR").use_axis = False, True, False
    modifier = obj.modifiers.new("Armature", "ARMATURE")
    modifier.object, modifier.use_deform_preserve_volume = rig, bool(rng.random() < 0.5)
    modifier.vertex_group = str(rng.choice(["", "", "Other", "Missing"]))
    modifier.invert_vertex_group = bool(rng.random() < 0.5)
    return obj


def evaluated(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
