"""The compiled kernels' own sine, cosine and arctangent, against the C library's."""

import itertools
import math

import numpy as np
import pytest

pytest.importorskip("numba")

from playgraph.runtime.core.kernels.compiled.trigonometry import arctangent, sine_and_cosine


def test_sine_and_cosine():
    random = np.random.default_rng(0)
    angles = random.normal(size=5000) * 10.0 ** random.integers(-8, 9, 5000)
    for angle in (*angles, *np.arange(-16, 17) * math.pi / 4):
        assert sine_and_cosine(angle) == pytest.approx(
            (math.sin(angle), math.cos(angle)), abs=1e-15, rel=0
        )
    assert sine_and_cosine(0.0) == (0, 1)


def test_arctangent():
    random = np.random.default_rng(1)
    pairs = random.normal(size=(5000, 2)) * 10.0 ** random.integers(-3, 3, (5000, 2))
    for y, x in (*pairs, *itertools.product((0.0, -0.0, 1.0, -1.0, math.inf), repeat=2)):
        assert arctangent(y, x) == pytest.approx(math.atan2(y, x), abs=1e-15, rel=0)
    assert math.isnan(arctangent(math.nan, 1.0)) and math.isnan(arctangent(1.0, math.nan))
