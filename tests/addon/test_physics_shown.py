"""What the Physics panel, the tree and the overlay say of bodies, against what a game does."""

import bpy
import numpy as np
import pytest

import build
from playgraph.addon.overlay.collision_shapes import COLOURS, CollisionShapes
from playgraph.addon.panels.physics_panel import shown_settings
from playgraph.addon.panels.physics_preview import caveat, plan_of
from playgraph.addon.panels.tree_operators import shown_tree
from playgraph.runtime.blend import settings

pytest.importorskip("rapier3d")
KEYS = {1: (0, 0, 0), 50: (9, 0, 0)}


def body(name, kind="RIGID_BODY", **values):
    obj = build.cube(name, **values)
    obj.playgraph.physics.type = kind
    return obj


def blenders(name, **values):
    bpy.context.view_layer.objects.active = obj = build.cube(name)
    bpy.ops.rigidbody.object_add()
    for key, value in values.items():
        setattr(obj.rigid_body, key, value)
    return obj


def entries(game):
    return {each.entity.definition.name: each for each in physics(game).records.values()}


def physics(game):
    return game._session.main.runtime.physics.running


def shapes_of(game):
    """Gives the overlay's lines when called."""
    shapes, nodes = CollisionShapes(physics(game)), game._runtime.graph.nodes
    return lambda: list(shapes.lines(lambda slots: nodes.world[slots].astype(np.float32)))


def in_world(lines):
    matrix = np.eye(4) if lines.matrix is None else lines.matrix
    return lines.ends @ matrix[:3, :3].T + matrix[:3, 3]


def test_the_panel_foretells_the_type_and_what_will_not_fall(scene, start_play):
    free, _ = blenders("Active"), blenders("Passive", type="PASSIVE")
    blenders("Animated", kinematic=True)
    build.cube("Plain"), build.cube("Looks", free), body("Child", parent=build.add("Empty"))
    body("Weightless").playgraph.physics.mass = 0
    body("Follower", "CHARACTER").playgraph.follow.target = free
    build.constrain(body("Constrained"), "COPY_LOCATION", target=free)
    build.drive(body("Driven"), "location", 0, "frame")
    build.key(blenders("Switched", kinematic=True).rigid_body, "kinematic", {1: True, 9: False})
    build.key(body("Tinted"), "color", {1: (1, 1, 1, 1), 9: (0, 0, 0, 1)})
    for name in ("Keyed", "Stopped", "Muted", "Strip"):
        build.key(body(name, "DYNAMIC"), "location", KEYS)
    scene.objects["Stopped"].playgraph.animation_start = "STOPPED"
    for curve in build.curves_of(scene.objects["Muted"]):
        curve.mute = True
    build.push_down(scene.objects["Strip"])
    body("Whole").playgraph.physics.shape = "COMPOUND"
    build.cube("Part", scene.objects["Whole"])
    for name, keys in {"Shelf": {1: (0, 0, 0)}, "Lift": KEYS}.items():
        build.key(parent := build.cube(name), "location", keys)
        blenders(f"On {name}").parent = parent
    blenders("Grouped").parent, blenders("Rider").parent = scene.objects["Empty"], free
    pinned = blenders("Pinned")
    pinned.parent, pinned.parent_type = scene.objects["Plain"], "VERTEX"

    with start_play() as game:
        game.step()
        assert set(entries(game)) == set(scene.objects.keys()) - {"Empty"}
        for name, entry in entries(game).items():
            obj = scene.objects[name]
            assert plan_of(obj, scene).settings == entry.settings, name
            is_free = entry.mode in ("dynamic", "character")
            is_as_typed = entry.is_collidable and (is_free or entry.settings.type == "STATIC")
            assert bool(caveat(obj, scene)) != bool(is_as_typed), name
    assert caveat(scene.objects["Child"], scene).startswith("Kinematic, as it has a parent")
    assert not caveat(scene.objects["Grouped"], scene) + caveat(scene.objects["On Shelf"], scene)


