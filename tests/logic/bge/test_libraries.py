import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend.settings import store_component


@pytest.fixture
def game_file(scene, script, tmp_path):
    """It has a cube, and beside it is a library with a tower that counts its ticks."""
    script(
        "tower.py",
        """
        class Tower(bge.types.KX_PythonComponent):
            def update(self):
                self.object["ticks"] = self.object.get("ticks", 0) + 1
        """,
    )
    store_component(build.add("Tower", build.monkey_mesh(), location=(5, 0, 0)), "tower.Tower")
    (tmp_path / "parts").mkdir()
    build.save(tmp_path / "parts" / "tower é.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    build.cube("Cube")
    build.save(tmp_path / "game.blend")
    return tmp_path / "game.blend"


def logic_of(game):
    return game._session.runner().api.modules["bge.logic"]


def test_a_scene_is_merged_with_its_components_and_freed(game_file):
    with playgraph.load(game_file, "run") as game:
        logic, finished = logic_of(game), []
        status = logic.LibLoad("//parts\\tower é.blend", "Scene", asynchronous=True)
        status.onFinish = finished.append
        assert status.timeTaken == 0
        game.step(3)
        tower = logic.getCurrentScene().objects["Tower"]
        assert (tower["ticks"], finished, logic.LibList()) == (3, [status], [status.libraryName])
        assert game.ray_cast((5, 0, 9), (0, 0, -1)).object.name == "Tower"
        with pytest.raises(playgraph.InvalidValueError, match="already loaded"):
            logic.LibLoad(status.libraryName, "Scene")
        assert [logic.LibFree("//parts/tower é.blend") for _ in range(2)] == [True, False]
        game.step()
        assert (tower.invalid, len(game.objects), len(bpy.data.libraries)) == (True, 1, 0)


def test_a_librarys_renamed_text_is_found_by_its_old_name(game_file):
    bpy.ops.wm.open_mainfile(filepath=str(game_file.parent / "parts" / "tower é.blend"))
    bpy.data.texts["tower.py"].name = "keep.py"
    bpy.ops.wm.save_mainfile()
    with playgraph.load(game_file, "run") as game:
        with game._session.runner().modules:  # As a script would, so the texts are listed by now.
            logic_of(game).LibLoad("//parts/tower é.blend", "Scene")
        game.step(2)
        assert game.objects["Tower"]["ticks"] == 2


@pytest.mark.parametrize("is_in_a_file", [False, True])
@pytest.mark.parametrize("way", ["instance", "link", "override"])
def test_what_a_library_links_from_another_file_finds_its_scripts(game_file, way, is_in_a_file):
    kit = game_file.parent / "parts" / "tower é.blend"
    bpy.ops.wm.open_mainfile(filepath=str(kit))
    build.collection("Kit", linked=True).objects.link(bpy.data.objects["Tower"])
    if is_in_a_file:
        kit.with_name("tower.py").write_text(bpy.data.texts["tower.py"].as_string())
        bpy.data.texts.remove(bpy.data.texts["tower.py"])
    bpy.ops.wm.save_mainfile()

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(kit), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    if way == "instance":
        build.add("Keep", instance_type="COLLECTION", instance_collection=wanted.collections[0])
    elif way == "link":
        bpy.context.scene.collection.children.link(wanted.collections[0])
    else:
        wanted.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    (game_file.parent / "levels").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(game_file.parent / "levels" / "level.blend"))
    bpy.ops.file.make_paths_relative()
    bpy.ops.wm.save_mainfile()

    with playgraph.load(game_file, "run") as game:
        with game._session.runner().modules:  # As a script would, so the texts are listed by now.
            logic_of(game).LibLoad("//levels/level.blend", "Scene")
        game.step(2)
        assert game.objects["Tower"]["ticks"] == 2


def test_a_lent_mesh_replaces_an_objects_own(game_file):
    with playgraph.load(game_file, "run") as game:
        logic = logic_of(game)
        logic.LibLoad("//parts/tower é.blend", "Mesh")
        cube = logic.getCurrentScene().objects["Cube"]
        cube.replaceMesh("Monkey")
        assert (cube.meshes[0].name, cube.meshes[0].numPolygons) == ("Monkey", 500)
        logic.getCurrentScene().restart()
        game.step()
        assert (logic.LibList(), len(bpy.data.libraries)) == ([], 0)


def test_a_librarys_components_need_the_same_consent(game_file):
    with playgraph.load(game_file, "skip") as game:
        logic_of(game).LibLoad("//parts/tower é.blend", "Scene")
        game.step()
        assert "ticks" not in game.objects["Tower"]
        assert "tower.Tower" in game.report[0].problem
