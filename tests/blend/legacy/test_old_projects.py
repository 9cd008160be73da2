"""Old games of several files, and old files that crash Blender."""

import shutil
import struct

import bpy
import pytest
from old_files import actuator, blendfile, chain, controller, game_property, save_old, sensor

import build
import playgraph
from playgraph.runtime.apps.cli import main
from playgraph.runtime.blend.convert.drivers import all_blocks

pytestmark = pytest.mark.usefixtures("scene")


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def turning():
    turn = actuator(0, "Turn", {"drot": (0.0, 0.0, 0.1)})
    return chain(turn) | {"prop": [game_property("lives", 1, 3)]}


def scripted(source):
    text = bpy.data.texts.new("go.py")
    text.from_string("from bge import logic\nown = logic.getCurrentController().owner\n" + source)
    gate = controller(3, "Python", {"text": text})
    return {"sensors": [sensor(0, "Always", to=[gate], pulse=1)], "controllers": [gate]}


def old_level(path, name="Hub", clashing_node=False):
    """The scene "Level", with an object that turns."""
    new_file().name = "Level"
    hub = build.cube(name)
    hub.vertex_groups.new().add([0], 1.0, "ADD")
    hub.data.materials.append(material := bpy.data.materials.new("Paint"))
    if not material.node_tree:
        material.use_nodes = True
    material.node_tree.nodes.new("ShaderNodeValue")
    path.parent.mkdir(exist_ok=True)
    save_old(path, {hub: turning()})
    with blendfile.BlendFile(path, "rb+") as file:
        for block in file.blocks if clashing_node else ():
            if block.dna_type_name == "bNode" and block[b"idname"] == b"ShaderNodeValue":
                block[b"type"], block[b"idname"] = 194, "ShaderNodeSprite"
    return path


def old_front(path, level):
    """A file with no game data of its own, which shows the scene of another."""
    own = new_file()
    with bpy.data.libraries.load(str(level), link=True) as (_, wanted):
        wanted.scenes = ["Level"]
    bpy.context.window_manager.windows[0].scene = wanted.scenes[0]
    bpy.data.batch_remove([own])
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.file.make_paths_relative()
    return save_old(path, {})


def assert_turns(path, name="Hub"):
    with playgraph.load(path, kernels="numpy") as game:
        game.step(5)
        hub = game.objects[name]
        assert (hub.rotation_euler.z, hub["lives"], game.report) == (pytest.approx(0.5), 3, ())


def contents(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.is_file()}


def test_a_node_whose_number_blender_has_reused_opens_also_in_a_library(tmp_path):
    front = old_front(tmp_path / "front.blend", old_level(tmp_path / "in" / "level.blend"))
    level = old_level(tmp_path / "in" / "level.blend", clashing_node=True)
    before = contents(tmp_path)
    for path in (level, front):
        assert_turns(path)
        assert bpy.data.filepath == str(path)
        nodes = bpy.data.materials["Paint"].node_tree.nodes
        assert "TEX_IES" not in {each.type for each in nodes}
    assert [each.filepath for each in bpy.data.libraries] == ["//in/level.blend"]
    assert contents(tmp_path) == before


def with_navigation_layer(path):
    """Give its mesh's faces the layer, with data of a type that Blender no longer has."""
    data = bytearray(path.read_bytes())
    with blendfile.BlendFile(path) as file:
        (mesh,) = file.code_index[b"ME"]

        def put(block, field, layout, value):
            struct.pack_into(layout, data, block.abs_offset(field)[0], value)

        if not (layers := mesh.get_pointer((b"pdata", b"layers"))):  # Since Blender 5.
            layers = mesh.get_pointer((b"vdata", b"layers"))
            for part, address in (b"pdata", layers.addr_old), (b"vdata", 0):
                put(mesh, (part, b"layers"), "Q", address)
                put(mesh, (part, b"totlayer"), "i", bool(address))
        put(layers, (b"type",), "i", 24)
        put(layers, (b"data",), "Q", 8)
    path.write_bytes(data)
    return path