def test_every_setting_is_shown_for_some_type_and_looking_stores_nothing(scene):
    plain = build.cube("Plain")
    assert shown_settings(plan_of(plain, scene)) == ("shape",)
    assert not caveat(plain, scene)
    assert not plain.is_property_set("playgraph", ghost=False)
    bodies = [body(kind, kind) for kind in settings.PHYSICS_FIELDS["type"].choices]
    bodies[-1].playgraph.physics.shape = "SPHERE"
    plans = (plan_of(each, scene) for each in bodies)
    shown = {name for plan in plans for name in shown_settings(plan)}
    assert shown | {"type", "mask"} == set(settings.PhysicsSettings._fields)


def test_the_tree_and_the_colours_follow_each_bodys_state(scene, start_play):
    def listed():
        tree = shown_tree(bpy.context)[0]
        found = map(tree.describe, tree.children(None))
        return {
            each.name: detail.text
            for each in found
            for detail in each.controllers
            if detail.icon == "PHYSICS"
        }

    build.cube("Floor", location=(0, 0, -2))
    blenders("Crate")
    body("Falling", location=(5, 0, 0)), body("Zone", "SENSOR", location=(10, 0, 0))
    body("Hero", "CHARACTER", location=(15, 0, 0))
    build.key(body("Lift", "DYNAMIC"), "location", {1: (0, 9, 0), 500: (9, 9, 0)})
    before = listed()
    assert before == {"Zone": "Sensor", "Hero": "Character", "Lift": "Dynamic"} | dict.fromkeys(
        ("Crate", "Falling"), "Rigid Body"
    )
    with start_play() as game:
        lines = shapes_of(game)
        game.step(), lines(), game.step(240)
        assert listed() == before | {"Crate": "Rigid Body (asleep)", "Lift": "Dynamic (kinematic)"}
        drawn = {each.colour: each for each in lines()}
        names = "Floor", "Lift", "Falling", "Crate", "Zone", "Hero"
        for colour, name in zip(COLOURS.values(), names, strict=True):
            ends = drawn[colour].ends
            middle = (ends.min(axis=0) + ends.max(axis=0)) / 2
            np.testing.assert_allclose(middle, game.objects[name].location, atol=1e-4)

        game.objects["Hero"].destroy(), game.step()
        again = {each.colour: each for each in lines()}
        assert COLOURS["character"] not in again
        assert again[COLOURS["asleep"]] is drawn[COLOURS["asleep"]]  # So it is not sent again.
        game.objects["Falling"].body.suspend()
        assert listed()["Falling"] == "Rigid Body (suspended)"


@pytest.mark.parametrize("scale", [(1, 1, 1), (0.5, -2, -3), (-1, -1, -2)])
@pytest.mark.parametrize("shape", settings.PHYSICS_FIELDS["shape"].choices)
def test_outlines_lie_on_the_surface_that_rapier_has(scene, start_play, shape, scale):
    obj = build.add("Body", build.monkey_mesh(), location=(1, 2, 3), scale=scale)
    obj.data.transform(build.translation(1, -2, 0.5))
    obj.rotation_euler = 0.3, 0.7, -1.1
    obj.playgraph.physics.type, obj.playgraph.physics.shape = "RIGID_BODY", shape
    build.cube("Part", obj, location=(6, 5, 4), rotation_euler=(1, 0, 0.4))
    with start_play() as game:
        lines = shapes_of(game)
        for factor in (1, 1.5):
            game.objects["Body"].scale = [factor * each for each in scale]
            game.step(3)
            ends = np.concatenate([in_world(each) for each in lines()])
            queries = physics(game).simulation.world.query_pipeline
            for end in np.unique(ends, axis=0)[:: 1 + len(ends) // 300].tolist():
                nearest = queries.project_point(tuple(end), False)[1].point
                assert (nearest.x, nearest.y, nearest.z) == pytest.approx(end, abs=2e-3)


def test_a_hull_is_drawn_without_the_diagonals_of_its_faces(scene, start_play):
    body("Cube")
    with start_play() as game:
        (lines,) = shapes_of(game)()
        lengths = np.linalg.norm(lines.ends[::2] - lines.ends[1::2], axis=1)
        assert lengths.tolist() == [2 * np.float32(0.9999)] * 12  # A body is a hair smaller.
