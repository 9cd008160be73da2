"""Joints between bodies with locked axes, as in a game that is seen from the side."""

import itertools

import pytest
from mathutils import Euler, Vector

import playgraph
from playgraph.runtime.blend import settings
from scene.physics.bodies import block, ours

_LOCKS = (False, True, False), (True, False, True)


@pytest.mark.parametrize("tilt", [(0, 0.6, 0), (0.24, -0.19, -0.11)])
def test_chains_that_are_kept_in_a_plane_swing_and_hold(scene, tilt):
    settings.ensure_registered()
    down = Euler(tilt).to_matrix() @ Vector((0, 0, -1))
    tops = {"POINT": Vector((0, 0, 0)), "HINGE": Vector((0, 9, 0)), "FIXED": Vector((0, 18, 0))}
    for (kind, top), n in itertools.product(tops.items(), range(4)):
        link = block(f"{kind}{n}", top + down * (n + 0.5), (0.1, 0.1, 0.3), rotation_euler=tilt)
        ours(link, "RIGID_BODY", mass=0.05, lock_location=_LOCKS[0], lock_rotation=_LOCKS[1])
    with playgraph.Game(scene) as game:
        chains = {kind: [game.objects[f"{kind}{n}"] for n in range(4)] for kind in tops}
        for (kind, links), n in itertools.product(chains.items(), range(4)):
            above = links[n - 1] if n else None
            game.add_joint(kind, links[n], above, pivot=tops[kind] + down * n, axis=(0, 1, 0))
        game.step(50)
        for kind, links in chains.items():
            ends = [
                each.matrix_world @ Vector((0, 0, z / 0.3)) for each in links for z in (0.5, -0.5)
            ]
            gaps = [
                (a - b).length for a, b in zip([tops[kind], *ends[1::2]], ends[::2], strict=False)
            ]
            assert max(gaps) < 0.05
            has_swung = (ends[-1] - tops[kind] - down * 4).length > 0.4
            assert has_swung == (kind != "FIXED")
        assert not game.report
