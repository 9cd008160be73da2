"""A scene with a Python driver in every kind of place."""

import bpy

import build
from playgraph.runtime.blend.convert.drivers import all_blocks
from playgraph.runtime.blend.convert.parts import animated_parts


def drive_everything(scene, expression, folder):
    """The expression may use `n`, which is 9. Nothing is evaluated once the drivers are made."""
    scene["n"], scene["level"] = 9, 0.0
    scene.render.resolution_x = scene.render.resolution_y = 8
    scene.render.engine = "CYCLES"
    build.camera(location=(0, 0, 20))
    rig, body = build.armature("Rig"), build.cube("Body", location=(0, 9, 0))
    bpy.context.view_layer.objects.active = body
    bpy.ops.rigidbody.object_add()
    build.constrain(body, "LIMIT_LOCATION")
    mover, keyed, blob = build.cube("Mover"), build.add("Keyed"), build.cube("Blob")
    build.key(keyed, "location", {1: (0, 0, 0), 25: (6, 0, 0)})
    build.drive(build.add("Simple"), "location", 0, "frame + x", x=(mover, "location.x"))
    build.drive(build.add("Reader"), "location", 0, "x", x=(scene, '["level"]'))
    build.cube("Bevelled", mover).modifiers.new("Bevel", "BEVEL")
    build.on_bone(build.cube("Rider", rig), rig.pose.bones[0].name)
    build.on_vertices(build.add("Pin", parent=blob), 0)
    blob.shape_key_add()
    key = blob.shape_key_add()
    key.data[0].co.x += 1

    tree = bpy.data.node_groups.new("Grow", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    cube = tree.nodes.new("GeometryNodeMeshCube")
    tree.links.new(cube.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    build.cube("Grown").modifiers.new("Nodes", "NODES").node_group = tree
    paint = bpy.data.materials.new("Paint")
    scene.world = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        paint.use_nodes = scene.world.use_nodes = True
    for each in (blob, mover, bpy.data.objects["Bevelled"], bpy.data.objects["Grown"]):
        each.data.materials.append(paint)
    lamp = build.add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    label = build.add("Label", bpy.data.curves.new("Label", "FONT"))
    kit = build.collection("Kit")
    member = build.cube("Member", into=kit)
    build.instance("Holder", kit)
    template = build.cube("Template", hide_viewport=True)
    build.constrain(template, "COPY_SCALE", target=mover)

    def drive(holder, name, index=-1):
        build.drive(holder, name, index, expression, n=(scene, '["n"]'))

    far = _link_driven_data(scene, expression, folder / "lent.blend")
    scene.background_set = backdrop = bpy.data.scenes.new("Backdrop")
    backdrop["level"], backdrop.background_set = 0.0, far
    hill = build.cube("Hill", into=backdrop.collection)
    build.drive(build.add("Surveyor"), "location", 0, "x", x=(backdrop, '["level"]'))
    bumps, cage = bpy.data.textures.new("Bumps", "CLOUDS"), bpy.data.lattices.new("Cage")
    blob.modifiers.new("Displace", "DISPLACE").texture = bumps
    blob.modifiers.new("Lattice", "LATTICE").object = holder = build.add("Cage", cage)
    holder.shape_key_add()
    drive(holder.shape_key_add(), "value")
    drive(bumps, "noise_scale")
    drive(blob.modifiers["Displace"], "strength")
    drive(body.constraints[0], "influence")
    drive(rig.data.bones[0], "bbone_x")
    drive(hill, "location", 0)
    drive(backdrop, '["level"]')
    for obj in (mover, keyed, body, member, template):
        drive(obj, "location", 0)
    drive(body, "hide_viewport")
    drive(rig.pose.bones[0], "location", 0)
    drive(key, "value")
    drive(cube.inputs["Size"], "default_value", 0)
    drive(paint, "roughness")
    drive(paint.node_tree.nodes["Principled BSDF"].inputs["Metallic"], "default_value")
    drive(scene.world.node_tree.nodes["Background"].inputs[1], "default_value")
    drive(lamp.data, "energy")
    drive(label.data, "size")
    drive(scene.camera.data, "lens")
    drive(scene, '["level"]')


def _link_driven_data(scene, expression, file):
    """An object, an override, a background scene, and what only those use."""
    lent, prop = build.cube("Lent"), build.cube("Prop")
    (far := bpy.data.scenes.new("Far")).collection.objects.link(prop)
    lent["n"] = 9
    lent.data = lent.data.copy()
    lent.shape_key_add()
    lent.data.materials.append(rust := bpy.data.materials.new("Rust"))
    outer, inner = (bpy.data.node_groups.new(each, "GeometryNodeTree") for each in ("Out", "In"))
    for tree in (outer, inner):
        tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    cube, group = inner.nodes.new("GeometryNodeMeshCube"), outer.nodes.new("GeometryNodeGroup")
    group.node_tree = inner
    for tree, node in (inner, cube), (outer, group):
        tree.links.new(node.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    lent.modifiers.new("Nodes", "NODES").node_group = outer
    for driven in (
        (lent, "location", 0),
        (prop, "location", 1),
        (lent.shape_key_add(), "value", -1),
        (rust, "metallic", -1),
        (cube.inputs["Size"], "default_value", 1),
    ):
        build.drive(*driven, expression, n=(lent, '["n"]'))
    bpy.data.libraries.write(str(file), {lent, far})
    bpy.data.batch_remove([lent.data, lent, prop, far, rust, outer, inner])
    with bpy.data.libraries.load(str(file), link=True) as (_, wanted):
        wanted.objects, wanted.scenes = ["Lent", "Prop"], ["Far"]
    scene.collection.objects.link(wanted.objects[0])
    scene.collection.objects.link(wanted.objects[1].override_create())
    return wanted.scenes[0]


def all_drivers():
    return [
        (block.name, curve.data_path, curve.driver.expression, curve.mute)
        for block in all_blocks()
        for part in animated_parts(block).values()
        for curve in part.animation_data.drivers
        if "playgraph_temporary" not in block
    ]
