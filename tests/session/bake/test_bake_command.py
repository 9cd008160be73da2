"""`playgraph run --bake` and `--screenshot`."""

import json
import os
import subprocess
import sys
import tempfile

import bpy
import numpy as np
import pytest
from baked_scenes import material

import build
from oracle import assert_close
from playgraph.runtime.apps.cli import main
from playgraph.runtime.apps.cli.render_engines import graphics
from playgraph.runtime.blend.settings import store_component

SPAWNER = """
import bge

class Spawner(bge.types.KX_PythonComponent):
    ticks = 0

    def update(self):
        self.ticks += 1
        if self.ticks == 3:
            self.object.scene.addObject("Red").worldPosition = 3, 0, 0
"""
READ_FRAMES = """
import bpy, json, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
scene, frames = bpy.context.scene, []
for frame in range(scene.frame_start, scene.frame_end + 1):
    scene.frame_set(frame)
    shown = [obj for obj in scene.objects if not obj.hide_render]
    frames.append({obj.name: [row[:] for row in obj.matrix_world] for obj in shown})
assert "playgraph" not in sys.modules
print("\\nFrames:", json.dumps([scene.name, frames]))
"""
RUN = "--scripts", "run", "--kernels", "numpy", "--ticks", 10


@pytest.fixture
def level(scene, tmp_path):
    """Seen from above, a green cube goes to the left, and a red one is spawned on the right."""
    green, red = build.cube("Green"), build.cube("Red", hide_viewport=True)
    green.data.materials.append(material("Green", (0, 1, 0, 1)))
    red.data.materials.append(material("Red", (1, 0, 0, 1)))
    build.key(green, "location", {1: (0, 0, 0), 5: (-3, 0, 0)})
    bpy.data.texts.new("spawner.py").write(SPAWNER)
    store_component(green, "spawner.Spawner")
    data = build.camera(location=(0, 0, 9)).data
    data.type, data.ortho_scale = "ORTHO", 9
    build.add("Sun", bpy.data.lights.new("Sun", "SUN")).data.energy = 3
    render = scene.render
    render.resolution_x, render.resolution_y, render.resolution_percentage = 72, 24, 50
    render.filepath, render.use_border, render.border_max_x = str(tmp_path / "theirs"), True, 0.1
    return lambda: build.save(tmp_path / "level.blend")


@pytest.fixture
def run(capfd):
    def run(*arguments):
        capfd.readouterr()
        return main(["run", *map(str, arguments)]), *capfd.readouterr()

    return run


def pixels_of(path, copy):
    copy.write_bytes(path.read_bytes())
    image = bpy.data.images.load(str(copy))
    return np.array(image.pixels).reshape(image.size[1], image.size[0], 4)[:, :, :3]


def assert_shows_the_last_tick(pixels):
    assert pixels.shape == (12, 36, 3)
    assert (pixels[6, 6].argmax(), pixels[6, 30].argmax()) == (1, 0)
    assert min(pixels[6, 6, 1], pixels[6, 30, 0]) > 0.3 > 0.05 > pixels[6, 18].max()


@pytest.mark.bpy_module
def test_the_bake_opens_in_a_blender_without_playgraph(level, run, tmp_path):
    file, bake, trace = level(), tmp_path / "bake.blend", tmp_path / "trace"
    saved = file.read_bytes()
    code, out, err = run(file, *RUN, "--bake", tmp_path / "bake", "--trace", trace)
    assert (code, err, file.read_bytes()) == (0, "", saved)
    assert f'{bake}: "Scene (baked)", frames 1 to 5' in out
    read = subprocess.run([sys.executable, "-c", READ_FRAMES, bake], capture_output=True, text=True)
    name, frames = json.loads(read.stdout.partition("\nFrames:")[2].splitlines()[0])
    assert name == "Scene (baked)"
    for frame, line in zip(frames[::2], trace.read_text().splitlines()[::5], strict=True):
        played = {f"{o['name']}.baked": o["matrix_world"] for o in json.loads(line)["objects"]}
        assert frame.keys() == played.keys()
        assert_close([frame[each] for each in played], list(played.values()))


