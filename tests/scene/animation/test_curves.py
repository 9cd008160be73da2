"""The curve bank against `FCurve.evaluate`."""

import bpy
import numpy as np
import pytest

from playgraph.runtime.blend.convert.keyframes import read_keyframes
from playgraph.runtime.core.animation.curve_table import CurveTable
from playgraph.runtime.core.errors import InvalidValueError

INTERPOLATIONS = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items.keys()
EASINGS = ["AUTO", "EASE_IN", "EASE_OUT", "EASE_IN_OUT"]
CYCLE_MODES = ["NONE", "REPEAT", "REPEAT_OFFSET", "MIRROR"]
HANDLE_TYPES = ["AUTO_CLAMPED", "AUTO", "VECTOR", "FREE"]
# As a share of the curve's size. Blender works in float32, so its own rounding is about 1e-6.
TOLERANCE = 1e-5

seeds = pytest.mark.parametrize("seed", range(3), ids="seed{}".format)


def set_on_keys(fcurve, **columns):
    """In bulk, because assigning to one key makes Blender merge the keys that share a frame."""
    for name, column in columns.items():
        definition = bpy.types.Keyframe.bl_rna.properties[name]
        if definition.type == "ENUM":
            numbers = np.array([definition.enum_items[item].value for item in column], np.int32)
        else:
            numbers = np.array(column, np.float32).ravel()
        fcurve.keyframe_points.foreach_set(name, numbers)


@pytest.fixture
def new_curve():
    """Makes F-curves from (frame, value) pairs, taken as they come: unsorted, or on one frame."""
    owner = bpy.data.objects.new("Curves", None)
    owner.keyframe_insert("location", index=0)
    action = owner.animation_data.action
    layered = getattr(action, "layers", None)
    fcurves = (layered[0].strips[0].channelbags[0] if layered else action).fcurves

    def make(points, interpolation="BEZIER", **settings):
        fcurve = fcurves.new('["value"]', index=len(fcurves))
        for name, value in settings.items():
            setattr(fcurve, name, value)
        fcurve.keyframe_points.add(len(points))
        set_on_keys(fcurve, co=points, handle_left=points, handle_right=points)
        set_on_keys(fcurve, interpolation=[interpolation] * len(points))
        return fcurve

    yield make
    bpy.data.objects.remove(owner)
    bpy.data.actions.remove(action)


def random_curve(new_curve, random, interpolations=INTERPOLATIONS, *, start=0, repeats=0.0):
    count = random.integers(1, 12)
    gaps = (
        random.integers(1, 20, count) if random.random() < 0.5 else random.uniform(0.1, 20, count)
    )
    frames = start - 30 + np.cumsum(gaps * (random.random(count) >= repeats))
    values = np.where(random.random(count) < 0.3, 1.0, random.uniform(-3, 3, count))
    points = np.column_stack([frames, values])
    fcurve = new_curve(
        points,
        extrapolation=random.choice(["CONSTANT", "LINEAR"]),
        # Smoothing across keys on one frame can give NaN handles.
        auto_smoothing="NONE" if repeats else random.choice(["NONE", "CONT_ACCEL"]),
    )
    handle_type = random.choice(HANDLE_TYPES)
    set_on_keys(
        fcurve,
        interpolation=random.choice(interpolations, count),
        easing=random.choice(EASINGS, count),
        back=random.uniform(-1, 4, count),
        amplitude=random.choice([0, 1, 1], count) * random.uniform(0, 6, count),
        period=random.choice([0, 1, -1], count) * random.uniform(1, 8, count),
        handle_left_type=[handle_type] * count,
        handle_right_type=[handle_type] * count,
    )
    fcurve.keyframe_points.handles_recalc()
    assert len(fcurve.keyframe_points) == count
    if handle_type == "FREE":
        for name, side in (("handle_left", -1), ("handle_right", 1)):
            # Of no length, ordinary, overlong, or on the wrong side of the key.
            reach = random.choice([0, 4, 4, 40, -4], count) * random.random(count)
            handles = points + np.column_stack([side * reach, random.uniform(-3, 3, count)])
            set_on_keys(fcurve, **{name: handles})
    return fcurve


