"""How large the workloads are. Only tests use other sizes: the targets are set for these."""

from typing import NamedTuple


class Sizes(NamedTuple):
    few: int = 100
    objects: int = 10_000
    many: int = 100_000
    bare_nodes: int = 1_000_000
    ray_batch: int = 100_000
    rays_after_moving: int = 1000
    drift_ticks: int = 10_000
    churn_ticks: int = 100_000
    components: int = 1000
    boxes: int = 1000
    characters: int = 200
    many_characters: int = 1000
    file_characters: int = 50
    constrained: int = 300
    early_spawn: int = 10
    late_spawn: int = 300
    crowd_ticks: int = 8  # In one timed call: as many as the display reuses a cull for.
    polygons: int = 5000
    paths: int = 50
    agents: int = 500
    walls: int = 100  # In the smaller level.
    agent_ticks: int = 60  # In one timed call.
    rounds: int = 9
    slow_rounds: int = 3  # For work of which one call takes seconds.
    turn_seconds: float = 0.03  # Short enough that a burst of noise hits every contender.
