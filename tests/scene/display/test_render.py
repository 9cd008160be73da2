"""A render of the display is a render of the user's scene at that frame."""

import os
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import build
import playgraph
from oracle import go_to, presented

SIZE = 160, 120
RED, GREEN, BLUE = (1, 0.1, 0.1, 1), (0.1, 1, 0.1, 1), (0.1, 0.2, 1, 1)


def material(name, kind=None, output=0, **settings):
    """Its colour comes from that output of a node of that kind."""
    made = bpy.data.materials.new(name)
    if made.node_tree is None:
        made.use_nodes = True
    colour = made.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    if isinstance(kind, tuple):
        colour.default_value = kind
    elif kind:
        node = made.node_tree.nodes.new(f"ShaderNode{kind}")
        for setting, value in settings.items():
            setattr(node, setting, value)
        made.node_tree.links.new(node.outputs[output], colour)
    return made


def monkey(*materials):
    """Unlike a cube, it shows when it is mirrored or turned."""
    mesh = build.monkey_mesh()
    for each in materials:
        mesh.materials.append(each)
    return mesh


def place(number, across=4):
    return (number % across - (across - 1) / 2) * 12 / across, 0, 3 - number // across * 12 / across


def shear_and_mirroring():
    mesh = monkey(material("Plain", RED))
    squashed = build.add("Squashed", None, scale=(0.5, 1, 1.3), location=place(0))
    build.key(build.add("Sheared", mesh, squashed), "rotation_euler", {1: (0, 0, 0), 9: (0, 1, 0)})
    build.add("Mirrored", mesh, location=place(1), scale=(-1, 1, 1), rotation_euler=(0, 0, 0.6))
    inverse = Matrix.Shear("XY", 4, (0.5, 0.2))
    mirror = build.add("Mirror", None, location=place(2), scale=(1, 1, -1))
    build.add("Both", mesh, mirror, matrix_parent_inverse=inverse)
    build.add("Text", bpy.data.curves.new("Text", "FONT"), squashed, rotation_euler=(1.5, 0.7, 0))


def modifiers():
    mesh = monkey()
    for number, kind in enumerate(("SUBSURF", "ARRAY", "WIREFRAME", "WAVE", "DECIMATE")):
        obj = build.add(kind, mesh, location=place(2 * number))
        modifier = obj.modifiers.new("Modifier", kind)
    modifier.ratio = 0.1
    cutter = build.cube("Cutter", location=place(3), scale=(0.4, 3, 0.4), hide_render=True)
    build.key(cutter, "rotation_euler", {1: (0, 0, 0), 9: (0, 1, 0)})
    build.cube("Cut", location=place(3)).modifiers.new("Cut", "BOOLEAN").object = cutter
    cutter.hide_set(True)


def object_linked_materials():
    mesh = monkey(material("Data", RED))
    for number, colour in enumerate((None, GREEN, BLUE, GREEN)):
        obj = build.add(f"Monkey {number}", mesh, location=place(number))
        if colour:
            obj.material_slots[0].link = "OBJECT"
            obj.active_material = bpy.data.materials.get(str(colour)) or material(
                str(colour), colour
            )
    fading = material("Fading", RED)
    colour = fading.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    build.key(colour, "default_value", {1: RED, 9: BLUE})
    build.add("Fading", monkey(fading), location=place(5))


def object_colours():
    mesh = monkey(material("By object", "ObjectInfo", "Color"))
    colours = np.random.default_rng(0).random((80, 3))  # More than get an instancer.
    for number, colour in enumerate(colours):
        build.add("Monkey", mesh, location=place(number, 10), scale=[0.4] * 3, color=(*colour, 1))
    build.key(bpy.data.objects["Monkey.003"], "color", {1: RED, 9: GREEN})


