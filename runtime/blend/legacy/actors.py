"""The old Actor option, which Playgraph lacks: Near, Radar and some Sensors found only Actors."""

import functools

from ..convert.bodies import SIMULATED
from .bodies import Flag
from .model import OldObject
from .records import Record


def read_actors(objects: list[tuple[Record, OldObject]]) -> None:
    """Report where the Actor option makes a difference. It needs bricks, properties and bodies."""
    solids = [
        (old, record.bit("gameflag", Flag.ACTOR))
        for record, old in objects
        if old.physics.get("type", "NO_COLLISION") != "NO_COLLISION"
        and not record.bit("gameflag", Flag.SENSOR)
    ]
    actors = {old.ref for old, is_actor in solids if is_actor}

    @functools.cache
    def mismatches(name: str) -> list[OldObject]:
        return [
            old
            for _, old in objects
            if (
                any(each.name == name for each in old.properties) and old.ref not in actors
                if name
                else (old.physics.get("type") in SIMULATED) != (old.ref in actors)
            )
        ]

    senses_static = any(is_actor and old.physics["type"] == "STATIC" for old, is_actor in solids)
    non_actors = [
        old
        for old, is_actor in solids
        if not is_actor and (senses_static or old.physics["type"] != "STATIC")
    ]
    for record, old in objects:
        for brick in (each for each in old.bricks if each.kind in ("NEAR", "RADAR")):
            others = (each for each in mismatches(brick.values["property"]) if each is not old)
            if other := next(others, None):
                change = "no longer finds" if other.ref in actors else "now also finds"
                problem = f'the sensor "{brick.name}" {change} "{other.ref.name}"'
                advice = "It found only Actors: give it a property that only those have"
                old.notes.append((problem, advice))
        senses_only_actors = record.bit("gameflag", Flag.SENSOR) and record.bit(
            "gameflag", Flag.ACTOR
        )
        if senses_only_actors and old.physics.get("type") == "SENSOR":
            old.physics["senses_static"] = senses_static
            if non_actors:
                problem = f'it sensed only Actors, and now also senses "{non_actors[0].ref.name}"'
                old.notes.append((problem, "Use collision groups, or a property in its sensor"))
