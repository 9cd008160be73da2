"""How the engines differ for meshes."""

from .row import Row


class MeshRows:
    """Each row is `Row(Playgraph, Blender 2.7x, UPBGE 0.2, UPBGE 0.3 and later)`."""

    # Whether a mesh's vertices are split by material, UV, normal and colour.
    splits_vertices = Row(False, True, True, True)
    # Whether materials, arrays of triangles and of quads, and layers are in the order of their use.
    orders_by_first_use = Row(False, True, False, False)
    # A face with more corners than this is its triangles. 0 is no limit.
    most_polygon_corners = Row(0, 4, 3, 4)
    # Whether a billboard is upright along its own Z axis, and is parallel to an orthographic view.
    # If not, it is along the world's, faces the camera's position, and is mirrored by its scale.
    billboards_have_own_axis = Row(True, False, True, True)
    # Whether a material's Text option makes bitmap text of its faces.
    has_bitmap_text = Row(True, True, False, False)
