"""A change through `blenderObject` shows as it would in Blender, and leaves the user's data be."""

import bpy
import bmesh
import numpy as np
import pytest
from mathutils import Matrix

import build
import reshaped
from oracle import assert_close, go_to, presented, user_data
from playgraph.runtime.blend.versions import set_node_input
from playgraph.runtime.core.errors import InvalidValueError
from playgraph.runtime.session.bake.baker import Baker
from playgraph.runtime.session.bake.scene import remove_new_blocks
from reshaped import base_colour

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def colour_of(material):
    socket = base_colour(material)
    if socket.is_linked:
        socket = socket.links[0].from_node.node_tree.nodes["RGB"].outputs[0]
    return np.round(socket.default_value[:], 3).tolist()


def picture(scene):
    """All that Blender would draw, in a form that does not depend on which objects draw it."""
    scene.view_layers[0].update()
    found = []
    for each in scene.view_layers[0].depsgraph.object_instances:
        obj, matrix = each.object, np.array(each.matrix_world)
        if obj.type == "MESH" and len(obj.data.vertices) and any(each.matrix_world.to_scale()):
            points = np.array([vertex.co for vertex in obj.data.vertices])
            points = (points @ matrix[:3, :3].T + matrix[:3, 3]).round(3) + 0.0
            materials = [slot.material for slot in obj.material_slots] or obj.data.materials
            colours = [colour_of(material) for material in materials if material]
            tint = (each.parent or obj).color[:]
            found.append((points.tolist(), colours, tint, obj.get("glow")))
        elif obj.type == "LIGHT":
            found.append((obj.data.type, obj.data.energy, obj.data.color[:]))
        elif obj.type == "CAMERA":
            found.append((obj.data.lens, obj.data.dof.use_dof))
    return sorted(map(repr, found))


def painted_cube(name, colour=RED, **values):
    return build.add(name, reshaped.painted(name, build.cube_mesh(), colour), **values)


def shared_materials():
    material = painted_cube("A").active_material
    for number in range(40):  # Enough to be packed.
        build.cube(f"Cube {number}", location=(3 * number, 5, 0)).data.materials.append(material)
    skin = build.skin(build.cube("Skin"), build.armature("Rig"), "Fore")
    skin.data.materials.append(material)
    for _ in range(2):  # Enough for a crowd.
        bpy.context.scene.collection.objects.link(skin.copy())
    reshaped.text("Label").data.materials.append(material)
    painted_cube("Other", BLUE, location=(0, -5, 0))

    def edit(get):
        base_colour(get("A").material_slots[material.name].material).default_value[1] = 0.5

    return edit


def animated_material():
    material = painted_cube("A").active_material
    build.key(material, "roughness", {1: 0.0, 11: 1.0})
    fading = base_colour(painted_cube("B").active_material)
    build.key(fading, "default_value", {1: (0,) * 4, 9: (1,) * 4})

    def edit(get):
        base_colour(get("A").active_material).default_value = (*GREEN, 1)
        get("B").data.materials[0].node_tree.nodes["Principled BSDF"].mute = False
        get("B").data.vertices[0].co.x -= 1

    return edit


def shared_node_group():
    group = bpy.data.node_groups.new("Tint", "ShaderNodeTree")
    group.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
    group.nodes.new("ShaderNodeRGB").name = "RGB"
    for at, name in enumerate("AB"):
        material = painted_cube(name, location=(3 * at, 0, 0)).active_material
        (node := material.node_tree.nodes.new("ShaderNodeGroup")).node_tree = group
        material.node_tree.links.new(node.outputs[0], base_colour(material))

    def edit(get):
        tree = get("A").active_material.node_tree.nodes["Group"].node_tree
        tree.nodes["RGB"].outputs[0].default_value = (*GREEN, 1)

    return edit


def assigned_materials():
    build.add("Twin", painted_cube("A").data, location=(3, 0, 0))
    build.add("Own", painted_cube("B").data, location=(0, 3, 0))
    blue = reshaped.paint(BLUE)

    def edit(get):
        get("A").material_slots[0].material = blue
        slot = get("Own").material_slots[0]
        copy = slot.material.copy()
        slot.link, slot.material = "OBJECT", copy
        base_colour(copy).default_value = (*GREEN, 1)

    return edit


