"""What is wrong with a path, found by feeling round it every few centimetres."""

import itertools

import numpy as np
from prisms import height

_STRIDE, _FEELERS, _SLACK = 0.05, 12, 2e-3


def length(path):
    """As seen from above."""
    return np.linalg.norm(np.diff(np.array(path)[:, :2], axis=0), axis=1).sum()


def path_fault(prisms, size, path):
    """The first fault in words, or None."""
    points = _strides(np.array(path, float))
    places, clearance = points[:, :2], size.radius * np.cos(np.radians(15)) - _SLACK
    rise = size.step + _STRIDE * np.tan(size.slope) + _SLACK

    # A line of feelers goes out from each point in each direction, over the ground.
    angles = np.linspace(0, 2 * np.pi, _FEELERS, endpoint=False) + 0.1
    radii = np.linspace(0, clearance, int(clearance / _STRIDE) + 2)
    feelers = radii[:, None, None, None] * np.c_[np.cos(angles), np.sin(angles)][:, None] + places
    spans = _spans(prisms, feelers.reshape(-1, 2)).reshape(3, -1, *feelers.shape[:3])
    grounds = [points[:, 2]]
    for ring in range(len(radii)):
        bottoms, tops, slopes = spans[:, :, ring]
        reach = rise if ring else size.step + _SLACK
        is_ground = (slopes <= size.slope) & (abs(tops - grounds[-1]) <= reach)
        ground = np.where(is_ground, tops, -np.inf).max(0)
        if (has_none := np.isinf(ground)).any():
            last = np.broadcast_to(grounds[-1], ground.shape)[has_none]
            is_crack = _is_crack(prisms, size, feelers[ring][has_none], last)
            ground[has_none] = np.where(is_crack, last, -np.inf)
        if (wrong := np.isinf(ground).any(0)).any():
            return _words("is too near a ledge" if ring else "leaves the ground", points, wrong)
        in_the_way = (tops > ground + reach) & (bottoms < ground + size.height - rise * bool(ring))
        if (wrong := in_the_way.any((0, 1))).any():
            return _words("is too near a solid" if ring else "is in a solid", points, wrong)
        grounds.append(ground)
    slopes = np.where(spans[1, :, 0, 0] == grounds[1][0], spans[2, :, 0, 0], 0).max(0)
    rises = size.step + _STRIDE * np.tan(np.maximum(slopes[1:], slopes[:-1])) + _SLACK
    if (wrong := abs(np.diff(grounds[1][0])) > rises).any():
        return _words("takes too high a step", points, wrong)

    lowest, highest = np.min(grounds[1:], (0, 1)), np.max(grounds[1:], (0, 1))
    for each in prisms:
        if not each.is_ground:
            near = each.near(places, clearance)
            wrong = each.top[2] > highest[near] + size.step + _SLACK
            wrong &= each.bottom[2] < lowest[near] + size.height - _SLACK
            if wrong.any():
                return _words("is too near a wall", points[near], wrong)
    return None


def _is_crack(prisms, size, places, heights):
    """Whether there is ground on two opposite sides: a gap of a third of the radius is bridged."""
    angles = np.linspace(0, 2 * np.pi, _FEELERS, endpoint=False)
    around = places + size.radius / 3 * np.c_[np.cos(angles), np.sin(angles)][:, None]
    tops = _spans(prisms, around.reshape(-1, 2))[1].reshape(-1, 2, _FEELERS // 2, len(places))
    return (abs(tops - heights) <= size.step + size.radius / 3).any(0).all(0).any(0)


def _strides(path):
    legs = [
        np.linspace(a, b, int(np.linalg.norm((b - a)[:2]) / _STRIDE) + 1, endpoint=False)
        for a, b in itertools.pairwise(path)
    ]
    return np.concatenate([*legs, path[-1:]])


def _spans(prisms, places):
    """(3, layers, n): the bottom and top of each prism at each place, and the top's slope."""
    spans, counts = np.full((3, 1, len(places)), np.nan), np.zeros(len(places), int)
    for each in prisms:
        over = each.near(places, 1e-4)
        if (counts[over] == spans.shape[1]).any():
            spans = np.concatenate([spans, np.full_like(spans[:, :1], np.nan)], 1)
        spans[:2, counts[over], over] = [height(plane, places[over]) for plane in each[1:3]]
        spans[2, counts[over], over] = each.slope
        counts[over] += 1
    return spans


def _words(fault, points, wrong):
    return f"{fault} at {points[wrong.argmax()].round(3).tolist()}"
