"""What moves an object, in the words of the Scene Graph panel. It only reads."""

from typing import Any

from ...runtime.apps.inspection import movers
from ...runtime.apps.inspection.evaluation import (
    CONSTRAINTS,
    POSE,
    SKIN,
    VERBS,
    Evaluation,
    describe_chain,
)
from ...runtime.blend.convert.bodies import BodyPlan
from ...runtime.blend.settings import BODY_TYPES
from ...runtime.core.wording import counted
from .tree_rows import Detail

BODY_TYPE_LABELS = {name: label for name, label, *_ in BODY_TYPES}
_MAX_NAMES = 12  # In a tooltip.
_MAX_NOTES = 3  # Obstacles below a row.
_ICONS = {POSE: "POSE_HLT", SKIN: "MOD_ARMATURE", CONSTRAINTS: "CON_TRACKTO"}


def animation(actions: list[str]) -> list[Detail]:
    return _summary("ACTION", "Action", actions)


def follower(target: str, bone: str | None = None) -> list[Detail]:
    place = f'the bone "{bone}" of "{target}"' if bone else f'"{target}"'
    return [Detail("TRACKING_FORWARDS", f"Follows {target}", f"Follower: it follows {place}")]


def agent(target: str | None, mode: str) -> list[Detail]:
    text = f"{'Flees from' if mode == 'FLEE' else 'Goes to'} {target or 'a point'}"
    return [Detail("CON_FOLLOWPATH", text, f"Agent: {text}")]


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


def set_up_in_blender(obj: Any) -> list[Detail]:
    return [
        *_summary("NLA", "NLA Track", movers.nla_tracks(obj)),
        *_summary("DRIVER", "Driver", movers.driven_paths(obj)),
        *_summary("CONSTRAINT", "Constraint", movers.constraint_names(obj)),
    ]


def evaluations(found: list[Evaluation]) -> list[Detail]:
    details = []
    for each in found:
        details.append(_evaluation(each))
        if chains := [describe_chain(chain) for chain in each.ik_chains]:
            tooltip = "\n".join(_shortened([f"IK chain: {chain}" for chain in chains], _MAX_NAMES))
            details.append(Detail("CON_KINEMATIC", counted(len(chains), "IK Chain"), tooltip))
    return details


def _evaluation(evaluation: Evaluation) -> Detail:
    icon, verb = _ICONS[evaluation.kind], VERBS[evaluation.kind].capitalize()
    notes = [f"Because {each}" for each in evaluation.obstacles]
    if notes:
        text, meaning = f"{verb} by Blender", f"{verb} by Blender, which is the slow path"
    else:
        text, meaning = f"{verb} by kernels", f"{verb} by Playgraph's kernels, the fast path"
        names = ", ".join(f'"{name}"' for name in evaluation.later_modifiers)
        notes = [f"Then Blender applies the modifiers {names}"] * bool(names)
    tooltip = ".\n".join((meaning, *_shortened(notes, _MAX_NAMES)))
    return Detail(icon, text, tooltip, tuple(_shortened(notes, _MAX_NOTES)))


def _shortened(lines: list[str], most: int) -> list[str]:
    return lines[:most] + [f"And {len(lines) - most} more"] * (len(lines) > most)


def _summary(icon: str, noun: str, names: list[str]) -> list[Detail]:
    """One row of each kind, however many there are."""
    if len(names) <= 1:
        return [Detail(icon, name, f"{noun}: {name}") for name in names]
    listed = ", ".join(names[:_MAX_NAMES])
    more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return [Detail(icon, f"{len(names)} {noun}s", f"{noun}s: {listed}{more}")]
