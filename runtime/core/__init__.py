"""The engine's data structures and maths. Nothing here imports bpy."""
