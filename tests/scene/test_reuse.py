"""Spawns reuse the proxies of destroyed ones, and nothing shows it but the lack of rebuilds."""

import random

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, assert_rays_match, go_to, user_data
from playgraph.runtime.scene.evaluation import batch
from playgraph.runtime.scene.evaluation.pool import ProxyPool
from rebuilds import counted_rebuilds

TEMPLATES = ("Turret", "Hero", "Blob", "Drone", "Crowd", "Goo")
SETTABLE = {
    "Turret": {'["reach"]': (0.5, 3.0)},
    "Barrel": {"constraints[0].influence": (0.0, 0.4)},
    "Blob": {'data.shape_keys.key_blocks["Key"].value': (0.2, 0.9)},
    "Body": {"modifiers[0].show_viewport": (False, True)},
    "Hero": {
        'pose.bones["Fore"].scale': ((1, 2, 1), (2, 2, 2)),
        'pose.bones["Fore"].rotation_mode': ("XYZ", "AXIS_ANGLE"),
        'pose.bones["Fore"].rotation_euler': ((1, 0, 0), (0, 1, 1)),
    },
}


def templates():
    """One for each thing that only Blender can evaluate."""
    player = build.add("Player")
    build.key(player, "location", {1: (0, 9, 0), 40: (9, 0, 4)})

    turret = build.add("Turret", parent=build.add("Tower", location=(1, 0, 1)))
    turret["reach"] = 1.0
    build.key(turret, "rotation_euler", {1: (0, 0, 0), 20: (0, 0, 2)})
    barrel = build.cube("Barrel", turret, location=(1, 0, 0))
    build.constrain(build.left_to_blender(barrel), "DAMPED_TRACK", target=player)
    sight = build.add("Sight", parent=turret)
    build.drive(sight, "location", 2, "2 * reach", reach=(turret, '["reach"]'))
    shadow = build.add("Shadow", parent=turret)
    build.left_to_blender(shadow)
    build.constrain(shadow, "COPY_TRANSFORMS", target=barrel, target_space="LOCAL")

    build.waving_rig("Horse", location=(3, 3, 0))
    hero = build.waving_rig("Hero")
    build.left_to_blender(hero.pose.bones["Upper"])
    hero.data.bones["Fore"].bbone_segments = 2  # Its skins too.
    build.key(hero.pose.bones["Upper"], "scale", {1: (1, 1, 1), 9: (2, 1, 1)})
    hero.animation_data.action.name, hero.animation_data.action.use_fake_user = "Stretch", True
    hero.animation_data.action = None
    build.key(hero.pose.bones["Fore"], "location", {1: (0, 0, 0), 11: (0, 1, 2)})
    build.skin(build.cube("Body", hero), hero, "Fore")
    build.on_bone(build.cube("Sword", hero), "Fore")
    cape = build.cube("Cape", hero, parent_type="ARMATURE", location=(0, 2, 0))
    cape.vertex_groups.new(name="Fore").add(range(8), 1.0, "REPLACE")

    blob = build.cube("Blob", location=(-2, 0, 0))
    build.shape_key(blob, lambda point: point, {1: 0.0, 15: 1.0})
    build.on_vertices(build.add("Fly", parent=blob), 3)

    drone = build.cube("Drone")
    build.key(drone, "location", {1: (0, 0, 0), 9: (0, 2, 3)})
    build.push_down(drone, start=3)

    crowd = build.collection("People")
    walker = build.waving_rig("Walker", into=crowd)
    build.drive(walker.pose.bones["Upper"], "scale", 0, "1 + frame / 30")
    walker.data.bones["Fore"].bbone_segments = 2
    build.skin(build.cube("Coat", walker, into=crowd), walker, "Fore")
    build.on_bone(build.add("Hat", parent=walker, into=crowd), "Fore")
    build.instance("Crowd", crowd, location=(0, -2, 0))

    goo = build.add("Goo")
    for number, name in enumerate(("Ball", "Ball.001")):
        ball = build.add(name, bpy.data.metaballs.new(name), goo, location=(number, 0, 0))
        ball.data.resolution = 0.8
        ball.data.elements.new()


def family(obj):
    return [obj, *(each for child in obj.children for each in family(child))]


