"""Properties, components, physics and scenes of old files."""

import math

import bpy
import pytest
from mathutils import Color, Vector
from old_files import (
    BOUNDS,
    COLLISION,
    DYNAMIC,
    GHOST,
    RIGID,
    Pointer,
    Struct,
    actuator,
    chain,
    game_property,
    save_old,
)

import build
import playgraph
from playgraph.runtime.blend.settings import read_object

BODY = {"gameflag": COLLISION | DYNAMIC | RIGID | BOUNDS, "mass": 1.0, "inertia": 1.0}
SOLID = {"col_group": 1, "col_mask": 0xFFFF}


@pytest.fixture
def play(scene, tmp_path):
    def play(extras, scripts="refuse"):
        return playgraph.load(save_old(tmp_path / "old.blend", extras), scripts, kernels="numpy")

    return play


def stored(name):
    return read_object(bpy.data.objects[name])


def test_game_properties(play):
    hero = build.add("Hero")
    hero["hp"] = "mine"
    properties = [
        game_property("alive", 0, 1),
        game_property("hp", 1, -3, flag=1),
        game_property("speed", 2, 0.2),
        game_property("name", 3, "Zoë 007"),
        game_property("age", 5, 1.5),
        game_property("playgraph", 1, 0),
    ]
    with play({hero: {"prop": properties}}) as game:
        game.step(30)
        values = [game.objects["Hero"][key] for key in ("alive", "hp", "speed", "name", "age")]
        assert values == [True, -3, 0.2, "Zoë 007", pytest.approx(2.0)]
        assert values[0] is True and game.objects["Hero"]["hp (custom)"] == "mine"
        assert [line.object for line in game.report] == ["Hero", "Hero"]
    assert (stored("Hero").watched, stored("Hero").timers) == (("hp",), ("age",))


def test_components_get_their_arguments_and_need_consent(play, tmp_path):
    hero = build.add("Hero")
    bpy.data.texts.new("mover.py").from_string(
        "import bge\n"
        "class Mover(bge.types.KX_PythonComponent):\n"
        "    args = {'Speed': 1.0, 'Gait': {'Walk', 'Run'}}\n"
        "    def start(self, args): self.object['got'] = args['Speed'], args['Gait']\n"
    )
    gaits = [Struct("Choice", data=Pointer(each)) for each in ("Run", "Walk")]
    vector = {"vec": (1.0, 2.0, 3.0, 4.0)}
    arguments = {
        "Lives": ({"type": 0, "intval": 3}, 3),
        "Speed": ({"type": 1, "floatval": 0.1}, 0.1),
        "Name": ({"type": 2, "strval": "12"}, "12"),
        "Flies": ({"type": 3, "boolval": 1}, True),
        "Gait": ({"type": 4, "itemval": 1, "enumval": gaits}, "Walk"),
        "Size": ({"type": 5, **vector}, Vector((1, 2))),
        "Tint": ({"type": 8, **vector}, Color((1, 2, 3))),
        "Self": ({"type": 23, "object": hero}, None),
    }
    listed = [Struct("Argument", name=name, **each) for name, (each, _) in arguments.items()]
    component = Struct("PythonProxy", module="mover", name="Mover", properties=listed)
    with play({hero: {"components": [component]}}, "run") as game:
        game.step()
        assert tuple(game.objects["Hero"]["got"]) == (0.1, "Walk")
    wanted = {name: value or bpy.data.objects["Hero"] for name, (_, value) in arguments.items()}
    assert stored("Hero").components == (("mover.Mover", wanted),)
    with pytest.raises(playgraph.ScriptsRefusedError, match=r"mover\.Mover"):
        playgraph.load(tmp_path / "old.blend")


