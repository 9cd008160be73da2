"""After the warm-up, play compiles nothing."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from playgraph.runtime.core import warm_up
from playgraph.runtime.core.kernels import Kernels, numba_untried
from playgraph.runtime.core.kernels.curves import CurveKernels
from playgraph.runtime.core.kernels.follow import FollowKernels
from playgraph.runtime.core.kernels.ik import IkKernels
from playgraph.runtime.core.kernels.paths import PathKernels
from playgraph.runtime.core.kernels.poses import PoseKernels
from playgraph.runtime.core.kernels.skins import SkinKernels
from playgraph.runtime.core.kernels.spatial import SpatialKernels
from playgraph.runtime.core.kernels.transforms import TransformKernels

FAMILIES = {
    "transforms": TransformKernels,
    "curves": CurveKernels,
    "poses": PoseKernels,
    "follow": FollowKernels,
    "spatial": SpatialKernels,
    "skins": SkinKernels,
    "ik": IkKernels,
    "paths": PathKernels,
}


def public_names(kind):
    return [name for name in vars(kind) if not name.startswith("_")]


def test_every_kernel_has_a_step():
    assert public_names(Kernels) == list(FAMILIES)
    kernels = [name for family in FAMILIES.values() for name in public_names(family)]
    assert sorted(warm_up._calls(Kernels("numba"))) == sorted({*kernels} - {"vector", "heap"})


def test_numpy_needs_no_warm_up(monkeypatch):
    assert warm_up.pending_steps(Kernels("numpy")) == []
    monkeypatch.setenv("PLAYGRAPH_KERNELS", "numpy")
    assert not numba_untried("auto")


@pytest.mark.bpy_module
@pytest.mark.parametrize("kernels", ["numba"], indirect=True)
def test_a_busy_game_compiles_nothing_after_the_warm_up(kernels):
    script = Path(__file__).parents[1] / "busy_game.py"
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert "RESULT" in run.stdout, run.stderr
    result = json.loads(run.stdout.partition("RESULT")[2].splitlines()[0])
    assert result["untried"] == [True, False, False, False]
    assert result["left"] == list(reversed(range(len(warm_up._calls(kernels)))))
    assert result["warmed"] >= len(result["left"])
    assert result["late"] == []
