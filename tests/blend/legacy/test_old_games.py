"""Real old games, from the folder `legacy` in the one that PLAYGRAPH_CORPUS names."""

import math
import os
import shutil
from pathlib import Path

import bpy
import pytest
from mathutils import Vector

import playgraph
from playgraph.runtime.apps.cli import main

FOLDER = Path(os.environ.get("PLAYGRAPH_CORPUS", ""), "legacy")
TICKS = 300
CHECKS = {}

pytestmark = pytest.mark.skipif(
    "PLAYGRAPH_CORPUS" not in os.environ or not FOLDER.is_dir(),
    reason="PLAYGRAPH_CORPUS names no folder with old games",
)


def check(name, reported=()):
    return lambda function: CHECKS.setdefault(name, (function, list(reported)))


def near(*values, within=1e-3):
    return pytest.approx(values, abs=within)


def place(obj):
    return tuple(obj.matrix_world.translation)


def turn(obj):
    """About Z, in degrees."""
    return math.degrees(obj.matrix_world.to_euler().z)


def named(game, name):
    return [each for each in game.objects if each.name == name]


def hold(game, key, ticks):
    game.input.press(key)
    game.step(ticks)
    game.input.release(key)
    game.step()


def faces(obj, axis, target):
    way = target.matrix_world.translation - obj.matrix_world.translation
    return way.angle(obj.matrix_world.to_3x3() @ Vector(axis)) < 0.1


def pose(obj):
    bones = bpy.data.objects[obj.name].pose.bones
    return [obj.bones[each.name].matrix.copy() for each in bones]


@check("AddedObject")
def a_group_is_added_once_and_its_cube_swings(game):
    assert len(named(game, "Cube")) == 2
    game.step(25)
    cubes = sorted(named(game, "Cube"), key=place)
    assert [place(each) for each in cubes] == [near(x, 0, 0) for x in (-3, 0, 3)]
    assert all(turn(each) > 30 for each in cubes)


@check("BGEDeform")
def a_click_plays_the_armature_and_space_ends_it(game):
    rig, cube = game.objects["Armature"], game.objects["Cube"]
    rest = pose(rig)
    game.step(20)
    assert pose(rig) == rest
    hold(game, "LEFTMOUSE", 10)
    assert pose(rig) != rest
    hold(game, "SPACE", 2)
    assert not rig.alive and cube.alive and cube.parent is None


@check("Camera")
def the_camera_trails_the_circling_cube(game):
    camera, cube = game.objects["Camera"], game.objects["Cube"]
    for _ in range(4):
        game.step(70)
        assert 4.9 < math.dist(place(camera), place(cube)) < 10.2
        assert faces(camera, (0, 0, -1), cube)


@check("Chain")
def the_chain_falls_in_one_piece_and_keys_shoot_spheres(game):
    links = [game.objects[f"Cube{end}"] for end in (".005", "", ".001", ".002", ".003")]
    game.step(200)
    assert all(place(each)[2] < 4 for each in links)
    assert all(math.dist(*map(place, links[n : n + 2])) < 1.05 for n in range(4))
    assert named(game, "Cylinder") and not named(game, "Sphere")  # One had only its eye shut.
    hold(game, "SPACE", 1)
    (shot,) = named(game, "Sphere")
    aim = game.objects["Camera"].matrix_world.to_3x3() @ Vector((0, 0, -4.5584))
    assert tuple(shot.body.linear_velocity) == near(*aim, within=0.4)
    hold(game, "B", 1)
    assert len(named(game, "Sphere")) == 2


@check("Component_1")
def the_component_gets_its_arguments(game):
    game.step()
    assert game.objects["Cube"]["args"] == {"Move Speed": 0.1, "Turn Speed": 0.04}
    assert game.objects["Cube"].body.type == "DYNAMIC"


@check("DebugFrustum")
def the_mouse_turns_both_cameras_and_s_chooses_one(game):
    cameras = [game.objects[name] for name in ("Camera", "Camera.001")]
    width, height = game.input.size
    for x in (0.55, 0.5):  # The first movement only finds the pointer.
        game.input.move_mouse(width * x, height / 2)
        game.step(2)
    before = list(map(turn, cameras))
    game.input.move_mouse(width * 0.6, height / 2)
    game.step(2)
    turned = [math.radians(turn(each) - was) for each, was in zip(cameras, before, strict=True)]
    assert turned == near(-0.2, -0.2, within=0.01)
    game.camera = "Camera.002"
    hold(game, "S", 1)
    assert game.camera in cameras


@check("DupliArmature")
def each_empty_adds_an_armature_with_its_skin(game):
    assert not named(game, "Armature")
    game.step(100)
    wanted = sorted(place(game.objects[name]) for name in ("Empty", "Empty.001"))
    assert sorted(map(place, named(game, "Armature"))) == [near(*each) for each in wanted]
    assert {each.parent for each in named(game, "Cube")} == set(named(game, "Armature"))


@check("DupliGroupRecurssive")
def nested_groups_show_a_cube_from_a_hidden_layer(game):
    wanted = [near(-5, -6.5, 0), near(-5, -3.5, 0), near(0, -1.5, 0), near(0, 1.5, 0)]
    assert sorted(map(place, named(game, "Cube"))) == wanted


