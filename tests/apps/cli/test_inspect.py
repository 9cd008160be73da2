"""`playgraph inspect`."""

import contextlib
import itertools
import json
import os
import subprocess
from pathlib import Path

import bpy
import pytest

import build
import playgraph
from command_process import COMMAND
from playgraph.runtime.apps.cli import main
from playgraph.runtime.blend.settings import End, store_component
from wiring import actuator, as_body, controller, key, sensor, wire

NAME = 'Händ 手 "q"\u2028\n\x1b[2J'


@pytest.fixture
def inspect(capfd):
    def inspect(*arguments):
        capfd.readouterr()
        code = main(["inspect", *map(str, arguments)])
        return code, *capfd.readouterr()

    return inspect


@pytest.fixture
def both(inspect):
    """The JSON, with its objects by name, and the text."""

    def both(*arguments):
        as_json, as_text = inspect(*arguments, "--json"), inspect(*arguments)
        assert as_json[::2] == as_text[::2] == (0, "")
        document = json.loads(as_json[1], parse_constant=pytest.fail)
        return document, {each["name"]: each for each in document["objects"]}, as_text[1]

    return both


def test_the_graph(project, both):
    rig, sheet = build.armature("Rig"), build.cube("Sheet", hide_viewport=True)
    build.on_bone(build.add("Sword", parent=rig), "Fore")
    build.on_vertices(build.add("Buoy", parent=sheet), 3)
    build.on_vertices(build.add("Raft", parent=sheet), 1, 2, 4)
    camera = build.slow(build.camera(parent=rig), 5)
    camera.matrix_parent_inverse = build.translation(1, 2, 3)
    build.add("Member", into=(kit := build.collection("Kit")))
    build.instance("Copy", kit)
    bpy.data.scenes.new("Menu")
    saved = Path(file := project.save()).read_bytes()

    document, objects, text = both(file)
    assert text.splitlines()[1:] == [
        'Other scenes: "Menu"',
        "",
        "Graph:",
        '  "Copy" (empty, instance of "Kit")',
        "    parent inverse: instanced, identity",
        '      "Member" (empty)',
        '  "Rig" (armature)',
        "  | posed by the kernels",
        "    parent inverse: normal, slow 5.0, offset",
        '      "Camera" (camera, the scene\'s camera)',
        '    parent inverse: bone "Fore", identity',
        '      "Sword" (empty)',
        '  "Sheet" (mesh, hidden)',
        "    parent inverse: vertex [3], identity",
        '      "Buoy" (empty)',
        "    parent inverse: three vertices [1, 2, 4], identity",
        '      "Raft" (empty)',
        "",
        "Scripts: none",
        "",
        "Report: none",
    ]
    assert (document["format"], document["version"]) == ("playgraph-inspect", 1)
    assert objects["Camera"]["parent_inverse"]["matrix"][2] == [0, 0, 1, 3]
    with playgraph.load(file, kernels="numpy") as game:
        played = {(obj.id, obj.name, obj.parent and obj.parent.id) for obj in game.objects}
    active = [each for each in document["objects"] if not each["hidden"]]
    assert {(each["id"], each["name"], each["parent"]) for each in active} == played
    assert both(file, "--scene", "Menu")[1] == {}
    assert Path(file).read_bytes() == saved


def test_the_controllers_and_the_report(project, both):
    source = """
        import bge, bpy
        class Hero(bge.types.KX_PythonComponent):
            args = {"Speed": 1.0, "Gait": {"Walk", "Run"}, "Aim": bpy.types.Object,
                    "Key": bge.events.WKEY}
    """
    project.file("hero.py", source)
    hero, door = as_body(build.cube("Hero"), "DYNAMIC", mass=3), build.add("Door")
    store_component(hero, "hero.Hero", {"Speed": 2.5})
    store_component(door, "gone.Door")
    wire(door, [actuator("STATE", "Open", states=0b110)])
    wire(hero, [key("E"), controller("OR", "Any"), End("ACTUATOR", "Open", door)])
    build.key(lift := build.add("Lift"), "location", {1: (0, 0, 0), 9: (0, 0, 1)})
    build.constrain(lift, "COPY_ROTATION", target=door)
    build.drive(lift, "scale", 0, "frame")
    build.add("Pet").playgraph.follow.target = hero
    build.add("Foe").playgraph.navigation.target = hero
    bpy.data.objects["Foe"].playgraph.navigation.mode = "SEEK"
    build.on_bone(build.add("Lost", parent=build.armature("Rig")), "Gone")

    document, objects, text = both(project.save())
    component, bricks, physics = objects["Hero"]["controllers"]
    assert component["args"] == {"Speed": 2.5, "Gait": "Run", "Aim": None, "Key": "bge.events.WKEY"}
    assert bricks["links"][1]["to"] == {"category": "ACTUATOR", "name": "Open", "object": "Door"}
    assert physics == {"kind": "physics", "type": "DYNAMIC", "shape": "AUTO", "mass": 3}
    assert [line["object"] for line in document["report"]] == ["Lost"]
    for line in (
        '| component "hero.Hero": Speed=2.5, Gait="Run"',
        '|   sensor "E" KEYBOARD: key="E" -> "Any"\n',
        '|   controller "Any" OR -> "Open" of "Door"\n',
        'actuator "Open" STATE: mode="SET", states=[2, 3]\n',
        '| animation: actions=["LiftAction"], start="TIMELINE"\n',
        '| evaluated by Blender: drivers=["scale"], constraints=["Copy Rotation"]\n',
        '| follower: target="Hero", position="XYZ", response="LAG", half_life=',
        '| navigation: target="Hero", mode="SEEK"\n',
        'component "gone.Door" on "Door": There is no text "gone.py"',
        'hero.py", line 3\n',
        'Report:\n  "Lost": its parent "Rig" has no bone "Gone"',
    ):
        assert line in text


