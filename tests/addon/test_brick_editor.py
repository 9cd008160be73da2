"""The Logic Bricks editor, as far as it goes with no window."""

import bpy

import build
import playgraph
from playgraph.addon.brick_editor.invalid_links import clear_cache, errors_at
from playgraph.addon.brick_editor.suggestions import suggestions
from playgraph.runtime.blend.settings import read_object
from playgraph.runtime.blend.settings.logic_tree.node_types import shown_fields


def with_bricks(name, *types):
    obj = bpy.context.view_layer.objects.active = build.cube(name)
    assert bpy.ops.playgraph.new_bricks() == {"FINISHED"}
    return obj, [obj.playgraph.logic.nodes.new(f"Playgraph{each}") for each in types]


def test_a_duplicate_can_be_given_its_own_copy(scene):
    hero, _ = with_bricks("Hero", "SensorKeyboard", "SensorKeyboard")
    twin = hero.copy()
    scene.collection.objects.link(twin)
    bpy.context.view_layer.objects.active = twin
    bpy.ops.playgraph.new_bricks()
    assert read_object(twin).logic == read_object(hero).logic
    twin.playgraph.logic.nodes[0].field_key = "W"
    keys = [[(b.name, b.values["key"]) for b in read_object(o).logic.bricks] for o in (hero, twin)]
    assert keys[0] == [("Keyboard", "NONE"), ("Keyboard.001", "NONE")]
    assert keys[1] == [("Keyboard", "W"), ("Keyboard.001", "NONE")]
    assert bpy.data.node_groups.keys() == ["Hero Logic", "Hero.001 Logic"]


def test_fields_suggest_the_names_that_would_work():
    door, _ = with_bricks("Door", "ActuatorMotion", "SensorAlways")
    hero, (own, near, far) = with_bricks(
        "Hero", "SensorProperty", "SensorNear", "ActuatorElsewhere"
    )
    hero["health"], door["locked"], far.object = 3, True, door
    assert suggestions("PROPERTY", own) == ["health"]
    assert suggestions("PROPERTY", near) == ["health", "locked"]
    assert suggestions("BRICK", far) == ["Motion"]


def test_the_fields_for_actuators_bones_and_3d_sound():
    rig = bpy.context.view_layer.objects.active = build.armature("Rig")
    build.constrain(rig.pose.bones["Fore"], "IK")
    bpy.ops.playgraph.new_bricks()
    types = "SensorActuator", "ActuatorArmature", "ActuatorSound"
    watch, pose, sound = (rig.playgraph.logic.nodes.new(f"Playgraph{each}") for each in types)
    pose.field_bone = "Fore"
    assert sorted(suggestions("ACTUATOR", watch)) == ["Armature", "Sound"]
    assert (suggestions("BONE", pose), suggestions("CONSTRAINT", pose)) == (
        ["Upper", "Fore"],
        ["IK"],
    )
    assert "attenuation" not in shown_fields(sound)
    sound.field_use_3d = True
    assert "attenuation" in shown_fields(sound)


def test_a_node_says_what_is_wrong_with_its_links():
    types = "SensorAlways", "ControllerAnd", "ControllerOr", "ActuatorGame"
    hero, nodes = with_bricks("Hero", *types)
    for start, end in ((0, 1), (1, 2), (0, 3)):
        hero.playgraph.logic.links.new(nodes[start].outputs[0], nodes[end].inputs[0])
    clear_cache()
    faults = [[], [], ["Takes only sensors"], ["Needs a controller between"]]
    assert [errors_at(node) for node in nodes] == faults


def test_bricks_outlast_turning_the_extension_off_and_on():
    hero, _ = with_bricks("Hero", "SensorAlways")
    before, tree = read_object(hero).logic, hero.playgraph.logic
    bpy.context.view_layer.update()  # Blender's copy of the tree must not lose its types.
    playgraph.unregister()
    assert not tree.poll(bpy.context)
    playgraph.register()
    tree.update_tag()
    bpy.context.view_layer.update()
    assert tree.poll(bpy.context)
    assert read_object(hero).logic == before
