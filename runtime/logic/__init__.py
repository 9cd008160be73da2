"""Game logic as BGE and UPBGE had it: the `bge` API, and logic bricks above it."""
