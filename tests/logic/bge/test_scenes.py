import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend.settings import store_component

COUNTER = """
class Counter(bge.types.KX_PythonComponent):
    def update(self):
        name = bge.logic.getCurrentScene().name
        bge.logic.globalDict[name] = bge.logic.globalDict.get(name, 0) + 1

    def dispose(self):
        bge.logic.globalDict["disposed"] = self.object.name
"""


@pytest.fixture
def scenes(scene, script):
    """Each has one counting object, named after it."""
    script("count.py", COUNTER)
    scene.name = "Level"
    for each in (scene, bpy.data.scenes.new("Menu"), bpy.data.scenes.new("Sky")):
        store_component(build.add(f"In {each.name}", into=each.collection), "count.Counter")


def names(items):
    return [each.name for each in items]


def test_replace_takes_effect_at_the_end_of_the_tick(scenes, play):
    game, bge = play()
    old, obj = bge.logic.getCurrentScene(), game.objects["In Level"]
    removed = []
    old.onRemove.append(lambda scene: removed.append(names(scene.objects)))
    assert old.replace("Menu")
    game.step(3)
    assert game.global_dict == {"Level": 1, "disposed": "In Level", "Menu": 2}
    assert (game.scene_name, names(game.objects), game.tick) == ("Menu", ["In Menu"], 3)
    assert (old.invalid, obj.alive, removed) == (True, False, [["In Level"]])
    with pytest.raises(playgraph.DestroyedError, match='"Level" has ended'):
        old.objects["In Level"]
    with pytest.warns(UserWarning, match="no scene 'Nowhere'"):
        assert not bge.logic.getCurrentScene().replace("Nowhere")


def test_a_menu_over_a_suspended_scene(scenes, play):
    game, bge = play()
    logic, level = bge.logic, bge.logic.getCurrentScene()
    logic.addScene("Menu")
    logic.addScene("Menu")
    logic.addScene("Sky", 0)
    game.step()
    assert names(logic.getSceneList()) == ["Sky", "Level", "Menu"]
    assert logic.getInactiveSceneNames() == []
    level.suspend()
    game.step(2)
    logic.getSceneList()["Menu"].end()
    level.resume()
    game.step(2)
    assert game.global_dict == {"Level": 3, "Sky": 4, "Menu": 3, "disposed": "In Menu"}
    assert (game.scene_name, logic.getInactiveSceneNames()) == ("Level", ["Menu"])
    with pytest.raises(playgraph.NotFoundError, match="Nowhere"):
        logic.addScene("Nowhere")


def test_a_suspended_action_goes_on_from_its_frame(play):
    build.key(build.add("Cube"), "location", {1: (0, 0, 0), 25: (60, 0, 0)})
    game, bge = play()
    game.step(10)
    bge.logic.getCurrentScene().suspend()
    game.step(20)
    bge.logic.getCurrentScene().resume()
    game.step(5)
    assert game.objects["Cube"].location.x == pytest.approx(15)


def test_restart_gives_the_authored_scene_exactly_and_leaves_no_data(scene, play):
    build.on_bone(build.cube("Hand", build.waving_rig()), "Fore")
    build.cube("Crate", location=(1, 2, 3))["health"] = 3
    blocks = len(bpy.data.objects), len(bpy.data.scenes)
    game, bge = play()
    authored = game.world_matrices().tolist()
    for restart in (lambda: bge.logic.getCurrentScene().restart(), bge.logic.restartGame):
        game.step(7)
        game.objects["Crate"]["health"], game.objects["Crate"].location.x = 0, 9
        game.spawn("Crate")
        game.objects["Rig"].destroy()
        game.global_dict["kept"] = True
        restart()
        game.step()
        assert game.world_matrices().tolist() == authored
        assert (game.objects["Crate"]["health"], game.global_dict) == (3, {"kept": True})
    game.close()
    assert (len(bpy.data.objects), len(bpy.data.scenes)) == blocks


def test_the_end_of_the_last_scene_ends_the_game(scenes, play):
    game, bge = play()
    bge.logic.getCurrentScene().end()
    game.step(5)
    assert (game.ended, game.tick, names(game.objects)) == (True, 1, ["In Level"])


def test_messages_arrive_in_the_next_tick(play):
    build.add("Cube")
    game, bge = play()
    cube = bge.logic.getCurrentScene().objects["Cube"]
    cube.sendMessage("hit", "3", "Door")
    bge.logic.sendMessage("alarm")
    assert game.messages == (("hit", "3", "Door", "Cube"), ("alarm", "", "", ""))
    assert bge.logic.getMessages() == []
    game.step()
    assert [each.subject for each in bge.logic.getMessages(to=cube)] == ["alarm"]
    assert [each.body for each in bge.logic.getMessages("hit")] == ["3"]
    game.step()
    assert bge.logic.getMessages() == []


def test_clocks_lines_and_draw_callbacks(play):
    build.camera()
    game, bge = play(rate=50)
    logic, scene, calls = bge.logic, bge.logic.getCurrentScene(), []
    tries = []
    scene.pre_draw += [
        lambda: tries.append(1 / len(calls)),
        lambda camera: calls.append(camera.name),
    ]
    scene.pre_draw_setup.append(lambda: bge.render.drawLine((0, 0, 0), (1, 2, 3), (1, 0, 0)))
    with pytest.raises(playgraph.ScriptError, match="pre_draw: ZeroDivisionError"):
        game.step()
    logic.setTimeScale(0.5)
    game.step(4)
    assert calls == ["Camera"] * 5 and len(tries) == 4
    assert game._session.main.lines == [((0, 0, 0), (1, 2, 3), (1, 0, 0, 1))]
    clocks = logic.getClockTime(), logic.getRealTime(), logic.getAverageFrameRate()
    assert clocks == pytest.approx((0.1, 0.18, 50))


def test_the_lines_of_draw_callbacks_do_not_pile_up_in_a_suspended_or_paused_scene(play):
    game, bge = play()
    scene, session = bge.logic.getCurrentScene(), game._session
    for height, callbacks in enumerate((scene.pre_draw, scene.post_draw)):
        callbacks.append(lambda z=height: bge.render.drawLine((0, 0, 0), (0, 0, z), (1, 0, 0)))
    scene.suspend()
    for _ in range(3):
        game.step()
        for _ in range(3):
            session.after_draw(session.main)
        assert [end[2] for _, end, _ in session.main.lines] == [0, 1]
