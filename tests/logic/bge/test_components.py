import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend.settings import store_component

LOGGER = """
from collections import OrderedDict

class Logger(bge.types.KX_PythonComponent):
    args = OrderedDict([("Tag", "plain"), ("Speed", 1.0)])

    def start(self, args):
        self.tag = args["Tag"]
        self.note("start")

    def update(self):
        self.note("update")

    def dispose(self):
        self.note(f"dispose at {self.object.parent}")

    def note(self, what):
        bge.logic.globalDict.setdefault("log", []).append(f"{self.object.name} {self.tag} {what}")
"""
FAILING = """
class Failing(bge.types.KX_PythonComponent):
    def update(self):
        self.object["ticks"] = self.object.get("ticks", 0) + 1
        1 / (2 - self.object["ticks"])

class Counter(bge.types.KX_PythonComponent):
    def update(self):
        self.object["count"] = self.object.get("count", 0) + 1
"""


def log_of(game):
    return game.global_dict.pop("log", [])


def test_all_start_and_then_update_in_order_and_are_disposed_of_on_close(script, play):
    script("log.py", LOGGER)
    first, second = build.add("A"), build.add("B")
    store_component(first, "log.Logger", {"Tag": "one"})
    store_component(first, "log.Logger")
    store_component(second, "log.Logger")
    game, _ = play()
    assert not game.global_dict
    game.step()
    names = ["A one", "A plain", "B plain"]
    assert log_of(game) == [f"{name} {what}" for what in ("start", "update") for name in names]
    game.close()
    assert log_of(game) == [f"{name} dispose at None" for name in names]


def test_a_hidden_template_does_not_run_and_its_copies_do(script, play):
    script("log.py", LOGGER)
    top = build.add("Top", hide_viewport=True)
    store_component(build.add("Part", parent=top, hide_viewport=True), "log.Logger")
    game, _ = play()
    game.step()
    assert not log_of(game)
    copy = game.spawn("Top")
    copy.add_component("log.Logger", {"Tag": "added"})
    again = game.spawn(copy)
    game.step()
    assert sorted(log_of(game)) == sorted(
        f"{name} {what}" for name in ("Part plain", "Top added") * 2 for what in ("start", "update")
    )
    assert again.components[0] is not copy.components[0]
    copy.destroy()
    assert log_of(game) == ["Top added dispose at None", "Part plain dispose at Top"]
    game.step()
    assert len(log_of(game)) == 2


def test_what_a_script_spawns_starts_in_that_tick_and_can_be_set_up_first(script, play):
    script(
        "gun.py",
        """
        class Gun(bge.types.KX_PythonComponent):
            def start(self, args):
                self.object.scene.addObject("Shot").components["Shot"].power = 7

        class Shot(bge.types.KX_PythonComponent):
            def start(self, args):
                self.object["power"] = self.power
        """,
    )
    store_component(build.add("Gun"), "gun.Gun")
    store_component(build.add("Shot", hide_viewport=True), "gun.Shot")
    game, _ = play()
    game.step()
    assert game.objects["Shot"]["power"] == 7


def test_a_component_that_spawns_itself_as_it_starts_does_not_hang(script, play):
    script(
        "more.py",
        """
        class More(bge.types.KX_PythonComponent):
            def start(self, args):
                self.object.scene.addObject(self.object)
        """,
    )
    store_component(build.add("Cell"), "more.More")
    game, _ = play()
    game.step(3)
    assert len(game.objects) == 7


def test_a_child_that_is_unparented_in_dispose_lives_on(script, play):
    script("log.py", LOGGER)
    script(
        "drop.py",
        """
        class Drop(bge.types.KX_PythonComponent):
            def dispose(self):
                self.object.children["Loot"].removeParent()
                self.object.endObject()
        """,
    )
    store_component(enemy := build.add("Enemy"), "drop.Drop")
    store_component(build.add("Loot", parent=enemy), "log.Logger")
    game, bge = play()
    game.step()
    log_of(game)
    bge.logic.getCurrentScene().objects["Enemy"].endObject()
    game.step(2)
    assert log_of(game) == ["Loot plain update"] * 2
    assert [obj.name for obj in game.objects] == ["Loot"]


def test_an_exception_in_update_names_its_place_and_the_component_goes_on(script, play):
    script("faulty.py", FAILING)
    store_component(cube := build.add("Cube"), "faulty.Failing")
    store_component(cube, "faulty.Counter")
    game, _ = play()
    with pytest.raises(playgraph.ScriptError) as caught:
        game.step(10)
    assert str(caught.value) == (
        '"Cube", faulty.Failing, in faulty.py, line 5: ZeroDivisionError: division by zero'
    )
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert game.tick == game.objects["Cube"]["count"] == 2
    game.step(3)
    assert (game.objects["Cube"]["ticks"], game.objects["Cube"]["count"]) == (5, 5)


@pytest.mark.parametrize("method", ["start", "update"])
def test_only_a_failed_start_stops_a_component(script, play, method):
    script(
        "broken.py",
        f"""
        calls = bge.logic.globalDict["calls"] = []

        class Broken(bge.types.KX_PythonComponent):
            def start(self, args): self.note("start")
            def update(self): self.note("update")
            def dispose(self): self.note("dispose")

            def note(self, name):
                calls.append(name)
                assert name != "{method}"
        """,
    )
    store_component(build.add("Cube"), "broken.Broken")
    game, _ = play()
    for _ in range(3 if method == "update" else 1):
        with pytest.raises(playgraph.ScriptError, match=r"line 11: AssertionError$"):
            game.step(10)
    game.objects["Cube"].destroy()
    game.step()
    later = ["update"] * 3 + ["dispose"] if method == "update" else []
    assert game.global_dict["calls"] == ["start", *later]
    (fault,) = game._session.errors.all
    assert str(fault).endswith("AssertionError (3 times)" if later else "AssertionError")


