"""A game object that is a light."""

import math
from typing import Any

from ...blend.convert.lamp_falloff import FALLOFF, WATTS, Falloff
from ...core.checks import checked_number
from ...scene.objects import entity_of
from .game_object import KX_GameObject
from .values import Value, choice, live_vector, scaled, switch

_WATTS_PATH = f'data["{WATTS}"]'
_OLD_DISTANCES = 0.01, 5000.0


class KX_LightObject(KX_GameObject):
    __slots__ = ()

    SPOT, SUN, NORMAL, HEMI = range(4)

    # Import turns the hemi lights of old files into suns, so their number is free for area lights.
    type = choice("data.type", ("SPOT", "SUN", "POINT", "AREA"))
    spotsize = scaled("data.spot_size", math.degrees(1.0))
    spotblend = Value("data.spot_blend")
    useShadow = switch("data.use_shadow")
    color = live_vector("data.color")  # Of its light, with no alpha.

    @property
    def energy(self) -> Any:
        """In the old units if it was imported from before 2.8, and otherwise in Blender's."""
        energy = self._obj.value("data.energy")
        # Rounded, so that a script that fades it by steps finds what it wrote.
        return float(f"{energy / watts:.6g}") if (watts := self._watts()) else energy

    @energy.setter
    def energy(self, energy: float) -> None:
        energy = checked_number(self._obj.name, "energy", energy)
        watts = self._watts()
        self._obj.set_value("data.energy", max(energy, 0.0) * watts if watts else energy)

    @property
    def distance(self) -> Any:
        """An old lamp's distance. Another's range, which counts once it has been set."""
        return self._obj.value("data.cutoff_distance")

    @distance.setter
    def distance(self, distance: float) -> None:
        obj, distance = self._obj, checked_number(self._obj.name, "distance", distance)
        if not self._watts():
            obj.set_value("data.use_custom_distance", True)
        elif falloff := self._light().get(FALLOFF):
            distance, energy = min(max(distance, _OLD_DISTANCES[0]), _OLD_DISTANCES[1]), self.energy
            watts, radius = Falloff(*falloff).fitted(distance)
            obj.set_value(_WATTS_PATH, watts)
            obj.set_value("data.energy", energy * watts)
            obj.set_value("data.shadow_soft_size", radius)
        obj.set_value("data.cutoff_distance", distance)

    def _light(self) -> Any:
        return entity_of(self._obj).definition.object.data

    def _watts(self) -> Any:
        """The watts for one old unit of energy. None unless it is an old lamp."""
        return self._obj.value(_WATTS_PATH) if WATTS in self._light() else None