def what_materials_read_of_objects():
    tagged = monkey(material("Tag", "Attribute", attribute_type="OBJECT", attribute_name="tag"))
    indexed = monkey(material("Index", "ObjectInfo", "Object Index"))
    for number, colour in enumerate((RED, GREEN, BLUE)):
        build.add("Tagged", tagged, location=place(number))["tag"] = colour[:3]
        build.add("Indexed", indexed, location=place(4 + number), pass_index=number % 2)
    build.key(bpy.data.objects["Tagged"], '["tag"]', {1: RED[:3], 9: BLUE[:3]})
    for number, space in enumerate(("Generated", "Object")):
        mesh = monkey(material(space, "TexCoord", space))
        build.add(space, mesh, location=place(8 + number), rotation_euler=(0, 0.5, 0))


def random_colours():
    mesh = monkey(material("Random", "ObjectInfo", "Random"))
    for number in range(8):
        build.add("Mönkey", mesh, location=place(number))
    for name in ("Mönkey", "Mönkey.001"):
        bpy.data.objects[name].modifiers.new("Wave", "WAVE")
    bpy.data.objects["Mönkey"].name = "Wavy"
    bpy.data.objects["Mönkey.002"].name = "Still"


def ray_visibility():
    mesh = monkey()
    names = ("visible_camera", "visible_shadow", "is_holdout", "hide_render")
    for number, name in enumerate(names):
        build.add(name, mesh, location=place(number), **{name: not name.startswith("visible")})
    unrendered = build.collection("Unrendered", linked=True)
    unrendered.hide_render = True
    build.add("Unrendered", mesh, into=unrendered, location=place(5))
    build.add("Held out", mesh, into=build.collection("Mask", linked=True), location=place(6))
    bpy.context.view_layer.layer_collection.children["Mask"].holdout = True


def an_armature():
    rig = build.waving_rig(location=(-2, 0, -2))
    build.skin(build.add("Body", monkey(material("Skin", GREEN)), rig), rig, "Fore")
    build.on_bone(build.add("Hat", monkey(), rig, location=(0, 2, 0)), "Upper")
    lamp = build.add("Lamp", bpy.data.lights.new("Lamp", "POINT"), rig, location=(0, 0, 2))
    build.on_bone(lamp, "Fore").data.energy = 300


def characters(body, count, first=0, across=8):
    """Copies of a mesh object, each on an armature with a pose of its own."""
    random, model = np.random.default_rng(first), build.armature("Rig")
    for bone, start in (("Upper", 0), ("Fore", 200)):
        vertices = range(start, len(body.data.vertices))
        body.vertex_groups.new(name=bone).add(vertices, 0.5, "REPLACE")
    bodies = []
    for number in range(first, first + count):
        turn, size = random.uniform(-0.5, 0.5, 3), [random.uniform(0.4, 0.6)] * 3
        rig = build.add("Rig", model.data, location=place(number, across), scale=size)
        rig.rotation_euler = turn
        bpy.context.view_layer.update()
        bend = (1, *random.uniform(-0.4, 0.4, 3))
        build.key(rig.pose.bones["Fore"], "rotation_quaternion", {1: (1, 0, 0, 0), 9: bend})
        bodies.append(body.copy())
        bodies[-1].parent = bodies[-1].modifiers["Armature"].object = rig
        bpy.context.scene.collection.objects.link(bodies[-1])
    bpy.data.objects.remove(body)
    return bodies


def body_with(mesh, *modifiers):
    body = build.add("Body", mesh)
    for kind in modifiers or ("ARMATURE",):
        body.modifiers.new(kind.title(), kind)
    return body


