"""From an old file to its game data. Nothing in it is run, and the open file is not touched."""

from pathlib import Path

from ..convert.compression import has_old_layout
from .bodies import CHOSEN, is_passable, materials_of, read_body, scene_physics
from .bricks import read_bricks
from .components import read_components
from .joints import read_joints
from .looks.reading import read_looks
from .model import Note, OldFile, OldObject, OldScene
from .navigation import is_hidden_by_navmesh, read_navigation, scene_obstacles
from .properties import read_properties
from .records import Record, opened
from .sensors import key_names

_RATE, _GRAVITY, _ESCAPE = 60, 9.8, 218
_SLOW = 16
_LISTS = "sensors", "controllers", "actuators", "prop", "components"
_LOGIC = *(f"{each}.first" for each in _LISTS), "custom_object"
_HIDDEN_IN_EDITOR, _NOT_RENDERED = 1, 4
_INVISIBLE_FACES = 256
_SHOWS_MOUSE = 1 << 14


def read_old_file(path: Path, is_library: bool = False, with_looks: bool = True) -> OldFile | None:
    """A file's game data, or None if no game engine saved it. A library need not be a game."""
    if not has_old_layout(path):
        return None
    with opened(path) as records:
        objects = [(each, _object(each)) for each in records.all("OB")]
        scenes = [(each, _scene(each)) for each in records.all("SC")]
        is_game = any(_is_game_object(each) for each, _ in objects) or any(
            record.text("r.engine") == "BLENDER_GAME"
            or (old.tick_rate, old.gravity) != (_RATE, _GRAVITY)
            for record, old in scenes
        )
        if is_game or is_library:
            _read_game_objects(objects)
        looks = read_looks(records) if with_looks and (is_game or is_library) else None
        passable = tuple(each.as_ref() for each in records.all("MA") if is_passable(each))
    old_objects, old_scenes = [old for _, old in objects], [old for _, old in scenes]
    return OldFile(is_game, records.engine, old_objects, old_scenes, looks, passable)


def _object(record: Record) -> OldObject:
    is_slow = record.bit("partype", _SLOW) and record.follow("parent")
    return OldObject(record.as_ref(), slow_offset=max(record.number("sf"), 0.0) if is_slow else 0.0)


def _is_game_object(record: Record) -> bool:
    return record.bit("gameflag", CHOSEN) or any(map(record.follow, _LOGIC))


def _read_game_objects(objects: list[tuple[Record, OldObject]]) -> None:
    read_bricks(objects)
    for record, old in objects:
        _read_visibility(record, old)
        read_properties(record, old)
        read_components(record, old)
        read_body(record, old)
        read_navigation(record, old)
        read_joints(record, old)


def _read_visibility(record: Record, old: OldObject) -> None:
    hidden = record.whole("restrictflag", record.whole("visibility_flag"))
    faces = [each.whole("game.flag") for each in materials_of(record)]
    invisible_faces = [each for each in faces if each & _INVISIBLE_FACES]
    old.invisible = (
        bool(hidden & _NOT_RENDERED)
        or is_hidden_by_navmesh(record)
        or 0 < len(invisible_faces) == len(faces)
    )
    # Until 2.8, only layers kept an object out of the game.
    old.ignores_eye = record.version < (280, 0) and bool(hidden & _HIDDEN_IN_EDITOR)
    if len(record.listed("lodlevels")) > 1:
        old.notes.append(("its levels of detail are not carried over", "The first is always shown"))


def _scene(record: Record) -> OldScene:
    notes: list[Note] = []
    rate, gravity = record.whole("gm.ticrate"), record.number("gm.gravity")
    if not rate:  # Until 2.49 both were the world's.
        world = record.follow("world") if record.version < (250, 1) else None
        rate = (world and world.whole("ticrate")) or _RATE
        gravity = world.number("gravity", _GRAVITY) if world else _GRAVITY
    elif record.whole("gm.physicsEngine", 1) == 0:
        notes.append(("it had no physics engine, but now has", "Set its bodies to No Collision"))
    exit_key = key_names().get(record.whole("gm.exitkey") or _ESCAPE, "NONE")
    settings = {"exit_key": exit_key, "shows_mouse": record.bit("gm.flag", _SHOWS_MOUSE)}
    settings |= scene_physics(record) | scene_obstacles(record)
    frame, time_scale = record.whole("r.cfra", 1), record.number("gm.timeScale") or 1.0
    return OldScene(record.as_ref(), rate, gravity, frame, time_scale, settings, notes)
