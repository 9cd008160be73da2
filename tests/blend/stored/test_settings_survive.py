"""Whatever a user does with the file, the settings hold the same values and play the same."""

import bpy
import pytest
from comparing import assert_same_play, fields_of, play_of, resave_without_playgraph, values_of
from every_setting import RENAMED, fill

import build
import playgraph
from playgraph.runtime.blend.settings import read_object
from playgraph.runtime.blend.settings.logic_tree.storing import give_own_tree
from playgraph.runtime.blend.versions import property_groups
from playgraph.runtime.session.scripts.reading import Reader


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    fill(scene := bpy.context.scene)
    values, play = values_of(scene), play_of(scene)
    return build.save(tmp_path_factory.mktemp("stored") / "original.blend"), values, play


@pytest.fixture
def assert_unchanged(original, project):
    """Opens a copy of the file. The function checks a scene, by default the current one."""
    file, values, play = original
    bpy.ops.wm.open_mainfile(filepath=str(project.file("game.blend", file.read_bytes())))

    def assert_unchanged(scene=None):
        scene = scene or bpy.context.scene
        assert values_of(scene) == values
        assert_same_play(play_of(scene), play)

    return assert_unchanged


def reopen(project):
    bpy.ops.wm.open_mainfile(filepath=project.save("other/game.blend"))


def rename_everything():
    for kind in RENAMED:
        for number, block in enumerate(list(getattr(bpy.data, kind))):
            if block.name != "Floor":  # What Message actuators go by.
                block.name = f"é {9 - number}"


def test_saving_and_reopening(project, assert_unchanged):
    own = fields_of(bpy.context.scene.playgraph)
    bpy.data.orphans_purge(do_recursive=True)
    reopen(project)
    assert_unchanged()
    assert fields_of(bpy.context.scene.playgraph) == own


def as_stored(value):
    """With the empty groups that Blender adds when a pointer that is not set is read."""
    if isinstance(value, list) or hasattr(value, "to_list"):
        return list(map(as_stored, value))
    if hasattr(value, "to_dict"):
        return {key: as_stored(each) for key, each in value.items()}
    return value


def everything_stored():
    trees = list(bpy.data.node_groups)
    nodes = [node for tree in trees for node in tree.nodes]
    holders = *bpy.data.scenes, *bpy.data.objects, *bpy.data.texts, *trees, *nodes
    groups = [group for each in holders for group in property_groups(each)]
    return [{key: as_stored(each) for key, each in group.items()} for group in groups]


def test_reading_and_playing_store_nothing(assert_unchanged):
    bpy.data.objects["Tail"].playgraph.follow.half_life = 1
    bpy.data.objects["Switch"].playgraph.logic.nodes.new("PlaygraphSensorElsewhere")
    bpy.data.objects["Chaser"].playgraph.components[0].args["Target"].property_unset("block")
    before = everything_stored()
    Reader().offered()
    with playgraph.Game(bpy.context.scene, kernels="numpy", scripts="skip") as game:
        game.step()
    assert everything_stored() == before


def test_renaming(project, assert_unchanged):
    rename_everything()
    reopen(project)
    assert_unchanged()


def test_a_script_that_takes_a_renamed_texts_name_comes_first(project, assert_unchanged):
    bpy.data.texts["chase.py"].name = "old_chase.py"
    assert Reader().offered() == ["old_chase.Chase"]
    assert "Speed" in Reader().describe("chase.Chase").args
    project.file("chase.py", "raise RuntimeError('The file')")
    with pytest.raises(playgraph.ScriptError, match="The file"):
        play_of(bpy.context.scene)


def test_a_name_that_a_brick_goes_by_is_reported_once_it_is_gone(assert_unchanged):
    bpy.data.objects["Floor"].name = bpy.data.materials["Floor"].name = "Ground"
    with playgraph.Game(bpy.context.scene, kernels="numpy", scripts="run") as game:
        problems = {line.problem for line in game.report}
    assert problems >= {
        'the actuator "MESSAGE" names the object "Floor", which is not in the file',
        'the sensor "RAY" names the material "Floor", which is not in the file',
    }


def test_a_full_copy_of_the_scene(project, assert_unchanged):
    original = bpy.context.scene
    bpy.ops.scene.new(type="FULL_COPY")
    copy = next(each for each in bpy.data.scenes if each.name == "Scene.001")
    assert not set(copy.objects) & set(original.objects)
    assert fields_of(copy.playgraph) == fields_of(original.playgraph)
    reopen(project)
    assert_unchanged(bpy.data.scenes["Scene"])
    assert_unchanged(bpy.data.scenes["Scene.001"])


@pytest.mark.parametrize("linked", [False, True])
def test_duplicating_everything(assert_unchanged, linked):
    originals, hidden = list(bpy.context.scene.objects), {"Coin", "Catalogue"}
    for obj in originals:
        obj.hide_viewport = False
        obj.select_set(True)
    bpy.ops.object.duplicate(linked=linked)
    for obj in bpy.context.scene.objects:
        obj.hide_viewport = obj["role"] in hidden
    for obj in originals:
        bpy.data.collections["Level"].objects.unlink(obj)
    assert_unchanged()


