"""The Scene Graph panel's rows, from a scene and from a game."""

import bpy
import pytest

import build
from playgraph import Controller
from playgraph.addon.panels.tree_operators import shown_tree
from playgraph.addon.panels.tree_panel import object_icon
from playgraph.addon.panels.tree_rows import (
    LEVELS,
    MAX_ROWS,
    PAGE_SIZE,
    ControllerRow,
    EvaluationRow,
    Link,
    ObjectRow,
    PagerRow,
)
from playgraph.runtime.blend.settings import store_component
from playgraph.runtime.core.errors import ScriptError

ops = bpy.ops.playgraph


def rows(kind=ObjectRow):
    tree, outline = shown_tree(bpy.context)
    return [row for row in outline.rows(tree) if isinstance(row, kind)]


def names():
    return [row.entry.name for row in rows()]


def row_of(name):
    return next(row for row in rows() if row.entry.name == name)


def toggle(name):
    ops.tree_toggle(key=row_of(name).key, depth=row_of(name).depth)


def everything():
    """Each object's entry, by the names from its root down to it."""
    tree, found = shown_tree(bpy.context)[0], {}
    waiting = [("", node) for node in tree.children(None)]
    while waiting:
        above, node = waiting.pop()
        entry = tree.describe(node)
        found[above + entry.name] = entry._replace(is_selected=False)
        waiting += [(f"{above}{entry.name}/", child) for child in tree.children(node)]
    return found


def texts(entry):
    return [each.text for each in entry.controllers]


@pytest.fixture
def level(scene):
    base, rig = build.cube("Base"), build.waving_rig()
    build.add("Offset", parent=base).matrix_parent_inverse = build.translation(1, 0, 0)
    build.slow(build.on_vertices(build.add("Point", parent=base), 0), 12)
    build.on_vertices(build.add("Face", parent=base), 0, 1, 2)
    build.on_bone(build.add("Held", parent=rig), "Fore")
    build.add("Train", parent=build.path("Rail", [(0, 0, 0), (5, 0, 0)]))

    busy = build.add("Busy")
    build.key(busy, "scale", {1: (1, 1, 1), 9: (2, 2, 2)})
    build.push_down(busy)
    for index in range(2):
        build.drive(busy, "location", index, "frame")
    build.constrain(busy, "TRACK_TO", target=base)
    follower = build.add("Follower")
    follower.playgraph.follow.target = base
    follower.playgraph.follow.driver_add("progress")
    chaser = build.add("Chaser").playgraph.navigation
    chaser.target, chaser.mode = follower, "SEEK"

    build.add("Eye").hide_set(True)
    build.key(build.add("Blinking"), "hide_viewport", {1: False, 5: True})
    build.add("Excluded", into=build.collection("Off", linked=True))
    bpy.context.view_layer.layer_collection.children["Off"].exclude = True
    kit, house = build.collection("Kit"), build.collection("House")
    kit.instance_offset = (1, 0, 0)
    build.add("Knob", parent=build.add("Door", into=kit, hide_viewport=True), into=kit)
    build.instance("Entrance", kit, into=house)
    build.instance("Home", house)
    build.instance("Ruin", house).hide_set(True)


def test_it_shows_relations_inverses_controllers_and_what_is_hidden(level):
    found = everything()
    assert {
        name: entry.link for name, entry in found.items() if entry.link and "Ruin" not in name
    } == {
        "Base/Offset": Link("normal", False),
        "Base/Point": Link("vertex", True, 12),
        "Base/Face": Link("three vertices", True),
        "Rig/Held": Link("bone", True, bone="Fore"),
        "Rail/Train": Link("path", True),
        "Home/Entrance": Link("instanced", True),
        "Home/Entrance/Door": Link("instanced", False),
        "Home/Entrance/Door/Knob": Link("normal", True),
    }
    assert texts(found["Busy"]) == ["NlaTrack", "2 Drivers", "Track To"]
    assert texts(found["Rig"]) == ["RigAction"]
    assert texts(found["Follower"]) == ["Follows Base"]
    assert texts(found["Chaser"]) == ["Goes to Follower"]
    hidden = {name for name, entry in found.items() if entry.is_hidden}
    in_ruin = {name for name in found if name.startswith("Ruin")}
    assert hidden == {"Eye", "Excluded", "Home/Entrance/Door", *in_ruin}


def test_the_scene_and_the_game_made_of_it_agree(level, start_play):
    toggle("Home")
    toggle("Entrance")
    before, shown = everything(), names()
    start_play()
    assert everything() == before
    assert names() == shown


def test_they_agree_on_background_scenes(scene, start_play):
    stage = scene.background_set = bpy.data.scenes.new("Set")
    build.cube("Lamp", build.cube("Floor", into=stage.collection), into=stage.collection)
    stage.view_layers[0].update()
    stage.objects["Lamp"].hide_set(True, view_layer=stage.view_layers[0])
    before = everything()
    hidden = {name: entry.is_hidden for name, entry in before.items()}
    assert hidden == {"Floor": False, "Floor/Lamp": True}
    start_play()
    assert everything() == before


