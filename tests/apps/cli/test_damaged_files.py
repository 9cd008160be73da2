"""Files that pass every check before Blender opens them, and do harm only then."""

import struct
import subprocess
import sys

import bpy
import pytest

import build
import playgraph
from blend.legacy.old_files import chain, save_old
from command_process import COMMAND
from playgraph.runtime.apps.cli import main
from playgraph.runtime.blend import settings
from playgraph.runtime.blend.convert import file_scripts
from playgraph.runtime.blend.legacy import reading

COMPONENT = """import bge, ctypes

class Only(bge.types.KX_PythonComponent):
    def update(self):
        {}
"""


def damaged(path, whole, broken):
    data = build.save(path, compress=False).read_bytes()
    assert whole in data
    path.write_bytes(data.replace(whole, broken))
    return path


def scripted(path, statement):
    bpy.data.texts.new("only.py").write(COMPONENT.format(statement))
    settings.store_component(build.cube("Hero"), "only.Only")
    return [*COMMAND, "run", build.save(path), "--scripts", "run", "--kernels", "numpy"]


@pytest.mark.parametrize("command", ["run", "inspect"])
def test_text_that_is_not_unicode_names_its_object(scene, tmp_path, capfd, command):
    settings.store_component(build.cube("Lift"), "floors.Lift")
    file = damaged(tmp_path / "bad.blend", b"floors.", b"\xffloors.")
    capfd.readouterr()
    assert main([command, str(file)]) == 3
    (line,) = capfd.readouterr().err.splitlines()
    assert "bad.blend is damaged" in line and '"Lift"' in line


def test_an_action_that_is_read_only_when_played_is_named(scene, tmp_path):
    lift = build.cube("Lift")
    build.key(lift, "delta_location", {1: (0, 0, 0), 9: (0, 0, 1)})
    action = lift.animation_data.action
    action.name, action.use_fake_user = "Rise", True
    lift.animation_data_clear()
    file = damaged(tmp_path / "bad.blend", b"delta_location\0", b"\xffelta_location\0")
    with (
        playgraph.load(file, kernels="numpy") as game,
        pytest.raises(playgraph.LoadError, match='"Rise" is damaged'),
    ):
        game.objects["Lift"].play("Rise")


@pytest.mark.parametrize("command", ["run", "inspect", "import"])
@pytest.mark.parametrize("error", [KeyError, AttributeError])
@pytest.mark.parametrize("is_old", [False, True])
def test_a_bug_of_ours_is_not_blamed_on_the_file(
    scene, tmp_path, capfd, monkeypatch, command, error, is_old
):
    def bug(*_):
        raise error("oops")

    file, lift = tmp_path / "whole.blend", build.add("Lift")
    if is_old:
        save_old(file, {lift: chain()})
        monkeypatch.setattr(reading, "read_properties", bug)
    else:
        build.save(file)
        monkeypatch.setattr(file_scripts, "read_object", bug)
    capfd.readouterr()
    assert main([command, str(file), *["-o", str(tmp_path / "new")] * (command == "import")]) == 9
    (line,) = capfd.readouterr().err.splitlines()
    place = "legacy/reading.py:" if is_old else "convert/file_scripts.py:"
    assert all(each in line for each in ("bug in Playgraph", error.__name__, "oops", place))
    assert "damaged" not in line and (is_old or '"Lift"' in line)
    with pytest.raises(playgraph.InternalError) as raised:
        playgraph.load(file)
    assert isinstance(raised.value.__cause__, error)
    assert not isinstance(raised.value, playgraph.LoadError)


def test_old_game_data_that_cannot_be_parsed_is_damage(scene, tmp_path):
    file = save_old(tmp_path / "old.blend", {build.add("Lift"): chain()})
    start, mark, end = file.read_bytes().rpartition(b"STRC")
    file.write_bytes(start + mark + end[:4] + b"\xff\xff" + end[6:])  # A struct of no type.
    with pytest.raises(playgraph.LoadError, match="damaged: its game data"):
        reading.read_old_file(file)


@pytest.mark.parametrize("field", ["mode", "type"])
def test_a_broken_modifier_of_a_curve_plays_as_in_blender(scene, tmp_path, field):
    build.key(lift := build.add("Lift"), "location", {1: (0, 0, 0), 9: (0, 0, 1)})
    modifier = build.curves_of(lift)[2].modifiers.new("CYCLES")
    modifier.cycles_before, modifier.cycles_after, modifier.name = 12345, 23456, "Broken"
    counts, name = struct.pack("<2h", 12345, 23456), b"Broken".ljust(64, b"\0")
    whole, broken = {
        "mode": (b"\1\0" + counts, b"\x63\0" + counts),
        "type": (name + b"\4\0", name + b"\x63\0"),
    }[field]
    with playgraph.load(
        damaged(tmp_path / "bad.blend", whole, broken), rate=24, kernels="numpy"
    ) as game:
        game.step(11)
        bpy.context.scene.frame_set(12)
        expected = bpy.data.objects["Lift"].matrix_world.translation.z
        assert game.objects["Lift"].matrix_world.translation.z == pytest.approx(expected)


@pytest.mark.bpy_module
@pytest.mark.parametrize("attribute", [b"position\0", b".corner_vert\0"])
def test_a_mesh_that_lacks_an_attribute(scene, tmp_path, attribute):
    build.cube("Crate").data.name = "Planks"
    file = damaged(tmp_path / "bad.blend", attribute, attribute.replace(b"o", b"-"))
    done = subprocess.run([*COMMAND, "inspect", file], capture_output=True, text=True)
    assert done.returncode == 3
    # Blender 4.2 crashes as it opens this file; 5.2 opens it.
    assert '"Planks" is damaged' in done.stderr or f"itself crashed on {file}" in done.stderr


@pytest.mark.bpy_module
@pytest.mark.parametrize("vertex", [3, -1])
def test_a_face_with_a_vertex_that_is_not_there(scene, tmp_path, vertex):
    mesh = build.cube("Boat").data = bpy.data.meshes.new("Sail")
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [], [(0, 1, 2)])
    mesh.attributes[".corner_vert"].data[2].value = vertex
    file = build.save(tmp_path / "bad.blend")
    done = subprocess.run([*COMMAND, "run", file], capture_output=True, text=True)
    assert done.returncode == 3
    (line,) = done.stderr.splitlines()
    assert '"Sail" is damaged: a face uses a vertex' in line


@pytest.mark.bpy_module
def test_a_crash_on_a_current_file_is_told(scene, tmp_path):
    command = scripted(tmp_path / "new.blend", "ctypes.string_at(0)")
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 3
    assert done.stderr.splitlines()[-1].startswith("playgraph: Blender itself crashed on ")


@pytest.mark.bpy_module
def test_a_crash_after_the_work_is_done_is_not_blamed_on_the_file(scene, tmp_path):
    """As in bpy 4.2, after any Python driver."""
    build.drive(build.add("Mover"), "location", 0, "frame**2")
    statement = "__import__('atexit').register(ctypes.string_at, 0)"
    command = [*scripted(tmp_path / "new.blend", statement), "--ticks", "1"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, "Played" in done.stdout, "damaged" in done.stderr) == (0, True, False)


@pytest.mark.bpy_module
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux ends a child with its parent")
def test_killing_the_command_ends_its_game(scene, tmp_path):
    statement = "print('Playing', flush=True); __import__('time').sleep(60); print('Survived')"
    command = [*scripted(tmp_path / "new.blend", statement), "--ticks", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert "Playing\n" in iter(process.stdout.readline, "")
        process.kill()
        assert process.stdout.read() == ""
