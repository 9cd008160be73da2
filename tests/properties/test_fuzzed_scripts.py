"""The panel reads a component's `args` from any script, runs none of it, and never raises."""

import bpy
import pytest
from fuzzing import damaged, only_clear_errors, sentences
from hypothesis import example, given
from hypothesis import strategies as st

from playgraph.runtime.session.scripts.evaluation import Unreadable
from playgraph.runtime.session.scripts.reading import Reader

HEAD = "import bge, bpy, math, fuzzed\nfrom mathutils import *\n"
COMPONENT = "\nclass Thing(bge.types.KX_PythonComponent):\n    args = "
SIGNS = ["+", "-", "*", "/", "//", "%", "|"]
WORDS = ["0", "3", "2.5", "'é'", "True", "None", "math.pi", "[1, 2]", "{'k': 1}", "a"]
FORMS = [*(f"(@ {sign} @)" for sign in SIGNS), "-@", "(not @)", "(@, @)", "[@]", "{@: @}", "(@)[@]"]
FORMS += ["max(@, @)", "str(@)", "int(@)", "list(@)", "dict(@, k=@)", "{**@}", "(@).copy()"]
anything = sentences(
    [*WORDS, "b", "A", "Thing", "fuzzed.a", "bpy.types.Object", "1e999", "1j", "b'x'", "'\\d'"],
    [
        *FORMS,
        *("@ ** @", "@ << @", "{@, @}", "(@).items()", "(@).args", "@(@)", "[*@]", "f'{@}'"),
        *("Vector(@)", "Vector((@, @))", "Euler(@, @)", "Quaternion(@, @)", "Color((@, @, @))"),
    ],
    most=6,
)
STATEMENTS = [
    "a = @", "b = @", "a += @", "a |= @", "a[@] = @", "a, b = @, @", "a.update(@, k=@)", "del a",
    "a.pop(@)", "dict = @", "a: int = @", "if @: a = @", "try: a = @\nexcept: b = @",
    "class A(@): args = @", "class A(A, @):\n a = @\n args = a", "class Thing(@): pass",
    "from fuzzed import *", "from fuzzed import a as b, Thing as A", "from .. import dict",
]  # fmt: skip
statements = st.builds(
    lambda form, first, second: form.replace("@", first, 1).replace("@", second),
    st.sampled_from(STATEMENTS),
    anything,
    anything,
)
scripts = st.builds(
    lambda before, args: HEAD + "\n".join(before) + COMPONENT + args,
    st.lists(statements, max_size=4),
    st.sampled_from(["a", "A.args"]) | anything.map("{{'Key': {}}}".format),
)


@pytest.fixture
def read(scene):
    text = bpy.data.texts.new("fuzzed.py")

    def read(source):
        text.from_string(source.replace("\0", "").encode(errors="replace").decode())
        reader = Reader()
        return reader.describe("fuzzed.Thing"), reader.offered()

    return read


@given(scripts | damaged(scripts))
@example("a = 'xx'\n" + "a += a\n" * 99 + "import bge" + COMPONENT + "{'Key': a}")
@example("a = 1\n" + "a = [a, a]\n" * 99 + "import bge" + COMPONENT + "{'Key': str(a)}")
@example("a = 1\n" + "a = (a,)\n" * 3000 + "import bge" + COMPONENT + "{a: a}")
@example(HEAD + COMPONENT + "{'Key': 9 ** 9 ** 9, 'Other': " + "-" * 9000 + "1}")
def test_any_script(read, source):
    with only_clear_errors():
        description, offered = read(source)
    assert all(isinstance(key, str) for key in description.args)
    assert len(description.problem.splitlines()) <= 1
    assert all(name.startswith("fuzzed.") for name in offered)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@given(sentences(WORDS, FORMS, most=5))
def test_what_is_read_is_what_running_would_give(read, expression):
    names = "import math\na = (4, 5)\n"
    value = read(f"{names}import bge{COMPONENT}{{'Key': {expression}}}")[0].args.get("Key")
    try:
        exec(f"{names}value = {expression}", ran := {})
    except Exception:
        return  # Play reports it.
    if not isinstance(value, Unreadable):
        assert repr(value) == repr(ran["value"])
