"""What moves an object, in the words of the Scene Graph panel. It only reads."""

from typing import Any

from ...runtime.apps.inspection import movers
from ...runtime.blend.convert.bodies import BodyPlan
from ...runtime.blend.settings import BODY_TYPES
from .tree_rows import Detail

BODY_TYPE_LABELS = {name: label for name, label, *_ in BODY_TYPES}
_MAX_NAMES = 12  # In a tooltip.


def animation(actions: list[str]) -> list[Detail]:
    return _summary("ACTION", "Action", actions)


def follower(target: str, bone: str | None = None) -> list[Detail]:
    place = f'the bone "{bone}" of "{target}"' if bone else f'"{target}"'
    return [Detail("TRACKING_FORWARDS", f"Follows {target}", f"Follower: it follows {place}")]


def component(name: str, is_stopped: bool = False) -> Detail:
    short = name.rpartition(".")[2]
    if is_stopped:
        return Detail("ERROR", f"{short} (stopped)", f"Component: {name}.\nAn error stopped it")
    return Detail("SCRIPT", short, f"Component: {name}")


def bricks(has_any: bool) -> list[Detail]:
    return [Detail("NODETREE", "Logic bricks", "Logic bricks")] * has_any


def physics(plan: BodyPlan, state: str = "") -> list[Detail]:
    """The row for a body. A plain mesh gets none, or nearly every object would have one."""
    if plan.is_implied:
        return []
    text = BODY_TYPE_LABELS[plan.settings.type] + f" ({state})" * bool(state)
    return [Detail("PHYSICS", text, f"Physics: {text}")]


def evaluated_by_blender(obj: Any) -> list[Detail]:
    return [
        *_summary("NLA", "NLA Track", movers.nla_tracks(obj)),
        *_summary("DRIVER", "Driver", movers.driven_paths(obj)),
        *_summary("CONSTRAINT", "Constraint", movers.constraint_names(obj)),
    ]


def _summary(icon: str, noun: str, names: list[str]) -> list[Detail]:
    """One row of each kind, however many there are."""
    if len(names) <= 1:
        return [Detail(icon, name, f"{noun}: {name}") for name in names]
    listed = ", ".join(names[:_MAX_NAMES])
    more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return [Detail(icon, f"{len(names)} {noun}s", f"{noun}s: {listed}{more}")]
