"""Small scenes, built in code."""

import bpy
import bmesh
from mathutils import Matrix

from playgraph.runtime.blend import settings
from playgraph.runtime.blend.versions import action_curves


def add(name, data=None, parent=None, into=None, **values):
    obj = bpy.data.objects.new(name, data)
    (into or bpy.context.scene.collection).objects.link(obj)
    obj.parent = parent
    for key, value in values.items():
        setattr(obj, key, value)
    return obj


def _mesh(name, operator, **options):
    editable, mesh = bmesh.new(), bpy.data.meshes.new(name)
    operator(editable, **options)
    editable.to_mesh(mesh)
    editable.free()
    return mesh


def cube_mesh():
    return _mesh("Cube", bmesh.ops.create_cube, size=2)


def sphere_mesh(subdivisions=3):
    return _mesh("Sphere", bmesh.ops.create_icosphere, subdivisions=subdivisions, radius=1)


def monkey_mesh():
    return _mesh("Monkey", bmesh.ops.create_monkey)


def grid_mesh(side=4):
    return _mesh("Grid", bmesh.ops.create_grid, x_segments=side, y_segments=side, size=1)


def cube(name, parent=None, **values):
    return add(name, cube_mesh(), parent, **values)


def camera(name="Camera", **values):
    bpy.context.scene.camera = add(name, bpy.data.cameras.new(name), **values)
    return bpy.context.scene.camera


def collection(name, linked=False):
    made = bpy.data.collections.new(name)
    if linked:
        bpy.context.scene.collection.children.link(made)
    return made


def instance(name, of, parent=None, **values):
    return add(name, None, parent, instance_type="COLLECTION", instance_collection=of, **values)


def armature(name, bones=None, into=None, **values):
    """`bones` maps a name to its head, tail and parent's name."""
    bones = bones or {
        "Upper": ((0, 0, 0), (0, 0, 1), None),
        "Fore": ((0.5, 0, 1), (0.5, 0, 2), "Upper"),
    }
    obj = add(name, bpy.data.armatures.new(name), **values)
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, (head, tail, parent) in bones.items():
        bone = obj.data.edit_bones.new(bone_name)
        bone.head, bone.tail = head, tail
        bone.parent = obj.data.edit_bones[parent] if parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    obj.select_set(False)
    if into:
        into.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
    return obj


def waving_rig(name="Rig", **values):
    rig = armature(name, **values)
    key(rig.pose.bones["Upper"], "rotation_quaternion", {1: (1, 0, 0, 0), 11: (0.7, 0.7, 0, 0)})
    key(rig.pose.bones["Fore"], "location", {1: (0, 0, 0), 11: (3, 1, 0)})
    return rig


def on_bone(obj, bone):
    obj.parent_type, obj.parent_bone = "BONE", bone
    return obj


def on_vertices(obj, *vertices):
    obj.parent_type = "VERTEX" if len(vertices) == 1 else "VERTEX_3"
    obj.parent_vertices = (*vertices, 0, 0)[:3]
    return obj


def skin(obj, rig, bone):
    obj.vertex_groups.new(name=bone).add(range(len(obj.data.vertices)), 1.0, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    return obj


def shape_key(obj, move, keys):
    """A shape key that moves each vertex by `move(position)`."""
    obj.shape_key_add(name="Basis")
    block = obj.shape_key_add(name="Key")
    for point in block.data:
        point.co += type(point.co)(move(point.co))
    key(block, "value", keys)
    return block


def path(name, points, kind="BEZIER", cyclic=False, **values):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions, data.use_path = "3D", True
    spline = data.splines.new(kind)
    controls = spline.bezier_points if kind == "BEZIER" else spline.points
    controls.add(len(points) - 1)
    for control, point in zip(controls, points, strict=True):
        control.co = point if kind == "BEZIER" else (*point, 1)
        if kind == "BEZIER":
            control.handle_left_type = control.handle_right_type = "AUTO"
    spline.use_cyclic_u = cyclic
    return add(name, data, **values)


def curves_of(block):
    data = block.animation_data
    return action_curves(data.action, data)


def key(holder, name, keys, interpolation="LINEAR"):
    """Key a property, given as an attribute's name or as `["name"]`, at each frame of `keys`."""
    for frame, value in keys.items():
        if name.startswith("["):
            holder[name[2:-2]] = value
        else:
            setattr(holder, name, value)
        holder.keyframe_insert(name, frame=frame)
    for curve in curves_of(holder.id_data):
        if curve.data_path.endswith(name):
            for point in curve.keyframe_points:
                point.interpolation = interpolation
            curve.update()


def drive(holder, name, index, expression, **variables):
    """Each variable is a data-block and a path in it."""
    driver = holder.driver_add(name, index).driver
    for variable_name, (block, data_path) in variables.items():
        variable = driver.variables.new()
        variable.name = variable_name
        variable.targets[0].id_type = block.id_type
        variable.targets[0].id, variable.targets[0].data_path = block, data_path
    driver.expression = expression


def constrain(holder, kind, **values):
    constraint = holder.constraints.new(kind)
    for name, value in values.items():
        setattr(constraint, name, value)
    return constraint


def left_to_blender(holder):
    """Give an object or a bone a constraint that does nothing, but that only Blender knows."""
    constrain(holder, "MAINTAIN_VOLUME", influence=0)
    return holder


def push_down(block, start=1, **values):
    """Turn the active action into an NLA strip."""
    data = block.animation_data
    strip = data.nla_tracks.new().strips.new("Strip", start, data.action)
    for name, value in values.items():
        setattr(strip, name, value)
    data.action = None
    return strip


def slow(obj, offset):
    settings.ensure_registered()
    obj.playgraph.slow_offset = offset
    return obj


def translation(*vector):
    return Matrix.Translation(vector)


def save(file, **options):
    bpy.ops.wm.save_as_mainfile(filepath=str(file), copy=True, **options)
    return file
