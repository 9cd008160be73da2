"""Poses in loops over the characters, and over the channels or bones of each."""

import numpy as np
from numba import njit

from ...arrays import Bools, Floats, Floats32, Ints
from ...maths.channels import LOCATION, SCALE
from ..poses import BONE_WIDTH
from .basis import bone_axes


@njit(cache=True)
def sample(cubics: Floats32, segments: Ints, times: Floats32) -> Floats:
    values = np.empty((len(segments), cubics.shape[2]))
    for row in range(len(segments)):
        cubic, t, out = cubics[segments[row]], times[row], values[row]
        for k in range(len(out)):
            out[k] = ((cubic[3, k] * t + cubic[2, k]) * t + cubic[1, k]) * t + cubic[0, k]
    return values


@njit(cache=True)
def blend(
    values: Floats, rows: Ints, cells: Ints, over: Floats, amounts: Floats, quats: Ints
) -> None:
    for number in range(len(rows)):
        under, goal, amount = values[rows[number]], over[number], amounts[number]
        if amount == 1.0:
            for k in range(len(cells)):
                under[np.uintp(cells[k])] = goal[k]
            continue
        for quat in range(len(quats)):
            dot = 0.0
            for part in range(4):
                dot += under[cells[quats[quat, part]]] * goal[quats[quat, part]]
            if dot < 0.0:
                for part in range(4):
                    goal[quats[quat, part]] *= -1.0
        for k in range(len(cells)):
            cell = np.uintp(cells[k])
            under[cell] += amount * (goal[k] - under[cell])


@njit(cache=True, error_model="numpy", fastmath={"contract"})
def compose(rows: Floats, modes: Ints, is_connected: Bools, offsets: Floats) -> Floats:
    out = np.empty((len(rows), len(modes), 4, 4))
    for row in range(len(rows)):
        for bone in range(len(modes)):
            at, moves = bone * BONE_WIDTH, 0.0 if is_connected[bone] else 1.0
            u, v, w = rows[row, at + SCALE], rows[row, at + SCALE + 1], rows[row, at + SCALE + 2]
            x, y = moves * rows[row, at + LOCATION], moves * rows[row, at + LOCATION + 1]
            z = moves * rows[row, at + LOCATION + 2]
            first, second, third = bone_axes(rows, row, at, modes[bone])
            for i in range(4):
                a, b, c = offsets[bone, i, 0], offsets[bone, i, 1], offsets[bone, i, 2]
                out[row, bone, i, 0] = u * (a * first[0] + b * first[1] + c * first[2])
                out[row, bone, i, 1] = v * (a * second[0] + b * second[1] + c * second[2])
                out[row, bone, i, 2] = w * (a * third[0] + b * third[1] + c * third[2])
                out[row, bone, i, 3] = a * x + b * y + c * z + offsets[bone, i, 3]
    return out


@njit(cache=True, fastmath={"contract"})
def chain(matrices: Floats, bones: Ints, parents: Ints, ends: Ints) -> None:
    for row in range(len(matrices)):
        pose = matrices[row]
        for number in range(len(bones)):
            bone, parent = np.uintp(bones[number]), np.uintp(parents[number])
            for j in range(4):
                x, y, z, w = pose[bone, 0, j], pose[bone, 1, j], pose[bone, 2, j], pose[bone, 3, j]
                for i in range(3):
                    turned = pose[parent, i, 0] * x + pose[parent, i, 1] * y
                    pose[bone, i, j] = turned + pose[parent, i, 2] * z + pose[parent, i, 3] * w