def test_a_navigation_mesh_opens_links_and_loads_in_any_letter_case(tmp_path):
    front = old_front(tmp_path / "front.blend", old_level(tmp_path / "LEVEL.blend"))
    (tmp_path / "LEVEL.blend").unlink()
    level = with_navigation_layer(old_level(tmp_path / "level.blend"))
    assert_turns(level)
    assert_turns(front)
    new_file()
    source = 'logic.LibList() or logic.LibLoad("//Level.blend", "Scene")'
    path = save_old(tmp_path / "game.blend", {build.add("Loader"): scripted(source)})
    with playgraph.load(path, "run", kernels="numpy") as game:
        game.step(6)
        assert game.objects["Hub"].rotation_euler.z == pytest.approx(0.5)
        assert [each.filepath for each in bpy.data.libraries] == [str(level)]


def test_a_screen_that_shows_a_linked_scene(tmp_path):
    front = old_front(tmp_path / "front.blend", old_level(tmp_path / "level.blend"))
    data = bytearray(front.read_bytes())
    with blendfile.BlendFile(front) as file:  # As 2.7x had it. Since then the window does.
        (scene,) = (each for each in file.code_index[b"ID"] if each[b"name"] == b"SCLevel")
        for screen in (each for each in file.blocks if each.dna_type_name == "bScreen"):
            struct.pack_into("Q", data, screen.abs_offset((b"scene",))[0], scene.addr_old)
    front.write_bytes(data)
    assert_turns(front)
    assert (bpy.data.filepath, front.read_bytes()) == (str(front), data)


def test_a_body_has_the_friction_of_a_material_in_another_file(tmp_path):
    ice = bpy.data.materials.new("Ice")
    build.cube("Sample").data.materials.append(ice)
    library = save_old(tmp_path / "materials.blend", {ice: {"friction": 0.125}})
    new_file()
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.materials = ["Ice"]
    build.cube("Puck").data.materials.append(wanted.materials[0])
    path = save_old(tmp_path / "game.blend", {bpy.data.objects["Puck"]: {"gameflag": 1 << 16 | 1}})
    with playgraph.load(path, kernels="numpy") as game:
        assert game.objects["Puck"].body.friction == 0.125


def test_linked_game_data_is_not_saved_and_outlasts_an_undo(tmp_path):
    front = old_front(tmp_path / "front.blend", old_level(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(front))
    for _ in range(2):
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo_push()
        with playgraph.Game(bpy.context.scene, kernels="numpy") as game:
            game.step(5)
            assert game.objects["Hub"].rotation_euler.z == pytest.approx(0.5)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"), copy=True)
        bpy.ops.ed.undo()
    with bpy.data.libraries.load(str(tmp_path / "saved.blend")) as (offered, _):
        assert offered.node_groups == []


def test_an_object_that_is_made_local_after_a_play_keeps_its_bricks(tmp_path):
    level = old_level(tmp_path / "level.blend")
    scene = new_file()
    with bpy.data.libraries.load(str(level), link=True) as (_, wanted):
        wanted.objects = ["Hub"]
    scene.collection.objects.link(wanted.objects[0])
    playgraph.Game(scene, kernels="numpy").close()
    wanted.objects[0].make_local()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "own.blend"))
    assert_turns(tmp_path / "own.blend")


def test_libload_takes_old_files_of_the_same_name_and_frees_them_whole(tmp_path):
    for name in "ab":
        old_level(tmp_path / name / "level.blend", name.upper())
    new_file()
    source = """
for path in "//a/level.blend", "//b\\\\level.blend":
    if own.get("do") == "load": logic.LibLoad(path, "Scene")
    if own.get("do") == "free": logic.LibFree(path)
own["do"] = ""
"""
    path = save_old(tmp_path / "game.blend", {build.add("Loader"): scripted(source)})
    with playgraph.load(path, "run", kernels="numpy") as game:
        before = len(list(all_blocks()))
        for _ in range(2):
            game.objects["Loader"]["do"] = "load"
            game.step(6)
            for name in "AB":
                hub = game.objects[name]
                assert (hub.rotation_euler.z, hub["lives"]) == (pytest.approx(0.5), 3)
            game.objects["Loader"]["do"] = "free"
            game.step()
            assert (len(game.objects), len(list(all_blocks()))) == (1, before)


