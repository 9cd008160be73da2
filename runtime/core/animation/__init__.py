"""Keyframe animation: curves, clips, the timeline and animation players."""
