"""`playgraph bench`."""

import json
import time
from argparse import Namespace
from typing import Any

import bpy

from ..bench import BACK_ENDS, WORKS, machine
from ..bench.rows import Row
from ..bench.run import Run
from ..bench.sizes import Sizes
from .bench_table import table
from .console import UsageError, say

SIZES = Sizes()


def bench(arguments: Namespace) -> None:
    if bpy.data.filepath:
        raise UsageError(
            f"bench makes its own scenes and would discard {bpy.data.filepath}: open no file"
        )
    works = [work for work in WORKS if work in (arguments.only or WORKS)]
    versions, hardware, started = machine.versions(), machine.hardware(), time.monotonic()
    if not arguments.json:
        say(", ".join(f"{name} {version}" for name, version in versions.items() if version))
        say("{processor}, {cores} cores, {system}. Times are medians.".format(**hardware))

    def note(detail: str = "") -> None:
        minutes, seconds = divmod(round(time.monotonic() - started), 60)
        place = f"[{works.index(work) + 1}/{len(works)}, {minutes}:{seconds:02}] {work}"
        say(f"{place}: {detail}" if detail else place, error=True)

    run = Run([arguments.kernels] if arguments.kernels else BACK_ENDS, SIZES, note)
    found: dict[str, list[Row]] = {}
    for work in works:
        note()
        found[work] = run.rows(work)
        for line in () if arguments.json else table(found[work]):
            say(line)
    if arguments.json:
        rows = [_as_json(work, row) for work in works for row in found[work]]
        document = {"versions": versions, "hardware": hardware, "rows": rows}
        for line in json.dumps(document, indent=1).splitlines():
            say(line)
    else:
        verdicts = [row.met for work in works for row in found[work]]
        skipped = sum(bool(row.skipped) for work in works for row in found[work])
        say("")
        say(f"Targets: {verdicts.count(True)} met, {verdicts.count(False)} missed.")
        if skipped:
            say(f"Rows skipped: {skipped}.")


def _as_json(work: str, row: Row) -> dict[str, Any]:
    return {
        "work": work,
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
