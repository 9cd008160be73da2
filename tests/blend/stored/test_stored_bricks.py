"""Bricks in the .blend: what is stored is what is read."""

import itertools
import subprocess
import sys

import bpy
import pytest

import playgraph
from playgraph import InvalidValueError
from playgraph.runtime.blend.convert.file_scripts import components_in_file, scripts_in_file
from playgraph.runtime.blend.convert.temporary_ids import TemporaryIds
from playgraph.runtime.blend.settings import KINDS, Brick, End, Logic, read_object, store_logic
from real_blender import ENVIRONMENT

WALK = Logic(
    (
        Brick("SENSOR", "KEYBOARD", "Go", {"key": "W"}),
        Brick("SENSOR", "ALWAYS", "Always", {}),
        Brick("CONTROLLER", "AND", "And", {"state": 2}),
        Brick("ACTUATOR", "MOTION", "Go", {"location": (0.0, 0.1, 0.0)}),
    ),
    (
        (End("SENSOR", "Always"), End("CONTROLLER", "And")),
        (End("SENSOR", "Go"), End("CONTROLLER", "And")),
        (End("CONTROLLER", "And"), End("ACTUATOR", "Go")),
    ),
    state=0b110,
)


def add(name, logic=None):
    obj = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(obj)
    if logic:
        store_logic(obj, logic)
    return obj


def filled(logic):
    def defaults(brick):
        return {name: f.default for name, f in KINDS[brick.category][brick.kind].fields.items()}

    bricks = tuple(each._replace(values=defaults(each) | each.values) for each in logic.bricks)
    return logic._replace(bricks=bricks)


def unusual(field):
    blocks = {"Object": "objects", "Mesh": "meshes", "Action": "actions", "Text": "texts"}
    blocks |= {"Scene": "scenes", "Sound": "sounds", "Collection": "collections"}
    if field.type in blocks:
        return getattr(bpy.data, blocks[field.type])[0]
    if field.type in ("BOOL", "CHOICE"):
        return field.choices[-1] if field.choices else not field.default
    values = {
        "INT": 7,
        "FLOAT": 0.1,
        "ANGLE": 0.3,
        "KEY": "LEFT_ARROW",
        "STATES": 1 << 29 | 2,
        "GROUPS": 5,
    }
    values |= dict.fromkeys(("VECTOR", "EULER"), (0.1, -2.0, 3.3))
    return values.get(field.type, 'é "x" \\')


def test_every_field_of_every_kind_survives_saving_and_renaming(project):
    def everything():
        return tuple(
            Brick(category, name, name, {key: unusual(each) for key, each in kind.fields.items()})
            for category, kinds in KINDS.items()
            for name, kind in kinds.items()
        )

    for blocks in (bpy.data.meshes, bpy.data.actions, bpy.data.texts, bpy.data.collections):
        blocks.new("Used")
    bpy.data.sounds.load(bpy.data.filepath)
    add("Hero").name = "Heroine"
    store_logic(bpy.data.objects[0], Logic(everything()))
    bpy.data.objects[0].name = "Renamed"
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    assert read_object(bpy.data.objects["Renamed"]).logic == Logic(everything())


def test_links_keep_their_order_and_may_lead_to_bricks_that_are_stored_later(scene):
    door = add("Door")
    far = (End("CONTROLLER", "And"), End("ACTUATOR", "Open", door))
    logic = WALK._replace(links=(*WALK.links, far))
    assert read_object(add("Hero", logic)).logic == filled(logic)
    assert read_object(door).logic is None
    assert not door.is_property_set("playgraph", ghost=False)


@pytest.mark.parametrize(
    ("logic", "cause"),
    [
        (Logic((Brick("SENSOR", "SMELL", "Nose", {}),)), 'sensor "Nose" is of the unknown kind'),
        (Logic((Brick("SENSOR", "RAY", "Eye", {"far": 1}),)), "has no field 'far'"),
        (Logic((Brick("SENSOR", "RAY", "Eye", {"axis": "W"}),)), "cannot store 'W' as its axis"),
        (Logic(WALK.bricks * 2), 'more than one sensor "Go"'),
        (Logic(WALK.bricks[1:], WALK.links), 'no sensor "Go" to link'),
        (Logic(WALK.bricks, ((End("SENSOR", "Go"), End("ACTUATOR", "Go")),)), "cannot be linked"),
    ],
)
def test_bad_logic_is_refused_and_the_old_bricks_stay(scene, logic, cause):
    hero = add("Hero", WALK)
    with pytest.raises(InvalidValueError, match=f'"Hero": .*{cause}'):
        store_logic(hero, logic)
    assert read_object(hero).logic == filled(WALK)
    assert bpy.data.node_groups.keys() == ["Hero Logic"]


def node(obj, category, name):
    nodes = obj.playgraph.logic.nodes
    return next(
        n for n in nodes if n.type == "CUSTOM" and (n.category, n.brick_name) == (category, name)
    )