def test_names_and_values_stay_text_and_valid_json(project, both):
    obj = build.add(NAME)
    values = {NAME: NAME, "nan": float("nan"), "deep": {"far": [-float("inf"), 1]}, "raw": b"\xff"}
    for name, value in (values | {"mesh": build.cube_mesh(), "long": list(range(999))}).items():
        obj[name] = value
    store_component(obj, NAME)
    project.text(NAME, "")
    _, objects, text = both(project.save())
    assert objects[NAME]["properties"] == {
        NAME: NAME,
        "nan": "NaN",
        "deep": {"far": ["-Infinity", 1]},
        "raw": "\\xff",
        "mesh": "Cube",
        "long": list(range(999)),
    }
    assert all(line.isprintable() for line in text.split("\n")) and text.count("\n") == 12
    assert "Händ 手" in text and "11 and 987 more]" in text


def test_a_chain_deeper_than_python_recurses(project, inspect):
    objects = [build.add(f"Link {number}") for number in range(1500)]
    for parent, child in reversed(list(itertools.pairwise(objects))):
        child.parent = parent
    code, text, _ = inspect(project.save())
    assert code == 0 and "[level 1499] parent inverse" in text
    assert max(map(len, text.splitlines()[1:])) < 80


def test_what_cannot_be_inspected(project, inspect):
    build.add("Lost", location=(float("nan"), 0, 0))
    file, handlers = project.save(), list(bpy.app.handlers.load_post)
    for arguments, wanted, words in (
        ([file], 1, '"Lost"'),
        ([file, "--scene", "Nope"], 3, 'no scene "Nope"'),
        ([__file__], 3, "not a .blend"),
    ):
        code, out, err = inspect(*arguments, "--json")
        assert (code, out, err.count("\n"), words in err) == (wanted, "", 1, True), err
    assert list(bpy.app.handlers.load_post) == handlers


@pytest.fixture
def trapped(project):
    """A file whose every script leaves a mark in the folder, which comes second."""
    (marks := project.folder / "marks").mkdir()

    def mark(name):
        return f"open({str(marks / name)!r}, 'w').close()"

    kind = "import bge\nclass Trap(bge.types.KX_PythonComponent):\n    args = {'a': MARK}\n"
    project.text("setup.py", mark("registered")).use_module = True
    project.text("inside.py", kind.replace("MARK", mark("text")))
    project.file("beside.py", kind.replace("MARK", mark("module")))
    obj = build.add("Trap")
    for module in ("inside", "beside"):
        store_component(obj, f"{module}.Trap")
    script = controller("PYTHON", text=project.text("brick.py", mark("controller")))
    wire(obj, [sensor("ALWAYS"), script])
    build.drive(obj, "location", 0, f"{mark('driver')} or 0")
    build.drive(obj, "location", 1, "0 // 1")  # Blender runs this even with auto-run off.
    file = build.save(project.folder / "trap.blend", compress=False)
    file.write_bytes(file.read_bytes().replace(b"0 // 1", b"7 // 1"))  # Saving evaluates it.
    for each in marks.iterdir():
        each.unlink()
    return file, marks


