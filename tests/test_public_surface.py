"""What a user can reach without an underscore stays for good, so the manual must name all of it."""

import re
from collections.abc import Mapping
from pathlib import Path

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.apps.cli import main
from playgraph.runtime.apps.demo import build_demo
from sounds import tone

ROOT = Path(__file__).parent.parent
MANUAL = "\n".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
CODE = re.findall(r"```.*?```|`[^`]*`", MANUAL, re.S)
WORDS = set(re.findall(r"--[\w-]+|\w+", " ".join(CODE)))
BUILT_IN = tuple, list, Mapping, Exception


def undescribed(thing):
    builtin = {name for base in BUILT_IN if isinstance(thing, base) for name in dir(base)}
    return {name for name in dir(thing) if not name.startswith("_")} - builtin - WORDS


class Listener(playgraph.Controller):
    def __init__(self, batches):
        self.on_transform_updated = batches.append


def test_members(scene, tmp_path):
    bpy.ops.object.armature_add()
    build.key(build.add("Keyed"), "location", {1: (0, 0, 0), 99: (1, 0, 0)})
    build_demo(scene, "physics")
    assert set(playgraph.__all__) <= WORDS
    with playgraph.Game(scene, scripts="skip") as game:
        game.add_controller(Listener(batches := []))
        game.step(30)
        by_type = {obj.body.type: obj for obj in game.objects}
        crate, rig = by_type["RIGID_BODY"], game.objects["Armature"]
        down = (0, 0, 50), (0, 0, -1)
        handed_out = [
            game, game.objects, game.input, game.world, game.report[0], crate, crate.node,
            crate.body, crate.body.collisions[0], by_type["CHARACTER"].body.character,
            game.add_joint("HINGE", crate), game.ray_cast(*down),
            game.ray_cast_many(*zip(down, strict=True)), game.visible_objects(), rig.bones,
            rig.bones["Bone"], playgraph.Controller(), playgraph.OrbitCamera(rig),
            playgraph.FlyCamera(rig), game.objects["Keyed"].playback(), batches[0],
            crate.body.collisions, game.nearest_objects((0, 0, 0))[0], game.overlapping_pairs()[0],
            game.scene, playgraph.Component(), game.play_sound(tone(tmp_path)), game.ui,
            game.ui.theme, game.ui.button("B"), game.ui.slider("S"), game.ui.row("R"),
            car := crate.body.add_vehicle([rig], radius=1), car.wheels[0], crate.body.on_collision,
            playgraph.Message("subject", "body", "to", "sender"),
            playgraph.DivergenceError("differs", 1),
        ]  # fmt: skip
        found = {type(each).__name__: undescribed(each) for each in handed_out}
    assert {kind: names for kind, names in found.items() if names} == {}


@pytest.mark.parametrize("command", ["run", "inspect", "import", "demo", "bench"])
def test_flags(command, capsys):
    assert main([command, "--help"]) == 0
    assert set(re.findall(r"--\w+", capsys.readouterr().out)) - WORDS == {"--help"}
