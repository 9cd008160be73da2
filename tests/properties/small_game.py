"""A game with a little of everything that makes temporary data, and a count of what could leak."""

import gc
import linecache
import sys
import threading
from collections import Counter

import bpy

import build
from playgraph.runtime.blend import settings
from wiring import actuator, as_body, sensor, wire

SCRIPT = """import bge

class Gun(bge.types.KX_PythonComponent):
    def start(self, args):
        bge.logic.globalDict["gun"] = self

    def update(self):
        self.object.scene.addObject("Shot", self.object, 2)
        self.object.rayCast((0, 0, -9))
"""


def fill():
    bpy.data.texts.new("gun.py").write(SCRIPT)
    build.camera(location=(0, 0, 20))
    gun = build.on_bone(build.cube("Gun", build.waving_rig()), "Fore")
    build.left_to_blender(gun)  # So that there are proxies, of its rig too.
    settings.store_component(gun, "gun.Gun")
    shot = as_body(build.cube("Shot", hide_viewport=True), "RIGID_BODY")
    wire(shot, [sensor("ALWAYS"), actuator("MOTION", force=(1, 0, 0))])
    floor = as_body(build.cube("Floor", location=(0, 0, -3)), "STATIC")
    floor.data.materials.append(material := bpy.data.materials.new("Glow"))
    build.key(material, "roughness", {1: 0, 9: 1})
    bpy.context.scene.camera.playgraph.follow.target = gun


def census():
    gc.collect()
    counts = Counter(f"{type(each).__module__}.{type(each).__name__}" for each in gc.get_objects())
    kinds = [each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION"]
    handlers = {name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}
    return counts, {
        "users": {(k, each.name): each.users for k in kinds for each in getattr(bpy.data, k)},
        "handlers": {name: len(each) for name, each in handlers.items() if type(each) is list},
        "imports": [len(each) for each in (sys.modules, sys.meta_path, sys.path, linecache.cache)],
        "threads": threading.active_count(),
        "garbage": len(gc.garbage),
    }
