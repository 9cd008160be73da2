"""A preview of what conversion will make of an object's parent and keys."""

from typing import Any

from ...runtime.blend.versions import action_curves
from ...runtime.core.graph import Relation

_RELATIONS = {"VERTEX": Relation.VERTEX, "VERTEX_3": Relation.TRIANGLE, "BONE": Relation.BONE}


def relation_of(obj: Any) -> Relation:
    """The relation of an object to its parent, which it must have."""
    curve = obj.parent.data if obj.parent_type == "OBJECT" and obj.parent.type == "CURVE" else None
    if curve and (curve.use_path or "use_path" in animated_paths(curve)):
        return Relation.PATH
    return _RELATIONS.get(obj.parent_type, Relation.NORMAL)


def animated_paths(block: Any, with_action: bool = True) -> set[str]:
    """The keyed and driven paths. While any NLA track plays, conversion counts muted ones too."""
    if (data := block.animation_data) is None:
        return set()
    plays = any(track.is_solo or (track.strips and not track.mute) for track in data.nla_tracks)
    users = [strip for track in data.nla_tracks if plays for strip in track.strips]
    users += [data] * with_action
    keyed = [curve for user in users if user.action for curve in action_curves(user.action, user)]
    curves = (*(curve for curve in keyed if not curve.is_empty), *data.drivers)
    return {curve.data_path for curve in curves if not curve.mute}
