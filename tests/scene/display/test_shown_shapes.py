"""The display shows a replaced mesh or a changed text as Blender would."""

import bpy
import pytest
from test_render import differing, render  # noqa: F401

import build
import playgraph
import reshaped
from oracle import assert_close, drawn_meshes, drawn_vertices, go_to, presented, user_data
from rebuilds import counted_rebuilds


def vertex_counts(game, **options):
    shown = presented(game, **options)
    return sorted(drawn_meshes(shown, lambda each: len(each.object.data.vertices)))


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("case", reshaped.CASES, ids=lambda case: case.__name__)
def test_renders_of_changed_shapes_match(scene, render, case, late):  # noqa: F811
    reshaped.spare_meshes()
    changes = case()
    with playgraph.Game(scene) as game:
        reshaped.take_detours(game, changes, lambda: late or drawn_vertices(presented(game)))
        game.step(5)
        go_to(scene, game)
        actual = render(presented(game))
    unchanged = render(scene)
    reshaped.change_in_blender(changes)
    expected = render(scene)
    assert differing(expected, unchanged) > 200
    assert differing(actual, expected) <= 5


@pytest.mark.parametrize("case", reshaped.CASES, ids=lambda case: case.__name__)
def test_the_users_data_is_left_as_it_was(scene, case):
    reshaped.spare_meshes()
    changes = case()
    before = user_data()
    with playgraph.Game(scene) as game:
        reshaped.take_detours(game, changes, lambda: drawn_vertices(presented(game)))
    assert user_data() == before
    assert all(curve.body == "Text" for curve in bpy.data.curves)


def test_a_flip_book_stays_on_instancers_and_a_score_rebuilds_nothing(scene):
    pages = [build.grid_mesh(side) for side in range(1, 80)]
    build.add("Sprite", pages[0]), reshaped.text("Score")
    with playgraph.Game(scene) as game:

        def flip():
            for number, page in enumerate(pages):
                game.objects["Sprite"].replace_mesh(page)
                game.objects["Score"]["Text"] = number
                game.step()
                assert len(page.vertices) in vertex_counts(game)
                game.ray_cast((0, 0, 5), (0, 0, -1))

        flip()
        with counted_rebuilds(presented(game)) as rebuilds:
            flip()
        assert (rebuilds.count, game._runtime.display.counts.real) == (0, 1)


def test_a_reused_object_has_its_templates_shape_again(scene):
    reshaped.spare_meshes()
    sign = reshaped.text("Sign", "Small caps")
    sign.data.body_format[1].use_small_caps = sign.data.body_format[2].use_underline = True
    build.cube("Flag", sign).modifiers.new("Wave", "WAVE")
    for obj in scene.objects:
        obj.hide_set(True)
    with playgraph.Game(scene) as game:
        game.step()
        copy = game.spawn("Sign")
        authored, objects = drawn_vertices(presented(game)), len(bpy.data.objects)
        copy["Text"] = "i"
        copy.children[0].replace_mesh("Head")
        assert {len(each) for each in authored}.isdisjoint(vertex_counts(game))
        copy.destroy()
        game.spawn("Sign")
        for ours, theirs in zip(drawn_vertices(presented(game)), authored, strict=True):
            assert_close(ours, theirs)
        assert len(bpy.data.objects) == objects


def test_what_grows_into_view_is_no_longer_culled(scene):
    build.camera(location=(0, 0, 10))
    build.cube("Crate", location=(-30, 0, 0)), reshaped.text("Sign", location=(-30, 0, 0))
    build.grid_mesh().transform([[40, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    with playgraph.Game(scene) as game:
        cameras = game._runtime.cameras
        views = [cameras.view(cameras.current())]
        presented(game, views=views, exact=True)
        assert vertex_counts(game, views=views) == []
        game.objects["Crate"].replace_mesh("Grid")
        game.objects["Sign"]["Text"] = "W" * 70
        for _ in range(2):
            assert len(vertex_counts(game, views=views)) == 2
        assert len(vertex_counts(game, views=views, exact=True)) == 2
