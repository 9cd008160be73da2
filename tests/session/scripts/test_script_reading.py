"""Reading `args` without running anything. Running the same script is the oracle."""

import sys
from types import ModuleType

import bpy
import pytest

from playgraph.runtime.session.scripts.evaluation import Unreadable
from playgraph.runtime.session.scripts.modules import Modules
from playgraph.runtime.session.scripts.reading import Reader
from playgraph.runtime.session.scripts.sources import SourceLine

HEAD = """\
import bge, bpy, collections, copy, math, mathutils
from collections import OrderedDict
from math import pi, radians as rad
from mathutils import *
from bpy.types import Material
from parts.base import Base, FAST
import parts.base
SLOW, NAME = 2, "a" + "b"
SLOW *= 3
class Player({bases}):
    {body}
SLOW = 100
"""
BASE = """
from bge import *
from . import limits
try:
    from .limits import *
except ImportError:
    from absent import *
FAST: float = limits.TOP / 2
class Base(types.KX_PythonComponent):
    args = {"Top": TOP, "Lives": 3}
class Left(Base): pass
class Right(Base):
    args = {"Right": True}
class Plain: pass
"""


@pytest.fixture
def player(project):
    project.file("parts/__init__.py", "from .base import Right as Offered")
    project.file("parts/base.py", BASE)
    project.file("parts/limits.py", "TOP = 9")

    def player(body, bases="bge.types.KX_PythonComponent"):
        project.text("player.py", HEAD.format(bases=bases, body=body.replace("\n", "\n    ")))
        return Reader().describe("player.Player")

    return player


def when_run():
    bge, types = ModuleType("bge"), ModuleType("bge.types")
    bge.types, types.KX_PythonComponent = types, type("KX_PythonComponent", (), {"args": {}})
    return Modules({"bge": bge, "bge.types": types}).load_class("player.Player").args


def typed(args):
    return [(key, type(value), value) for key, value in args.items()]


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        "args = OrderedDict([('B', True), ('A', -1), ('é', 0.1), ('S', 'x'), ('N', None)])",
        "args = collections.OrderedDict((['A', {'x', 'y'}], ('B', [1.0, 2]), ('C', 2 ** 40)))",
        "args: dict = dict({'A': 1 / 3}, b=-SLOW + 1, c=NAME, d=FAST, e=parts.base.FAST)",
        "args = {'V': Vector([0, 1]) * 2, 'C': mathutils.Color((1, 0, 0)), 'E': Euler((0, pi, 0))}",
        "args = {'O': bpy.types.Object, 'M': Material, 'R': rad(30), 'T': math.tau, 'B': 1 << 3}",
        "SLOW = SLOW + 1\nMODES = ('a', 'b')\nargs = {'A': SLOW, 'M': set(MODES), 'F': MODES[0]}",
        "args = {**Base.args, 'Lives': 5} | {'More': 1}",
        "args = Base.args.copy()\nargs['A'] = 1\nargs.update([('B', 2)], c=3)",
        "args = OrderedDict(list(copy.deepcopy(Base.args).items()) + [('A', 1)])",
    ],
)
def test_what_is_read_is_what_running_gives(player, body):
    description = player(body)
    assert description[1:] == (SourceLine("player.py", 10, True), "", True)
    assert typed(description.args) == typed(when_run())


@pytest.mark.parametrize(
    "bases",
    ["Base", "parts.Offered", "parts.base.Left, parts.base.Right", "parts.base.Plain, Base"],
)
def test_args_are_inherited(player, bases):
    description = player("pass", bases)
    assert description.is_complete
    assert typed(description.args) == typed(when_run()) != []


