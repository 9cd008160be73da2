"""Names for baked objects. Blender reads meaning into two kinds of name."""

from collections import Counter, defaultdict
from typing import Any

import bpy

from ...blend.convert.report import Report
from ...core.arrays import Bools
from ...scene.display.materials import Materials, materials_of
from ...scene.display.randomness import name_with_same_random
from .plain_copies import SUFFIX
from .samples import Track

_LONGEST_STEM = 44  # In bytes. Up to Blender 4.5 a name has 63, and our endings need the rest.


class Names:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._families: dict[tuple[int, str], list[tuple[str, Any, Bools]]] = defaultdict(list)

    def add(self, track: Track, original: Any, copy: Any, shown: Bools, known: Materials) -> None:
        name = track.original.name
        if original.type == "META":
            stem, _, number = name.rpartition(".")
            family = stem if stem and number.isdigit() else name
            self._families[id(track.group), family].append((name, copy, shown))
        elif track.group is track.segment.group and known.reads(materials_of(copy)).random:
            # Object Info's Random is a hash of the name.
            names = (name_with_same_random(name, f"{_stem(name)}{n:x} ") for n in range(256))
            copy.name = next((each for each in names if each not in bpy.data.objects), name)
        else:
            copy.name = _stem(name)

    def finish(self) -> None:
        """Name the metaballs: those that differ only in their number share the first's surface."""
        counts: Counter[str] = Counter()
        for (_, family), balls in self._families.items():
            balls.sort(key=lambda ball: ball[0])
            while (stem := f"{_stem(family)} {counts[family] + 1}") in bpy.data.objects:
                counts[family] += 1
            for number, (_, copy, _) in enumerate(balls):
                copy.name = f"{stem}.{number:03}" if number else stem
            if any((shown & ~balls[0][2]).any() for _, _, shown in balls):
                problem = "while this first metaball is hidden, so is the rest of its family"
                self._report.add(balls[0][0], problem, "Hide or destroy one of the others")
        self._families.clear()


def _stem(name: str) -> str:
    return name.encode()[:_LONGEST_STEM].decode(errors="ignore") + SUFFIX
