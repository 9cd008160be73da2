"""The stored properties, the read settings and the limits of `obj.body` come from one table."""

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend import settings


@pytest.mark.parametrize("name", settings.PhysicsSettings._fields)
def test_a_default_is_read_alike_whether_it_is_stored_or_not(scene, name):
    settings.ensure_registered()
    stored = (obj := build.cube("Crate")).playgraph.physics
    setattr(stored, name, getattr(stored, name))
    read, default = settings.read_object(obj).physics, settings.PhysicsSettings()
    assert getattr(read, name) == pytest.approx(getattr(default, name))


def test_a_script_has_the_limits_of_the_panel(scene):
    pytest.importorskip("rapier3d")
    settings.ensure_registered()
    stored = build.cube("Hero").playgraph.physics
    stored.type = "CHARACTER"
    with playgraph.Game(bpy.context.scene, kernels="numpy") as game:
        body = game.objects["Hero"].body
        of_body = "mass", "friction", "bounce", "linear_damping", "angular_damping"
        of_character = "step_height", "jump_speed", "fall_speed", "max_jumps"
        for handle, names in ((body, of_body), (body.character, of_character)):
            for name in names:
                limits = stored.bl_rna.properties[name]
                setattr(handle, name, limits.hard_max)
                assert getattr(handle, name) == limits.hard_max
                for beyond in (limits.hard_min - 1, limits.hard_max + 1):
                    with pytest.raises(playgraph.InvalidValueError, match=name):
                        setattr(handle, name, beyond)
