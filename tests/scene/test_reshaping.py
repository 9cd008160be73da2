"""Queries see a replaced mesh or a changed text as they would had it been changed in Blender."""

import bpy
import numpy as np
import pytest

import build
import playgraph
import reshaped
from oracle import assert_close, assert_matches_now, assert_rays_match, go_to, user_data
from rebuilds import counted_rebuilds

ORIGINS = np.random.default_rng(0).uniform((-6, -20, -4), (6, -19, 4), (600, 3))
FORWARD = (0, 1, 0)


def seen(game):
    hits = [hit for origin in ORIGINS if (hit := game.ray_cast(origin, FORWARD))]
    names = [(hit.object.name, hit.face_index, hit.material, hit.uv is None) for hit in hits]
    numbers = [(*hit.position, *(hit.uv or (0, 0))) for hit in hits]
    objects = sorted(game.objects, key=lambda obj: obj.name)
    boxes, worlds = [obj.node.bounding_box for obj in objects], [obj.node.world for obj in objects]
    return names, numbers, boxes, worlds


def assert_same(actual, expected):
    assert actual[0] == expected[0]
    for ours, theirs in zip(actual[1:], expected[1:], strict=True):
        assert_close(ours, theirs)


def width(obj):
    return np.ptp(obj.node.bounding_box[:, 0])


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("case", reshaped.CASES, ids=lambda case: case.__name__)
def test_rays_and_bounds_match_blender(scene, case, directed):
    reshaped.spare_meshes()
    changes = case()
    before = user_data()
    with playgraph.Game(scene) as game:
        reshaped.take_detours(game, changes, lambda: game.ray_cast((0, -9, 0), FORWARD))
        for name in changes if directed else ():
            game.objects[name].set_value("pass_index", 1)
        seen(game)
        game.step(5)
        actual = seen(game)
        game._runtime.bvh.index().validate()
    assert user_data() == before
    reshaped.change_in_blender(changes)
    with playgraph.Game(scene) as game:
        game.step(13)
        go_to(scene, game)
        assert_matches_now(scene, game)
        if case is not reshaped.texts:  # Blender's own rays name no text as the object hit.
            assert assert_rays_match(scene, game, ORIGINS, [FORWARD] * len(ORIGINS)) > 10
        assert len(actual[0]) > 10
        assert_same(actual, seen(game))


@pytest.mark.parametrize("wavy", [False, True])
def test_each_copy_and_instance_has_its_own_shape(scene, wavy):
    kit = build.collection("Kit")
    for obj in (reshaped.text("Sign", "i", into=kit), build.cube("Crate", into=kit)):
        if wavy:
            obj.modifiers.new("Wave", "WAVE")
    build.grid_mesh().transform(np.diag((3, 3, 3, 1)).tolist())
    build.instance("One", kit), build.instance("Other", kit)
    with playgraph.Game(scene) as game:

        def members(root):
            return sorted(root.children, key=lambda child: child.name)

        def state(root):
            crate, sign = members(root)
            return crate.mesh, round(width(crate)), sign["Text"], width(sign) > 1

        one, other = game.objects["One"], game.objects["Other"]
        authored, changed = ("Cube", 2, "i", False), ("Grid", 6, "WWW", True)
        assert state(one) == authored
        members(one)[0].replace_mesh(bpy.data.meshes["Grid"])
        members(one)[1]["Text"] = "WWW"
        assert (state(one), state(other)) == (changed, authored)
        for root, expected in [(one, changed), (other, authored)] * 2:
            game.step()
            copy = game.spawn(root)
            assert state(copy) == expected
            members(copy)[1]["Text"] = "Changed again"
            assert (width(members(copy)[1]) > 4, state(root)) == (True, expected)
            copy.destroy()


def test_a_text_is_evaluated_only_for_a_query_and_rebuilds_nothing(scene):
    reshaped.text("Score", location=(-30, 0, 0))
    build.camera(location=(0, 0, 10))
    with playgraph.Game(scene) as game:
        score, blocks = game.objects["Score"], len(user_data())
        for number in range(3):
            score["Text"] = number
            game.step()
        assert (len(user_data()), score["Text"]) == (blocks, 2)
        assert game.visible_objects() == []
        with counted_rebuilds(scene) as rebuilds:
            for length in (70, 0, 80, 3, 90):
                score["Text"] = "W" * length
                game.step()
                assert game.visible_objects() == [score] * (length > 3)
        assert rebuilds.count == 0
        assert len(game._runtime.bvh.mesh_cache.geometries) <= 3


