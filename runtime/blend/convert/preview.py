"""Reading objects' definitions with no game. Unlike conversion, it makes no data-block."""

from typing import Any

from ...core.kernels.transforms import NONE
from .animation import AnimationReader
from .dependencies import Dependencies
from .object_def import ObjectDefs


class _KeyReader(AnimationReader):
    """Finds what is animated and how, without reading the keyframes. Python drivers count."""

    def __init__(self) -> None:
        self.skips_python = False

    def _row_of(self, *_: Any) -> int:
        return NONE


def preview_definitions(scene: Any) -> ObjectDefs:
    """A reader of definitions that can be described, but not played."""
    return ObjectDefs(Dependencies(scene), _KeyReader())
