"""The old engine's lamps in Blender's units. Import and `bge` both convert with this."""

import math
from typing import NamedTuple

# Custom properties of an imported light: its `Falloff`, and its watts for one old unit of energy.
FALLOFF, WATTS = "bge_falloff", "bge_watts"
_WATTS_AT_ONE_METRE = 4 * math.pi**2  # Make a white wall as bright as an old energy of 1 did.


class Falloff(NamedTuple):
    """How an old lamp faded. Blender's fade as 1 / (d² + radius²), which is fitted to this."""

    linear: float = 0.0  # With `square`, for lengths in units of the lamp's distance.
    square: float = 0.0
    inverse_square: float = 0.0  # The Inverse Square type divides by the distance only once.
    fades_out: float = 0.0  # 1 if it reaches zero at its distance.
    reach: float = 1.0  # How far away the things are that it lights. The fit is exact there.
    widest: float = 2.0  # Its largest radius, in reaches. A wide light's shadows are blurred.
    gain: float = 1.0

    def at(self, length: float, distance: float) -> float:
        share = length / distance
        square = self.square * share**2 + self.inverse_square * length * share
        faded = max(1.0 - self.fades_out * share, 0.0)
        return faded / (1.0 + self.linear * share) / (1.0 + square)

    def fitted(self, distance: float) -> tuple[float, float]:
        """The watts for one unit of energy, and the radius, of the lamp with that distance."""
        reach = min(self.reach, distance / 2) if self.fades_out else self.reach
        near, far = 0.75 * reach, 1.5 * reach
        bright, dim = self.at(near, distance), self.at(far, distance)
        squared = (dim * far**2 - bright * near**2) / max(bright - dim, 1e-9)
        radius = min(math.sqrt(max(squared, 0.0)), self.widest * reach)
        watts = _WATTS_AT_ONE_METRE * self.at(reach, distance) * (reach**2 + radius**2)
        return self.gain * watts, radius
