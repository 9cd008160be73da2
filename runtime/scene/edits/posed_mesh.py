"""A mesh with one mix of its shape keys in its vertices."""

from typing import Any

from ..copies.play_copies import PlayCopy, PlayIds
from ..entities.value_writer import Sample


class PosedMesh(PlayCopy):
    def __init__(self, ids: PlayIds, original: Any, block: Any, mix: Sample) -> None:
        super().__init__(ids, original, block)
        self.mix = mix  # The values of the original's keys, which is what a bake records.
