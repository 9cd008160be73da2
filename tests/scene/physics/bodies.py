"""Bodies for the tests, set up in Blender as a user would."""

import bpy

import build

G = 9.81


def rigid(obj, kind="ACTIVE", **settings):
    """Blender's own rigid body, with no damping unless it is asked for."""
    with bpy.context.temp_override(object=obj, active_object=obj):
        bpy.ops.rigidbody.object_add(type=kind)
    for name, value in ({"linear_damping": 0, "angular_damping": 0} | settings).items():
        setattr(obj.rigid_body, name, value)
    return obj


def ours(obj, kind, **settings):
    for name, value in ({"type": kind, "linear_damping": 0} | settings).items():
        setattr(obj.playgraph.physics, name, value)
    return obj


def block(name, location, half, parent=None, **values):
    return build.cube(name, parent, location=location, scale=half, **values)


def floor(name="Floor"):
    """A plain mesh whose top is at 0."""
    return block(name, (0, 0, -1), (50, 50, 1))


def crate(name, location, half=0.5, **settings):
    return rigid(block(name, location, (half,) * 3), **{"collision_shape": "BOX"} | settings)


def ball(name, location, radius=0.5, **settings):
    obj = build.add(name, build.sphere_mesh(), location=location, scale=(radius,) * 3)
    return rigid(obj, collision_shape="SPHERE", **settings)


def constraint(kind, first, second, location=(0, 0, 0), rotation=(0, 0, 0), **settings):
    empty = build.add("Joint", location=location, rotation_euler=rotation)
    bpy.context.view_layer.objects.active = empty  # Blender 4.2 takes it from there, or crashes.
    with bpy.context.temp_override(object=empty, active_object=empty):
        bpy.ops.rigidbody.constraint_add(type=kind)
    for name, value in {"object1": first, "object2": second, **settings}.items():
        setattr(empty.rigid_body_constraint, name, value)
    return empty


def place(obj):
    return obj.node.world[:3, 3]