def telling_frames(fcurve, random):
    """On the keys, either side of where they snap, between them, and far outside."""
    keys = np.array([key.co.x for key in fcurve.keyframe_points])
    near_keys = keys[:, None] + [0, -5e-5, 5e-5, -1e-4, 1e-4, -1.5e-4, 1.5e-4, -0.01, 0.01]
    whole = np.round(random.uniform(keys[0] - 5, keys[-1] + 5, 20))
    between = random.uniform(keys[0], keys[-1], 60)
    outside = random.uniform(keys[0] - 200, keys[-1] + 200, 20)
    return np.concatenate([near_keys.ravel(), whole, between, outside])


def assert_as_blender(curve_table, curve, fcurve, frames):
    expected = np.array([fcurve.evaluate(frame) for frame in frames])
    size = max(abs(key.co.y) for key in fcurve.keyframe_points) + 1
    # The first batch finds its pieces afresh; later ones start from the piece last used.
    for rows in (slice(None), slice(None, None, -1), slice(None, None, 7)):
        some = np.ascontiguousarray(frames[rows])
        values = curve_table.evaluate(np.full(len(some), curve), some)
        np.testing.assert_allclose(values, expected[rows], rtol=TOLERANCE, atol=TOLERANCE * size)


def assert_all_as_blender(kernels, fcurves, choose_frames):
    curve_table = CurveTable(kernels)
    curves = [curve_table.add(read_keyframes(fcurve)) for fcurve in fcurves]
    for curve, fcurve in zip(curves, fcurves, strict=True):
        assert_as_blender(curve_table, curve, fcurve, np.array(choose_frames(fcurve), float))


@seeds
@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
def test_each_interpolation(kernels, new_curve, interpolation, seed):
    random = np.random.default_rng(seed)
    count = 60 if interpolation == "BEZIER" else 8
    fcurves = [random_curve(new_curve, random, [interpolation]) for _ in range(count)]
    assert_all_as_blender(kernels, fcurves, lambda fcurve: telling_frames(fcurve, random))


@seeds
def test_keys_on_the_same_frame(kernels, new_curve, seed):
    random = np.random.default_rng(seed)
    fcurves = [random_curve(new_curve, random, repeats=0.5) for _ in range(40)]
    assert_all_as_blender(kernels, fcurves, lambda fcurve: telling_frames(fcurve, random))


@seeds
def test_late_frames_are_rounded_as_in_blender(kernels, new_curve, seed):
    random = np.random.default_rng(seed)
    kinds = ["CONSTANT", "LINEAR", "BEZIER"]
    fcurves = [random_curve(new_curve, random, kinds, start=20_000) for _ in range(30)]
    assert_all_as_blender(kernels, fcurves, lambda fcurve: telling_frames(fcurve, random))


@seeds
@pytest.mark.parametrize("mode", CYCLE_MODES)
def test_cycles(kernels, new_curve, mode, seed):
    random = np.random.default_rng(seed)
    fcurves = [random_curve(new_curve, random, repeats=0.1) for _ in range(20)]
    for fcurve in fcurves:
        cycles = fcurve.modifiers.new("CYCLES")
        cycles.mode_before, cycles.mode_after = random.permutation(
            [mode, random.choice(CYCLE_MODES)]
        )
        cycles.cycles_before, cycles.cycles_after = random.integers(0, 4, 2).tolist()

    def frames_with_the_seams(fcurve):
        start, end = fcurve.keyframe_points[0].co.x, fcurve.keyframe_points[-1].co.x
        laps = np.concatenate([np.arange(-6, 8), random.uniform(-6, 7, 60)])
        frames = (start + (end - start) * laps).astype(np.float32)
        hairs = [np.nextafter(frames[:14], np.float32(side)) for side in (-np.inf, np.inf)]
        return np.concatenate([telling_frames(fcurve, random), frames, *hairs])

    assert_all_as_blender(kernels, fcurves, frames_with_the_seams)


