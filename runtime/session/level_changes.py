"""Changes of what is in play: of levels at the end of the tick, of overlay collections at once."""

from pathlib import Path
from typing import Any

import bpy

from ..blend.convert.blend_file import check_blend
from ..blend.convert.report import Report
from ..core.errors import InvalidValueError
from ..scene.entities.table import Entity
from .level import Level
from .session import Session
from .started_file import StartedFile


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
    session.level_changes.append(lambda: _start(session, session.first_scene, session.started))


def start_file(session: Session, path: Path) -> None:
    """Start the game of another .blend in the same way. The open file stays open."""
    is_home = bool(bpy.data.filepath) and path.resolve() == Path(bpy.data.filepath).resolve()
    if not is_home:
        check_blend(path)

    def start() -> None:
        before, report = session.started, Report()
        started = None if is_home else StartedFile(path, report)
        try:
            _start(session, started.scenes[0] if started else session.home_scene, started)
            session.main.runtime.converted.report.absorb(report)
        finally:
            if unused := before if session.started is started else started:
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
    session.tick_input.shows_mouse = session.settings.shows_mouse


def add_overlay_collection(level: Level, camera: Entity, collection: Any) -> None:
    """Draw a collection over the scene, through that camera. Its inactive objects are spawned."""
    runtime, cameras = level.runtime, level.runtime.cameras
    if camera.definition.type != "CAMERA":
        raise InvalidValueError(f'"{camera.definition.name}" is not a camera')
    if collection in cameras.overlays:
        return
    if camera is cameras.current() or camera in level.viewports:
        why = f'"{camera.definition.name}" already draws the scene, so it cannot draw an overlay'
        level.session.warn("KX_Scene.addOverlayCollection", why)
        return
    runtime.templates.load_all()
    table, objects = runtime.table, set(collection.all_objects)
    members: dict[Entity, None] = {}
    for each in sorted(table.living(), key=lambda each: each.id):  # An instancer is the older.
        if each.definition.object in objects or each.group.instancer in members:
            members[each] = None
    hidden = {each.slot: each for each in members if not table.active[each.slot]}
    parents = runtime.graph.nodes.parent
    roots = [each for slot, each in hidden.items() if parents[slot] not in hidden]
    copies = [runtime.spawner.spawn(each) for each in roots]
    for copy in copies:
        runtime.spawner.release_members_below(copy)
    cameras.overlays[collection] = {each.definition for each in members}, copies
    if not table.active[camera.slot]:  # Then its copy is the one that logic moves.
        active = (each for each in table.named(camera.definition.name) if table.active[each.slot])
        camera = next(active, camera)
    cameras.on_overlays_changed(camera)


def remove_overlay_collection(level: Level, collection: Any) -> None:
    """End the copies of its objects, and draw the others in the scene again."""
    runtime = level.runtime
    if collection in runtime.cameras.overlays:
        members, copies = runtime.cameras.overlays.pop(collection)
        spawned = (
            e for e in runtime.table.living() if e.definition in members and e.group.start_tick
        )
        for entity in (*copies, *spawned):
            if entity.alive:
                runtime.spawner.destroy_later(entity)
        runtime.cameras.on_overlays_changed()
