"""Adding, replacing and restarting levels. Each request takes effect at the end of the tick."""

from typing import Any

from .level import Level
from .session import Session


def add_level(session: Session, scene: Any, is_in_front: bool) -> None:
    """Add an overlay or a background level, unless that scene is in play already."""

    def add() -> None:
        if all(level.name != scene.name for level in session.levels):
            added, others = [session.build_level(scene)], session.levels
            session.set_levels(others + added if is_in_front else added + others, session.main)

    session.level_changes.append(add)


def replace_level(old: Level, scene: Any) -> None:
    """Put a scene in the place of a level. With no `scene`, the level just ends."""
    session = old.session

    def replace() -> None:
        if session.levels == [old] and scene is None:
            session.end_game()  # Left open, so that its last state can be read.
        elif old in session.levels:
            index, new = session.levels.index(old), [session.build_level(scene)] if scene else []
            levels = session.levels[:index] + new + session.levels[index + 1 :]
            session.set_levels(levels, (new or levels)[0] if old is session.main else session.main)

    session.level_changes.append(replace)


def restart_game(session: Session) -> None:
    """Start again from the first scene, with fresh imports. Only the global dictionary is kept."""

    def restart() -> None:
        level = session.build_level(session.first_scene)
        session.set_levels([level], level)
        session.close_scripts()
        session.time_scale, session.exit_key, session.sent = 1.0, session.settings.exit_key, []
        session.tick_input.shows_mouse = True

    session.level_changes.append(restart)
