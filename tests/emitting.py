"""Emitters for tests, and the particles that Blender and the display give for them."""

import bpy
import numpy as np

import build
from playgraph.runtime.game import main_scene_of


def add_system(obj, **settings):
    """Twelve particles in the first six frames, unless the settings say otherwise."""
    system = obj.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system
    for name, value in ({"count": 12, "frame_end": 7, "lifetime": 8} | settings).items():
        setattr(system.settings, name, value)
    return system


def emitter(name="Emitter", parent=None, **settings):
    add_system(obj := build.cube(name, parent), **settings)
    return obj


def blender_particles(obj, field="location"):
    """Of the living ones at the scene's frame, the oldest first."""
    systems = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems
    living = [p for s in systems for p in s.particles if p.alive_state == "ALIVE" and p.is_visible]
    return np.array([getattr(p, field) for p in sorted(living, key=lambda p: p.birth_time)])


def instances(depsgraph):
    """By mesh, the matrices of the instances that Blender would draw."""
    found = {}
    for each in depsgraph.object_instances:
        if each.is_instance and each.object.type == "MESH":
            found.setdefault(len(each.object.data.vertices), []).append(np.array(each.matrix_world))
    return {size: np.array(matrices) for size, matrices in found.items()}


def shown(game, blend=1.0):
    """The depsgraph of the game's display."""
    display = main_scene_of(game).show()
    display.present(blend)
    display.scene.view_layers[0].update()
    return display.scene.view_layers[0].depsgraph


def assert_same(ours, theirs, what=""):
    """The same rows, in any order, to 1e-4 of the largest value."""
    assert len(ours) == len(theirs), what
    if len(ours):
        ours, theirs = (np.reshape(each, (len(each), -1)) for each in (ours, theirs))
        gaps = np.abs(ours[:, None] - theirs).max(axis=2)
        worst = max(gaps.min(axis=0).max(), gaps.min(axis=1).max())
        assert worst <= 1e-4 * max(1.0, np.abs(theirs).max()), f"{what}: {worst}"
