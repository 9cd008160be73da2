"""Physics as a controller of the scene graph. Only `rapier` knows which library solves it."""
