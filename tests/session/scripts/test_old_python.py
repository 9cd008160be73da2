"""Scripts of the old engines: 2.79's mathutils, Python 3.5's syntax and modules, Windows' paths."""

import collections
import time
import traceback

import bpy
import mathutils
import pytest
from mathutils import Matrix, Quaternion, Vector

from playgraph.runtime.blend import settings
from playgraph.runtime.session.scripts.modules import Modules
from playgraph.runtime.session.scripts.paths import expand_path
from playgraph.runtime.session.scripts.reading import Reader


def run(source, engine="BGE", **given):
    """Run a text as a Python controller would, and give its globals."""
    box = type(time)("box")
    vars(box).update(given)
    modules = Modules({"box": box}, settings.ENGINES[engine])
    with modules:
        modules.load_script(f"from box import *\n{source}\nimport box; box.result = globals()")()
    return box.result


M, N = Matrix.Rotation(0.5, 4, "X") @ Matrix.Translation((1, 2, 3)), Matrix.Rotation(1, 4, "Z")
Q, R, V, W = (
    Quaternion((0, 0, 1), 1),
    Quaternion((1, 0, 0), 2),
    Vector((1, 2, 3)),
    Vector((4, 5, 6)),
)
VALUES = {"M": M, "N": N, "Q": Q, "R": R, "V": V, "W": W, "k": 2.0}


@pytest.mark.parametrize("engine", ["BGE", "UPBGE_02"])
def test_star_is_the_product_of_every_pair_that_had_one(scene, engine):
    got = run(
        "import operator, functools\n"
        "products = [M * N, M * V, V * M, Q * R, Q * V, V * W, M * N * V]\n"
        "scaled = [M * k, k * V, Q * k, V * -2, [0] * int(k), k * k]\n"
        "indirect = [eval(' M * V'), functools.reduce(operator.mul, [M, N])]\n"
        "class Own(type(V)):\n"
        "    def __mul__(self, other): return 'own'\n"
        "own = Own(V) * W",
        engine,
        **VALUES,
    )
    assert got["products"] == [M @ N, M @ V, V @ M, Q @ R, Q @ V, 32.0, M @ N @ V]
    assert got["scaled"] == [M * 2, V * 2, Q * 2, V * -2, [0, 0], 4.0]
    assert (got["indirect"], got["own"]) == ([M @ V, M @ N], "own")
    for refused in ("V * Q", "M * Q", "Q * M", "V *= W", "V *= M"):
        with pytest.raises(TypeError):
            run(refused, engine, **VALUES)


@pytest.mark.parametrize("engine", ["PLAYGRAPH", "UPBGE_03"])
def test_star_is_element_wise_since_blender_2_8(scene, engine):
    assert run("got = V * W", engine, **VALUES)["got"] == Vector((4, 10, 18))


def test_star_equals_replaces_a_matrix_scales_a_vector_and_evaluates_its_target_once(scene):
    got = run(
        "m = M; m *= N; half = M; half *= 0.5; q = Q; q *= R\n"
        "v = kept = V.copy(); v *= 2\n"
        "k *= sum(each * k for each in (1, 2))\n"
        "calls, rows = [], [M, 3, 4]\n"
        "def once(value): calls.append(1); return value\n"
        "once(rows)[once(0)] *= N; rows[1:] *= 2\n"
        "class Holder:\n"
        "    def __init__(self): self.__m = M; once(self).__m *= N\n"
        "held = Holder()._Holder__m",
        **VALUES,
    )
    assert (got["m"], got["half"], got["q"], got["held"]) == (M @ N, M * 0.5, Q @ R, M @ N)
    assert got["M"] == Matrix.Rotation(0.5, 4, "X") @ Matrix.Translation((1, 2, 3))
    assert (got["kept"], got["rows"], len(got["calls"])) == (V * 2, [M @ N, 3, 4, 3, 4], 3)
    assert got["k"] == 12
    assert all(name.isidentifier() for name in got)


def test_a_traceback_keeps_its_line(scene):
    with pytest.raises(ValueError, match="same dimensions") as caught:
        run("a = (1 +\n  V *\n  W.xy)", **VALUES)
    assert [f.lineno for f in traceback.extract_tb(caught.tb) if f.filename == "<script>"] == [3]


@pytest.mark.parametrize("engine", ["BGE", "UPBGE_03"])
def test_what_python_and_mathutils_have_since_dropped(scene, engine):
    got = run(
        "import time, collections.abc, random, imp, mathutils.noise\n"
        "from mathutils import Color, noise\n"
        "from fractions import gcd\n"
        "def load(async=False): return async\n"
        "def counting():\n"
        "    yield 1\n"
        "    next(iter(()))\n"
        "tint = Color((1, 0, 0, 0.5)); tint.v = 0.5\n"
        "got = [time.clock() < 9, isinstance([], collections.Iterable), random.randint(2.0, 2),\n"
        "    random.sample({7}, 1), imp.new_module('a').__name__, gcd(4, 6), load(async=True),\n"
        "    list(counting()), tint[:], tint.a, isinstance(tint, Color), type(Color((1, 1, 1))),\n"
        "    noise.noise((0.3, 0.2, 0.1), mathutils.noise.types.NEWPERLIN)]",
        engine,
    )
    assert got["got"] == [
        *(True, True, 2, [7], "a", 2, True, [1], (0.5, 0, 0, 0.5), 0.5, True, mathutils.Color),
        mathutils.noise.noise((0.3, 0.2, 0.1), noise_basis="PERLIN_NEW"),
    ]
    assert not hasattr(time, "clock")
    assert not hasattr(collections, "Iterable")


def test_a_game_from_windows_finds_and_reads_its_files(scene, tmp_path):
    settings.ensure_registered()
    scene.playgraph.engine = "UPBGE_02"
    (data := tmp_path / "Data").mkdir()
    (data / "Names.txt").write_bytes("Zoë".encode("cp1252"))
    (tmp_path / "door.py").write_bytes(
        "import bge\nfrom mathutils import Color\n"
        "def load(async=0): return 'é'\n"
        "class Door(bge.types.KX_PythonComponent):\n"
        "    args = {'Tint': Color((1, 0, 0, 0.5))}\n".encode("cp1252")
    )
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "game.blend"))
    assert expand_path("//data\\names.TXT") == str(data / "Names.txt")
    assert Reader().describe("door.Door").args["Tint"][:] == (1, 0, 0, 0.5)
    got = run(
        "import os, sys; sys.modules['bge'] = bge; import door; del sys.modules['bge']\n"
        "with open('data\\\\names.txt') as file: name = file.read()\n"
        "got = name, os.path.isfile(root + '\\\\DATA\\\\names.txt'), door.load()",
        root=str(tmp_path),
        bge=type("bge", (), {"types": type("types", (), {"KX_PythonComponent": object})}),
    )
    assert got["got"] == ("Zoë", True, "é")
    assert not list(tmp_path.rglob("*.pyc"))