def look(game):
    """Rays from above, which make Blender evaluate every deforming mesh."""
    origins = [(x + 0.13, y + 0.07, 30) for x in range(-4, 5) for y in range(-4, 5)]
    return np.nan_to_num(game.ray_cast_many(origins, (0, 0, -1)).distance, posinf=-1)


def meddle(game, dice, obj, others):
    """One thing that logic might do to an object."""
    choice = dice.randrange(9)
    if choice == 0:
        obj.location = [dice.uniform(-3, 3) for _ in range(3)]
    elif choice == 1:
        obj.rotation_mode = dice.choice(("QUATERNION", "ZYX"))
        obj.rotation_euler = (0.3, dice.random(), 0)
    elif choice == 2 and obj.type == "ARMATURE":
        obj.play("Stretch", mode="loop", weight=dice.choice((0.5, 1.0)))
    elif choice in (2, 3) and obj.playback():
        obj.play(speed=dice.choice((-1, 2)))
    elif choice in (4, 5, 6) and obj.name in SETTABLE:
        for path, values in SETTABLE[obj.name].items():
            if dice.random() < 0.7:
                obj.set_value(path, dice.choice(values))
    elif choice == 7:
        parent = dice.choice([None, *others])
        bone = "Fore" if parent and parent.type == "ARMATURE" else None
        try:
            obj.set_parent(parent, bone=bone, slow=dice.choice((0, 0, 2)))
        except playgraph.InvalidValueError as error:
            assert "cycle" in str(error)
    elif choice == 8 and dice.random() < 0.5:
        obj.destroy()


def random_game(scene, seed):
    """All that could be seen of it, in order."""
    dice, seen, spawns = random.Random(seed), [], []
    names = [TEMPLATES[seed % len(TEMPLATES)], dice.choice(TEMPLATES)]
    with playgraph.Game(scene) as game:
        for _ in range(30):
            if len(spawns) > dice.randrange(4):
                for obj in spawns.pop(dice.randrange(len(spawns))):
                    if obj.alive:
                        obj.destroy()
            spawns += [family(game.spawn(dice.choice(names))) for _ in range(dice.randrange(3))]
            for _ in range(dice.randrange(5)):
                if living := [obj for spawn in spawns for obj in spawn if obj.alive]:
                    meddle(game, dice, dice.choice(living), living)
            game.step(dice.randrange(3))
            seen.append(game.world_matrices())
            if dice.random() < 0.6:
                seen.append(look(game))
            rigs = [obj for obj in game.objects if obj.type == "ARMATURE" and dice.random() < 0.5]
            seen += [np.array(rig.bones["Fore"].matrix) for rig in rigs]
    return seen


@pytest.mark.parametrize("seed", range(6))
def test_reused_proxies_give_the_results_of_new_ones(scene, seed, monkeypatch):
    templates()
    before = user_data()
    reused = random_game(scene, seed)
    assert user_data() == before
    with monkeypatch.context() as patch:
        patch.setattr(ProxyPool, "acquire_idle", lambda pool, groups: None)
        for actual, expected in zip(reused, random_game(scene, seed), strict=True):
            assert np.array_equal(actual, expected)

    monkeypatch.setattr(batch, "_MOST_TO_REMAKE", 0)  # As for a large group, which is rewired.
    large = random_game(scene, seed)
    monkeypatch.setattr(ProxyPool, "acquire_idle", lambda pool, groups: None)
    for *actuals, expected in zip(reused, large, random_game(scene, seed), strict=True):
        for actual in actuals:
            assert_close(actual, expected)


def test_a_spawn_after_a_meddled_one_plays_as_blender_does(scene):
    templates()
    with playgraph.Game(scene) as game:
        for meddled in (True, False):
            hero = game.spawn("Hero")
            hero.playback().speed = 1
            if meddled:
                hero.location.x = 4
                hero.play("Stretch")
                for path, values in SETTABLE["Hero"].items():
                    hero.set_value(path, values[0])
                game.world_matrices()
                hero.destroy()
        for _ in range(5):
            game.step(3)
            go_to(scene, game)
            for obj in family(hero):
                assert_close(obj.matrix_world, scene.objects[obj.name].matrix_world, obj.name)


