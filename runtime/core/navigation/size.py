"""What decides where an agent can walk."""

from typing import NamedTuple


class AgentSize(NamedTuple):
    radius: float
    height: float
    step: float  # The tallest that it climbs or steps down.
    slope: float  # The steepest that it walks on, in radians.

    def usable(self) -> "AgentSize":
        """With some width, and something above its step for a wall to stop."""
        step = min(self.step, 0.9 * self.height)
        return AgentSize(max(self.radius, 0.01), self.height, step, self.slope)
