"""Root motion: how far the actions of each player carry it in a tick."""

import math
from collections import defaultdict

import numpy as np

from ..arrays import Floats
from .clip import Clip
from .playback import Playback, cycle_of
from .player import AnimationPlayer, AnimationPlayers
from .playhead import LOOP
from .track import Blending


def root_steps(players: AnimationPlayers) -> dict[AnimationPlayer, Floats]:
    """This tick's step of each player that has root motion, in its armature's space."""
    moving = list(players.with_root_motion)
    playbacks = [each for player in moving for each in player.layers.values()]
    own = _steps([each for each in playbacks if each._clip.root_cell >= 0], players.clock.tick)
    for player in moving:
        layers = player.layers.values()
        roots = {each._clip.root_cell for each in layers if each in own}
        step = np.zeros(3)
        for playback in layers:
            # A layer that holds the root bone in place counts too, and slows the character.
            track = playback._clip.pose
            if track and (not roots or not track.key_set.isdisjoint(roots)):
                step = _layered(playback, track.blending, step, own.get(playback, 0.0 * step))
        player.root_step = step
        if not (roots or step.any()):
            del players.with_root_motion[player]
    return {player: player.root_step for player in moving}


def _layered(playback: Playback, blending: Blending, below: Floats, own: Floats) -> Floats:
    step = below + playback.weight * (own - below if blending is Blending.MIX else own)
    return step + (1.0 - playback._blended_in()) * (playback._step_from - step)


def _steps(playbacks: list[Playback], tick: int) -> dict[Playback, Floats]:
    """How far each would carry its character if it played alone."""
    # For each clip that a playback shows: its frame before and after, and the ends of its loop.
    wanted: dict[Clip, list[tuple[int, list[float], list[float]]]] = defaultdict(list)
    for number, playback in enumerate(playbacks):
        head, laps = playback._playhead, 0
        frames, length = [head.frame(tick - 1), head.frame(tick), head.low, head.high], head.length
        if head.mode == LOOP and length:
            before, now = ((head.position(at) - head.low) / length for at in (tick - 1, tick))
            laps = math.floor(now) - math.floor(before)
        for clip, share in playback._parts():
            own = frames
            if clip is not playback._clip:
                low, high = cycle_of(clip)
                own = [low + (frame - head.low) / length * (high - low) for frame in frames]
            wanted[clip].append((number, own, [-share, share, -laps * share, laps * share]))
    steps = np.zeros((len(playbacks), 3))
    for clip, rows in wanted.items():
        if clip.root_path:
            numbers, at, factors = map(np.array, zip(*rows, strict=True))
            points = clip.root_path(at.ravel()).reshape(-1, 4, 3)
            np.add.at(steps, numbers, np.einsum("nf,nfi->ni", factors, points))
    return dict(zip(playbacks, steps, strict=True))