def test_they_agree_on_keys_that_are_not_in_force_yet_or_ever(start_play):
    rail = build.path("Rail", [(0, 0, 0), (5, 0, 0)])
    build.key(rail.data, "use_path", {1: False, 9: True})
    rail.data.use_path = False
    build.add("Train", parent=rail)
    for name in ("Strip", "Muted", "Beside"):
        obj = build.add(name)
        build.key(obj, "hide_viewport", {1: True, 9: False})
        build.push_down(obj)
        obj.hide_viewport, obj.animation_data.nla_tracks[0].mute = True, name != "Strip"
    build.key(obj, "scale", {1: (1, 1, 1), 9: (2, 2, 2)})
    build.push_down(obj)
    before = everything()
    assert (before["Rail/Train"].link.relation, before["Muted"].is_hidden) == ("path", True)
    start_play()
    assert everything() == before


def test_reading_writes_nothing(level, scene):
    def stored():
        return [
            each.is_property_set("playgraph", ghost=False) for each in (scene, *bpy.data.objects)
        ]

    before = stored()
    everything()
    assert stored() == before


def test_the_live_tree_follows_the_game(level, start_play, last_play):
    game = start_play()
    toggle("Base")
    doomed = row_of("Face").key
    game.objects["Face"].destroy()
    game.step()
    game.spawn("Eye").set_parent(game.objects["Rig"], False, slow=3, bone="Upper")
    game.objects["Offset"].set_parent(None)
    game.objects["Offset"].follow(game.objects["Rig"])
    game.objects["Rig"].stop()
    game.objects["Chaser"].navigate((1, 2, 0), mode="flee")
    found = everything()
    assert texts(found["Chaser"]) == ["Flees from a point"]
    assert "Base/Face" not in found
    assert found["Rig/Eye"].link == Link("bone", True, 3, "Upper")
    assert not found["Rig/Eye"].is_hidden
    assert (texts(found["Offset"]), texts(found["Rig"])) == (["Follows Rig"], [])

    assert ops.tree_select_in_game(key=doomed) == {"CANCELLED"}  # Though its slot is in use again.
    ops.tree_select_in_game(key=row_of("Point").key)
    assert last_play.running.view.selected is game.objects["Point"]
    assert row_of("Point").entry.is_selected
    assert not bpy.context.selected_objects
    assert not ops.tree_select.poll()
    game.objects["Point"].destroy()
    assert ops.tree_show_active() == {"CANCELLED"}


def test_added_controllers_are_listed_as_they_run(start_play):
    class Gravity(Controller):
        stage = "physics"

    game, removed = start_play(), Controller()
    for each in (Gravity(), removed, Controller(), Gravity()):
        game.add_controller(each)
    game.remove_controller(removed)
    added = shown_tree(bpy.context)[0].added_controllers()
    assert added == ["Logic: Controller", "Physics: Gravity (2)"]


def test_only_selecting_outside_play_has_an_undo_step():
    with_undo = {name for name in dir(ops) if "UNDO" in getattr(ops, name).bl_options}
    assert {name for name in with_undo if name.startswith(("tree", "report"))} == {
        "tree_select",
        "report_select",
    }


def test_a_click_selects_the_object_or_the_instancer_of_a_member(level):
    toggle("Rig")
    assert [row.controller.text for row in rows(ControllerRow)] == ["RigAction"]
    bpy.data.objects["Rig"].name = "Renamed"
    ops.tree_select(key=row_of("Held").key)
    assert bpy.context.selected_objects == [bpy.context.object] == [bpy.data.objects["Held"]]
    toggle("Home")
    ops.tree_select(key=row_of("Entrance").key)
    assert bpy.context.selected_objects == [bpy.data.objects["Home"]]
    key = row_of("Held").key
    bpy.data.objects.remove(bpy.data.objects["Held"])
    for gone in (key, "", "nonsense", f"{row_of('Base').key}/1"):
        assert ops.tree_select(key=gone) == {"CANCELLED"}


@pytest.mark.parametrize("is_live", [False, True])
def test_every_sibling_is_on_a_page(start_play, is_live):
    wanted = [build.add(f"Leaf {number:03}").name for number in range(100)]
    if is_live:
        start_play()
    seen = []
    for page in range(1, rows(PagerRow)[0].page.last + 1):
        ops.tree_page(key="", page=page)
        assert len(names()) <= PAGE_SIZE
        seen += names()
    assert seen == wanted
    ops.tree_page(key="", page=999)
    assert names()[-1] == wanted[-1]


@pytest.mark.parametrize("is_live", [False, True])
def test_a_deep_chain_is_shown_a_few_levels_at_a_time(start_play, last_play, is_live):
    last = None
    for number in range(1200):  # Deeper than Python's stack.
        last = build.add(str(number), parent=last)
    bpy.context.view_layer.objects.active = last
    if is_live:
        game = start_play()
        last_play.running.view.selected = game.objects[last.name]
    for number in range(10):
        toggle(str(number))
    assert names() == ["9", "10"]
    ops.tree_show_active()
    assert names() == [str(number) for number in range(1200 - LEVELS, 1200)]
    ops.tree_up()
    assert names() == ["1193", "1194", "1195", "1196"]
    ops.tree_up(to_roots=True)
    assert names() == ["0", "1", "2", "3"]
    ops.tree_collapse()
    assert names() == ["0"]