def test_no_code_runs_even_with_auto_run_on(trapped, both, monkeypatch):
    file, marks = trapped
    monkeypatch.setattr(bpy.context.preferences.filepaths, "use_scripts_auto_execute", True)
    document, objects, text = both(file)
    assert not list(marks.iterdir()) and bpy.data.objects["Trap"].location.y == 0
    assert [(each["kind"], each["name"]) for each in document["scripts"]] == [
        ("component", "inside.Trap"),
        ("component", "beside.Trap"),
        ("controller", "brick.py"),
        ("driver", "location"),
        ("driver", "location"),
        ("text", "brick.py"),
        ("text", "inside.py"),
        ("text", "setup.py"),
    ]
    assert {"kind": "blender", "drivers": ["location"]} in objects["Trap"]["controllers"]
    assert '"setup.py": 1 line, registered' in text and '[1] on "Trap": "7 // 1"' in text
    assert document["report"] == []

    with playgraph.load(file, scripts="run", kernels="numpy") as game:  # The traps do work.
        game.step()
    assert len(list(marks.iterdir())) == 5 and bpy.data.objects["Trap"].location.y == 7


def test_no_code_runs_inside_blender(installed_blender, trapped):
    file, marks = trapped
    command = "--enable-autoexec", "--command", "playgraph", "inspect", file
    done = installed_blender.run(*command, "--json")
    assert len(json.loads(done.stdout)["scripts"]) == 8
    done = installed_blender.run("-b", *command)
    assert (done.returncode, '"Trap" (empty)' in done.stdout) == (0, True)
    assert not list(marks.iterdir())


@pytest.mark.bpy_module
def test_an_old_game_is_imported_and_stdout_has_only_the_json(scene, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "blend" / "legacy")
    import old_files

    bricks = old_files.chain(old_files.actuator(0, "Turn", {"drot": (0.0, 0.0, 0.5)}))
    file = old_files.save_old(tmp_path / "old.blend", {build.add("Hub"): bricks})
    done = subprocess.run([*COMMAND, "inspect", file, "--json"], capture_output=True, check=True)
    turn = json.loads(done.stdout)["objects"][0]["controllers"][0]["bricks"][-1]
    assert (turn["name"], turn["values"]["rotation"], done.stderr) == ("Turn", [0, 0, 0.5], b"")


@pytest.mark.bpy_module
def test_a_closed_pipe_is_quiet(project, inspect):
    reading, writing = os.pipe()
    os.close(reading)
    file = project.save()
    # Closing flushes what is left, as Python's exit does.
    with os.fdopen(writing, "w") as pipe, contextlib.redirect_stdout(pipe):
        assert inspect(file) == (0, "", "")


def test_who_poses_deforms_and_constrains_and_why(project, both, lone_ik):
    fast, slow, goal = build.waving_rig("Fast"), build.armature("Slow"), build.add("Goal")
    fast.playgraph.animation_start = "LOOP"
    build.constrain(fast.pose.bones["Fore"], "IK", target=goal, chain_count=2)
    build.left_to_blender(slow.pose.bones["Fore"])
    build.skin(build.cube("Skin"), fast, "Fore").modifiers.new("Round", "SUBSURF")
    (wavy := build.cube("Wavy", hide_viewport=True)).modifiers.new("Ripple", "WAVE")
    build.skin(wavy, fast, "Fore")
    build.constrain(build.add("Turret"), "TRACK_TO", target=goal)
    build.left_to_blender(build.add("Odd"))

    _, objects, text = both(project.save())
    found = {name: each["evaluation"] for name, each in objects.items()}
    chain = {"bones": ["Upper", "Fore"], "target": "Goal"}
    chain |= dict.fromkeys(("target_bone", "pole", "pole_bone"))
    ours = {"by": "kernels", "obstacles": []}
    assert found["Fast"] == [{"kind": "pose", **ours, "ik_chains": [chain]}]
    assert found["Skin"] == [{"kind": "skin", **ours, "later_modifiers": ["Round"]}]
    assert (found["Turret"], found["Goal"]) == ([{"kind": "constraints", **ours}], [])
    for name, verb, word in (
        ("Slow", "posed", '"Fore"'),
        ("Wavy", "deformed", '"Ripple"'),
        ("Odd", "constrained", "Maintain Volume"),
    ):
        ((obstacle,),) = (each["obstacles"] for each in found[name] if each["by"] == "blender")
        assert word in obstacle and f"| {verb} by Blender\n  |   because {obstacle}\n" in text
    assert '| posed by the kernels\n  |   IK chain: "Upper", "Fore"; target "Goal"\n' in text
    assert '"Turret" (empty)\n  | constraints: "Track To"\n  | constrained by the kernels\n' in text
    assert objects["Turret"]["controllers"] == [{"kind": "blender", "constraints": ["Track To"]}]


def test_a_python_driver_is_an_obstacle_though_it_is_not_run(project, both):
    build.drive(build.armature("Rig").pose.bones["Fore"], "location", 0, "frame**2")
    (pose,) = both(project.save())[1]["Rig"]["evaluation"]
    assert pose["by"] == "blender" and "driver" in pose["obstacles"][0]
