"""Constraints among round values, as in axis-aligned scenes, against Blender's own."""

import itertools
from math import pi

import numpy as np
import pytest

from build import add, armature, constrain
from oracle import assert_close, assert_plays_like_blender
from playgraph import Game
from playgraph.runtime.blend.convert import rigs
from playgraph.runtime.scene.objects import entity_of
from random_constraints import TYPES
from random_rig import blender_pose, game_pose

SIDES = [(0, 0, 0), *(2 * np.eye(3)), *(-2 * np.eye(3))]
TURNS = [(0, 0, 0), *(angle * axis for angle in (pi / 2, pi, -pi) for axis in np.eye(3))]
FLAT = (0, 0, 0), (0, 1, 1), (1, 1, 0), (0, 2, 0)
MIRRORED = (-1, 1, 1), (1, -2, -1), (-1, -1, -1)


def assert_solved_like_blender(scene):
    with Game(scene, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 0)
        assert not any(game._runtime.constraints.obstacles(entity_of(obj)) for obj in game.objects)


@pytest.mark.parametrize("kind", ["COPY_TRANSFORMS", "COPY_ROTATION", "CHILD_OF"])
def test_a_part_of_half_a_turn_goes_blenders_way_round(scene, kind):
    targets = [add("Turned", rotation_euler=turn) for turn in (*TURNS, (-pi, 0, -pi))]
    targets += [add("Mirrored", scale=scale) for scale in MIRRORED]
    # Copy Rotation takes a mirrored owner through Euler angles, whose rounding then decides.
    scales = [(1, 1, 1), (2, 1, 0.5), *MIRRORED[: kind != "COPY_ROTATION"]]
    for target, scale in itertools.product(targets, scales):
        constraint = constrain(add("Owner", scale=scale), kind, target=target, influence=0.25)
        if kind == "CHILD_OF":
            constraint.set_inverse_pending = False
    assert_solved_like_blender(scene)


@pytest.mark.parametrize("kind", ["TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK"])
def test_a_turned_owner_tracks_along_its_own_axes(scene, kind):
    target = add("Target")
    for location, turn in itertools.product(SIDES, TURNS):
        constrain(add("Owner", location=location, rotation_euler=turn), kind, target=target)
    assert_solved_like_blender(scene)


def test_places_that_differ_only_by_rounding_are_one(scene):
    parent = add("Parent", location=(8, 8, 8), rotation_euler=(0, 0, pi))
    target = add("Target", location=(7, 8, 8))
    for kind, height in itertools.product(("TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK"), (0, 5)):
        constrain(add("Owner", parent=parent, location=(1, 0, height)), kind, target=target)
    owner = add("Owner", parent=parent, location=(1, 0, 0))
    constrain(owner, "LIMIT_DISTANCE", target=target, distance=2, limit_mode="LIMITDIST_OUTSIDE")
    assert_solved_like_blender(scene)


def test_an_angle_opposite_its_limits_goes_to_blenders_end(scene):
    for turn, (low, high) in itertools.product(TURNS, [(-pi / 4, pi / 4), (0, pi), (-pi, 0)]):
        for axis in "xyz":
            limits = {f"use_limit_{axis}": True, f"min_{axis}": low, f"max_{axis}": high}
            constrain(add("Owner", rotation_euler=np.negative(turn)), "LIMIT_ROTATION", **limits)
    assert_solved_like_blender(scene)


def _constrain(holder, kind, space, influence, **target):
    constraint = constrain(holder, kind, influence=influence)
    if kind == "CHILD_OF":
        constraint.set_inverse_pending = False
    else:
        constraint.owner_space = space
    for name, value in {"distance": 1, "use_limit_x": True, "use_max_y": True, **target}.items():
        if hasattr(constraint, name):
            setattr(constraint, name, value)


@pytest.mark.parametrize("scale", FLAT)
def test_an_owner_parent_or_target_can_be_scaled_to_zero(scene, scale):
    flat, whole = add("Flat", location=(1, -2, 3), scale=scale), add("Whole", location=(3, 1, 2))
    for kind, space, influence in itertools.product(TYPES, ("WORLD", "LOCAL"), (1, 0.5)):
        if influence < 1 and "TRACK" in kind and any(scale):
            continue  # Rounding decides whether Blender takes a turned, flat matrix for a mirror.
        _constrain(add(f"{kind} flat", scale=scale), kind, space, influence, target=whole)
        _constrain(add(f"{kind} child", parent=flat), kind, space, influence, target=whole)
        _constrain(add(f"{kind} reader"), kind, space, influence, target=flat)
    assert_solved_like_blender(scene)


@pytest.mark.parametrize("is_rig_flat", [False, True])
def test_a_rig_or_a_bone_can_be_scaled_to_zero(scene, is_rig_flat, monkeypatch):
    monkeypatch.setattr(rigs, "MOST_BATCHES", 100)
    cases = list(itertools.product(TYPES, ("WORLD", "LOCAL"), (None, "Flat")))
    bones = {"Flat": ((0, 0, 0), (0, 1, 0), None), "Whole": ((3, 1, 2), (3, 2, 2), None)}
    bones |= {str(case): ((1, 0, 2), (1, 1, 2), case[2]) for case in cases}
    rig = armature("Rig", bones, scale=(1, 1, 0 if is_rig_flat else 1))
    rig.pose.bones["Flat"].scale = 0, 0, 0
    for case in cases:
        target = {"target": rig, "subtarget": "Whole" if case[2] else "Flat"}
        _constrain(rig.pose.bones[str(case)], *case[:2], 1 if case[2] else 0.5, **target)
    with Game(scene, kernels="numpy") as game:
        poses = game_pose(game.objects["Rig"]), blender_pose(rig)
        for bone, ours, theirs in zip(rig.pose.bones, *poses, strict=True):
            assert_close(ours[:3], theirs[:3], bone.name)  # Blender's last row can be all zeros.
        assert not game._runtime.poses.by_blender.any()