@pytest.mark.parametrize("name", ["a #{b}.png", "last.JPG", "last.exr"])
def test_the_screenshot_is_of_the_last_tick_and_the_only_file(scene, level, run, tmp_path, name):
    scene.render.engine = "CYCLES"
    file, picture = level(), tmp_path / name
    assert run(file, *RUN, "--ticks", 0, "--screenshot", picture)[0] == 0
    code, out, err = run(file, *RUN, "--screenshot", picture)
    assert (code, err) == (0, "")
    assert "36 by 12 pixels; Cycles on the CPU with 16 samples\n" in out
    assert set(tmp_path.iterdir()) == {file, picture}
    assert len(bpy.data.scenes) == 1
    assert_shows_the_last_tick(pixels_of(picture, tmp_path / f"copy{picture.suffix}"))


@pytest.mark.skipif(sys.platform != "linux", reason="it takes away Linux's graphics")
def test_with_no_graphics_camera_or_light(scene, level, run, tmp_path, monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", str(tmp_path / "none.json"))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    bpy.data.batch_remove([scene.objects["Camera"], scene.objects["Sun"]])
    scene.render.engine, scene.render.resolution_y = "BLENDER_WORKBENCH", 72
    code, out, _ = run(level(), *RUN, "--screenshot", tmp_path / "last.png")
    assert code == 0
    assert all(each in out for each in ("Workbench needs OpenGL", "no camera", "no light")), out
    red, green, _ = pixels_of(tmp_path / "last.png", tmp_path / "copy.png").transpose(2, 0, 1)
    assert (red - green).max() > 0.2 and (green - red).max() > 0.2
    assert (red + green)[:, [0, -1]].max() < 0.05  # Nothing is cut off.


@pytest.mark.bpy_module
def test_graphics_are_found_wherever_workbench_renders():
    code = (
        "import bpy; render = bpy.context.scene.render;"
        "render.engine, render.resolution_percentage = 'BLENDER_WORKBENCH', 1;"
        "bpy.ops.render.render(); print('Rendered', flush=True)"
    )
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"TMPDIR": folder}
        plain = subprocess.run([sys.executable, "-c", code], capture_output=True, env=env)
    assert (graphics() is not None) == (b"Rendered" in plain.stdout)


def test_a_path_that_will_not_do_is_refused_before_the_run(level, run, tmp_path):
    file, trace = level(), tmp_path / "trace.png"
    (tmp_path / "folder.png").mkdir()
    (tmp_path / "link.png").symlink_to(file)
    (tmp_path / "copy.png").write_bytes(saved := file.read_bytes())
    before = set(tmp_path.iterdir())
    for flag, name, cause in (
        ("--bake", "level.blend", "another --bake"),
        ("--bake", "level", "exists"),
        ("--bake", "missing/bake.blend", "no folder"),
        ("--screenshot", "level.blend", "replace a .blend"),
        ("--screenshot", "link.png", "replace a .blend"),
        ("--screenshot", "copy.png", "no screenshot"),
        ("--screenshot", "last", ".png"),
        ("--screenshot", "folder.png", "directory"),
        ("--screenshot", "missing/last.png", "No such file"),
        ("--screenshot", "trace.png", "both"),
    ):
        code, out, err = run(file, *RUN, "--trace", trace, flag, tmp_path / name)
        assert (code, out, len(err.splitlines())) == (5, "", 1) and cause in err, err
    assert (set(tmp_path.iterdir()), file.read_bytes()) == (before, saved)


def test_both_from_blenders_own_command_line(installed_blender, tmp_path):
    file, bake, picture = (tmp_path / each for each in ("cube.blend", "bake.blend", "last.png"))
    save = (
        "import bpy; bpy.context.scene.render.resolution_percentage = 2;"
        f"bpy.ops.wm.save_as_mainfile(filepath={str(file)!r})"
    )
    assert installed_blender.run("-b", "--python-expr", save).returncode == 0
    options = "--ticks", "5", "--bake", str(bake), "--screenshot", str(picture)
    ran = installed_blender.run("-b", str(file), "--command", "playgraph", "run", *options)
    assert ran.returncode == 0, ran
    with bpy.data.libraries.load(str(bake)) as (offered, _):
        assert sorted(offered.scenes) == ["Scene", "Scene (baked)"]
    pixels = pixels_of(picture, tmp_path / "copy.png")
    assert pixels.shape == (21, 38, 3) and np.ptp(pixels) > 0.2
