"""The overlay's tables of names and values."""

from typing import Any

from ...runtime.game import replayer_of
from ...runtime.scene.navigation.navigation import Navigation
from ...runtime.scene.objects import GameObject, object_at
from ...runtime.scene.runtime_scene import RuntimeScene
from ...runtime.session.level import Level
from ...runtime.session.scripts.errors import ErrorRecord
from ..panels.physics_preview import why_physics_is_off
from ..viewport.game_view import GameView

Table = list[tuple[str, str]]  # The first row is its heading.

_MAX_WATCHED, _MAX_TEXT = 16, 40
_MAX_ERRORS, _MAX_CAUSE = 3, 300


def profile_table(view: GameView) -> Table:
    profile, counts = view.loop.profile, view.display.counts
    times = profile.milliseconds.items()
    table = [
        ("Profile", "ms a frame"),
        *(("BVH" if row == "bvh" else row.title(), f"{ms:.2f}") for row, ms in times),
        ("Frames a second", f"{profile.frame_rate:.0f}"),
        ("Ticks a second", f"{profile.tick_rate:.0f}"),
        ("Updated", f"{profile.updated:,}"),
        ("Visible", f"{counts.visible:,}"),
        ("Culled", f"{counts.culled:,}"),
        ("Real objects", f"{counts.real:,}"),
    ]
    if physics := view.runtime.physics.running:
        bodies = (each for each in physics.records.values() if each.mode == "dynamic")
        table.append(("Awake bodies", f"{sum(not each.body.is_asleep for each in bodies):,}"))
    return table


def no_physics_table() -> Table:
    cause = "Rapier is missing" if why_physics_is_off() else "Nothing to simulate"
    return [("Collision Shapes", ""), (f"{cause}, so there are none", "")]


def no_navigation_table(navigation: Navigation) -> Table:
    cause = "There is no floor" if navigation.meshes() else "Nothing has looked for a path yet"
    return [("Navigation", ""), (f"{cause}, so there is no surface", "")]


def divergence_table(view: GameView) -> Table:
    error = (replayer := replayer_of(view.game)) and replayer.divergence
    return [("Replay", str(error))] if error else []


def error_table(errors: list[ErrorRecord]) -> Table:
    """The place and cause of the first few errors, which often cause the rest."""
    rows = [
        (", ".join(filter(None, (f'"{each.object}"', each.component, each.where))), each.cause)
        for each in errors[:_MAX_ERRORS]
    ]
    if len(errors) > _MAX_ERRORS:
        rows.append((f"And {len(errors) - _MAX_ERRORS} more in the sidebar's Playgraph tab", ""))
    return [(place, cause[:_MAX_CAUSE]) for place, cause in rows]


class Watched:
    """The table of one scene's watched properties, and those of the picked object."""

    def __init__(self, runtime: RuntimeScene) -> None:
        self.runtime = runtime
        definitions = runtime.converted.definitions.values()
        self._definitions = [each for each in definitions if each.settings.watched]

    def table(self, picked: GameObject | None, levels: list[Level]) -> Table:
        pairs = [(picked, key) for key in picked.keys()] if picked and picked.alive else []  # noqa: SIM118
        table = self.runtime.table
        for definition in self._definitions:
            for entity in table.named(definition.name):
                if len(pairs) > _MAX_WATCHED:
                    break
                if entity.definition is definition and table.active[entity.slot]:
                    obj = object_at(self.runtime, entity.slot)
                    keys = definition.settings.watched if obj is not picked else ()
                    pairs += [(obj, key) for key in keys if key in obj]
        for level in levels:
            for entity, names in level.watched.items():
                if len(pairs) <= _MAX_WATCHED and entity.alive:
                    obj = object_at(level.runtime, entity.slot)
                    pairs += [(obj, key) for key in names if key in obj and (obj, key) not in pairs]
        rows = [(_short(f"{obj.name}: {key}"), _short(_text(obj[key]))) for obj, key in pairs]
        if len(rows) > _MAX_WATCHED:
            rows[_MAX_WATCHED:] = [("And more", "")]
        return [("Properties", ""), *rows] if rows else []


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value[:_MAX_TEXT]))
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _short(text: str) -> str:
    text = " ".join(text[: 2 * _MAX_TEXT].split())
    return text if len(text) <= _MAX_TEXT else text[: _MAX_TEXT - 1] + "…"
