"""Puts each actor's keyed transform on the timeline, with a clock that starts when it appears."""

from ..controllers.timeline import Timeline
from .roster import Actor, Roster, RosterController


class Animator(RosterController):
    def __init__(self, roster: Roster, timeline: Timeline) -> None:
        super().__init__(roster)
        self._timeline = timeline

    def enter(self, actors: list[Actor]) -> None:
        tracks = [
            (actor.slot, actor.source.animation.columns)
            for actor in actors
            if actor.source.animation
        ]
        if tracks:
            self._timeline.add(tracks, actors[0].group.start_tick)
