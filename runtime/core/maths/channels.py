"""The layout of a row of channels: one object's location, rotation and scale as authored."""

import numpy as np

# The first column of each authored value in a row of `NodeArrays.channels`, and its width.
LOCATION, EULER, SCALE, QUATERNION, AXIS_ANGLE = 0, 3, 6, 9, 13
DELTA_LOCATION, DELTA_EULER, DELTA_SCALE, DELTA_QUATERNION = 17, 20, 23, 26
# Blender has no shear channel. Ours keeps what a written matrix has beyond the other three parts:
# the X of the unit Y axis, then the X and Y of the unit Z axis.
SHEAR = 30
CHANNEL_COUNT = 33
CHANNELS = {
    "location": slice(LOCATION, LOCATION + 3),
    "rotation_euler": slice(EULER, EULER + 3),
    "scale": slice(SCALE, SCALE + 3),
    "rotation_quaternion": slice(QUATERNION, QUATERNION + 4),
    "rotation_axis_angle": slice(AXIS_ANGLE, AXIS_ANGLE + 4),
    "delta_location": slice(DELTA_LOCATION, DELTA_LOCATION + 3),
    "delta_rotation_euler": slice(DELTA_EULER, DELTA_EULER + 3),
    "delta_scale": slice(DELTA_SCALE, DELTA_SCALE + 3),
    "delta_rotation_quaternion": slice(DELTA_QUATERNION, DELTA_QUATERNION + 4),
}
REST_CHANNELS = np.zeros(CHANNEL_COUNT)
REST_CHANNELS[[QUATERNION, AXIS_ANGLE + 2, DELTA_QUATERNION]] = 1.0
REST_CHANNELS[CHANNELS["scale"]] = REST_CHANNELS[CHANNELS["delta_scale"]] = 1.0

# Blender's own numbers, so that a whole scene's modes can be read in one call.
AXIS_ANGLE_MODE, QUATERNION_MODE = -1, 0
ROTATION_MODES = {
    "AXIS_ANGLE": AXIS_ANGLE_MODE,
    "QUATERNION": QUATERNION_MODE,
    **{order: 1 + i for i, order in enumerate(("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"))},
}
MODE_NAMES = {number: name for name, number in ROTATION_MODES.items()}
# By Euler mode: the axes in the order applied, and -1 if that order is an odd permutation.
EULER_AXES = np.array(
    [[0, 1, 2, 1]] * 2 + [[0, 2, 1, -1], [1, 0, 2, -1], [1, 2, 0, 1], [2, 0, 1, 1], [2, 1, 0, -1]]
)
