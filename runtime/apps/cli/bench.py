"""`playgraph bench`."""

import json
import time
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from ...core.kernels import BACK_ENDS
from ..bench import machine
from ..bench.rows import Row
from ..bench.run import Run
from ..bench.sizes import Sizes
from ..bench.templates import Template, character_of
from .arguments import CASES
from .bench_table import table
from .console import UsageError, blender_silenced, say

SIZES = Sizes()


def bench(arguments: Namespace) -> None:
    if bpy.data.filepath:
        raise UsageError(
            f"bench makes its own scenes and would discard {bpy.data.filepath}: open no file"
        )
    cases = [case for case in CASES if case in (arguments.only or CASES)]
    character = arguments.character and partial(_open_character, arguments.character)
    if character:
        if "characters" not in cases:
            raise UsageError("--character has no effect without --only characters")
        character()  # So that a bad file is refused at once.
    versions, hardware, started = machine.versions(), machine.hardware(), time.monotonic()
    if not arguments.json:
        say(", ".join(f"{name} {version}" for name, version in versions.items() if version))
        say("{processor}, {cores} cores, {system}. Times are medians.".format(**hardware))

    def note(detail: str = "") -> None:
        minutes, seconds = divmod(round(time.monotonic() - started), 60)
        place = f"[{cases.index(case) + 1}/{len(cases)}, {minutes}:{seconds:02}] {case}"
        say(f"{place}: {detail}" if detail else place, error=True)

    run = Run([arguments.kernels] if arguments.kernels else BACK_ENDS, SIZES, note, character)
    found: dict[str, list[Row]] = {}
    for case in cases:
        note()
        found[case] = run.rows(case)
        for line in () if arguments.json else table(found[case]):
            say(line)
    if arguments.json:
        rows = [_as_json(case, row) for case in cases for row in found[case]]
        document = {"versions": versions, "hardware": hardware, "rows": rows}
        for line in json.dumps(document, indent=1).splitlines():
            say(line)
    else:
        verdicts = [row.met for case in cases for row in found[case]]
        skipped = sum(bool(row.skipped) for case in cases for row in found[case])
        say("")
        say(f"Targets: {verdicts.count(True)} met, {verdicts.count(False)} missed.")
        if skipped:
            say(f"Rows skipped: {skipped}.")


def _open_character(path: Path) -> Template:
    with blender_silenced():
        return character_of(path)


def _as_json(case: str, row: Row) -> dict[str, Any]:
    return {
        "work": case,
        "title": row.title,
        "case": row.case or None,
        "kernels": row.kernels,
        "unit": row.unit,
        "ours": row.ours,
        "peer": row.peer or None,
        "theirs": row.theirs,
        "ratio": row.ratio,
        "target": row.target.text if row.target else None,
        "limit": row.target.limit if row.target else None,
        "met": row.met,
        "by_size": row.by_size or None,
        "skipped": row.skipped or None,
        "method": row.method,
    }