def test_instances_that_share_reused_proxies_find_them_as_authored(scene):
    pair = build.collection("Pair")
    lead = build.add("Lead", into=pair, location=(1, 2, 3))
    second = build.left_to_blender(build.add("Second", into=pair))
    build.constrain(second, "COPY_LOCATION", target=lead)
    build.instance("Both", pair)
    with playgraph.Game(scene) as game:
        game.step()
        moved = game.spawn("Both")
        next(obj for obj in moved.children if obj.name == "Lead").location.x = 9
        game.step()
        moved.destroy()
        scenes = len(bpy.data.scenes)
        spawns = [game.spawn("Both") for _ in range(3)]
        game.step()
        assert len(bpy.data.scenes) == scenes
        for obj in (obj for spawn in spawns for obj in spawn.children):
            assert_close(obj.matrix_world.translation, (1, 2, 3), obj.name)


def play_at_once(game, obj):
    for each in family(obj):
        if each.playback():
            each.play(speed=2)


def play_later(game, obj):
    game.step()
    play_at_once(game, obj)


def set_values(game, obj):
    for each in family(obj):
        for path, values in SETTABLE.get(each.name, {}).items():
            each.set_value(path, values[0])


LIVES = {
    "left alone": lambda game, obj: None,
    "moved": lambda game, obj: setattr(obj, "location", (game.tick % 5, 0, 0)),
    "played at once": play_at_once,
    "played later": play_later,
    "given values": set_values,
    "reparented": lambda game, obj: obj.set_parent(game.objects["Horse"], bone="Fore"),
}


def wave(game, life, count):
    spawns = []
    for name in TEMPLATES * count:
        spawns.append(game.spawn(name))
        life(game, spawns[-1])
    game.step()
    look(game)
    for obj in spawns:
        obj.destroy()
    game.step()


@pytest.mark.parametrize("name", LIVES)
def test_steady_spawning_rebuilds_no_relations(scene, name):
    templates()
    with playgraph.Game(scene) as game:
        game.step()  # At tick 0 a spawned instance would share the scene's own proxies.
        with counted_rebuilds(scene) as rising:
            wave(game, LIVES[name], 3)
        assert rising.count
        blocks = {block.session_uid for block in (*bpy.data.objects, *bpy.data.scenes)}
        wave(game, LIVES[name], 3)  # Each waiting depsgraph catches up with the rise, once.
        with counted_rebuilds(scene) as steady:
            for count in (3, 1, 2, 3):
                wave(game, LIVES[name], count)
        assert steady.count == 0
        assert {block.session_uid for block in (*bpy.data.objects, *bpy.data.scenes)} == blocks


def test_ever_new_wirings_do_not_fill_the_file(scene):
    root, target = build.add("Root"), build.add("Target")
    for number in range(8):
        part = build.left_to_blender(build.add(f"Part {number}", parent=root))
        build.constrain(part, "COPY_SCALE", target=target)
    with playgraph.Game(scene) as game:
        for number in range(100):
            spawn = game.spawn("Root")
            for bit, part in enumerate(spawn.children):
                if number >> bit & 1:
                    part.set_value("constraints[0].influence", 0.5)
            game.step()
            spawn.destroy()
        assert len(bpy.data.scenes) < 70


def test_waiting_proxies_are_not_saved(scene, tmp_path):
    templates()
    scene.frame_set(1)
    before = user_data()
    with playgraph.Game(scene) as game:
        wave(game, play_later, 2)
        build.save(tmp_path / "saved.blend")
        assert user_data() == before
        wave(game, play_later, 2)


def test_a_reparented_child_of_an_armature_goes_on_deforming(scene):
    rig = build.armature("Rig")
    build.key(rig.pose.bones["Fore"], "location", {1: (0, 0, 0), 11: (0, 3, 0)})
    cape = build.cube("Cape", rig, parent_type="ARMATURE")
    cape.vertex_groups.new(name="Fore").add(range(8), 1.0, "REPLACE")
    with playgraph.Game(scene) as game:
        game.objects["Cape"].set_parent(None)
        for _ in range(3):
            game.step(4)
            go_to(scene, game)
            assert assert_rays_match(scene, game, [(0.2, 0.1, 30)], [(0, 0, -1)])
