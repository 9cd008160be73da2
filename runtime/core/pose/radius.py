"""How far from its armature a skin can be in any pose, which is known without computing one."""

import numpy as np

from ..arrays import Floats
from ..kernels.poses import BONE_WIDTH
from ..kernels.transforms import NONE
from ..maths.channels import CHANNELS
from .skeleton import Skeleton


def radius_terms(skeleton: Skeleton, magnitudes: Floats) -> Floats:
    """(N, 2), for rows whose channels never exceed those magnitudes: a distance and a factor.

    A point at rest within r of the armature's origin stays within distance + factor * r of it.
    """
    if not all(step.only_rotates for step in skeleton.steps):
        return np.full((len(magnitudes), 2), np.inf)
    count = len(skeleton)
    channels = magnitudes[:, : count * BONE_WIDTH].reshape(len(magnitudes), count, BONE_WIDTH).T
    heads = np.linalg.norm(channels[CHANNELS["location"]], axis=0)
    heads += np.linalg.norm(skeleton.offsets[:, :3, 3], axis=1)[:, None]
    factors = channels[CHANNELS["scale"]].max(axis=0, initial=1.0)
    with np.errstate(invalid="ignore", over="ignore"):
        for root in np.flatnonzero(skeleton.parents == NONE).tolist():
            for bone in skeleton.subtree(root)[1:]:
                parent = skeleton.parents[bone]
                heads[bone] = heads[parent] + factors[parent] * heads[bone]
                factors[bone] *= factors[parent]
        heads += factors * np.linalg.norm(skeleton.rest[:, :3, 3], axis=1)[:, None]
    terms = np.column_stack((heads.max(axis=0, initial=0.0), factors.max(axis=0, initial=1.0)))
    return np.where(np.isnan(terms), np.inf, terms)