def a_crowd():
    random, image = np.random.default_rng(1), bpy.data.images.new("Grid", 32, 32)
    image.generated_type = "COLOR_GRID"
    fading = material("Fading", RED)
    colour = fading.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    build.key(colour, "default_value", {1: RED, 9: BLUE})
    mesh = monkey(material("Textured", "TexImage", image=image), material("Paint", "VertexColor"))
    mesh.materials.append(fading)
    for name in ("Unused", "Used"):
        mesh.uv_layers.new(name=name).uv.foreach_set("vector", random.random(2 * len(mesh.loops)))
        paint = mesh.color_attributes.new(f"{name} paint", "BYTE_COLOR", "POINT")
        paint.data.foreach_set("color", random.random(4 * len(mesh.vertices)))
    mesh.uv_layers["Used"].active_render = True
    mesh.color_attributes.default_color_name = "Used paint"
    mesh.polygons.foreach_set("material_index", random.integers(0, 3, len(mesh.polygons)))
    mesh.polygons.foreach_set("use_smooth", random.random(len(mesh.polygons)) < 0.8)
    mesh.normals_split_custom_set_from_vertices(
        [(v.normal + v.co.yzx / 2)[:] for v in mesh.vertices]
    )
    body = body_with(mesh)
    build.shape_key(body, lambda co: (0, 0, co.x**2 / 3), {1: 0, 9: 1})
    bodies = characters(body, 27)
    bodies[0].parent.scale.x *= -1
    bodies[1].parent.scale.z *= 2
    build.key(bodies[2], "color", {1: RED, 9: BLUE})
    green = material("Own", GREEN)
    for shadowless, dual in zip(bodies[3:6], bodies[6:9], strict=True):
        shadowless.visible_shadow = False
        dual.modifiers["Armature"].use_deform_preserve_volume = True
        dual.material_slots[0].link = "OBJECT"
        dual.material_slots[0].material = green


def crowds_with_modifiers():
    smooth = body_with(monkey(material("By object", "ObjectInfo", "Color")), "ARMATURE", "SUBSURF")
    smooth.modifiers["Subsurf"].render_levels, smooth.color = 1, GREEN
    characters(smooth, 17)[-1].color = RED
    halved = body_with(monkey(material("Red", RED)), "MIRROR", "ARMATURE", "SOLIDIFY")
    halved.modifiers["Mirror"].use_axis = False, False, True
    halved.modifiers["Solidify"].thickness = -0.2
    halved.modifiers["Solidify"].vertex_group = "Fore"
    characters(halved, 16, 17)


def crowds_that_need_their_own_space():
    outputs = [("TexCoord", name) for name in ("Object", "Normal", "Generated")]
    for number, output in enumerate((*outputs, ("ObjectInfo", "Random"))):
        characters(body_with(monkey(material("Reader", *output))), 16, 16 * number, 11)
    normals = (mesh := monkey()).attributes.new("custom_normal", "FLOAT_VECTOR", "POINT")
    normals.data.foreach_set("vector", np.ravel([vertex.normal for vertex in mesh.vertices]))
    characters(body_with(mesh), 16, 64, 11)


def instances():
    mesh = monkey(material("By object", "ObjectInfo", "Color"))
    inner, outer = build.collection("Inner"), build.collection("Outer")
    member = build.add("Member", mesh, into=inner, color=RED, scale=[0.6] * 3)
    build.key(member, "rotation_euler", {1: (0, 0, 0), 9: (0, 0, 1)})
    build.add("Wavy", mesh, into=inner, location=(0, 0, -1.2), scale=[0.4] * 3)
    bpy.data.objects["Wavy"].modifiers.new("Wave", "WAVE")
    build.instance("Nested", inner, into=outer, color=BLUE, scale=(-1, 1, 1))
    build.instance("Plain", inner, location=place(0))
    build.instance("Green", outer, location=place(1), color=GREEN)
    build.instance("No shadow", inner, location=place(2), visible_shadow=False)
    build.instance("Unrendered", outer, location=place(3), hide_render=True)
    build.key(build.instance("Fading", outer, location=place(5)), "color", {1: RED, 9: BLUE})


