"""What scripts see of properties, lifetimes, the order of components and overlay collections."""

import bpy
import pytest

import build
from playgraph.runtime.blend import settings

ENGINES = "PLAYGRAPH", "BGE", "UPBGE_02", "UPBGE_03"


@pytest.fixture(params=ENGINES)
def engine(request, scene):
    settings.ensure_registered()
    scene.playgraph.engine = request.param
    return request.param


def test_a_number_or_a_string_takes_the_type_of_the_property(engine, begin):
    build.add("Cube").id_properties_ensure().update({"n": 5, "f": 1.0, "b": False, "s": "a"})
    _, _, objects = begin()
    cube = objects["Cube"]
    for key, value, typed in (
        ("n", 5 / 2, 2), ("n", -2.9, -2), ("n", True, 1), ("n", "7", -1), ("f", 3, 3.0),
        ("b", 0.1, True), ("s", 4, "4"), ("s", 0.5, "0.500000"), ("s", True, "TRUE"),
        ("new", 0, 0), ("new", 0.9, 0), ("n", None, None), ("n", 0.5, 0.5), ("f", [1], [1]),
    ):  # fmt: skip
        cube[key] = value
        kept = value if engine == "PLAYGRAPH" else typed
        assert (cube[key], type(cube[key])) == (kept, type(kept)), (key, value)
    cube.attrDict["bag"] = bag = []
    assert dict(cube.attrDict) == {"f": [1], "bag": bag}
    assert cube["bag"] is bag


def test_a_lifetime_is_in_the_engines_frames_and_on_remove_comes_first(engine, begin):
    build.add("Shell", parent=build.add("Shot"))
    game, bge, objects = begin()
    shot, seen = bge.logic.getCurrentScene().addObject("Shot", None, 25), []
    shot.onRemove.append(lambda obj: seen.append((obj.name, obj.invalid, game.tick)))
    shot.children[0].onRemove = [lambda: seen.append("child")]
    objects["Shot"].onRemove.append(lambda: seen.append("at the end"))
    assert shot.life == pytest.approx(25)
    game.step(40)
    assert seen == [("Shot", False, 30 if engine in ("BGE", "UPBGE_02") else 25), "child"]
    game.close()
    assert seen[2:] == ["at the end"]


def test_the_order_of_components(engine, begin, script):
    script(
        "log.py",
        """
        class Log(bge.types.KX_PythonComponent):
            def start(self, args): bge.logic.log.append("+" + self.object.name)
            def update(self): bge.logic.log.append(self.object.name)
        """,
    )
    root = build.add("A")
    for obj in (root, child := build.add("B", parent=root), build.add("C", parent=child)):
        obj.playgraph.components.add().name = "log.Log"
    game, bge, _ = begin()
    bge.logic.log = []
    game.step(2)
    expected = {"PLAYGRAPH": "+A +B +C A B C A B C", "UPBGE_03": "+C +B +A C B A"}
    assert " ".join(bge.logic.log) == expected.get(engine, "+A A +B B +C C A B C")


def test_an_overlay_collection_spawns_its_inactive_objects_until_it_is_removed(scene, begin):
    hud = bpy.data.collections.new("HUD")
    scene.collection.children.link(hud)
    bar = build.add("Bar", location=(1, 2, 3))
    for obj in (bar, build.add("Tip", parent=bar)):
        scene.collection.objects.unlink(obj)
        hud.objects.link(obj)
    hud.hide_viewport = True
    scene.camera = build.add("Eye", bpy.data.cameras.new("Eye"))
    build.add("Flat", bpy.data.cameras.new("Flat"))
    game, bge, objects = begin()
    playing, cameras = bge.logic.getCurrentScene(), game._session.main.runtime.cameras
    with pytest.warns(UserWarning, match='"Eye" already draws the scene'):
        playing.addOverlayCollection("Eye", hud)
    for _ in range(2):
        playing.addOverlayCollection(objects["Flat"], hud)
    assert sorted(map(str, objects)) == ["Bar", "Eye", "Flat", "Tip"]
    assert objects["Tip"].parent.worldPosition[:] == (1, 2, 3)
    assert cameras.overlay.definition.name == "Flat"
    assert {each.name for each in cameras.overlaid} == {"Bar", "Tip"}
    playing.removeOverlayCollection(hud)
    game.step()
    assert (sorted(map(str, objects)), cameras.overlay) == (["Eye", "Flat"], None)