def test_what_only_running_would_tell_is_kept_as_such_and_nothing_runs(player, project):
    mark = project.folder / "ran"
    description = player(
        f"open({str(mark)!r}, 'w')\nif bge.x: SLOW = 1\n"
        "args = {'é': len('é'), 'Key': bge.events.WKEY, 'In': [1, f()], 'If': SLOW, 'Zero': 1 / 0}"
    )
    assert description.is_complete
    assert {key: each.source for key, each in description.args.items()} == {
        "é": "len('é')", "Key": "bge.events.WKEY", "In": "...", "If": "SLOW = 1", "Zero": "1 / 0"
    }  # fmt: skip
    assert not mark.exists()
    assert "parts" not in sys.modules
    for body, bases, args in (
        ("args = {**more(), 'A': 1}", "Base", {"A": 1}),
        ("args = make()", "Base", {}),
        ("args = {'A': 1}\nargs.pop('A')", "Base", {}),
        ("pass", "absent.Base", {}),
    ):
        assert player(body, bases)._replace(location=None) == (args, None, "", False)


def test_problems_are_named_and_placed(player, project):
    assert player("pass", "object").problem.startswith("Player is not a playgraph.Component or")
    assert player("args = (]")[1] == SourceLine("player.py", 11, True)
    project.file("wave.py", "")
    project.file("wide.py", "x = 1".encode("utf-16"))
    project.file("coded.py", "# coding: absent")
    for name, problem in (
        ("player.Player", '"player.py", line 11: closing parenthesis'),
        ("parts.limits.Absent", '"limits.py" has no class Absent'),
        ("absent.Player", 'There is no text "absent.py"'),
        ("wave.Player", '"wave.py" has the name of the built-in module'),
        ("wide.Player", '"wide.py", line 1'),
        ("coded.Player", '"coded.py", line 1'),
        ("", '"" does not name a component'),
    ):
        assert Reader().describe(name).problem.startswith(problem)


def test_the_classes_on_offer(player, project):
    player("pass", "Base")
    project.file("broken.py", "class (")
    project.file("a/b/deep.py", "import bge\nclass Deep(bge.types.KX_PythonComponent): pass")
    (project.folder / "a" / "b" / "loop").symlink_to(project.folder / "a")
    assert Reader().offered() == [
        "a.b.deep.Deep", "parts.base.Base", "parts.base.Left", "parts.base.Right", "player.Player"
    ]  # fmt: skip


def test_a_reader_knows_when_any_script_that_it_read_has_changed(player, project):
    player("pass", "Base")
    for change in (
        lambda: project.file("parts/limits.py", "TOP = 10"),
        lambda: bpy.data.texts["player.py"].write("\n"),
        lambda: project.file("absent.py", ""),
    ):
        reader = Reader()
        reader.describe("player.Player"), reader.describe("absent.Player")
        assert reader.is_current()
        change()
        assert not reader.is_current()


HOSTILE = {
    "power": "X = 9 ** 9 ** 9",
    "shift": "X = 1 << 10 ** 12",
    "squares": "X = 9\n" + "X = X * X\n" * 60,
    "repeat": "X = 'a' * 10 ** 12",
    "format": "X = '%999999999999d' % 1",
    "doubling": "X = 'ab'\n" + "X = X + X\n" * 60,
    "shared": "X = (1, 1)\n" + "X = (X, X)\n" * 60,
    "shared key": "X = (1, 1)\n" + "X = (X, X)\n" * 60 + "X = {X: {X}}",
    "chain": "X = 1\n" + "X = X\n" * 5000,
    "sum": "X = " + "1 + " * 50_000 + "1",
    "signs": "X = " + "-" * 50_000 + "1",
    "branches": "X = 1\nif a: pass\n" + "elif a: X = 2\n" * 3000,
    "circle": "from player import *\nfrom player import Y as X",
    "digits": "X = 0x" + "f" * 100_000,
    "huge": "X = 1\n" + "#" * 600_000,
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_script_is_given_up_on(project, kind):
    source = f"{HOSTILE[kind]}\nclass Player(KX_PythonComponent):\n    args = {{'A': X}}"
    project.file("player.py", source)
    description = Reader().describe("player.Player")
    assert isinstance(description.args.get("A"), Unreadable) or not description.is_complete
    assert Reader().offered() in ([], ["player.Player"])
