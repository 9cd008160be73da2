"""Runs in Blender: a file of three scenes, whose components do whatever a test tells them to."""

SCRIPT = """\
import bge, bpy
shared = bpy.app.driver_namespace.setdefault("test", {})

class Puppet(bge.types.KX_PythonComponent):
    args = {}
    def start(self, args):
        shared["bge"], shared["scene"] = bge, self.object.scene
    def update(self):
        while shared["once"]:
            shared["once"].pop(0)()
        shared["each"]()
    def dispose(self):
        shared["last"]()

class Faulty(bge.types.KX_PythonComponent):
    args = {}
    def start(self, args):
        pass
    def update(self):
        if shared.get("fails"):
            self.object.worldPosition.x = 1 / 0
"""

BUILD = f"""
import bmesh
store = module("runtime.blend.settings").store_component
bpy.data.texts.new("game.py").write({SCRIPT!r})

def add(scene, name, data, location, rotation=(0, 0, 0)):
    obj = bpy.data.objects.new(name, data)
    obj.location, obj.rotation_euler = location, rotation
    scene.collection.objects.link(obj)
    return obj

def block(scene, name, colour, location, size):
    editable, mesh = bmesh.new(), bpy.data.meshes.new(name)
    bmesh.ops.create_cube(editable, size=size)
    editable.to_mesh(mesh)
    mesh.materials.append(bpy.data.materials.new(name))
    mesh.materials[0].diffuse_color = (*colour, 1)
    return add(scene, name, mesh, location)

bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials])
first = window().scene
first.name = "First"
second, hud = bpy.data.scenes.new("Second"), bpy.data.scenes.new("Hud")
for scene in (first, second, hud):
    lens = bpy.data.cameras.new("Eye")
    scene.camera = add(scene, scene.name + " Eye", lens, (0, -12, 0), (1.5707963, 0, 0))
hud.camera.data.type, hud.camera.data.ortho_scale = "ORTHO", 8
add(first, "Side", bpy.data.cameras.new("Side"), (-2, -6, 0), (1.5707963, 0, 0))
store(block(first, "Red", (1, 0, 0), (-2, 0, 0), 1.5), "game.Puppet")
store(block(first, "Grey", (0.3, 0.3, 0.3), (2, 0, 1), 1.5), "game.Faulty")
store(block(second, "Green", (0, 1, 0), (0, 0, 0), 2), "game.Puppet")
# Blender evaluates this one in an evaluation scene, so a tick has its data in hand.
watcher = add(second, "Watcher", None, (0, 0, 3))
watcher.constraints.new("TRACK_TO").target = second.camera
for frame in (1, 900):
    watcher.location.x = frame
    watcher.keyframe_insert("location", frame=frame)
block(hud, "Blue", (0, 0, 1), (-1.2, 0, 0.8), 1)
"""

NAMES = """
shared = bpy.app.driver_namespace.setdefault("test", {})
shared.clear()
shared.update(once=[], each=lambda: None, last=lambda: None)
consent = module("addon.state.consent").consent

def playing():
    return last_play.running

def blocks():
    return sorted(name for name in drawn() if not name.startswith("~"))

def in_tick(source):
    shared["once"].append(lambda: exec(source, globals() | shared))

def each_tick(source):
    shared["each"] = lambda: exec(source, globals() | shared)
"""