def test_physics_types_come_from_the_flags(play):
    cases = {
        "None": (0, 0, "NO_COLLISION", "AUTO"),
        "Wall": (COLLISION, 0, "STATIC", "MESH"),
        "Ball": (COLLISION | DYNAMIC, 0, "DYNAMIC", "SPHERE"),
        "Can": (COLLISION | DYNAMIC | RIGID | BOUNDS, 2, "RIGID_BODY", "CYLINDER"),
        "Cone": (COLLISION | RIGID | BOUNDS, 3, "STATIC", "CONE"),
        "Zone": (COLLISION | 1 << 19 | BOUNDS, 5, "SENSOR", "CONVEX_HULL"),
        "Coin": (COLLISION | GHOST | BOUNDS, 0, "STATIC", "BOX"),
        "Hero": (COLLISION | 1 << 22 | BOUNDS, 7, "CHARACTER", "CAPSULE"),
    }
    extras = {
        build.cube(name): BODY | {"gameflag": flags, "collision_boundtype": bounds, "body_type": 0}
        for name, (flags, bounds, _, _) in cases.items()
    }
    extras[bpy.data.objects["Can"]] |= {
        "mass": 3.0, "damping": 0.25, "rdamping": 0.5, "gameflag2": 8 | 128, "col_group": 6,
        "col_mask": 0x8001, "friction": 0.75, "reflect": 0.5, "max_vel": 4.0,
    }  # fmt: skip
    character = {"step_height": 0.25, "jump_speed": 8.0, "fall_speed": 20.0, "max_jumps": 2}
    extras[bpy.data.objects["Hero"]] |= character
    with play(extras) as game:
        assert not game.report
    for name, case in cases.items():
        assert stored(name).physics[:2] == case[2:]
    can, no, yes = stored("Can"), False, True
    assert can.physics[2:10] == (3, 0.75, 0.5, 0.25, 0.5, (no, yes, no), (no, no, yes), 0x8001)
    assert (can.groups, can.physics.max_speed, stored("Coin").physics.is_ghost) == (6, 4, True)
    assert can.physics.centre_of_mass == stored("Ball").physics.centre_of_mass == "ORIGIN"
    assert (stored("Ball").physics.radius, can.physics.radius) == (1, 0)
    assert stored("Hero").physics.gravity_factor == pytest.approx(3)
    assert {name: getattr(stored("Hero").physics, name) for name in character} == character


def test_a_ball_has_its_own_radius_and_ends_a_ghost_that_ignores_the_floor(play):
    ends = chain(actuator(10, "End", {"type": 1}), on=(6, "Touch", {"mode": 0}))
    extras = {
        build.cube("Floor", location=(0, 0, -1)): {"gameflag": COLLISION},
        build.cube("Coin"): {"gameflag": COLLISION | GHOST | BOUNDS} | ends,
        build.cube("Ball", location=(0, 0, 4)): {"gameflag": COLLISION | DYNAMIC, "inertia": 0.25},
    }
    with play({obj: BODY | SOLID | fields for obj, fields in extras.items()}) as game:
        game.step(20)
        assert "Coin" in game.objects
        game.step(100)
        assert "Coin" not in game.objects
        assert game.objects["Ball"].location.z == pytest.approx(0.25, abs=0.01)


def test_a_dynamic_ghost_falls_through_the_floor_and_is_felt(play):
    def ends():
        return chain(actuator(10, "End", {"type": 1}), on=(6, "Touch", {"mode": 0}))

    falling = {"gameflag": COLLISION | DYNAMIC | GHOST}
    extras = {
        build.cube("Floor", location=(0, 0, -1)): {"gameflag": COLLISION},
        build.cube("Drop", location=(0, 0, 2)): falling | ends(),
        build.cube("Trap", location=(9, 0, -1)): {"gameflag": COLLISION} | ends(),
        build.cube("Wisp", location=(9, 0, 2)): falling,
    }
    with play({obj: BODY | SOLID | fields for obj, fields in extras.items()}) as game:
        game.step(60)
        assert sorted(each.name for each in game.objects) == ["Floor", "Wisp"]
        assert game.objects["Wisp"].location.z == pytest.approx(-2.85, abs=0.1)


def test_a_material_gives_friction_and_can_hide(play):
    ice, wall = bpy.data.materials.new("Ice"), build.cube("Wall")
    wall.data.materials.append(ice)
    surface = {"friction": 0.125, "reflect": 0.5, "game": Struct("GameSettings", flag=256)}
    unrendered = build.cube("Unrendered", hide_render=True)
    play({wall: BODY, ice: surface, unrendered: {}}).close()
    assert stored("Wall").physics[3:5] == (0.125, 0.5)
    assert stored("Wall").invisible and stored("Unrendered").invisible


