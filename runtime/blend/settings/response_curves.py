"""A follower's response curve, which is stored as a driver."""

from typing import Any

from .follow_properties import CURVE_PATH


def response_curve(obj: Any) -> Any:
    return obj.animation_data.drivers.find(CURVE_PATH) if obj.animation_data else None


def add_response_curve(obj: Any) -> Any:
    """One that eases from 0 to 1."""
    curve = obj.driver_add(CURVE_PATH)
    curve.driver.expression = "0"
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.keyframe_points.clear()
    curve.extrapolation = "CONSTANT"
    for value in (0.0, 1.0):
        curve.keyframe_points.insert(value, value).interpolation = "BEZIER"
    return curve
