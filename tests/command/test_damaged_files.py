"""Files that pass every check before Blender opens them, and do harm only then."""

import subprocess
import sys

import bpy
import pytest

import build
import playgraph
from command_process import COMMAND
from playgraph.runtime import settings
from playgraph.runtime.cli import main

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


@pytest.mark.bpy_module
def test_a_mesh_without_positions(scene, tmp_path):
    build.cube("Crate").data.name = "Planks"
    file = damaged(tmp_path / "bad.blend", b"position\0", b"posit-on\0")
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
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux ends a child with its parent")
def test_killing_the_command_ends_its_game(scene, tmp_path):
    statement = "print('Playing', flush=True); __import__('time').sleep(60); print('Survived')"
    command = [*scripted(tmp_path / "new.blend", statement), "--ticks", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert "Playing\n" in iter(process.stdout.readline, "")
        process.kill()
        assert process.stdout.read() == ""