def names(obj):
    return [brick.name for brick in read_object(obj).logic.bricks]


def test_bricks_run_from_top_to_bottom_also_in_frames(project):
    hero = add("Hero", WALK)
    always, go = node(hero, "SENSOR", "Always"), node(hero, "SENSOR", "Go")
    inner, outer = (hero.playgraph.logic.nodes.new("NodeFrame") for _ in range(2))
    # Placed while empty: a frame that Python moves leaves its nodes behind in Blender 5.0 alone.
    inner.location.y, outer.location.y = -1000, -3000
    inner.parent, always.parent = outer, inner
    assert always.location.y > go.location.y  # Within its frame. On screen it has not moved.
    assert names(hero) == ["Go", "Always", "And", "Go"]
    always.location.y += 500
    assert names(hero) == ["Always", "Go", "And", "Go"]
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    assert names(bpy.data.objects["Hero"]) == ["Always", "Go", "And", "Go"]


def test_reroutes_are_followed_and_what_is_muted_is_left_out(scene):
    hero = add("Hero", WALK)
    tree = hero.playgraph.logic
    first, second = (tree.nodes.new("NodeReroute") for _ in range(2))
    tree.links.remove(tree.links[2])
    path = node(hero, "CONTROLLER", "And"), first, second, node(hero, "ACTUATOR", "Go")
    for start, end in itertools.pairwise(path):
        tree.links.new(start.outputs[0], end.inputs[0])
    assert read_object(hero).logic == filled(WALK)
    tree.links[3].is_muted = node(hero, "SENSOR", "Always").mute = True
    assert (names(hero), read_object(hero).logic.links) == (["Go", "And", "Go"], WALK.links[1:2])


def test_a_name_is_unique_in_its_category(scene):
    hero = add("Hero", WALK)
    node(hero, "SENSOR", "Always").brick_name = "Go"
    node(hero, "CONTROLLER", "And").brick_name = "Go"
    assert names(hero) == ["Go", "Go.001", "Go", "Go"]


def test_a_wrong_link_is_left_out_and_reported(scene):
    hero = add("Hero", WALK)
    sensor, actuator = node(hero, "SENSOR", "Go"), node(hero, "ACTUATOR", "Go")
    hero.playgraph.logic.links.new(sensor.outputs[0], actuator.inputs[0])
    assert read_object(hero).logic == filled(WALK)
    with playgraph.Game(scene, kernels="numpy") as game:
        (line,) = map(str, game.report)
    assert "Hero" in line
    assert 'from the sensor "Go" to the actuator "Go" is left out: needs a controller' in line


def test_a_duplicate_shares_its_bricks_until_it_is_given_others(scene):
    hero = add("Hero", WALK)
    twin, logics = hero.copy(), {}
    assert read_object(twin, logics).logic is read_object(hero, logics).logic
    store_logic(twin, Logic(WALK.bricks[:1]))
    assert (names(twin), read_object(hero).logic) == (["Go"], filled(WALK))


def test_a_temporary_copy_does_not_use_the_bricks(scene):
    hero, scratch = add("Hero", WALK), TemporaryIds()
    assert read_object(scratch.copy(hero)).logic is None
    assert hero.playgraph.logic.users == 1
    scratch.clear()


@pytest.mark.parametrize("link", [False, True])
def test_bricks_come_with_an_appended_or_linked_object(project, link):
    add("Hero", WALK)
    bpy.ops.wm.save_mainfile()
    library = bpy.data.filepath
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=link) as (_, wanted):
        wanted.objects = ["Hero"]
    assert read_object(wanted.objects[0]).logic == filled(WALK)


@pytest.mark.bpy_module
def test_bricks_survive_a_blender_without_playgraph(project):
    add("Hero", WALK)
    bpy.ops.wm.save_mainfile()
    resave = "import bpy, sys; wm = bpy.ops.wm; wm.open_mainfile(filepath=sys.argv[1]);"
    resave += "bpy.data.objects[0].name = 'Resaved'; wm.save_mainfile()"
    subprocess.run([sys.executable, "-c", resave, bpy.data.filepath], env=ENVIRONMENT, check=True)
    bpy.ops.wm.revert_mainfile()
    assert read_object(bpy.data.objects["Resaved"]).logic == filled(WALK)


def test_only_python_controllers_are_scripts(project):
    add("Hero", WALK)
    assert scripts_in_file() == components_in_file() == []
    script = Brick("CONTROLLER", "PYTHON", "A", {"text": bpy.data.texts.new("move.py")})
    module = Brick("CONTROLLER", "PYTHON", "B", {"mode": "MODULE", "function": "ai.think"})
    add("Guard", Logic((script, module))).copy()
    assert components_in_file() == ["move.py (Python controller)", "ai.think (Python controller)"]
    bpy.ops.wm.save_mainfile()
    with pytest.raises(playgraph.ScriptsRefusedError, match=r'the Python controller "move\.py"'):
        playgraph.load(bpy.data.filepath, kernels="numpy")