def test_a_listener_hears_once_of_copies_that_fail_alike(script, play):
    script("faulty.py", FAILING)
    store_component(build.add("Cube"), "faulty.Failing")
    game, _ = play()
    heard = []
    game._session.errors.listener = lambda fault, error: heard.append(fault)
    game.spawn("Cube")
    game.step(10)
    assert [(fault.object, fault.location.line, fault.count) for fault in heard] == [("Cube", 5, 2)]


@pytest.mark.parametrize(
    ("name", "args", "error", "words"),
    [
        ("absent.Thing", None, playgraph.NotFoundError, "absent"),
        ("log.Absent", None, playgraph.NotFoundError, "Absent"),
        ("log.OrderedDict", None, playgraph.InvalidValueError, "KX_PythonComponent"),
        ("log.Logger", {"Sped": 1}, playgraph.InvalidValueError, "'Sped'.*'Speed'"),
        ("log.Logger", {"Speed": "fast"}, playgraph.InvalidValueError, "like 1.0, not 'fast'"),
        ("log.Logger", [1], playgraph.InvalidValueError, "dict"),
        ("broken.Thing", None, playgraph.ScriptError, "broken.py, line 2: SyntaxError"),
    ],
)
def test_a_component_that_cannot_be_added_changes_nothing(script, play, name, args, error, words):
    script("log.py", LOGGER)
    script("broken.py", "class Thing(:\n")
    build.add("Cube")
    game, _ = play()
    with pytest.raises(error, match=f'"Cube".*{words}'):
        game.objects["Cube"].add_component(name, args)
    game.step()
    assert game.objects["Cube"].components == []


def test_a_fraction_fits_a_whole_default_and_what_does_not_fit_is_reported(script, play):
    script(
        "keep.py",
        """
        class Keep(bge.types.KX_PythonComponent):
            args = {"Speed": 2, "Name": "x"}

            def start(self, args):
                self.given = dict(args)
        """,
    )
    store_component(build.add("Cube"), "keep.Keep", {"Name": 3})
    game, _ = play()
    game.objects["Cube"].add_component("keep.Keep", {"Speed": 2.5})
    game.step()
    assert [each.given["Speed"] for each in game.objects["Cube"].components] == [2, 2.5]
    assert ["'Name' of keep.Keep" in line.problem for line in game.report] == [True]


def test_a_missing_stored_component_fails_the_first_tick(play):
    store_component(build.add("Cube"), "absent.Thing")
    with pytest.raises(playgraph.ScriptError, match=r'"Cube", absent\.Thing'):
        play()[0].step()


def test_nothing_leaks_between_plays_and_edits_are_picked_up(script, play):
    text = script(
        "state.py",
        """
        seen = []

        class State(bge.types.KX_PythonComponent):
            def start(self, args):
                self.object["found"] = len(seen), hasattr(bge.logic, "mine"), "first"
                seen.append(1)
                bge.logic.mine = 1
        """,
    )
    store_component(build.add("Cube"), "state.State")
    for word in ("first", "later"):
        game, _ = play()
        game.step()
        assert game.objects["Cube"]["found"] == (0, False, word)
        text.from_string(text.as_string().replace("first", "later"))


def test_stored_components_run_only_with_consent(scene, script, tmp_path):
    script("faulty.py", FAILING)
    store_component(build.add("Cube"), "faulty.Counter")
    build.save(file := tmp_path / "game.blend")

    def runs(game):
        with game:
            game.step()
            assert any("faulty.Counter" in line.problem for line in game.report) != (
                "count" in game.objects["Cube"]
            )
            return "count" in game.objects["Cube"]

    assert not runs(playgraph.Game(scene))
    preferences = bpy.context.preferences
    preferences.filepaths.use_scripts_auto_execute = True
    try:
        assert runs(playgraph.Game(scene))
        assert not runs(playgraph.Game(scene, scripts="skip"))
        assert runs(playgraph.load(file, "run"))
        assert not runs(playgraph.load(file, "skip"))
        with pytest.raises(playgraph.ScriptsRefusedError, match=r"faulty\.Counter"):
            playgraph.load(file)
        excluded = preferences.autoexec_paths.new()
        excluded.path = str(tmp_path)
        assert not runs(playgraph.Game(bpy.context.scene))
        preferences.autoexec_paths.remove(excluded)
    finally:
        preferences.filepaths.use_scripts_auto_execute = False


def test_sys_exit_ends_the_game_and_not_the_process(script, play):
    script(
        "quit.py",
        """
        import sys

        class Quit(bge.types.KX_PythonComponent):
            def __init__(self):
                self.ticks = 0

            def update(self):
                self.ticks += 1
                if self.ticks == 3:
                    sys.exit()
        """,
    )
    store_component(build.add("Cube"), "quit.Quit")
    game, _ = play()
    game.step(10)
    assert (game.ended, game.tick) == (True, 3)
