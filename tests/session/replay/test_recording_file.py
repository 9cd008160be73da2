"""The file: format 1 as it was first written, cut off, saved by other programs, and damaged."""

import json
import random
from pathlib import Path

import pytest

import build
import playgraph
from playgraph.runtime.apps.cli import main
from playgraph.runtime.blend import settings
from playgraph.runtime.session.replay.recording import read_recording
from wiring import actuator, sensor, wire, with_properties

FORMAT_1 = Path(__file__).with_name("format_1.replay")
CONTENT = FORMAT_1.read_bytes()


@pytest.fixture
def tape(tmp_path):
    return tmp_path / "run.replay"


@pytest.fixture
def walker(scene):
    """Its numbers are exact in binary, so its hashes are the same on any machine."""
    settings.ensure_registered()
    own = with_properties(build.add("Walker"), n=0)
    steps = actuator("MOTION", location=(0.25, 0, 0))
    count = actuator("PROPERTY", mode="ADD", property="n", value="1")
    wire(own, (sensor("KEYBOARD", key="W"), steps), (sensor("MOUSE", mode="MOVEMENT"), count))
    build.add("Hat", parent=own, location=(0, 0, 2))
    return scene


def test_format_1_replays(walker):
    with playgraph.Game(walker, replay=FORMAT_1) as game:
        game.step(99)
        assert (game.tick, game.rate, game.input.size) == (8, 30, (640, 480))
        assert game.objects["Hat"].matrix_world.translation[:] == (1, 0, 2)


def test_format_1_plays_all_its_input_unchecked_and_says_so(walker, tmp_path, capsys):
    walker.objects["Hat"].location.z = 3  # Every hash differs, the first too.
    with playgraph.Game(walker, replay=FORMAT_1) as game:
        game.step(99)
        assert game.tick == 8 and game.objects["Hat"].matrix_world.translation[:] == (1, 0, 3)
    blend = str(build.save(tmp_path / "level.blend"))
    assert main(["run", blend, "--replay", str(FORMAT_1)]) == 0
    said = capsys.readouterr().out
    assert "format_1.replay in all 8 ticks" in said and "not checked" in said
    assert "The same as" not in said


def test_format_1_is_still_of_one_scene(walker):
    walker.name = "Cave"
    with pytest.raises(playgraph.LoadError, match='not of "Cave"'):
        playgraph.Game(walker, replay=FORMAT_1)


def test_format_2_is_checked(walker, tape):
    tape.write_bytes(CONTENT.replace(b'"version":1', b'"version":2'))
    with playgraph.Game(walker, replay=tape) as game:
        game.step(99)
        assert game._replayer.outcome() == "The same as run.replay in all 8 ticks"
    walker.objects["Hat"].location.z = 3
    with pytest.raises(playgraph.LoadError, match="at the start it has other transforms"):
        playgraph.Game(walker, replay=tape)
    playgraph.Game(walker, record=tape).close()
    assert read_recording(tape).version == 2


def test_a_cut_anywhere_keeps_the_whole_ticks_before_it(tape):
    whole, header = read_recording(FORMAT_1).ticks, CONTENT.index(b"\n")
    for length in [*range(0, 300, 7), *range(300, len(CONTENT) - 1)]:
        tape.write_bytes(CONTENT[:length] + b"\0" * (length % 3))
        if length < header:
            with pytest.raises(playgraph.LoadError, match=r"not a recording|line 1: it is cut off"):
                read_recording(tape)
        else:
            cut = read_recording(tape)
            assert cut.is_truncated and cut.ticks == whole[: CONTENT[: length + 1].count(b"\n") - 1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\r", "\n\n", " \n"])
def test_it_can_pass_through_an_editor(tape, encoding, ending):
    tape.write_bytes(CONTENT.decode().replace("\n", ending).encode(encoding))
    again, first = read_recording(tape), read_recording(FORMAT_1)
    assert (again.header, again.ticks, again.is_truncated) == (first.header, first.ticks, False)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"version":1,"file"', b'"version":3,"other"', "a newer Playgraph, in format 3"),
        (b"playgraph-recording", b"playgraph-save", "is not a recording"),
        (b'"seed":5', b'"seed":-5', "line 1: seed cannot be -5"),
        (b'["W",true]', b'["WW",true]', r"line \d: keys cannot be"),
        (b'["W",true]', b'["W",true', r"line \d: it is cut off, or is not JSON"),
        (b'{"ticks":8}', b'{"ticks":9}', "line 10: it counts 9 ticks, but there are 8"),
        (b'{"ticks":8}\n', b'{"ticks":8}\n' + CONTENT, "line 11: it comes after the end"),
    ],
)
def test_damage_is_named(tape, old, new, words):
    tape.write_bytes(CONTENT.replace(old, new))
    with pytest.raises(playgraph.LoadError, match=words):
        read_recording(tape)


ODD = [
    None, True, -1, 0, 1, 2**70, 10**400, 1e-320, 3e38, float("nan"), float("inf"),
    "", "W", "\ud800", "TIMER", [], {}, [[]], [0, 0], {"ticks": 0},
]  # fmt: skip


def mutated(value, chance):
    if not (value and isinstance(value, list | dict)) or chance.random() < 0.1:
        return chance.choice(ODD)
    at = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[at]
    else:
        value[at] = mutated(value[at], chance)
    return value


@pytest.mark.parametrize("seed", range(3))
def test_a_fuzzed_recording_plays_or_is_refused_in_one_line(walker, tape, seed):
    chance, played = random.Random(seed), 0
    for _ in range(400):
        lines = [json.loads(line) for line in CONTENT.splitlines()]
        lines[0]["version"] = chance.choice([1, 2])
        at = chance.randrange(len(lines))
        lines[at] = mutated(lines[at], chance)
        content = bytearray("\n".join(map(json.dumps, lines)).encode())
        if chance.random() < 0.3:
            at = chance.randrange(len(content))
            content[at : at + 2] = chance.choice([chance.randbytes(2), b"[" * 99_999, b"\n"])
        tape.write_bytes(content)
        try:
            with playgraph.Game(walker, replay=tape, kernels="numpy") as game:
                played += 1
                game.step(99)
        except (playgraph.LoadError, playgraph.DivergenceError) as error:
            assert len(str(error).splitlines()) == 1
    assert played > 10
