"""Evaluation by Blender's depsgraph, of proxies in scenes that are never shown."""
