"""What the instancers and the real objects of a display share."""

from typing import Any, NamedTuple

from ...blend.convert.temporary_ids import TemporaryIds
from ..copies.play_materials import PlayMaterials
from .draw_settings import DrawSettingsCache
from .interpolation import Interpolator


class DisplayContext(NamedTuple):
    scene: Any
    temp_ids: TemporaryIds
    settings: DrawSettingsCache
    interpolator: Interpolator
    newly_linked: list[Any]
    play_materials: PlayMaterials

    def link(self, obj: Any, scene: Any = None) -> None:
        obj.hide_select = True  # Selecting it would push an undo step.
        (scene or self.scene).collection.objects.link(obj)
        if scene in (None, self.scene):
            self.newly_linked.append(obj)