def modifiers():
    tree = bpy.data.node_groups.new("Lift", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    offset = tree.interface.new_socket("Offset", socket_type="NodeSocketVector").identifier
    kinds = "NodeGroupInput", "GeometryNodeTransform", "NodeGroupOutput"
    start, move, end = map(tree.nodes.new, kinds)
    tree.links.new(start.outputs[0], move.inputs["Geometry"])
    tree.links.new(start.outputs[1], move.inputs["Translation"])
    tree.links.new(move.outputs[0], end.inputs[0])
    for at, name in enumerate("AB"):
        build.cube(name, location=(3 * at, 0, 0)).modifiers.new("Lift", "NODES").node_group = tree
    build.cube("C", location=(0, 5, 0)), build.add("Mirror", location=(0, 8, 0))

    def edit(get):
        set_node_input(get("A").modifiers["Lift"], offset, (0.0, 0.0, 4.0))
        get("A").update_tag()
        get("A").modifiers["Lift"].node_group.nodes[move.name].inputs["Scale"].default_value[0] = 2
        mirror = get("C").modifiers.new("Mirror", "MIRROR")
        mirror.use_axis, mirror.mirror_object = (False, True, False), get("Mirror")

    return edit


def texts():
    reshaped.text("A"), reshaped.text("B", location=(0, 3, 0))
    font = next(iter(bpy.data.fonts))

    def edit(get):
        get("A").data.body, get("A").data.size = "Score", 2
        get("B").data.font, get("B").data.align_x = font, "RIGHT"
        get("B").data.body = "Lives"

    return edit


def lights_and_cameras():
    build.add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    build.add("Unique", bpy.data.lights.new("Unique", "POINT"))
    bpy.context.scene.camera = build.camera()

    def edit(get):
        get("Lamp").data.energy, get("Lamp").data.color[2] = 77, 0.25
        get("Unique").data = get("Unique").data.copy()
        get("Unique").data.type = "SPOT"
        get("Unique").data.energy = 3
        get("Camera").data.lens, get("Camera").data.dof.use_dof = 20, True

    return edit


def object_values():
    painted_cube("A"), painted_cube("B", location=(0, 4, 0))
    glowing = painted_cube("C", location=(0, 8, 0))
    glowing.active_material.node_tree.nodes.new("ShaderNodeAttribute").attribute_type = "OBJECT"
    build.add("Dial")["turn"] = 0.0
    build.drive(build.cube("Driven"), "location", 2, "x", x=(bpy.data.objects["Dial"], '["turn"]'))

    def edit(get):
        get("A").color[1], get("A").location.x = 0.5, 4
        get("B").color, get("B").scale = (0, 0, 1, 1), (1, 2, 3)
        get("C")["glow"], get("Dial")["turn"] = 0.5, 6.0
        get("C").update_tag(), get("Dial").update_tag()

    return edit


def rigs_and_shapes():
    rig = build.armature("Rig")
    build.add("Target", location=(2, 2, 2))
    build.constrain(rig.pose.bones["Fore"], "COPY_LOCATION", target=bpy.data.objects["Target"])
    build.skin(build.cube("Skin"), rig, "Fore")
    build.on_bone(build.cube("Sword", rig), "Upper")
    face = build.cube("Face", location=(0, 9, 0))
    build.shape_key(face, lambda point: point, {1: 0, 11: 1})
    smile = face.shape_key_add(name="Smile", from_mix=False)
    smile.value, smile.data[0].co.z = 0, 7

    def edit(get):
        bones = get("Rig").pose.bones
        bones["Upper"].rotation_mode = "XYZ"
        bones["Upper"].rotation_euler.x = 1
        bones["Fore"].constraints[0].influence = 0.25
        get("Face").data.shape_keys.key_blocks["Smile"].value = 0.5
        get("Face").data.uv_layers.new()

    return edit


def geometry():
    build.add("Twin", build.cube("A").data, location=(4, 0, 0))
    build.cube("B", location=(0, 4, 0))
    path = build.path("Path", [(0, 0, 0), (1, 1, 0), (2, 0, 0)], "POLY")
    path.data.bevel_depth = 0.1

    def edit(get):
        (mesh := bmesh.new()).from_mesh(get("A").data)
        bmesh.ops.poke(mesh, faces=mesh.faces, offset=1)
        mesh.to_mesh(get("A").data)
        get("B").data = get("B").data.copy()
        get("B").data.transform(Matrix.Scale(0.5, 4))
        get("Path").data.splines[0].points[1].co.z = 3

    return edit


CASES = (
    shared_materials, animated_material, shared_node_group, assigned_materials, modifiers, texts,
    lights_and_cameras, object_values, rigs_and_shapes, geometry,
)  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_a_change_shows_as_in_blender(scene, begin, case):
    edit = case()
    start, before, shown = picture(scene), user_data(), []
    for is_shown_first in (True, False):
        game, _, objects = begin()
        is_shown_first and picture(presented(game))
        edit(lambda name, objects=objects: objects[name].blenderObject)
        game.step(3)
        shown.append(picture(presented(game)))
        assert not game.report
        if not is_shown_first:  # As `--screenshot` does.
            blocks = set(bpy.data.user_map())
            shown.append(picture(Baker(game._session, game._session.main).finish()))
            remove_new_blocks(blocks)
        game.close()
    after, frame = user_data(), 1 + 3 * scene.render.fps / 60
    if bpy.app.version < (4, 4):  # It counts a user too many for the groups of a copied material.
        before.pop(("node_groups", "Tint"), None), after.pop(("node_groups", "Tint"), None)
    assert (after, picture(scene)) == (before, start)
    scene.frame_set(int(frame), subframe=frame % 1)
    unchanged = picture(scene)
    edit(bpy.data.objects.get)
    assert shown[0] == shown[1] == shown[2] == picture(scene) != unchanged


def test_it_reads_as_the_object_is_in_play(scene, begin):
    rig, cube = build.waving_rig(), painted_cube("Cube", location=(1, 2, 3))
    cube["speed"], cube.parent, cube.active_material.name = 2, rig, "Paint"
    build.add("Lamp", bpy.data.lights.new("Bulb", "POINT"))
    game, bge, objects = begin()
    own, lamp = objects["Cube"].blenderObject, objects["Lamp"].blenderObject
    assert isinstance(own, bpy.types.Object) and own != cube
    assert own is objects["Cube"].blenderObject
    assert (own.name, own.data.name, lamp.data.name) == ("Cube", "Cube", "Bulb")
    assert [(slot.name, slot.material.name) for slot in own.material_slots] == [("Paint", "Paint")]
    assert own.data.materials["Paint"] == own.active_material != cube.active_material
    assert own.parent.children == (own,) and own.users_collection == cube.users_collection
    objects["Cube"].localPosition.x, objects["Cube"]["speed"], objects["Lamp"].energy = 5, 3, 9
    objects["Cube"].color = (0, 1, 0, 1)
    assert (own.location[:], own.color[:], lamp.data.energy) == ((5, 2, 3), (0, 1, 0, 1), 9)
    assert (own["speed"], own.get("missing", 7), dict(own.items())) == (3, 7, {"speed": 3})
    own["speed"], lamp.data.energy, own.hide_viewport = 4, 11, True
    assert (objects["Cube"]["speed"], objects["Lamp"].energy) == (4, 11)
    assert not objects["Cube"].visible
    game.step(9)
    go_to(scene, game)
    bone = own.parent.pose.bones["Fore"]
    for name in ("location", "matrix", "tail"):
        assert_close(getattr(bone, name), getattr(rig.pose.bones["Fore"], name))
    bone.matrix = wanted = Matrix.Translation((1, 2, 3))
    assert_close(bone.matrix, wanted)
    find = bge.logic.getCurrentScene().getGameObjectFromObject
    assert find(own) is find(cube) is objects["Cube"]
    assert find(bpy.data.objects.new("Stranger", None)) is None
    with pytest.raises(InvalidValueError, match=r"takes a bpy.types.Object"):
        find("Cube")


def test_each_spawn_has_its_own_and_takes_it_along(scene, begin, monkeypatch):
    monkeypatch.setattr("playgraph.runtime.scene.edits.edits._SPARED", 64)
    reshaped.text("Label", hide_viewport=True)
    game, bge, _ = begin()
    playing = bge.logic.getCurrentScene()
    plain = playing.addObject("Label")
    alone, counts = picture(presented(game)), []
    for _ in range(3):
        spawns = [playing.addObject("Label") for _ in range(32)]
        for number, each in enumerate(spawns):
            each.blenderObject.data.body = str(number)
            assert playing.getGameObjectFromObject(each.blenderObject) is each
        spawns[0].blenderObject.data.align_x = "RIGHT"
        game.step()
        assert len(set(picture(presented(game)))) == 33 and spawns[7].text == "7"
        for each in spawns:
            each.endObject()
        game.step(2)
        counts.append(len(bpy.data.objects))
        assert picture(presented(game)) == alone and plain.text == "Text"
    assert counts[2] <= counts[1] + 2


def test_kept_parts_outlast_a_save_and_a_restart_and_are_not_saved(scene, begin, tmp_path):
    cube = painted_cube("Cube")
    cube.shape_key_add(name="Basis"), cube.shape_key_add(name="Key")
    before = user_data()
    game, bge, objects = begin()
    own = objects["Cube"].blenderObject
    colour, key = base_colour(own.active_material), own.data.shape_keys.key_blocks[1]
    game.step(2)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"), copy=True)
    with bpy.data.libraries.load(str(tmp_path / "saved.blend")) as (saved, _):
        assert (saved.objects, saved.meshes, len(saved.materials)) == (["Cube"], ["Cube"], 1)
    key.value = 0.25
    game.step()
    assert game.objects["Cube"].value('data.shape_keys.key_blocks["Key"].value') == 0.25
    bge.logic.getCurrentScene().restart()
    game.step()
    colour.default_value = (*GREEN, 1)
    assert "[[0.0, 1.0, 0.0, 1.0]]" in picture(presented(game))[0]
    game.close()
    assert {key: each for key, each in user_data().items() if key[0] != "libraries"} == before
    with pytest.raises(ReferenceError):
        own.color  # noqa: B018


def test_what_a_module_has_kept_goes_on_working_after_a_restart(scene, begin):
    build.cube("Cube").modifiers.new("Push", "DISPLACE")
    build.add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    before = user_data()
    game, bge, objects = begin()
    own, light = objects["Cube"].blenderObject, objects["Lamp"].blenderObject.data
    push, vertices = own.modifiers["Push"], own.data.vertices
    push.strength, counts = 2.0, set()
    for turn in range(3):
        bge.logic.getCurrentScene().objects["Lamp"].endObject()
        bge.logic.getCurrentScene().restart()
        game.step(2)
        own.location.x = light.energy = push.mid_level = turn / 2
        vertices[0].co.z = -5.0 - turn
        game.step(2)
        cube, now = game.objects["Cube"], bge.logic.getCurrentScene().objects["Cube"]
        values = (cube.value(f'modifiers["Push"].{each}') for each in ("strength", "mid_level"))
        assert (*values, cube.location.x) == (2.0, turn / 2, turn / 2)
        assert game.objects["Lamp"].value("data.energy") == turn / 2
        assert (now.blenderObject, now.meshes[0].getVertex(0, 0).z) == (own, -5.0 - turn)
        counts.add((len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.lights)))
    game.close()
    assert (len(counts), user_data()) == (1, before)


