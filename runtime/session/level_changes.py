"""Adding, replacing and restarting levels. Each request takes effect at the end of the tick."""

from pathlib import Path
from typing import Any

import bpy

from ..blend.convert.blend_file import check_blend
from ..blend.convert.linked_library import users_scenes
from ..blend.convert.report import Report
from ..blend.convert.temporary_ids import is_valid
from ..core.errors import NotFoundError
from .level import Level
from .session import Session
from .started_file import StartedFile


def add_level(session: Session, scene: Any, is_in_front: bool) -> None:
    """Add an overlay or a background level, unless that scene is in play already."""
    name = scene.name

    def add() -> None:
        if all(level.name != name for level in session.levels):
            found = scene if is_valid(scene) else session.scene_named(name)  # Its file has ended.
            added, others = [session.build_level(found)], session.levels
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
    """Start again from the first scene, with fresh imports. The global dictionary is kept."""
    session.level_changes.append(lambda: _start(session, session.first_scene, session.started))


def start_file(session: Session, path: Path, name: str | None = None) -> None:
    """Start the game of another .blend in the same way, or that scene. The open file stays open."""
    is_home = bool(bpy.data.filepath) and path.resolve() == Path(bpy.data.filepath).resolve()
    if not is_home:
        check_blend(path)

    def start() -> None:
        before, report = session.started, Report()
        started = None if is_home else StartedFile(path, report)
        try:
            scenes = started.scenes if started else [session.home_scene, *users_scenes()]
            if not (found := [each for each in scenes if name in (None, each.name)]):
                raise NotFoundError(f"{path.name} has no scene {name!r:.80}")
            _start(session, found[0], started)
            session.main.runtime.converted.report.absorb(report)
        finally:
            has_switched = session.started is started
            if unused := before if has_switched else started:
                unused.close()

    session.level_changes.append(start)


def _start(session: Session, scene: Any, started: StartedFile | None) -> None:
    before = session.first_scene, session.started
    session.begin_with(scene, started)
    try:
        level = session.build_level(scene)
    except BaseException:
        session.begin_with(*before)
        raise
    session.set_levels([level], level)
    session.close_scripts()
    session.time_scale, session.exit_key, session.sent = 1.0, session.settings.exit_key, []
    session.begin_input()
