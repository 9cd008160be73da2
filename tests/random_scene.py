"""Seeded hierarchies that mix every parent type, rotation mode and kind of scale."""

import random

import bpy
from mathutils import Euler, Matrix

import build

MODES = ("QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
INTERPOLATIONS = (
    "CONSTANT", "LINEAR", "BEZIER", "SINE", "QUAD", "CUBIC", "QUART", "QUINT", "EXPO", "CIRC",
    "BACK", "BOUNCE", "ELASTIC",
)  # fmt: skip


class RandomScene:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def vector(self, size, count=3):
        return [self.random.uniform(-size, size) for _ in range(count)]

    def scale(self):
        return [self.random.uniform(0.6, 1.5) * self.random.choice((1, 1, -1)) for _ in range(3)]

    def fill(self, count, into=None, collections=()):
        kinds = [self.empty, self.mesh, self.mesh, self.rig, self.curve, self.lattice]
        made = []
        for number in range(count):
            name = f"{into.name if into else 'Object'} {number}"
            if collections and self.random.random() < 0.2:
                obj = build.instance(name, self.random.choice(collections), into=into)
            else:
                obj = self.random.choice(kinds)(name, into, made)
            if made and self.random.random() < 0.85:
                self.hang(obj, self.random.choice(made))
            self.place(obj)
            made.append(obj)
        return made

    def empty(self, name, into, made):
        return build.add(name, into=into)

    def mesh(self, name, into, made):
        obj = build.add(name, build.sphere_mesh(1), into=into)
        rigs = [each for each in made if each.type == "ARMATURE"]
        choice = self.random.randrange(6)
        if choice == 0:
            build.shape_key(obj, lambda _: self.vector(0.3), {1: 0.0, 9: 1.0})
        elif choice == 1 and rigs:
            build.skin(obj, self.random.choice(rigs), "Fore")
        elif choice == 2:
            obj.modifiers.new("Subdivision", "SUBSURF").levels = 1
        elif choice == 3:
            obj.modifiers.new("Wave", "WAVE").height = 0.3
        return obj

    def rig(self, name, into, made):
        bones = {
            "Upper": (self.vector(1), self.vector(1), None),
            "Fore": (self.vector(1), self.vector(1), "Upper"),
        }
        obj = build.armature(name, bones, into)
        for bone in obj.pose.bones:
            bone.bone.use_relative_parent = self.random.random() < 0.4
            build.key(bone, "rotation_quaternion", {1: self.vector(1, 4), 9: self.vector(1, 4)})
            bone.scale = [abs(factor) for factor in self.scale()]
        return obj

    def curve(self, name, into, made):
        kind = self.random.choice(("BEZIER", "POLY", "NURBS"))
        points = [self.vector(3) for _ in range(5)]
        obj = build.path(name, points, kind, self.random.random() < 0.5, into=into)
        spline = obj.data.splines[0]
        for point in (*spline.points, *spline.bezier_points):
            point.radius, point.tilt = self.random.uniform(0.6, 1.4), self.random.uniform(-1, 1)
        obj.data.use_path_follow = self.random.random() < 0.7
        obj.data.use_path_clamp = self.random.random() < 0.5
        obj.data.eval_time = self.random.uniform(0, 100)
        if self.random.random() < 0.6:
            build.key(obj.data, "eval_time", {1: -10.0, 11: 120.0})
        return obj

    def lattice(self, name, into, made):
        obj = build.add(name, bpy.data.lattices.new(name), into=into)
        for point in obj.data.points:
            point.co_deform = [x + self.random.uniform(-0.1, 0.1) for x in point.co]
        return obj

    def hang(self, obj, parent):
        obj.parent = parent
        choice = self.random.randrange(4)
        if parent.type == "ARMATURE" and choice:
            build.on_bone(obj, self.random.choice(("Upper", "Fore")))
            if hasattr(obj, "parent_bone_head_tail_factor"):
                obj.parent_bone_head_tail_factor = self.random.random()
        elif parent.type in ("MESH", "LATTICE", "CURVE") and choice in (1, 2):
            build.on_vertices(obj, *self.random.sample(range(5), 1 if choice == 1 else 3))
        elif parent.type in ("ARMATURE", "LATTICE") and choice in (0, 3):
            obj.parent_type = parent.type
            # Blender deforms by a lattice parent before or after it places the child, by chance.
            # A lattice at rest gives one answer; test_a_lattice_parent_deforms has the other kind.
            for point in parent.data.points if parent.type == "LATTICE" else ():
                point.co_deform = point.co
        elif parent.type == "CURVE":
            obj.track_axis, obj.up_axis = self.random.choice((("POS_X", "Z"), ("NEG_Z", "Y")))
        inverse = Matrix.LocRotScale(self.vector(2), Euler(self.vector(3)), self.scale())
        obj.matrix_parent_inverse = inverse @ Matrix.Shear("XY", 4, self.vector(0.3, 2))

    def place(self, obj):
        obj.rotation_mode = self.random.choice(MODES)
        values = {
            "location": lambda: self.vector(4),
            "rotation_euler": lambda: self.vector(4),
            "rotation_quaternion": lambda: self.vector(1, 4),
            "rotation_axis_angle": lambda: self.vector(3, 4),
            "scale": self.scale,
            "delta_location": lambda: self.vector(1),
            "delta_rotation_euler": lambda: self.vector(2),
            "delta_rotation_quaternion": lambda: self.vector(1, 4),
            "delta_scale": self.scale,
        }
        for name, value in values.items():
            if not name.startswith("delta") or self.random.random() < 0.4:
                setattr(obj, name, value())
            if self.random.random() < 0.15:
                start = list(getattr(obj, name))
                keys = {
                    at: [x + self.random.uniform(-0.3, 0.3) for x in start] for at in (2, 6, 10)
                }
                build.key(obj, name, keys, self.random.choice(INTERPOLATIONS))
