"""What decides where an agent can walk."""

from typing import NamedTuple


class AgentSize(NamedTuple):
    radius: float
    height: float
    step: float  # The tallest that it climbs or steps down.
    slope: float  # The steepest that it walks on, in radians.

    def usable(self) -> "AgentSize":
        """With some width, and something above its step for a wall to stop.

        It is rounded, so that a stored setting and the same number from a script are one size.
        """
        step = min(self.step, 0.9 * self.height)
        sizes = max(self.radius, 0.01), self.height, step, self.slope
        return AgentSize(*(round(float(each), 5) for each in sizes))
