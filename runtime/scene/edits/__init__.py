"""What scripts edit for one play: their Blender objects, those objects' data, and meshes."""
