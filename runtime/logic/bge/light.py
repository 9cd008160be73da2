"""A game object that is a light."""

import math
from typing import Any

from .game_object import KX_GameObject
from .values import Value, choice, live_vector, scaled, switch


class KX_LightObject(KX_GameObject):
    __slots__ = ()

    SPOT, SUN, NORMAL, HEMI = range(4)

    # Blender turns the hemi lights of old files into suns, so their number is free for area lights.
    type = choice("data.type", ("SPOT", "SUN", "POINT", "AREA"))
    energy = Value("data.energy")  # In Blender's units: watts, but for a sun.
    spotsize = scaled("data.spot_size", math.degrees(1.0))
    spotblend = Value("data.spot_blend")
    useShadow = switch("data.use_shadow")
    color = live_vector("data.color")  # Of its light, with no alpha.

    @property
    def distance(self) -> Any:
        """Its range, which counts once it has been set here or in Blender."""
        return self._obj.value("data.cutoff_distance")

    @distance.setter
    def distance(self, distance: float) -> None:
        self._obj.set_value("data.cutoff_distance", distance)
        self._obj.set_value("data.use_custom_distance", True)