def many_different_meshes():
    random, image = np.random.default_rng(1), bpy.data.images.new("Grid", 32, 32)
    image.generated_type = "COLOR_GRID"
    paints = [
        [material("Textured", "TexImage", image=image), material("Second", BLUE)],
        [material("Painted", "VertexColor")],
        [material("Noisy", "TexChecker")],
    ]
    for number in range(108):
        mesh = monkey(*paints[number % 3])
        mesh.transform(Matrix.Diagonal((*random.uniform(0.2, 0.4, 3), 1)))
        mesh.uv_layers.new().uv.foreach_set("vector", random.random(2 * len(mesh.loops)))
        mesh.polygons.foreach_set("material_index", random.integers(0, 2, len(mesh.polygons)))
        mesh.polygons.foreach_set("use_smooth", random.random(len(mesh.polygons)) < 0.5)
        paint = mesh.color_attributes.new("Paint", "BYTE_COLOR", "POINT")
        paint.data.foreach_set("color", np.tile((*random.random(3), 1), len(mesh.vertices)))
        mesh.color_attributes.default_color_name = "Paint"
        obj = build.add("Rock", mesh, location=place(number, 12), scale=(1 - number % 2 * 2, 1, 1))
    build.key(obj, "rotation_euler", {1: (0, 0, 0), 9: (0, 1, 0)})


def what_members_read_of_their_instancer():
    mesh = monkey(material("Tag", "Attribute", attribute_type="INSTANCER", attribute_name="tag"))
    build.add("Member", mesh, into=(kit := build.collection("Kit")))["tag"] = GREEN[:3]
    for number, colour in enumerate((RED, BLUE)):
        build.instance("Kit", kit, location=place(number))["tag"] = colour[:3]
    build.instance("Untagged", kit, location=place(2))


def light_linking():
    mesh, sun = monkey(), bpy.data.objects["Sun"]
    for number, kind in enumerate(("receiver_collection", "blocker_collection")):
        listed, inner = build.collection(kind), build.collection("Inner", linked=True)
        listed.objects.link(build.add("Listed", mesh, location=place(number)))
        build.add("Inside", mesh, into=inner, location=place(4 + number))
        listed.children.link(inner)
        setattr(sun.light_linking, kind, listed)
        for link in (*listed.collection_objects, *listed.collection_children):
            link.light_linking.link_state = "EXCLUDE"


def view_layer_and_colour_settings():
    build.add("Monkey", monkey(material("Red", RED)))
    layer, view = bpy.context.view_layer, bpy.context.scene.view_settings
    layer.material_override, layer.world_override = (
        material("Clay", BLUE),
        bpy.data.worlds.new("Sky"),
    )
    view.use_curve_mapping = True
    view.curve_mapping.curves[3].points.new(0.3, 0.6)
    view.curve_mapping.white_level = 1, 0.5, 1
    view.curve_mapping.update()


def background_scenes():
    near = bpy.context.scene.background_set = bpy.data.scenes.new("Near")
    far = near.background_set = bpy.data.scenes.new("Far")
    mesh = monkey(material("Plain", RED))
    turning = build.add("Turning", mesh, into=far.collection, location=place(0))
    build.key(turning, "rotation_euler", {1: (0, 0, 0), 9: (0, 1, 0)})
    lamp = bpy.data.lights.new("Lamp", "POINT")
    build.add("Lamp", lamp, into=near.collection, location=(2, 0, -2)).data.energy = 300
    for number, name in enumerate(("Unrendered", "Mask", "Excluded"), 1):
        near.collection.children.link(build.collection(name))
        build.add(name, mesh, into=bpy.data.collections[name], location=place(number))
    near.view_layers[0].update()
    layers = near.view_layers[0].layer_collection.children
    layers["Unrendered"].collection.hide_render = True
    layers["Mask"].holdout = layers["Excluded"].exclude = True