def test_an_undo_closes_the_game_and_brings_none_of_it_back(scene, begin):
    painted_cube("Cube")
    before = user_data()
    own = begin()[2]["Cube"].blenderObject
    own.active_material.roughness = 0
    bpy.ops.ed.undo_push(), bpy.ops.ed.undo_push(), bpy.ops.ed.undo()
    assert user_data() == before
    with pytest.raises(ReferenceError):
        own.location  # noqa: B018


def test_a_librarys_copies_go_with_it(scene, begin, tmp_path):
    cube, path = painted_cube("Cube"), str(tmp_path / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    cube.name = "Own"
    before = user_data()
    game, bge, objects = begin()
    alone = picture(presented(game))
    bge.logic.LibLoad(path, "Scene")
    loaded = objects["Cube"].blenderObject
    base_colour(loaded.active_material).default_value = (*GREEN, 1)
    loaded.data.vertices[0].co.z = 5
    game.step()
    (other,) = set(picture(presented(game))) - set(alone)
    assert "5.0]" in other and "[[0.0, 1.0, 0.0, 1.0]]" in other
    bge.logic.LibFree(path)
    assert picture(presented(game)) == alone
    game.close()
    assert user_data() == before


def test_reading_it_changes_nothing_in_the_display(scene, begin):
    for number in range(20):
        painted_cube(f"Cube {number}")
    game, _, objects = begin()
    presented(game)
    for each in objects:
        own = each.blenderObject
        assert own.data and own.material_slots[0].material.name and not own.get("x", own.modifiers)
    game.step(3)
    presented(game)
    runtime = game._runtime
    assert not (runtime.display.counts.real or runtime.edits.materials.shown)
    assert not runtime.table.is_swapped.any()


def test_a_constraint_that_cannot_be_changed_is_reported(scene, begin):
    build.cube("Cube")
    game, _, objects = begin()
    objects["Cube"].blenderObject.constraints.new("TRACK_TO")
    game.step()
    assert "a script's change to a constraint" in str(game.report)
