"""Particles against those of real Blender, frame by frame."""

import bpy
import numpy as np
import pytest

import build
import playgraph
from emitting import add_system, assert_same, blender_particles, emitter, instances, shown

FRAMES = 12
THROWN = {"normal_factor": 3.0, "object_align_factor": (1.0, -2.0, 0.5)}
SLOWED = THROWN | {"drag_factor": 0.8, "particle_size": 0.7, "damping": 0.1}
SYSTEMS = {
    "default": {},
    "vertices": {"emit_from": "VERT", "use_emit_random": False, **THROWN},
    "volume": {"emit_from": "VOLUME", "distribution": "RAND"},
    "grid": {"distribution": "GRID", "grid_resolution": 3},
    "tangent": {"tangent_factor": 2.0, "tangent_phase": 0.3},
    "at once": {"frame_end": 3, "frame_start": 3},
    "early": {"frame_start": -4, "timestep": 0.02},
    "half shown": {"display_percentage": 50},
    "euler": {"integrator": "EULER", **SLOWED},
    "verlet": {"integrator": "VERLET", "frame_start": 3, **SLOWED},
    "midpoint": {"use_multiply_size_mass": True, "mass": 2.0, **SLOWED},
    "rk4": {"integrator": "RK4", "subframes": 3, **SLOWED},
    "no physics": {"physics_type": "NO"},
}


def by_frame(scene, read):
    found = []
    for frame in range(scene.frame_start, scene.frame_start + FRAMES):
        scene.frame_set(frame)
        found.append(read())
    return found


def check_positions(scene, objects, rate):
    theirs = by_frame(scene, lambda: {obj.name: blender_particles(obj) for obj in objects})
    assert all(any(len(frame[obj.name]) for frame in theirs) for obj in objects)
    with playgraph.Game(scene, rate) as game:
        for frame, particles in list(enumerate(theirs))[:: 1 + (rate < scene.render.fps)]:
            game.step(round(frame * rate / scene.render.fps) - game.tick)
            for name, positions in particles.items():
                assert_same(game.particle_positions(name), positions, f"{name} at {frame}")
        assert not game.report


@pytest.mark.parametrize("rate", [15, 90])
def test_positions(scene, rate):
    scene.render.fps, scene.gravity = 30, (1.0, 0.0, -6.0)
    objects = [emitter(name, **settings) for name, settings in SYSTEMS.items()]
    add_system(objects[0], count=5, frame_start=2).settings.effector_weights.gravity = -0.5
    for obj in objects:
        obj.location, obj.rotation_euler, obj.scale = (1, 2, 3), (1, 2, 3), (0.5, 1.0, -1.5)
    check_positions(scene, objects, rate)


@pytest.mark.parametrize("rate", [12, 72])
def test_births_follow_keyed_emitters_and_their_parents(scene, rate):
    # Blender shows one that is born on a whole frame where the emitter was, until the next frame.
    between = {"frame_start": 1.3, "frame_end": 7.3}
    objects = []
    for name in ("vertices", "tangent", "euler", "no physics"):
        arm = build.add("Arm", scale=(1.0, 2.0, 0.5))
        build.key(arm, "rotation_euler", {1: (0, 0, 0), 9: (1, 0.5, 2)}, "BEZIER")
        objects.append(emitter(name, arm, **SYSTEMS[name], **between))
        build.key(objects[-1], "location", {1: (1, 2, 3), 12: (4, 0, 3)}, "BEZIER")
    check_positions(scene, objects, rate)


def test_particles_inherit_the_emitters_velocity(scene):
    obj = emitter(count=6, object_factor=0.5)
    build.key(obj, "location", {1: (1, 2, 3), 12: (4, 0, 3)}, "BEZIER")
    theirs = by_frame(scene, lambda: blender_particles(obj))
    with playgraph.Game(scene, 60) as game:
        game.step(15)
        assert_same(game.particle_positions(), theirs[6])


def test_modifiers_and_the_density_group_shape_the_emission(scene):
    scene.use_gravity = False
    smooth = build.cube("Smooth")
    smooth.modifiers.new("Subdivision", "SUBSURF")
    add_system(smooth, use_modifier_stack=True).seed = 5
    smooth.modifiers.new("After", "ARRAY")
    weighted = build.add("Weighted", build.grid_mesh())
    weighted.vertex_groups.new(name="Dense").add([0, 1], 1.0, "REPLACE")
    add_system(weighted).vertex_group_density = "Dense"
    check_positions(scene, [smooth, weighted], 48)