@check("Layers_0")
def two_states_count_up_and_down_and_w_runs(game):
    rig, looks, heads = game.objects["player_armature"], [], []
    for _ in range(260):
        game.step()
        looks.append(rig["look_vertical"])
        heads.append(rig.bones["head"].matrix.to_quaternion())
    assert heads[5].rotation_difference(heads[115]).angle > 0.5  # Layer 1 goes by the count.
    assert looks[:100] == list(range(1, 101))
    assert max(looks) in (120, 121) and min(looks[125:]) in (0, 1)
    assert "idle" in rig.playback().action
    game.input.press("W")
    game.step(5)
    assert "run" in rig.playback().action


@check("MeshReplace_0")
def planes_slide_and_three_change_their_mesh(game):
    plane, start = game.objects["Plane"], place(game.objects["Plane"])
    game.step(100)
    assert place(plane) == near(start[0] - 5, *start[1:])
    for name in ("Plane", "Plane.003", "Plane.004"):
        assert bpy.data.objects[name].data.name != game.objects[name].mesh == "Plane.001"


@check("Occlusion")
def nothing_moves_and_space_hides_the_occluder(game):
    start = game.world_matrices()
    game.step(100)
    assert (game.world_matrices() == start).all()
    plane = game.objects["Plane"]
    assert plane.body.type == "NO_COLLISION"
    hold(game, "SPACE", 1)
    assert not plane.visible


@check("Parenting_1")
def the_root_turns_a_degree_a_tick_and_carries_its_children(game):
    game.step(45)
    assert turn(game.objects["Origin.002"]) == pytest.approx(135, abs=0.01)
    assert place(game.objects["Center.002"]) == near(-3 * 2**0.5, -3 * 2**0.5, 0)
    nodes = bpy.data.objects["Origin"].playgraph.logic.nodes
    assert [each.brick_name for each in nodes if each.mute] == ["Motion"]


@check("PingPong")
def the_cube_goes_there_and_back_and_arrows_count(game):
    cube, ways = game.objects["Cube"], []
    for _ in range(250):
        game.step()
        ways.append(cube.location.y)
    assert ways.index(max(ways)) == pytest.approx(49 * 60 / 24, abs=2)
    assert max(ways) > 4 and min(ways[200:]) < 0.01
    for key, value in (("UP_ARROW", 5), ("UP_ARROW", 10), ("DOWN_ARROW", 5)):
        hold(game, key, 3)
        assert cube["prop"] == value


@check("Property")
def a_float_equals_its_text_and_no_other(game):
    cube = game.objects["Cube"]
    assert (cube["a"], cube["b"]) == (0.2, 0)
    game.step(3)
    assert (cube["a"], cube["b"]) == (42, 0)


@check("Replace")
def the_scenes_replace_each_other(game):
    names = []
    for _ in range(60):
        names.append(game.scene_name)
        game.step()
    assert names == ["Over"] * 21 + ["Base"] * 21 + ["Over"] * 18


@check("SlowParent")
def the_cube_turns_3_degrees_a_tick_and_its_child_lags(game):
    cube, child, keep = game.objects["Cube"], game.objects["Cube.001"], 0.1 / 1.1
    assert child.node.slow == pytest.approx(0.1)
    lag = 0.0
    for tick in range(1, 50):
        game.step()
        lag = (lag + 3) * keep
        assert (turn(cube), turn(child)) == near(3 * tick, 3 * tick - lag)


@check("StaticSleeping")
def spheres_land_on_cubes_and_a_key_pulls_two_of_those_away(game):
    spheres = [game.objects[f"Icosphere{end}"] for end in ("", ".001", ".002")]
    game.step(120)
    assert [place(each)[2] for each in spheres] == near(2, 2, 2, within=0.05)
    hold(game, "RIGHT_ARROW", 20)
    assert [place(each)[1] for each in named(game, "Cube")] == near(1.97, 1.97, within=0.01)
    hold(game, "Q", 10)
    assert list(map(turn, named(game, "Cube"))) == near(19.7, 19.7, within=0.5)


@check("TrackTo")
def the_monkey_faces_the_orbiting_sphere(game):
    for _ in range(7):
        game.step(40)
        assert faces(game.objects["Suzanne"], (0, -1, 0), game.objects["Icosphere"])


@pytest.fixture
def copy_of(tmp_path):
    """Beside the script that one of them names, and that the folder lacks."""
    (tmp_path / "script.py").write_text(
        "import bge\n"
        "class ThirdPerson(bge.types.KX_PythonComponent):\n"
        "    def start(self, args): self.object['args'] = dict(args)\n"
    )
    return lambda name: shutil.copy(FOLDER / f"{name}.blend", tmp_path)


def play(path, name):
    behaves, reported = CHECKS[name]
    with playgraph.load(path, "run", kernels="numpy") as game:
        behaves(game)
        game.step(TICKS - game.tick)
        assert {line.object for line in game.report} <= set(reported)
        return [each.name for each in game.objects], game.world_matrices().tolist()


def test_every_game_has_a_check():
    assert {each.stem for each in FOLDER.glob("*.blend")} == set(CHECKS)


@pytest.mark.parametrize("name", CHECKS)
def test_it_plays_as_its_bricks_say_also_once_imported(name, copy_of, tmp_path, capfd):
    old, new = copy_of(name), tmp_path / "new.blend"
    assert main(["import", old, "-o", str(new)]) == 0
    lines = [each for each in capfd.readouterr().out.splitlines() if each.startswith('  "')]
    assert [each.split('"')[1] for each in lines] == CHECKS[name][1]
    assert play(old, name) == play(new, name)
