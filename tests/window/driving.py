"""What the window tests share: names to use inside Blender, and the usual moves."""

import os
import re
from pathlib import Path

from real_blender import EXTENSION_MODULE

NAMES = f"""
import importlib
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler

def module(name):
    return importlib.import_module("{EXTENSION_MODULE}." + name)

last_play = module("addon.state.playing").last_play

def window():
    return bpy.context.window_manager.windows[0]

def area(kind="VIEW_3D"):
    return next(each for each in window().screen.areas if each.type == kind)

def region(kind="WINDOW"):
    return next(each for each in area().regions if each.type == kind)

def in_3d_view():
    return bpy.context.temp_override(window=window(), area=area(), region=region())

def live():
    return bpy.context.window_manager.playgraph_live

def game():
    return last_play.running.game

def drawn():
    # By the name of its mesh, where Blender has each object of the window's scene.
    return {{
        (each.object.data if each.is_instance else each.object).name.split(".")[0]:
            each.matrix_world.translation.copy()
        for each in window().view_layer.depsgraph.object_instances
        if each.object.type == "MESH"
        and any(each.matrix_world.to_scale())
        and (each.parent or each.object).original.visible_get(viewport=area().spaces[0])
    }}

def pixel_of(point):
    x, y = location_3d_to_region_2d(region(), region().data, point)
    return region().x + x, window().height - region().y - y

def eye():
    return region().data.view_matrix.inverted().translation

def file_state():
    kinds = [each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION"]
    scene, layer = window().scene, window().view_layer
    spaces = (space for each in window().screen.areas for space in each.spaces)
    world = scene.rigidbody_world
    return {{
        "names": {{kind: getattr(bpy.data, kind).keys() for kind in kinds}},
        "objects": [
            [obj.name, obj.mode, obj.select_get(), [list(row) for row in obj.matrix_world]]
            for obj in scene.objects
        ],
        "active": layer.objects.active and layer.objects.active.name,
        "shape keys": [block.value for key in bpy.data.shape_keys for block in key.key_blocks],
        "scene": [scene.name, layer.name, scene.frame_current],
        "unsaved": bpy.data.is_dirty,
        "rigid bodies": world and [
            world.collection.objects.keys(), world.point_cache.is_outdated, world.point_cache.info
        ],
        "views": [
            [
                space.camera and space.camera.name, view.view_perspective, view.view_distance,
                view.view_camera_zoom, *view.view_camera_offset, *view.view_location,
                *view.view_rotation, space.show_gizmo, space.overlay.show_floor,
            ]
            for space in spaces if space.type == "VIEW_3D" for view in [space.region_3d]
        ],
    }}
"""
PLAY = "with in_3d_view(): bpy.ops.playgraph.play()"


def file_state(blender):
    """With the undo history, which Blender only prints."""
    settle(blender)
    start = len(blender.output)
    state = blender.evaluate("bpy.context.window_manager.print_undo_steps(); result = file_state()")
    steps = re.findall(r"^\[(.).*name='(.*)'$", blender.output[start:], re.MULTILINE)
    assert steps
    return state | {"undo": steps}


def settle(blender):
    """Gives Blender the time to take in what was sent, and to redraw."""
    blender.evaluate("for each in window().screen.areas: each.tag_redraw()")
    for _ in range(4):
        blender.evaluate("")


def click(blender, x, y):
    """A button takes a click only once it has seen the pointer arrive."""
    for offset in (2, 0):
        blender.move(x + offset, y)
        settle(blender)
    blender.click(x, y)
    settle(blender)


def panel_pixel(blender, across, down):
    """From the sidebar's top left corner."""
    x, top = blender.evaluate(
        "ui = region('UI'); result = ui.x, window().height - ui.y - ui.height"
    )
    return x + across, top + down


def play(blender, key="p"):
    blender.key(key)
    blender.wait_until("last_play.running and last_play.running.game.tick > 5")


def stop(blender):
    blender.key("Escape")
    blender.wait_until("not last_play.running")


def screenshot(blender, name):
    """To look at: set PLAYGRAPH_SCREENSHOTS to a folder."""
    if folder := os.environ.get("PLAYGRAPH_SCREENSHOTS"):
        settle(blender)
        blender.screenshot(Path(folder) / f"{name}.png")


def open_sidebar(blender):
    blender.key("n")
    blender.wait_until(
        "region('UI').width > 1 and region('UI').active_panel_category != 'UNSUPPORTED'"
    )
    blender.evaluate("region('UI').active_panel_category = 'Playgraph'")