def test_instances_are_turned_and_scaled_as_in_blender(scene):
    hidden = build.collection("Hidden", linked=True)
    shapes = build.collection("Shapes")
    shapes.instance_offset = 0.5, 0.0, 1.0
    pose = {"location": (1, 2, 3), "rotation_euler": (0.3, 0.6, 0.9), "scale": (1, 2, 3)}
    ball = build.add("Ball", build.sphere_mesh(1), into=hidden, **pose)
    build.add("A", build.grid_mesh(2), into=shapes, **pose)
    build.add("B", build.grid_mesh(3), into=shapes, track_axis="NEG_Z", up_axis="Y")
    scene.view_layers[0].layer_collection.children["Hidden"].exclude = True
    one = {"render_type": "OBJECT", "instance_object": ball}
    many = {"render_type": "COLLECTION", "instance_collection": shapes}
    turned = one | {"use_rotations": True, "phase_factor": 0.3, "angular_velocity_factor": 4.0}
    spun = turned | {"use_dynamic_rotation": True}
    systems = [
        one, one | {"use_rotation_instance": True, "use_global_instance": True},
        one | {"use_rotation_instance": True, "use_scale_instance": False},
        many | {"use_scale_instance": False}, many | {"use_whole_collection": True},
        *(turned | {"rotation_mode": each} for each in ("NOR", "NOR_TAN", "GLOB_Y", "OB_X", "VEL")),
        *(spun | {"angular_velocity_mode": e} for e in ("GLOBAL_X", "VELOCITY", "VERTICAL")),
        spun | {"angular_velocity_factor": 0.0}, turned | {"rotation_mode": "NONE"},
        one | {"physics_type": "NO"},
    ]  # fmt: skip
    for place, settings in enumerate(systems):
        obj = emitter(f"E{place}", count=5, particle_size=0.4, **THROWN, **settings)
        obj.location.x, obj.show_instancer_for_viewport = place, False
        # For a normal along a rotated emitter's own Z axis, Blender's roll is a rounding error.
        obj.rotation_euler = (0, 0, 0) if settings.get("rotation_mode") == "NOR" else (1, 2, 3)
    theirs = by_frame(scene, lambda: instances(bpy.context.evaluated_depsgraph_get()))
    with playgraph.Game(scene, 48) as game:
        for frame in (2, 5, 9):
            game.step(2 * frame - game.tick)
            ours = instances(shown(game))
            assert ours.keys() == theirs[frame].keys() == {12, 9, 16}
            for size, matrices in ours.items():
                assert_same(matrices, theirs[frame][size], f"{size} vertices at {frame}")


def test_what_is_random_matches_in_distribution(scene):
    ball = build.add("Ball", build.sphere_mesh(1), hide_viewport=True)
    settings = {"count": 1500, "frame_end": 1, "lifetime": 12, "lifetime_random": 0.8}
    settings |= {"normal_factor": 0.0, "factor_random": 9.0, "brownian_factor": 150.0}
    settings |= {"particle_size": 1.0, "size_random": 0.7, "use_rotations": True}
    settings |= {"rotation_mode": "GLOB_Z", "rotation_factor_random": 0.4}
    obj = emitter(render_type="OBJECT", instance_object=ball, phase_factor_random=0.5, **settings)
    obj.scale, obj.show_instancer_for_viewport = (0.1, 0.2, 0.3), False
    for frame in range(1, 8):
        scene.frame_set(frame)
    theirs = instances(bpy.context.evaluated_depsgraph_get())[12][:, :3]
    with playgraph.Game(scene, 24, seed=3) as game:
        game.step(6)
        ours = instances(shown(game))[12][:, :3]
    assert len(ours) == pytest.approx(len(theirs), rel=0.08)
    quartiles = [np.percentile(each, (25, 50, 75), axis=0) for each in (ours, theirs)]
    assert (np.abs(quartiles[0] - quartiles[1]) < 0.25 * theirs.std(axis=0)).all()
