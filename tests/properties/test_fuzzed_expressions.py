"""The expressions of bricks and of followers give a value or a clear error, whatever is typed."""

import math

import numpy as np
import pytest
from fuzzing import damaged, only_clear_errors, sentences
from hypothesis import example, given
from hypothesis import strategies as st
from mathutils import Matrix

from playgraph import InvalidValueError
from playgraph.runtime.core.follow.expression import evaluate
from playgraph.runtime.logic.bricks.expression import parse

PROPERTIES = {
    "n": 3, "x": 0.1, "on": True, "word": "é\n", "nan": math.nan, "inf": math.inf, "none": None,
    "huge": 10**5000, "list": [10**5000], "matrix": Matrix(), "single": np.float32(2),
    "array": np.eye(3), "long": "x" * 60_000,
}  # fmt: skip
BRICK_SIGNS = ["+", "-", "*", "/", "%", "<", ">=", "=", "!=", "and", "||", "\u2212"]
of_bricks = sentences(
    [*PROPERTIES, "0", "7", "2.5", "1e999", "9" * 18, "9" * 400, "TRUE", '"a"', "''"],
    [*(f"@ {sign} @" for sign in BRICK_SIGNS), "(@)", "-@", "!@", "not @", "if(@, @, @)"],
)
TIMES = np.array([0, 0.25, 0.8])
of_followers = sentences(
    ["t", "0", "2.5", "pi", "1e999", "9" * 99, "True", "1j", "None", "'\\d'", "f'{t!r}'", "..."],
    [
        *(f"@ {sign} @" for sign in ("+", "-", "/", "%", "**", "<", "==", "^", "//", "and", ",")),
        *("(@)", "-@", "~@", "not @", "@if @else @", "[@]", "@.x", "lambda: @", "sin(*@)"),
        *("log(@)", "max(@, @)", "pow(@, @)", "clamp(@, @, @)", "@(@)"),
    ],
)


@given(damaged(of_bricks))
@example("(" * 199 + "1")
@example("-" * 199 + "1")
@example("huge + word")
@example("huge = word")
@example("list + 1")
@example("matrix + 1")
def test_a_bricks_expression(text):
    with only_clear_errors():
        parse(text)(lambda name: PROPERTIES.get(name, 0))


@given(damaged(of_followers))
@example("~" * 255 + "t")
@example("t" + ".x" * 127)
@example("(" * 255)
@example("1if t else 0")
def test_a_followers_expression(text):
    with only_clear_errors():
        values = evaluate(text, TIMES)
        assert values.shape == TIMES.shape
        assert np.isfinite(values).all()


@given(sentences(["0", "3", "7", "n"], ["@ + @", "@ - @", "@ * @", "-@", "(@)", "(@ < @)"]))
def test_both_work_out_whole_numbers_as_python_does(text):
    expected = eval(text, {"n": 3})
    assert parse(text)(PROPERTIES.get) == expected
    assert evaluate(text.replace("n", "t"), np.array([3.0])) == [expected]


@given(st.integers(-99, 99), st.integers(-9, 9))
def test_bricks_divide_as_c_does(left, right):
    quotient, remainder = (parse(f"{left} {sign} {right}") for sign in "/%")
    if right:
        assert (quotient(None), remainder(None)) == (int(left / right), math.fmod(left, right))
    else:
        with pytest.raises(InvalidValueError, match="divides by zero"):
            quotient(None)
