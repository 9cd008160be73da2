"""docs/bge-compatibility.md says what the code does."""

import re
from pathlib import Path

import pytest

import build
import playgraph
from playgraph.runtime.logic.bge.inert import Inert
from playgraph.runtime.logic.bge.unsupported import UNSUPPORTED, unsupported_in

PAGE = (Path(__file__).parents[3] / "docs" / "bge-compatibility.md").read_text("utf-8")


def rows(section):
    body = PAGE.split(f"\n## {section}\n")[1].split("\n## ")[0]
    cells = [line.strip("| ").split(" | ") for line in body.splitlines() if line.startswith("| `")]
    return [
        (owner.strip("`"), re.findall("`(.+?)`", names), *rest) for owner, names, *rest in cells
    ]


def offered(bge):
    """By module or class. A class leaves out what its base has."""
    found = {}
    for module in (bge.logic, bge.render, bge.events, bge.app, bge.constraints):
        names = {*module.__all__, *vars(type(module))} - unsupported_in(module.__name__).keys()
        found[module.__name__] = {
            name for name in names if name[0].isalpha() and not name.isupper()
        }
    kinds = {vars(bge.types)[name] for name in bge.types.__all__}
    for kind in (each for each in kinds if not issubclass(each, Inert)):
        inherited = {
            name for base in kind.__mro__[1:] if base in {*kinds, list} for name in dir(base)
        }
        names = {*dir(kind), *getattr(kind, "__annotations__", ())} - inherited
        names -= unsupported_in(kind.__name__).keys()
        found[kind.__name__] = {name for name in names if name[0] != "_"}
    return {owner: names for owner, names in found.items() if names}


def test_it_lists_all_that_is_offered_and_no_more(play):
    assert {owner: set(names) for owner, names in rows("Offered")} == offered(play()[1])


def test_what_it_lists_as_not_offered_raises_or_warns_by_name(play):
    build.add("Cube")
    game, bge = play()
    scene = bge.logic.getCurrentScene()
    holders = {"KX_Scene": scene, "KX_GameObject": scene.objects["Cube"]}
    listed = rows("Not offered")
    assert {(owner, name) for owner, names, *_ in listed for name in names} == {
        (owner, name)
        for gap in UNSUPPORTED
        for owner in gap.members
        for name in gap.members[owner].split()
    }
    for owner, names, does, why in listed:
        holder = holders.get(owner) or getattr(bge, owner.removeprefix("bge."))
        for name in names:
            words = f"{re.escape(f'{owner}.{name}')}.*{re.escape(why[1:])}"
            if does == "warns":
                with pytest.warns(UserWarning, match=words):
                    getattr(holder, name)(1, 2)
                assert game.report[-1].object == f"{owner}.{name}"
                continue
            with pytest.raises(playgraph.PlaygraphError, match=words):
                getattr(holder, name)
            assert not hasattr(holder, name)
            if owner in holders:
                with pytest.raises(playgraph.PlaygraphError, match=words):
                    setattr(holder, name, 1)


def test_what_it_does_not_list_raises_by_name(play):
    build.add("Cube")
    _, bge = play()
    cube = bge.logic.getCurrentScene().objects["Cube"]
    for holder in (bge, bge.logic, bge.render, bge.types, cube, cube.scene, bge.logic.mouse):
        with pytest.raises(AttributeError, match="unheardOf"):
            _ = holder.unheardOf
    with pytest.raises(AttributeError, match="worldposition"):
        cube.worldposition = 0, 0, 1
