"""A light."""

import math
from typing import Any

from .game_object import KX_GameObject
from .values import Choice, Scaled, Switch, Value


class KX_LightObject(KX_GameObject):
    __slots__ = ()

    SPOT, SUN, NORMAL, HEMI = range(4)

    # Blender turns the hemi lights of old files into suns, so their number is free for area lights.
    type = Choice("data.type", ("SPOT", "SUN", "POINT", "AREA"))
    energy = Value("data.energy")  # In Blender's units: watts, but for a sun.
    spotsize = Scaled("data.spot_size", math.degrees(1.0))
    spotblend = Value("data.spot_blend")
    useShadow = Switch("data.use_shadow")

    @property
    def color(self) -> Any:
        """Of its light, with no alpha."""
        return self._live_value("data.color")

    @color.setter
    def color(self, color: Any) -> None:
        self._set_live_value("data.color", color)

    @property
    def distance(self) -> Any:
        """Beyond which it gives no light, once that has been set here or in Blender."""
        return self._obj.value("data.cutoff_distance")

    @distance.setter
    def distance(self, distance: float) -> None:
        self._obj.set_value("data.cutoff_distance", distance)
        self._obj.set_value("data.use_custom_distance", True)
