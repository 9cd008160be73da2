"""Hidden members of instanced or linked collections can be spawned, and cost nothing till then."""

import bpy
import pytest

import build
import playgraph
from oracle import assert_close, drawn_vertices, presented, user_data
from playgraph.runtime.apps.inspection.document import inspect_file
from playgraph.runtime.blend.settings import store_component
from wiring import actuator, as_body, count, sensor, wire, with_properties

SCRIPT = """import bge, bpy
class Counter(bge.types.KX_PythonComponent):
    def update(self):
        self.object["ticks"] = self.object.get("ticks", 0) + 1

class Gun(bge.types.KX_PythonComponent):
    args = {"Shot": bpy.types.Object}
    def start(self, args):
        self.object.scene.addObject(args["Shot"].name)
        self.object.scene.addObject(args["Shot"])
"""


def names(objects):
    return sorted(each.name for each in objects)


def bge_scene(game):
    return game._session.runner().api.modules["bge.logic"].getCurrentScene()


def make_kit(way="monitor"):
    """A Turret, and a hidden Bullet with a Trail."""
    kit = home = build.collection("Kit")
    build.cube("Turret", into=kit)
    if way != "monitor":
        home = build.collection("Store")
    if way == "child collection":
        kit.children.link(home)
        home.hide_viewport = True
    elif way != "monitor":
        build.instance("Nested", home, into=kit, hide_viewport=way == "hidden instance")
    hidden = {"into": home, "hide_viewport": way != "child collection"}
    bullet = build.cube("Bullet", location=(0, 5, 9), **hidden)
    build.cube("Trail", bullet, location=(0, 3, 0), **hidden)
    return kit


