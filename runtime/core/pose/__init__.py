"""Skeletons, their poses, and the skins that they deform."""
