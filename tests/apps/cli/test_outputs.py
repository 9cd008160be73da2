"""Each output replaces an earlier one of its own kind, and nothing else."""

import os
import subprocess
from pathlib import Path

import bpy
import pytest

import build
import playgraph
from command_process import COMMAND
from playgraph.runtime.apps.cli import main, screenshot
from playgraph.runtime.session.save_game import content_of

FORMATS = "png", "jpg", "webp", "bmp", "tga", "tif", "exr"
RUN = ["run", "level.blend", "--ticks", "1", "--kernels", "numpy"]


@pytest.fixture(autouse=True)
def level(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build.cube("Crate")
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 5, 4
    return build.save(tmp_path / "level.blend")


def contents():
    return {each.name: each.is_file() and each.read_bytes() for each in Path().iterdir()}


def assert_refused(capfd, *flags, command=RUN):
    before = contents()
    capfd.readouterr()
    assert main([*command, *flags]) == 5, flags
    out, err = capfd.readouterr()
    assert (out, len(err.splitlines()), contents()) == ("", 1, before), flags


def pixels_of(name):
    image = bpy.data.images.load(str(Path(name).absolute()))
    return image.size[:], image.pixels[:]


def test_a_trace_and_a_recording_replace_only_their_like(capfd):
    Path("player.py").write_text('HEAD = {"format":"playgraph-recording"}\n')
    Path("__init__.py").touch()
    Path("data.jsonl").write_text('{"tick": 0, "score": 3}\n')
    Path("save.json").write_bytes(content_of({}))
    Path("link").symlink_to("player.py")
    os.link("player.py", "hard")
    others = [*contents(), "new.blend", "level.save.json"]
    Path("empty").touch()
    for _ in range(2):
        assert main([*RUN, "--trace", "trace"]) == 0
        playgraph.load("level.blend", kernels="numpy", record="tape").close()
    for name in (*others, "tape"):
        assert_refused(capfd, "--trace", name)
    before, scene = contents(), bpy.context.scene
    for name in (*others, "trace"):
        with pytest.raises(playgraph.PlaygraphError, match="Cannot write the recording"):
            playgraph.load("level.blend", record=name)
    assert (contents(), scene.name) == (before, "Scene")
    Path("latest").symlink_to("trace")
    Path("edited").write_text(Path("trace").read_text().replace("\n", "\r\n"), "utf-16")
    for name in ("empty", "latest", "edited"):
        assert main([*RUN, "--ticks", "4", "--trace", name]) == 0
        assert len(Path(name).read_text().splitlines()) == 5
    assert Path("latest").is_symlink()


def test_two_outputs_cannot_share_a_file(capfd):
    Path("link.png").symlink_to("out.png")
    Path("empty.png").touch()
    os.link("empty.png", "hard")
    Path("baked.png").symlink_to("baked.blend")
    assert_refused(capfd, "--trace", "out.png", "--screenshot", "link.png")
    assert_refused(capfd, "--trace", "hard", "--screenshot", "empty.png")
    assert_refused(capfd, "--bake", "baked", "--screenshot", "baked.png")
    for name in ("baked.blend", "baked.blend@"):
        assert_refused(capfd, "--bake", "baked", "--trace", name)


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_screenshot_replaces_only_a_screenshot(capfd, suffix, monkeypatch):
    name, plain = f"last.{suffix}", Path(f"plain.{suffix}")
    marked = screenshot.marked
    monkeypatch.setattr(screenshot, "marked", lambda made: marked(plain.write_bytes(made) and made))
    assert main([*RUN, "--screenshot", name]) == main([*RUN, "--screenshot", name]) == 0
    assert pixels_of(name) == pixels_of(plain) and pixels_of(name)[0] == (5, 4)
    assert_refused(capfd, "--screenshot", str(plain))
    assert_refused(capfd, "--trace", name)
    edited = bytearray(Path(name).read_bytes())
    edited[30] ^= 1
    Path(name).write_bytes(edited)
    assert_refused(capfd, "--screenshot", name)


def test_the_demo_passes_over_every_name_that_is_taken():
    Path("playgraph-demo.blend").symlink_to("nowhere.blend")
    Path("playgraph-demo-2.blend@").write_text("mine")
    before = contents()
    assert main(["demo", "--ticks", "0", "--kernels", "numpy"]) == 0
    assert contents().items() > before.items() and Path("playgraph-demo-3.blend").exists()


@pytest.mark.bpy_module
@pytest.mark.skipif(os.name != "posix", reason="It uses /dev/stdout")
def test_a_trace_goes_to_pipes_and_after_what_a_log_has():
    def ticks(text):
        return sum(line.startswith('{"tick": ') for line in text.splitlines())

    (log := Path("log.txt")).write_text("earlier\n")
    with log.open("a") as output:
        subprocess.run([*COMMAND, *RUN, "--trace", "/dev/stdout"], stdout=output, check=True)
    assert log.read_text().startswith("earlier\n") and ticks(log.read_text()) == 2
    os.mkfifo("pipe")
    named = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    ours, theirs = os.pipe()
    for path, end in (f"/dev/fd/{theirs}", ours), ("pipe", named):
        assert main([*RUN, "--trace", path]) == 0
        assert ticks(os.read(end, 9999).decode()) == 2
    for each in (named, ours, theirs):
        os.close(each)
    assert main([*RUN, "--trace", os.devnull]) == 0
