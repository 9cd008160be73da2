"""What would move or run an object. Each controller is a dict, whose `kind` comes first."""

from collections.abc import Iterator
from typing import Any

from ...blend.convert.bodies import FORCE_DRIVEN, read_body
from ...blend.convert.object_def import ObjectDef
from ...blend.settings import (
    KINDS,
    Brick,
    ComponentSettings,
    End,
    FollowSettings,
    Logic,
    NavigationSettings,
    PhysicsSettings,
)
from ...blend.settings.fields import STATE_COUNT
from ...blend.settings.follow import RESPONSE_SETTINGS
from ...session.scripts.arguments import component_arguments
from ...session.scripts.evaluation import Unreadable
from ...session.scripts.reading import Reader
from . import movers

Described = dict[str, Any]

_FOLLOW_DEFAULTS = {
    "bone": "", "position": "", "rotation": "", "scale": "", "look_at": False, "forward": "AUTO",
    "offset": (0, 0, 0), "offset_space": "target", "rotation_offset": (0, 0, 0),
    "scale_offset": (1, 1, 1), "snap": False, "avoid_walls": False,
}  # fmt: skip


def controllers_of(definition: ObjectDef, scene: Any, reader: Reader) -> Iterator[Described]:
    obj, stored = definition.object, definition.settings
    yield from (_component(each, reader) for each in stored.components)
    if stored.logic:
        yield _bricks(stored.logic)
    if actions := movers.assigned_actions(obj):
        yield {"kind": "animation", "actions": actions, "start": stored.animation_start}
    evaluated = {
        "nla_tracks": movers.nla_tracks(obj),
        "drivers": list(dict.fromkeys(movers.driven_paths(obj))),
        "constraints": movers.constraint_names(obj),
        "deforms": definition.deforms,
    }
    if any(evaluated.values()):
        yield {"kind": "blender"} | {name: each for name, each in evaluated.items() if each}
    if not (plan := read_body(definition, scene)).is_implied:
        yield _physics(plan.settings)
    if stored.follow:
        yield _follower(stored.follow)
    if stored.navigation and (changed := _changed(stored.navigation)):
        yield {"kind": "navigation"} | changed


def _component(stored: ComponentSettings, reader: Reader) -> Described:
    """A component, with what `start` would get, as far as reading the script can tell."""
    defaults = reader.describe(stored.name).args
    known = {key: each for key, each in defaults.items() if not isinstance(each, Unreadable)}
    args = {key: None if key in known else each for key, each in defaults.items()}
    args |= component_arguments(known, stored.args)  # It leaves out a data-block that is not set.
    return {"kind": "component", "name": stored.name, "args": args}


def _bricks(logic: Logic) -> Described:
    return {
        "kind": "bricks",
        "states": _states(logic.state),
        "bricks": [_brick(each) for each in logic.bricks],
        "links": [{"from": _end(start), "to": _end(end)} for start, end in logic.links],
    }


def _brick(brick: Brick) -> Described:
    fields, mode = KINDS[brick.category][brick.kind].fields, brick.values.get("mode")
    values = {
        name: _states(value) if fields[name].type == "STATES" else value
        for name, value in brick.values.items()
        if name == "mode" or value != fields[name].default
        if not fields[name].modes or mode in fields[name].modes
    }
    return {"category": brick.category, "kind": brick.kind, "name": brick.name, "values": values}


def _states(bits: int) -> list[int]:
    return [bit + 1 for bit in range(STATE_COUNT) if bits >> bit & 1]


def _end(end: End) -> Described:
    return {"category": end.category, "name": end.name, "object": end.object}


def _physics(body: PhysicsSettings) -> Described:
    always = ("type", "shape", *["mass"] * (body.type in FORCE_DRIVEN))
    return {"kind": "physics"} | _changed(body, always)


def _changed(
    group: PhysicsSettings | NavigationSettings, always: tuple[str, ...] = ()
) -> Described:
    defaults = type(group)._field_defaults
    return {
        name: value
        for name, value in group._asdict().items()
        if name in always or not _is_alike(value, defaults[name])
    }


def _follower(follow: FollowSettings) -> Described:
    values = follow._asdict()
    changed = [name for name, each in _FOLLOW_DEFAULTS.items() if values[name] not in (None, each)]
    changed += ["clearance", "wall_mask"] * follow.avoid_walls
    names = ("target", *changed, "response", *RESPONSE_SETTINGS.get(follow.response, ()))
    return {"kind": "follower"} | {name: values[name] for name in names}


def _is_alike(value: Any, default: Any) -> bool:
    """Whether a value is the default, given that Blender stores single precision."""
    return bool(abs(value - default) < 1e-6 if isinstance(value, float) else value == default)