def test_import_converts_a_file_with_its_libraries_or_a_whole_folder(tmp_path, capfd):
    old = tmp_path / "old"
    old.mkdir()
    front = old_front(old / "front.blend", old_level(old / "levels" / "level.blend"))
    (old / "levels" / "story.txt").write_text("Once")
    before = contents(old)
    assert main(["import", str(front), "-o", str(tmp_path / "new.blend")]) == 0
    assert main(["import", str(old), "-o", str(tmp_path / "whole")]) == 0
    assert main(["import", str(old), "-o", str(tmp_path / "whole")]) == 5
    assert main(["import", str(old), "-o", str(old / "inside")]) == 5
    assert contents(old) == before
    shutil.rmtree(old)
    moved = (tmp_path / "whole").rename(tmp_path / "moved")
    assert (moved / "levels" / "story.txt").read_text() == "Once"
    for path, library in (
        (tmp_path / "new.blend", "//new_libraries/level.blend"),
        (moved / "front.blend", "//levels/level.blend"),
    ):
        assert_turns(path)
        assert [each.filepath for each in bpy.data.libraries] == [library]


def test_startgame_plays_another_file_and_comes_back(tmp_path):
    (tmp_path / "two").mkdir()
    for folder in (tmp_path, tmp_path / "two"):
        (folder / "place.py").write_text(f"NAME = {folder.name!r}")
    source = """
import place
seen = logic.globalDict.setdefault("seen", [])
seen.append((own.name, place.NAME, logic.expandPath("//"), logic.getInactiveSceneNames()))
if path := logic.globalDict.pop("go", None): logic.startGame(path)
"""
    new_file()
    bpy.data.scenes.new("Another")
    second = {build.add("Second"): scripted(source), build.cube("Hub"): turning()}
    save_old(tmp_path / "two" / "second.blend", second)
    new_file()
    first = save_old(tmp_path / "first.blend", {build.add("First"): scripted(source)})
    with playgraph.load(first, "run", kernels="numpy") as game:
        before = len(list(all_blocks()))
        game.global_dict["go"] = "nowhere.blend"
        with pytest.raises(playgraph.ScriptError, match=r"Cannot open .*nowhere.blend"):
            game.step()
        game.global_dict["go"] = "two/second.blend"
        game.step(6)
        assert game.objects["Hub"].rotation_euler.z == pytest.approx(0.5)
        assert game.global_dict["seen"][-1] == ("Second", "two", f"{tmp_path}/two/", ["Another"])
        game.global_dict["go"] = "//../first.blend"
        game.step(2)
        assert game.global_dict["seen"][-1] == ("First", tmp_path.name, f"{tmp_path}/", [])
        assert (len(list(all_blocks())), bpy.data.filepath) == (before, str(first))
        game.global_dict["go"] = "//two/second.blend"
        game.step(2)
    assert (len(bpy.data.scenes), len(bpy.data.libraries)) == (1, 0)


def test_a_scene_that_only_a_linked_actuator_names_is_linked_too(tmp_path):
    new_file().name = "Level"
    sky = bpy.data.scenes.new("Sky")
    add = actuator(11, "Add", {"type": 3, "scene": sky})
    level = save_old(tmp_path / "level.blend", {build.add("Hub"): chain(add)})
    with playgraph.load(old_front(tmp_path / "front.blend", level), kernels="numpy") as game:
        game.step(2)
        assert ([each.name for each in game._session.levels], game.report) == (["Level", "Sky"], ())


def test_a_started_file_offers_the_meshes_that_it_links(tmp_path):
    level = old_level(tmp_path / "level.blend")
    new_file()
    with bpy.data.libraries.load(str(level), link=True) as (_, wanted):
        wanted.objects = ["Hub"]
    bpy.context.scene.collection.objects.link(hub := wanted.objects[0])
    name = hub.data.name
    source = f"own.replaceMesh({name!r}); logic.globalDict['has'] = own.meshes[0].name"
    shape = build.add("Shape", bpy.data.meshes.new("Plain"))
    save_old(tmp_path / "two.blend", {shape: scripted(source)})
    new_file()
    path = save_old(
        tmp_path / "one.blend", {build.add("Go"): scripted("logic.startGame('//two.blend')")}
    )
    with playgraph.load(path, "run", kernels="numpy") as game:
        game.step(3)
        assert game._session.runner().api.modules["bge"].logic.globalDict == {"has": name}
