"""The systems of a running scene. Each keeps one aspect of every entity up to date."""