def test_a_slot_that_is_linked_to_the_mesh_ignores_the_objects_material(play):
    ice, glue = bpy.data.materials.new("Ice"), bpy.data.materials.new("Glue")
    extras = {ice: {"friction": 0.125}, glue: {"friction": 2.0}}
    for link in ("DATA", "OBJECT"):
        obj = build.add(link, build.cube_mesh())
        obj.data.materials.append(ice)
        slot = obj.material_slots[0]
        slot.link = "OBJECT"
        slot.material, slot.link = glue, link
        extras[obj] = BODY
    play(extras).close()
    assert [stored(name).physics.friction for name in ("DATA", "OBJECT")] == [0.125, 2]


def test_the_rarer_settings_of_bodies_materials_and_scenes(play, scene):
    actor, sensor, hovers, by_axis, awake, joined = 1 << 2, 1 << 19, 1 << 6, 1 << 8, 1 << 12, 2
    sled, road = build.cube("Sled"), build.add("Road", build.cube_mesh())
    water = bpy.data.materials.new("Water")
    for material in (bpy.data.materials.new("Tar"), water):
        road.data.materials.append(material)
    with bpy.context.temp_override(object=sled, active_object=sled):
        bpy.ops.rigidbody.object_add()
    limits = {"min_vel": 1.0, "max_vel": 2.0, "min_angvel": 3.0, "max_angvel": 4.0}
    rest = {"lineardeactthreshold": 0.5, "angulardeactthreshold": 0.25, "deactivationtime": 3.0}
    extras = {
        sled: BODY | limits | {
            "gameflag": BODY["gameflag"] | actor | hovers | by_axis | awake | joined, "mass": 7.0,
            "formfactor": 0.8, "anisotropicFriction": (1.0, 0.0, 0.5), "inertia": 0.5,
        },
        build.cube("Zone"): {"gameflag": COLLISION | sensor | actor | BOUNDS},
        build.cube("Blind"): {"gameflag": 1 << 18},
        road: {"gameflag": COLLISION},
        road.data.materials[0]: {"friction": 0.5, "fh": 0.5, "fhdist": 2.0, "xyfrict": 0.25},
        water: {"game": Struct("GameSettings", flag=128)},
        scene: {"gm": Struct("GameData", ticrate=60, gravity=9.8, physubstep=3, **rest)},
    }  # fmt: skip
    with play(extras) as game:
        assert not game.report and game.objects["Sled"].body.mass == 7
    own, ground, rules = stored("Sled").physics, stored("Road").physics, bpy.context.scene.playgraph
    assert (own.min_speed, own.max_speed, own.min_spin, own.max_spin) == (1, 2, 3, 4)
    assert (own.inertia_factor, own.friction_factors, own.radius) == (2, (1, 0, 0.5), 0.5)
    assert own.is_actor and own.hovers and own.is_compound and not own.can_sleep
    assert stored("Zone").physics.detects_actors and not ground.is_actor
    assert (ground.field_force, ground.field_distance, ground.field_damping) == (0.5, 2, 0.25)
    assert [each.playgraph.is_solid for each in bpy.data.objects["Road"].data.materials] == [
        True,
        False,
    ]
    assert (rules.physics_substeps, rules.sleep_speed, rules.sleep_time) == (3, 0.5, 3)


def test_a_long_name_that_is_taken_a_main_loop_and_a_text_that_is_no_body(play, scene):
    name, sign = "門" * 21, build.add("Sign", bpy.data.curves.new("Sign", "FONT"))
    sign.data.body, sign[name], scene["__main__"] = "Hello", "mine", "main.py"
    with play({sign: {"gameflag": COLLISION, "prop": [game_property(name, 1, 3)]}}) as game:
        assert (game.objects["Sign"][name], game.objects["Sign"].body.type) == (3, "NO_COLLISION")
        assert {line.object for line in game.report} == {"Sign", "Scene"}