def test_a_vertical_tangent(kernels, new_curve):
    fcurve = new_curve([(0, 0), (10, 1)])
    set_on_keys(fcurve, handle_left=[(-10, 0), (0, 1)], handle_right=[(10, 0), (20, 1)])
    assert_all_as_blender(kernels, [fcurve], lambda _: [4.9, 4.99999, 5, 5.00001, 5.1])


@seeds
def test_playing_many_curves_while_more_are_added(kernels, new_curve, seed):
    random = np.random.default_rng(seed)
    curve_table, fcurves = CurveTable(kernels), []
    for frame in np.arange(-35, 45, 0.4):
        if random.random() < 0.2 or not fcurves:
            fcurve = random_curve(new_curve, random)
            if modifier := random.choice(["", "CYCLES", "NOISE"]):
                fcurve.modifiers.new(modifier)
            keyframes = read_keyframes(fcurve)
            curve = (
                curve_table.add(keyframes)
                if keyframes
                else curve_table.add_function(fcurve.evaluate)
            )
            assert curve == len(fcurves)
            fcurves.append(fcurve)
        values = curve_table.evaluate(np.arange(len(fcurves)), np.full(len(fcurves), frame))
        expected = [fcurve.evaluate(frame) for fcurve in fcurves]
        np.testing.assert_allclose(values, expected, rtol=TOLERANCE, atol=TOLERANCE * 4)


def test_a_long_batch_on_a_long_curve(kernels, new_curve):
    random = np.random.default_rng(0)
    fcurve = new_curve(np.column_stack([np.arange(1000), random.uniform(-1, 1, 1000)]), "LINEAR")
    assert_all_as_blender(kernels, [fcurve], lambda _: random.uniform(-5, 1005, 20_000))


def test_an_empty_batch(kernels):
    assert CurveTable(kernels).evaluate(np.empty(0, int), np.empty(0)).shape == (0,)


def test_a_bad_batch_is_refused(kernels, new_curve):
    curve_table = CurveTable(kernels)
    curve = curve_table.add(read_keyframes(new_curve([(0, 1)])))
    with pytest.raises(InvalidValueError, match="2 curves need as many frames, not 1"):
        curve_table.evaluate(np.array([curve, curve]), np.zeros(1))
    with pytest.raises(IndexError):
        curve_table.evaluate(np.array([curve + 1]), np.zeros(1))


@pytest.mark.parametrize(
    "points", [[], [(5, 0), (1, 1)], [(1, 0), (1.0001, 1)]], ids=["none", "unsorted", "crowded"]
)
def test_odd_keys_are_left_to_blender(new_curve, points):
    assert read_keyframes(new_curve(points)) is None


def test_samples_are_left_to_blender(new_curve):
    fcurve = new_curve([(1, 0), (5, 1)])
    fcurve.convert_to_samples(1, 5)
    assert read_keyframes(fcurve) is None


@pytest.mark.parametrize("setting", ["use_restricted_range", "use_influence"])
def test_partial_cycles_are_left_to_blender(new_curve, setting):
    fcurve = new_curve([(1, 0), (5, 1)])
    setattr(fcurve.modifiers.new("CYCLES"), setting, True)
    assert read_keyframes(fcurve) is None


def test_other_modifiers_are_left_to_blender_unless_muted(kernels, new_curve):
    fcurve = new_curve([(1, 0), (5, 1)], "LINEAR")
    cycles, noise = fcurve.modifiers.new("CYCLES"), fcurve.modifiers.new("NOISE")
    assert read_keyframes(fcurve) is None
    for modifier in (noise, cycles):
        modifier.mute = True
        assert_all_as_blender(kernels, [fcurve], lambda _: range(-10, 20))


@pytest.mark.parametrize("number", [np.nan, np.inf])
@pytest.mark.parametrize("name", ["co", "handle_left", "handle_right"])
def test_a_number_that_is_not_finite_is_refused(new_curve, name, number):
    fcurve = new_curve([(1, 0), (5, 1)])
    set_on_keys(fcurve, **{name: [(1, 0), (5, number)]})
    with pytest.raises(InvalidValueError, match=r'\["value"\]\[1\] is not finite'):
        read_keyframes(fcurve)
