"""Scripts that are legal Python, and not what a template would write."""

import zlib

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend.settings import store_component
from wiring import actuator, sensor, wire, with_properties


@pytest.fixture
def start(script, play):
    """Plays a cube with the component `odd.Odd`, of that one-line body, and then `odd.Plain`."""

    def start(body):
        base = "(bge.types.KX_PythonComponent)"
        plain = f"class Plain{base}:\n def update(self): self.object['ran'] = True"
        script("odd.py", f"import asyncio\nclass Odd{base}:\n {body}\n{plain}")
        cube = build.add("Cube")
        for name in ("odd.Odd", "odd.Plain"):
            store_component(cube, name)
        return play()

    return start


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("def update(self): yield", "Odd.update would never run"),
        ("async def start(self, args): pass", "Odd.start would never run"),
        ("async def dispose(self): yield", "Odd.dispose would never run"),
        ("args = [('Speed', 1)]", "Odd.args must be a dictionary"),
        ("def update(self): raise asyncio.CancelledError", "line 4: CancelledError"),
        ("def update(self): raise GeneratorExit", "line 4: GeneratorExit"),
        *(
            (f"def update(self): self.object.scene.{name} = print", f"line 4.*{name} must be")
            for name in ("pre_draw_setup", "pre_draw", "post_draw", "onRemove")
        ),
    ],
)
def test_a_mistake_is_named_and_spares_the_other_components(start, body, words):
    game, _ = start(body)
    is_in_update = words.startswith("line 4")  # The others never start.
    for _ in range(1 + is_in_update):
        with pytest.raises(playgraph.ScriptError, match=f'"Cube", odd.Odd.*{words}'):
            game.step()
        assert game.objects["Cube"]["ran"]
    if not is_in_update:
        game.step()


def test_a_component_can_ask_for_its_siblings_as_it_is_made(start):
    game, _ = start("def __init__(self): self.plain = self.object.components['Plain']")
    game.step()
    odd, plain = game.objects["Cube"].components
    assert odd.plain is plain


def test_a_component_with_a_name_of_its_own_is_found_by_its_class(start):
    game, bge = start("def start(self, args): self.name = 'Bob'")
    game.step()
    components = bge.logic.getCurrentScene().objects["Cube"].components
    assert "Odd" in components
    assert components["Odd"].name == "Bob"


def test_a_built_in_function_can_be_a_callback(play):
    game, bge = play()
    seen = {1}
    bge.logic.getCurrentScene().pre_draw += [dict, seen.clear]
    game.step()
    assert not seen


def test_an_object_whose_subclass_is_false_is_still_found(play):
    bag = build.add("Bag")
    bag.scale = 2, 2, 2
    build.add("Strap").parent = bag
    build.add("Coin")
    _, bge = play()
    scene = bge.logic.getCurrentScene()
    empty = type("Bag", (bge.types.KX_GameObject,), {"__len__": lambda _: 0})(scene.objects["Bag"])
    assert empty.getDistanceTo("Bag") == 0
    assert scene.addObject("Coin", "Strap").localScale[:] == (2, 2, 2)


def test_text_is_a_string_whatever_its_property_holds(scene, play):
    scene.collection.objects.link(bpy.data.objects.new("Score", bpy.data.curves.new("", "FONT")))
    score = play()[1].logic.getCurrentScene().objects["Score"]
    score["Text"] = 5
    assert (score["Text"], score.text) == (5, "5")


def test_restarting_the_game_undoes_what_scripts_set(play):
    game, bge = play()
    bge.logic.setTimeScale(0.1)
    bge.logic.setExitKey(bge.events.QKEY)
    bge.render.showMouse(False)
    bge.logic.restartGame()
    game.step()
    logic = game._session.runner().api.modules["bge"].logic
    assert (logic.getTimeScale(), logic.getExitKey()) == (1, bge.events.ESCKEY)
    assert logic.mouse.visible


def test_bricks_find_an_object_whose_subclass_is_false(begin):
    bag = with_properties(build.add("Bag"), coins=3)
    copy = actuator("PROPERTY", mode="COPY", property="n", value="coins", object=bag)
    wire(build.add("Own"), (sensor("ALWAYS"), actuator("PARENT", object=bag), copy))
    game, bge, objects = begin()
    empty = type("Bag", (bge.types.KX_GameObject,), {"__len__": lambda _: 0})(objects["Bag"])
    game.step()
    assert (objects["Own"].parent, objects["Own"].get("n")) == (empty, 3)


def test_sets_of_components_meshes_and_scenes_have_the_same_order_in_any_process(start):
    _, bge = start("pass")
    scene = bge.logic.getCurrentScene()
    cube, copy = scene.objects["Cube"], scene.addObject("Cube")
    assert [hash(each) for each in cube.components] == [0, 0]
    assert [hash(each) for each in copy.components] == [1, 1]
    mesh = bge.types.KX_Mesh(scene._adapter, bpy.data.meshes.new("Scene"))
    assert hash(scene) == hash(mesh) == zlib.crc32(b"Scene")