def test_each_scene_has_its_rate_and_gravity_and_bodies_fall_despite_their_keys(play, scene):
    crate, moon = build.cube("Crate"), bpy.data.scenes.new("Moon")
    build.key(crate, "location", {1: (0, 0, 0), 11: (10, 0, 0)})
    scene.frame_set(11)
    rules = {
        each: {"gm": Struct("GameData", ticrate=rate, gravity=gravity, exitkey=key, flag=flag)}
        for each, rate, gravity, key, flag in (
            (scene, 30, 4.0, 218, 0),
            (moon, 90, 0.0, 113, 1 << 14),
        )
    }
    with play({crate: BODY | SOLID | {"damping": 0.0}, **rules}) as game:
        game.step(30)
        assert game.rate == 30
        assert tuple(game.objects["Crate"].location) == pytest.approx((10, 0, -2), abs=0.1)
        assert not (game.report or game._session.tick_input.shows_mouse)
    moon = bpy.data.scenes["Moon"]
    assert moon.playgraph.shows_mouse
    assert (moon.playgraph.tick_rate, moon.gravity.z, moon.playgraph.exit_key) == (90, 0, "Q")


def test_a_hidden_object_is_a_template_and_actions_wait_for_logic(play):
    shot, gun = build.cube("Shot"), build.add("Gun", location=(0, 5, 0))
    shot.hide_set(True)
    build.key(gun, "scale", {1: (1, 1, 1), 9: (2, 2, 2)})
    extras = {
        gun: chain(actuator(10, "Fire", {"ob": shot}), on=(3, "Space", {"key": 221})),
        shot: chain(actuator(0, "Fly", {"dloc": (0.5, 0.0, 0.0)})),
    }
    with play(extras) as game:
        game.step(30)
        assert [(each.name, each.scale.x) for each in game.objects] == [("Gun", 1)]
        game.input.press("SPACE")
        game.step(5)
        assert tuple(game.objects["Shot"].location) == pytest.approx((2, 5, 0))


@pytest.mark.parametrize("kind, low", [(2, -0.5), (12, -0.5), (1, None)])
def test_a_joint_holds_within_its_limits(play, kind, low):
    post, arm = build.cube("Post", location=(0, -4, 0)), build.cube("Arm")
    limits = {"minLimit": (0.0, 0, 0, -0.5, 0, 0), "maxLimit": (0.0, 0, 0, 0.5, 0, 0)}
    data = Struct("OldJoint", tar=post, type=kind, pivY=-2.0, flag=0x80 | 63, **limits)
    joint = Struct("OldConstraint", type=17, name="Joint", data=Pointer(data))
    swinging = BODY | SOLID | {"damping": 0.9, "rdamping": 0.9, "constraints": [joint]}
    with play({arm: swinging, post: SOLID | {"gameflag": COLLISION | BOUNDS}}) as game:
        game.step(400)
        angle = -math.pi / 2 if low is None else low
        wanted = 0, 2 * math.cos(angle) - 2, 2 * math.sin(angle)
        assert tuple(game.objects["Arm"].location) == pytest.approx(wanted, abs=0.05)
        assert not game.report


def test_a_name_in_latin_1(scene, tmp_path):
    moving = chain(actuator(0, "Go", {"dloc": (0.5, 0.0, 0.0)}))
    path = save_old(tmp_path / "old.blend", {build.add("Cafe"): moving})
    path.write_bytes(path.read_bytes().replace(b"OBCafe", "OBCafé".encode("latin-1")))
    with playgraph.load(path, kernels="numpy") as game:
        game.step(2)
        assert game.objects["Café"].location.x == 1


@pytest.mark.parametrize("slow", [0, 16])
def test_a_file_with_only_defaults_is_no_game(play, scene, slow):
    parent = build.cube("Parent")
    build.key(parent, "location", {1: (0, 0, 0), 25: (24, 0, 0)})
    extras = {
        parent: {"gameflag": COLLISION},
        build.cube("Child", parent): {"partype": slow, "sf": 2.0},
        scene: {"gm": Struct("GameData", ticrate=60, gravity=9.8)},
    }
    with play(extras) as game:
        game.step(30)
        assert game.objects["Parent"].location.x == pytest.approx(12)
    assert not bpy.data.objects["Parent"].is_property_set("playgraph", ghost=False)
    assert stored("Child").slow_offset == 2.0 * bool(slow)
