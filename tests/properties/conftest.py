"""Every run tries the same examples. PLAYGRAPH_HUNT=50 tries 50 times as many, and new ones."""

import os

from hypothesis import HealthCheck, settings

HUNT = int(os.environ.get("PLAYGRAPH_HUNT", "0"))
settings.register_profile(
    "playgraph",
    max_examples=100 * (HUNT or 1),
    derandomize=not HUNT,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("playgraph")
