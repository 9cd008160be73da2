"""Bricks in the .blend: what is stored is what is read."""

import bpy
import pytest

from playgraph import InvalidValueError
from playgraph.runtime.settings import KINDS, Brick, End, Logic, read_object, store_logic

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
    blocks |= {"Scene": "scenes", "Sound": "sounds"}
    if field.type in blocks:
        return getattr(bpy.data, blocks[field.type])[0]
    if field.type in ("BOOL", "CHOICE"):
        return field.choices[-1] if field.choices else not field.default
    values = {"INT": 7, "FLOAT": 0.1, "ANGLE": 0.3, "KEY": "LEFT_ARROW", "STATES": 1 << 29 | 2}
    values |= dict.fromkeys(("VECTOR", "EULER"), (0.1, -2.0, 3.3))
    return values.get(field.type, 'é "x" \\')


def test_every_field_of_every_kind_survives_saving_and_renaming(project):
    def everything():
        return tuple(
            Brick(category, name, name, {key: unusual(each) for key, each in kind.fields.items()})
            for category, kinds in KINDS.items()
            for name, kind in kinds.items()
        )

    for blocks in (bpy.data.meshes, bpy.data.actions, bpy.data.texts):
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