def linked_kit(tmp_path):
    """In a new file."""
    bpy.data.collections["Kit"].use_fake_user = True
    library = build.save(tmp_path / "kit.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, loaded):
        loaded.collections = ["Kit"]
    return loaded.collections[0]


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize("way", ["monitor", "child collection", "nested", "hidden instance"])
def test_a_hidden_member_is_spawned_whole(scene, tmp_path, way, is_linked):
    kit = make_kit(way)
    bullet = as_body(with_properties(bpy.data.objects["Bullet"], n=0), "RIGID_BODY", shape="BOX")
    store_component(wire(bullet, (sensor("ALWAYS"), count())), "kit.Counter")
    kit = linked_kit(tmp_path) if is_linked else kit
    bpy.data.texts.new("kit.py").write(SCRIPT)
    build.instance("Holder", kit, location=(20, 0, 0))
    build.cube("Floor", location=(0, 5, 6), scale=(3, 1, 1))
    before = user_data()
    with playgraph.Game(bpy.context.scene, scripts="run") as game:
        presented(game)
        game.step(3)
        with pytest.raises(playgraph.NotFoundError, match='"Bullet" is hidden'):
            game.objects["Bullet"]
        copy = game.spawn("Bullet")
        assert_close(copy.children[0].matrix_world.translation, (0, 8, 9))
        game.step(60)
        assert (copy["ticks"], copy["n"], round(copy.location.z, 1)) == (60, 1, 8)
        assert game.ray_cast((0, 8, 20), (0, 0, -1)).object.name == "Trail"
        assert len(drawn_vertices(presented(game))) == 4
        assert_close(game.spawn(bpy.data.objects["Bullet"]).location, (0, 5, 9))
        assert game.report == ()
    assert user_data() == before


def test_there_is_one_template_and_none_until_it_is_asked_for(scene):
    kit = make_kit()
    for _ in range(50):
        build.instance("Holder", kit)
    with playgraph.Game(scene, scripts="run") as game:
        graph, level, state = game._runtime.graph, bge_scene(game), game.state_hash()
        assert (graph.count, "Bullet" in game.objects, "Bullet" in level.objects) == (100, 0, 0)
        assert names(level.objectsInactive) == ["Bullet", "Trail"]
        assert (graph.count, game.state_hash()) == (102, state)
        assert names(level.addObject("Bullet").children) == ["Trail"]
        assert graph.count == 104


def test_a_part_can_be_asked_for_first_and_a_visible_parent_stays_visible(scene):
    build.instance("Holder", make_kit())
    bpy.data.objects["Bullet"].parent = bpy.data.objects["Turret"]
    bpy.data.objects["Turret"].location.x = 2
    with playgraph.Game(scene, scripts="run") as game:
        level = bge_scene(game)
        assert_close(level.addObject("Trail").worldPosition, (2, 8, 9))
        assert names(level.objectsInactive["Bullet"].children) == ["Trail"]
        assert names(level.objectsInactive) == ["Bullet", "Trail"]
        assert names(level.addObject("Turret").children) == []


def test_one_that_a_member_reads_still_comes_with_its_children(scene):
    build.instance("Holder", make_kit())
    turret, bullet = bpy.data.objects["Turret"], bpy.data.objects["Bullet"]
    build.constrain(turret, "TRACK_TO", target=bullet)
    wire(turret, (sensor("ALWAYS"), actuator("EDIT_OBJECT", object=bullet)))
    with playgraph.Game(scene) as game:
        assert names(game.spawn("Bullet").children) == ["Trail"]
        game.step()
        assert names(game.objects) == ["Bullet", "Bullet", "Holder", "Trail", "Trail", "Turret"]


@pytest.mark.parametrize("by_blender", [False, True])
def test_its_copies_read_the_scene_as_it_is_and_play_from_the_start(scene, by_blender):
    build.instance("Holder", make_kit())
    bullet = bpy.data.objects["Bullet"]
    build.constrain(bullet, "COPY_LOCATION", target=build.add("Player"))
    if by_blender:
        build.left_to_blender(bullet)
    build.key(bullet, "scale", {1: (1, 1, 1), 25: (3, 3, 3)})
    with playgraph.Game(scene) as game:
        game.step(20)
        copy = game.spawn("Bullet")
        game.objects["Player"].location = 1, 2, 3
        game.step(30)
        assert_close(copy.matrix_world.translation, (1, 2, 3))
        assert_close(copy.matrix_world.to_scale(), (2, 2, 2))


def test_what_logic_points_to_outside_every_scene_is_a_template(scene):
    bpy.data.texts.new("kit.py").write(SCRIPT)
    shot, shell = (bpy.data.objects.new(name, build.cube_mesh()) for name in ("Shot", "Shell"))
    bpy.data.objects.new("Unused", None)
    build.instance("Holder", make_kit())
    store_component(bpy.data.objects["Turret"], "kit.Gun", {"Shot": shot})
    wire(bpy.data.objects["Bullet"], (sensor("ALWAYS"), actuator("EDIT_OBJECT", object=shell)))
    with playgraph.Game(scene, scripts="run") as game:
        game.step()
        assert names(game.objects) == ["Holder", "Shot", "Shot", "Turret"]
        assert names(bge_scene(game).objectsInactive) == ["Bullet", "Shell", "Shot", "Trail"]
        with pytest.raises(playgraph.NotFoundError, match='has no object "Unused"'):
            game.spawn("Unused")


def test_a_collection_that_is_only_linked_and_a_name_that_is_taken(scene, tmp_path):
    make_kit()
    linked = linked_kit(tmp_path).objects["Bullet"]
    build.add("Bullet")
    with playgraph.Game(bpy.context.scene) as game:
        assert (game.spawn("Bullet").type, game.spawn(linked).type) == ("EMPTY", "MESH")
        assert game.spawn("Turret").visible


def test_those_of_a_loaded_library_go_with_it(scene, tmp_path):
    build.instance("Holder", make_kit())
    library = str(build.save(tmp_path / "kit.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with playgraph.Game(bpy.context.scene, scripts="run") as game:
        logic = game._session.runner().api.modules["bge.logic"]
        for _ in range(2):
            with pytest.raises(playgraph.NotFoundError):
                game.spawn("Bullet")
            logic.LibLoad(library, "Scene")
            copy = game.spawn("Bullet")
            logic.LibFree(library)
            game.step()
            assert (copy.alive, game._runtime.graph.count) == (False, 0)


def test_a_destroyed_one_stays_destroyed(scene):
    build.instance("Holder", make_kit())
    with playgraph.Game(scene, scripts="run") as game:
        bge_scene(game).objectsInactive["Bullet"].endObject()
        game.step()
        assert names(bge_scene(game).objectsInactive) == []
        with pytest.raises(playgraph.NotFoundError, match='"Bullet" was destroyed'):
            game.spawn("Bullet")


def test_inspect_lists_them(scene, tmp_path):
    build.instance("Holder", make_kit())
    found = inspect_file(build.save(tmp_path / "level.blend"), None)["objects"]
    assert [each["name"] for each in found if each["hidden"]] == ["Bullet", "Trail"]