def instances_on_vertices_and_faces():
    mesh = monkey(material("By object", "ObjectInfo", "Color"))
    upright = {"rotation_euler": (np.pi / 2, 0, 0)}

    def field(number, kind, **values):
        values |= upright | {"location": place(number), "instance_type": kind}
        return build.add("Field", build.grid_mesh(2 if kind == "FACES" else 1), **values)

    def child(parent, data=mesh, **values):
        return build.add("Child", data, parent, location=(0, 0, 0.5), scale=[0.4] * 3, **values)

    build.key(child(field(0, "FACES", color=GREEN)), "rotation_euler", {1: (0, 0, 0), 9: (0, 0, 2)})
    child(field(1, "VERTS", show_instancer_for_render=False)).modifiers.new("Wave", "WAVE")
    build.key(child(child(field(2, "VERTS"))).parent.parent, "color", {1: RED, 9: BLUE})
    child(field(3, "VERTS", hide_render=True))
    child(field(4, "VERTS"), hide_render=True)
    child(field(5, "VERTS"), bpy.data.lights.new("Lamp", "POINT")).data.color = RED[:3]
    build.add("Member", mesh, into=(kit := build.collection("Kit")))
    child(field(6, "FACES"), None, instance_type="COLLECTION", instance_collection=kit)
    child(field(7, "FACES"), into=(unrendered := build.collection("Unrendered", linked=True)))
    unrendered.hide_render = True
    rig = build.waving_rig(scale=[0.2] * 3)
    rig.parent = field(9, "VERTS", use_instance_vertices_rotation=True)
    build.skin(build.add("Body", monkey(material("Skin", GREEN)), rig), rig, "Fore")


SCENES = (
    shear_and_mirroring, modifiers, object_linked_materials, object_colours,
    what_materials_read_of_objects, random_colours, ray_visibility, an_armature, instances,
    many_different_meshes, what_members_read_of_their_instancer, light_linking,
    view_layer_and_colour_settings, background_scenes, instances_on_vertices_and_faces,
    a_crowd, crowds_with_modifiers, crowds_that_need_their_own_space,
)  # fmt: skip


@pytest.fixture
def render(scene, tmp_path, request):
    """Sets the scene up with a camera, a sun and a wall to catch shadows."""
    build.camera(location=(0, -19, 0), rotation_euler=(np.pi / 2, 0, 0))
    sun = build.add("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(1.2, 0.4, 0))
    sun.data.energy, sun.data.angle = 3, 0
    build.cube("Wall", location=(0, 3, 0), scale=(20, 0.1, 20))
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.render.dither_intensity = 0
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 4, 0, False
    scene.view_settings.view_transform = "Standard"
    folder = Path(os.environ.get("PLAYGRAPH_SCREENSHOTS") or tmp_path)

    def render(which):
        side = "blender" if which == scene else "playgraph"
        which.render.filepath = str(folder / f"{request.node.name} {side}.png")
        bpy.ops.render.render(scene=which.name, write_still=True)
        image = bpy.data.images.load(which.render.filepath)
        pixels = np.array(image.pixels[:]).reshape(-1, 4)
        bpy.data.images.remove(image)
        return pixels

    return render


def differing(one, other):
    """How many pixels. A sample on an edge can fall on either side of it."""
    return int((np.abs(one - other).max(axis=1) > 0.02).sum())


@pytest.mark.parametrize("fill", SCENES, ids=lambda fill: fill.__name__)
def test_renders_match(scene, render, fill):
    empty = render(scene)
    fill()
    with playgraph.Game(scene) as game:
        presented(game)
        game.step(13)
        go_to(scene, game)
        expected = render(scene)
        assert differing(expected, empty) > 500
        assert differing(render(presented(game)), expected) <= 5


def test_a_bake_of_instances_on_vertices_and_faces_renders_alike(scene, render):
    instances_on_vertices_and_faces()
    with playgraph.Game(scene) as game:
        baked = game.bake(10)
        go_to(scene, game)
    baked.frame_set(scene.frame_current)
    assert differing(render(baked), render(scene)) <= 5


def test_what_was_destroyed_or_hidden_leaves_no_trace(scene, render):
    empty = render(scene)
    an_armature()
    build.add("Text", bpy.data.curves.new("Text", "FONT"), rotation_euler=(1.5, 0, 0))
    expected = render(scene)
    with playgraph.Game(scene) as game:
        game.step()
        copies = [game.spawn(name) for name in ("Rig", "Text")]
        presented(game)
        for name in ("Body", "Hat", "Lamp", "Text"):
            game.objects[name].visible = False
        for copy in copies:
            copy.destroy()
        assert differing(render(presented(game)), empty) == 0
        for name in ("Rig", "Text"):
            for obj in (copy := game.spawn(name), *copy.children):
                obj.visible = True
        assert differing(render(presented(game)), expected) <= 5
