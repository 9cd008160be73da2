"""The whitelist parser of response expressions."""

import math
import random

import numpy as np
import pytest

from playgraph.runtime.core.errors import InvalidValueError
from playgraph.runtime.core.follow.expression import evaluate

TIMES = np.array([0.0, 0.25, 0.8])


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("1 - exp(-4 * t) * cos(tau * t)", lambda t: 1 - math.exp(-4 * t) * math.cos(math.tau * t)),
        ("2 * t if t < 0.5 else 1", lambda t: 2 * t if t < 0.5 else 1),
        (
            "clamp(3 * t, 0.1, 1) % 0.7 + (t >= 0.25) - -t ** 2",
            lambda t: min(max(3 * t, 0.1), 1) % 0.7 + (t >= 0.25) + t**2,
        ),
        ("1", lambda t: 1),
        (" 1\u00a0\u2212 t\u00d7\u03c0\n", lambda t: 1 - t * math.pi),
    ],
)
def test_formulas(text, function):
    assert evaluate(text, TIMES) == pytest.approx([function(t) for t in TIMES])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("t +", "not a formula"),
        ("t\0", "not a formula"),
        ("speed * t", "speed is not known"),
        ("0,5 * t", "not a comma"),
        ("open('x')", "open is not one of"),
        ("t.real", "not allowed"),
        ("[t][0]", "not allowed"),
        ("'t'", "not allowed"),
        ("(lambda: 1)()", "not allowed"),
        ("sin(t, t)", "takes 1"),
        ("9 ** 9 ** 9 ** 9", "no finite value"),
        ("log(t)", "no finite value at t = 0"),
        ("(" * 300 + "t" + ")" * 300, "longer than"),
    ],
)
def test_what_is_refused_and_why(text, cause):
    with pytest.raises(InvalidValueError, match=cause):
        evaluate(text, TIMES)


@pytest.mark.parametrize("seed", range(3))
def test_any_text_gives_finite_numbers_or_a_clear_error(seed):
    choose, accepted = random.Random(seed), 0
    words = [
        *[
            "t",
            "t",
            "t",
            "1",
            "0",
            "2.5",
            "1e999",
            "+",
            "-",
            "*",
            "/",
            "**",
            "%",
            "(",
            ")",
            "(",
            ")",
            ",",
            "<",
            "if",
            "else",
            "sin(",
            "max(",
            ".",
            "'",
            "[",
            "]",
            "=",
            "~",
            "not",
            "*t",
            "é",
        ],
        "-" * 200,
    ]
    for _ in range(3000):
        try:
            values = evaluate(" ".join(choose.choices(words, k=choose.randint(1, 7))), TIMES)
        except InvalidValueError as error:
            assert "\n" not in str(error)
        else:
            accepted += 1
            assert values.shape == TIMES.shape and np.isfinite(values).all()
    assert accepted > 30