def duplicate(*names):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj.name in names)
    bpy.ops.object.duplicate()
    return bpy.data.objects[f"{names[0]}.001"]


def watching(obj):
    (node,) = (each for each in obj.playgraph.logic.nodes if each.brick_name == "Watch")
    return node


def watched_by(obj):
    (brick,) = (each for each in read_object(obj).logic.bricks if each.name == "Watch")
    return brick.values["object"].name


def test_a_duplicate_points_to_what_was_duplicated_with_it_until_another_is_chosen(
    assert_unchanged,
):
    switch = bpy.data.objects["Switch"]
    paired, alone, own = (
        duplicate("Switch", "Lead"),
        switch.copy(),
        bpy.data.objects["Switch.001"].copy(),
    )
    assert list(map(watched_by, (switch, paired, alone))) == ["Lead", "Lead.001", "Lead"]
    give_own_tree(own)
    assert (watching(own).field_object.name, watching(switch).field_object.name) == (
        "Lead.001",
        "Lead",
    )
    watching(switch).field_object = bpy.data.objects["Pet"]
    assert list(map(watched_by, (switch, paired, own))) == ["Pet", "Pet", "Lead.001"]
    paired.playgraph.logic = None
    assert not paired.playgraph.counterparts


def test_a_copy_of_each_object_has_its_settings(assert_unchanged):
    other = bpy.data.scenes.new("Other")
    for obj in bpy.context.scene.objects:
        other.collection.objects.link(obj.copy())
    assert values_of(other) == values_of(bpy.context.scene)
    assert_unchanged()


def bring(project, kind, name, link):
    library = bpy.data.filepath
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.name = "Own"
    with bpy.data.libraries.load(library, link=link) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


@pytest.mark.parametrize("link", [False, True])
def test_appending_and_linking_a_collection(project, assert_unchanged, link):
    level = bring(project, "collections", "Level", link)
    bpy.context.scene.collection.children.link(level)
    reopen(project)
    assert_unchanged()


@pytest.mark.parametrize("link", [False, True])
def test_appending_and_linking_the_scene(project, assert_unchanged, link):
    own = fields_of(bpy.context.scene.playgraph)
    scene = bring(project, "scenes", "Scene", link)
    assert fields_of(scene.playgraph) == own
    assert_unchanged(scene)


def test_library_overrides(project, assert_unchanged):
    level = bring(project, "collections", "Level", link=True)
    scene = bpy.context.scene
    level.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    assert all(obj.override_library for obj in scene.objects)
    reopen(project)
    assert_unchanged()

    objects = {obj["role"]: obj for obj in bpy.context.scene.objects}
    objects["Tail"].playgraph.slow_offset = 9
    objects["Pet"].playgraph.follow.target = objects["Lead"]
    objects["Mouse"].playgraph.navigation.target = objects["Lead"]
    objects["Crate"].playgraph.physics.mask[5] = True
    objects["Chaser"].playgraph.components[0].args["Target"].block = objects["Pet"]
    objects["Lead"].playgraph.components.add().name = "chase.Other"
    objects["Door"].playgraph.timers.add().name = "opened"
    give_own_tree(objects["Switch"])
    watching(objects["Switch"]).field_object = objects["Pet"]
    edited = values_of(bpy.context.scene)
    reopen(project)
    assert values_of(bpy.context.scene) == edited


@pytest.mark.parametrize("what", ["Scene", "Tail", "Switch Logic"])
def test_a_newer_format_is_reported_and_neither_read_nor_lowered(assert_unchanged, what):
    scene, tail = bpy.context.scene, bpy.data.objects["Tail"]
    holders = {"Scene": scene.playgraph, "Tail": tail.playgraph}
    holder = holders.get(what) or bpy.data.node_groups[what]
    holder.format_version = 2
    scene.playgraph.tick_rate, tail.playgraph.slow_offset = 40, 4
    with playgraph.Game(scene, kernels="numpy", scripts="run") as game:
        game.step()
        (line,) = (each for each in game.report if "newer format 2" in each.problem)
        assert line.object == what.removesuffix(" Logic")
        is_read = {
            "Scene": game.rate == 40,
            "Tail": game.objects["Tail"].node.slow == 4,
            "Switch Logic": game.objects["Switch"].location.x == 1,
        }
    assert [name for name in is_read if not is_read[name]] == [what]
    assert holder.format_version == 2


@pytest.mark.bpy_module
def test_a_blender_without_playgraph(assert_unchanged):
    own = fields_of(bpy.context.scene.playgraph)
    resave_without_playgraph()
    assert_unchanged()
    assert fields_of(bpy.context.scene.playgraph) == own