def test_a_game_with_changed_shapes_goes_on_after_a_save(scene, tmp_path):
    reshaped.spare_meshes()
    changes = reshaped.texts() | {"Row": "Head"}
    build.cube("Row").modifiers.new("Array", "ARRAY")
    with playgraph.Game(scene) as game:
        reshaped.take_detours(game, changes, lambda: None)
        before = seen(game)
        build.save(tmp_path / "saved.blend")
        game.objects["Score"]["Text"] = "Other"
        assert seen(game)[0] != before[0]
        game.objects["Score"]["Text"] = changes["Score"]
        assert_same(seen(game), before)
    with bpy.data.libraries.load(str(tmp_path / "saved.blend")) as (saved, _):
        assert (saved.scenes, len(saved.objects), len(saved.curves)) == (["Scene"], 5, 3)


@pytest.mark.parametrize(
    ("body", "stored", "expected"),
    [
        ("Hello", None, "Hello"),
        ("Hello", "Stored", "Hello"),
        (" 12 coins", 5, 12),
        ("Score", 5, 0),
        ("-1.5e1", 0.5, -15.0),
        ("1", False, True),
    ],
)
def test_a_stored_text_property_gives_the_type_and_the_body_the_value(
    scene, body, stored, expected
):
    reshaped.text("Expected", str(expected))
    sign = reshaped.text("Sign", body)
    if stored is not None:
        sign["Text"] = stored
    with playgraph.Game(scene) as game:
        sign = game.objects["Sign"]
        assert "Text" in sign
        assert (sign["Text"], type(sign["Text"])) == (expected, type(expected))
        assert_close(sign.node.bounding_box, game.objects["Expected"].node.bounding_box)


def test_a_text_shows_its_timer_or_its_keys(scene):
    playgraph.runtime.blend.settings.ensure_registered()
    clock = reshaped.text("Clock", "2")
    clock["Text"], clock.playgraph.timers.add().name = 0.0, "Text"
    build.key(reshaped.text("Count", "0"), '["Text"]', {1: 0, 13: 1200})
    reshaped.text("2.5", "2.5"), reshaped.text("1200", "1200")
    with playgraph.Game(scene) as game:
        game.step(30)
        for name in ("Clock", "Count"):
            obj = game.objects[name]
            assert_close(obj.node.bounding_box, game.objects[str(obj["Text"])].node.bounding_box)


def test_characters_that_blender_cannot_store_do_not_end_the_text(scene):
    reshaped.text("Sign"), reshaped.text("Expected", "a\ufffdb\ufffdc")
    with playgraph.Game(scene) as game:
        game.objects["Sign"]["Text"] = "a\0b\ud800c"
        assert_close(width(game.objects["Sign"]), width(game.objects["Expected"]))


def test_bad_meshes_are_refused(scene):
    build.cube("Crate"), build.add("Empty"), reshaped.text("Sign")
    removed = build.grid_mesh()
    bpy.data.meshes.remove(removed)
    with playgraph.Game(scene) as game:
        crate = game.objects["Crate"]
        for mesh in ("Nothing", removed):
            with pytest.raises(playgraph.NotFoundError, match=r'"Crate".*no such mesh'):
                crate.replace_mesh(mesh)
        for mesh in (None, scene.objects["Crate"]):
            with pytest.raises(playgraph.InvalidValueError, match=r'"Crate".*Mesh or its name'):
                crate.replace_mesh(mesh)
        for name in ("Empty", "Sign"):
            assert game.objects[name].mesh is None
            with pytest.raises(playgraph.InvalidValueError, match=f'"{name}" has no mesh'):
                game.objects[name].replace_mesh("Cube")
        assert (crate.mesh, "Text" in crate) == ("Cube", False)
        crate.destroy()
        with pytest.raises(playgraph.DestroyedError):
            crate.replace_mesh("Cube")
