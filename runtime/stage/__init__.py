"""The game's objects on temporary scenes: for Blender to evaluate, and for the user to see."""