def test_show_active_makes_room_when_too_much_is_expanded():
    for parent in [build.add(f"Parent {number:02}") for number in range(PAGE_SIZE)]:
        for _ in range(PAGE_SIZE):
            bpy.context.view_layer.objects.active = build.add("Child", parent=parent)
    for key in [row.key for row in rows()]:
        ops.tree_toggle(key=key)
    assert len(rows(tuple)) <= MAX_ROWS + 1
    ops.tree_show_active()
    assert bpy.context.object.name in names()


def test_every_type_of_object_has_an_icon():
    icons = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys()
    for each in bpy.types.Object.bl_rna.properties["type"].enum_items:
        assert object_icon(each.identifier) in icons


def test_components_are_listed_and_a_stopped_one_says_so(start_play):
    bpy.data.texts.new("parts.py").write(
        "import bge\n"
        "class Fine(bge.types.KX_PythonComponent):\n"
        "    def start(self, args): pass\n"
        "    def update(self): pass\n"
        "class Broken(Fine):\n"
        "    def start(self, args): 1 / 0\n"
    )
    obj = build.add("Robot")
    for name in ("parts.Fine", "parts.Broken"):
        store_component(obj, name)
    assert texts(everything()["Robot"]) == ["Fine", "Broken"]
    with pytest.raises(ScriptError):
        start_play(scripts="run").step(2)
    assert texts(everything()["Robot"]) == ["Fine", "Broken (stopped)"]


def evaluations(name):
    """The rows that say who evaluates a root, each with its notes."""
    tree = shown_tree(bpy.context)[0]
    return {each.text: each.notes for each in tree.evaluations(tree.find(row_of(name).key))}


def test_it_says_who_poses_deforms_and_constrains_and_why(start_play, lone_ik):
    fast, slow, goal = build.waving_rig("Fast"), build.waving_rig("Slow"), build.add("Goal")
    fast.playgraph.animation_start = "LOOP"
    build.constrain(fast.pose.bones["Fore"], "IK", target=goal, chain_count=2)
    build.left_to_blender(slow.pose.bones["Fore"])
    build.push_down(build.waving_rig("Strips"))
    build.push_down(looped := build.waving_rig("Looped"))
    looped.playgraph.animation_start = "LOOP"
    build.skin(build.cube("Skin"), fast, "Fore").modifiers.new("Round", "SUBSURF")
    (wavy := build.cube("Wavy")).modifiers.new("Ripple", "WAVE")
    build.skin(wavy, fast, "Fore")
    build.constrain(build.add("Turret"), "TRACK_TO", target=goal)
    build.left_to_blender(build.add("Odd"))
    bpy.context.view_layer.update()

    before = {name: evaluations(name) for name in names()}
    for name, text, words in (
        ("Slow", "Posed by Blender", ['"Fore"', "Maintain Volume"]),
        ("Strips", "Posed by Blender", ["NLA"]),
        ("Wavy", "Deformed by Blender", ['"Ripple"']),
        ("Skin", "Deformed by kernels", ['"Round"']),
        ("Odd", "Constrained by Blender", ["Maintain Volume"]),
    ):
        (note,) = before[name][text]
        assert all(word in note for word in words), name
    assert before["Fast"] == {"Posed by kernels": (), "1 IK Chain": ()}
    assert before["Looped"] == {"Posed by kernels": ()}
    assert (before["Turret"], before["Goal"]) == ({"Constrained by kernels": ()}, {})
    start_play()
    assert {name: evaluations(name) for name in names()} == before


def test_a_rig_that_leaves_the_fast_path_in_play_says_why(start_play, last_play):
    build.armature("Rig")
    toggle("Rig")
    start_play()
    assert [row.detail.text for row in rows(EvaluationRow)] == ["Posed by kernels"]
    last_play.running.game.objects["Rig"].set_value(
        'data.bones["Fore"].use_inherit_rotation', False
    )
    (row,) = rows(EvaluationRow)
    assert row.detail.text == "Posed by Blender" and '"Fore"' in row.detail.notes[0]


def test_only_a_few_obstacles_are_below_a_row_and_finding_them_makes_no_data():
    bones = {f"Bone {number}": ((number, 0, 0), (number, 0, 1), None) for number in range(5)}
    rig = build.armature("Rig", bones)
    for bone in rig.pose.bones:
        build.key(build.left_to_blender(bone), "scale", {1: (1, 1, 1), 9: (2, 2, 2)})
    build.curves_of(rig)[0].modifiers.new("NOISE")  # Conversion would copy its action.
    assert evaluations("Rig")["Posed by Blender"][3:] == ("And 2 more",)
    assert len(bpy.data.actions) == 1
