"""The manual's examples run, and its links lead somewhere."""

import functools
import re
import shlex
import shutil
from pathlib import Path

import bpy
import pytest

import playgraph
from playgraph.runtime.apps.cli import main
from playgraph.runtime.blend import settings

ROOT = Path(__file__).parent.parent
PAGES = {
    page: page.read_text("utf-8") for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
# Scripts and tests for a user's own project. Below and in tests/testing, they run in one.
NOT_PROGRAMS = (
    "import bge",
    "def test_",
    "import playgraph\nfrom mathutils import Vector\n\n\nclass Player",
)


def blocks(language, text):
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


EXAMPLES = [
    pytest.param(code, id=f"{page.name}-{number}")
    for page, text in PAGES.items()
    for number, code in enumerate(blocks("python", text))
    if not code.startswith(NOT_PROGRAMS)
]
COMMANDS = [
    command
    for text in PAGES.values()
    for block in blocks("sh", text)
    for command in re.findall(r"(?:^|bin/)playgraph ([^#\n]*)", block, re.M)
]


@pytest.fixture(scope="module")
def demo_file(tmp_path_factory):
    @functools.cache
    def demo_file(name):
        path = tmp_path_factory.mktemp("demo") / "demo.blend"
        kind = name.replace("demo", "relations")
        assert main(["demo", kind, "--ticks", "0", "-o", str(path)]) == 0
        return path

    return demo_file


@pytest.fixture
def with_demos(demo_file, tmp_path, monkeypatch):
    """Puts in the working folder the demos that a text names."""
    monkeypatch.chdir(tmp_path)

    def with_demos(text):
        for name in re.findall(r"playgraph-(\w+)\.blend", text):
            shutil.copy(demo_file(name), f"playgraph-{name}.blend")

    return with_demos


@pytest.mark.parametrize("code", EXAMPLES)
def test_example(code, with_demos):
    with_demos(code)
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    exec(code, {})


@pytest.mark.parametrize("command", COMMANDS)
def test_command(command, with_demos):
    with_demos(command)
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.context.scene.render.resolution_percentage = 5
    for name in ("level.blend", "old.blend"):
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).resolve()))
    with playgraph.Game(bpy.context.scene, record="level.replay") as game:
        game.step(3)
    assert main(shlex.split(re.sub(r"\[.*?\]", "", command))) == 0


def test_the_first_game(scene, tmp_path, request):
    script, test = blocks("python", PAGES[ROOT / "docs/first-game.md"])
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    settings.ensure_registered()
    cube, camera = bpy.data.objects["Cube"], bpy.data.objects["Camera"]
    bpy.ops.mesh.primitive_plane_add(size=40, location=(0, 0, -2))
    cube.playgraph.physics.type = "CHARACTER"
    bpy.data.texts.new("player.py").from_string(script)
    settings.store_component(cube, "player.Player")
    cube["coins"] = 0
    label = bpy.context.scene.playgraph.hud.add()
    label.name, label.object, label.property, label.text = "Coins", cube, "coins", "Coins: {}"
    camera.parent, camera.playgraph.slow_offset = cube, 20
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5, location=(3, 3, -1))
    bpy.context.object.name, bpy.context.object.playgraph.physics.type = "Coin", "SENSOR"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "coins.blend"))
    exec(test, names := {})
    play = request.getfixturevalue("play")
    names["test_walking_right_collects_a_coin"](lambda name, **kw: play(tmp_path / name, **kw))
    game = play(tmp_path / "coins.blend", scripts="run")
    game.step(60)
    game.input.press("SPACE")
    game.step_until(lambda: game.objects["Cube"].location.z > 0, ticks=60)
    assert game.report == ()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (page.parent / target).resolve() if target else page.resolve()
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M) if anchor else []
        slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
        assert not anchor or anchor in slugs, f"{target}#{anchor}"
