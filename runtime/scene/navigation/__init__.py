"""Navigation in a running scene: its solids, its walkable surfaces and its agents."""
