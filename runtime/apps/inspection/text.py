"""The document of `playgraph inspect`, as lines to read."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ...blend.convert.report import ReportLine
from ...core.wording import counted
from .evaluation import SKIN, VERBS, describe_chain
from .movers import IkChain

_INDENT = "    "
_DEEPEST_INDENT = 8  # Below this, levels are numbered, or a long chain would be mostly spaces.
_MOST_ITEMS, _LONGEST_TEXT = 12, 300  # Of one value. The JSON has it all.
_IDENTITY = [[float(row == column) for column in range(4)] for row in range(4)]


def text_lines(document: dict[str, Any]) -> Iterator[str]:
    objects, scene = document["objects"], document["scene"]
    hidden = sum(each["hidden"] for each in objects)
    yield (
        f"Scene {_value(scene)} of {document['file']}: {counted(len(objects), 'object')}, "
        f"{hidden} hidden, at {document['rate']:g} Hz"
    )
    if others := [name for name in document["scenes"] if name != scene]:
        yield f"Other scenes: {', '.join(map(_value, others))}"
    yield from _section("Graph", _graph(objects, document["camera"]))
    yield from _section("Scripts", map(_script, document["scripts"]))
    yield from _section("Report", (str(ReportLine(**line)) for line in document["report"]))


def _section(title: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return ["", f"{title}:" + " none" * (not indented), *indented]


def _graph(objects: list[dict[str, Any]], camera: int | None) -> Iterator[str]:
    depths: dict[int | None, int] = {None: -1}
    for obj in objects:
        depth = depths[obj["id"]] = depths[obj["parent"]] + 1
        indent = _INDENT * min(depth, _DEEPEST_INDENT)
        if obj["parent_inverse"]:
            level = f"[level {depth}] " * (depth >= _DEEPEST_INDENT)
            yield f"{indent[2:]}{level}parent inverse: {_parent_inverse(obj['parent_inverse'])}"
        notes = [obj["type"].lower(), *(name for name in ("hidden", "invisible") if obj[name])]
        notes += ["the scene's camera"] * (obj["id"] == camera)
        if obj["instance_of"] is not None:
            notes.append(f"instance of {_value(obj['instance_of'])}")
        yield f"{indent}{_value(obj['name'])} ({', '.join(notes)})"
        yield from (f"{indent}| {line}" for line in _details(obj))


def _parent_inverse(node: dict[str, Any]) -> str:
    place = node["bone"] or node["vertices"]
    notes = [node["relation"] + f" {_value(place)}" * bool(place)]
    notes += [f"slow {_value(node['slow'])}"] * bool(node["slow"])
    return ", ".join([*notes, "identity" if node["matrix"] == _IDENTITY else "offset"])


def _details(obj: dict[str, Any]) -> Iterator[str]:
    for controller in obj["controllers"]:
        values = dict(controller)
        kind = values.pop("kind")
        if kind == "bricks":
            yield from _bricks(controller)
        elif kind == "component":
            yield _with(f"component {_value(controller['name'])}", controller["args"])
        elif kind == "blender":
            yield from _set_up_in_blender(values, obj["evaluation"])
        else:
            yield _with(kind, values)
    for each in obj["evaluation"]:
        yield from _evaluation(each)
    properties = [
        _pairs({key: value}) + " (timer)" * (key in obj["timers"])
        for key, value in obj["properties"].items()
    ]
    if properties:
        yield f"properties: {', '.join(properties)}"


def _set_up_in_blender(values: dict[str, Any], evaluation: list[dict[str, Any]]) -> Iterator[str]:
    """The lines of a `blender` controller, of which our kernels may have taken over a part."""
    skins = [each["by"] for each in evaluation if each["kind"] == SKIN]
    solvers = {each["by"] for each in evaluation if each["kind"] != SKIN}
    if skins:
        values.pop("deforms", None)
    if solvers == {"kernels"} and "constraints" in values:
        yield f"constraints: {_items(values.pop('constraints'))}"
    if values:
        yield _with("evaluated by Blender", values)


def _evaluation(evaluation: dict[str, Any]) -> Iterator[str]:
    obstacles = evaluation["obstacles"]
    yield f"{VERBS[evaluation['kind']]} by {'Blender' if obstacles else 'the kernels'}"
    yield from (f"  because {each}" for each in obstacles[:_MOST_ITEMS])
    if more := _more(len(obstacles)):
        yield f" {more}"
    for chain in evaluation.get("ik_chains", ()):
        yield f"  IK chain: {describe_chain(IkChain(**chain))}"
    if later := evaluation.get("later_modifiers"):
        yield f"  then Blender applies the modifiers {_items(later)}"


def _bricks(logic: dict[str, Any]) -> Iterator[str]:
    """The bricks' lines. A link is shown at its start, or its end if the start is elsewhere."""
    yield _with("bricks", {"states": logic["states"]})
    ends: dict[tuple[str, str, str], list[str]] = {}
    for link in logic["links"]:
        start, end = link["from"], link["to"]
        own, arrow, other = (start, "->", end) if start["object"] is None else (end, "<-", start)
        owner = f" of {_value(other['object'])}" * (other["object"] is not None)
        key = own["category"], own["name"], arrow
        ends.setdefault(key, []).append(_value(other["name"]) + owner)
    for brick in logic["bricks"]:
        category, name = brick["category"], brick["name"]
        line = _with(f"  {category.lower()} {_value(name)} {brick['kind']}", brick["values"])
        for arrow in ("<-", "->"):
            if others := ends.get((category, name, arrow)):
                line += f" {arrow} {', '.join(others)}"
        yield line


def _script(script: dict[str, Any]) -> str:
    kind, name = script["kind"], _value(script["name"])
    if kind == "text":
        registered = ", registered to run as the file opens" * script["registered"]
        return f"text {name}: {counted(script['lines'], 'line')}{registered}"
    if kind == "driver":
        where = f"{name}[{script['index']}] on {_value(script['owner'])}"
        return f"Python driver of {where}: {json.dumps(script['expression'], ensure_ascii=False)}"
    users = _items(script["objects"])
    if kind == "controller":
        return f"Python controller {name} on {users}"
    place = f", in {_value(script['file'])}, line {script['line']}" * bool(script["file"])
    return f"component {name} on {users}" + (
        f": {script['problem']}" if script["problem"] else place
    )


def _with(title: str, values: dict[str, Any]) -> str:
    return f"{title}: {_pairs(values)}" if values else title


def _pairs(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{key if key.isidentifier() else _value(key)}={_value(value)}"
        for key, value in values.items()
    )


def _value(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(f"{value:.6g}"))
    if isinstance(value, list):
        return f"[{_items(value)}]"
    if isinstance(value, dict):
        return f"{{{_pairs(dict(list(value.items())[:_MOST_ITEMS]))}{_more(len(value))}}}"
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"{_value(value[:_LONGEST_TEXT])}..."
    return json.dumps(value, ensure_ascii=False)


def _items(values: list[Any]) -> str:
    return ", ".join(map(_value, values[:_MOST_ITEMS])) + _more(len(values))


def _more(count: int) -> str:
    return f" and {count - _MOST_ITEMS} more" * (count > _MOST_ITEMS)
