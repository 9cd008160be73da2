"""`--screenshot` of an old game shows what its window does."""

import bpy
import numpy as np
import pytest
from old_files import actuator, chain, save_old
from old_looks import SHADELESS, Stage, material

import build
from playgraph.runtime.apps.cli import main
from playgraph.runtime.blend.settings import store_component

ADD_OVERLAY = """
import bge

class Start(bge.types.KX_PythonComponent):
    def start(self, args):
        bge.logic.addScene("Overlay")
"""


def screenshot(file, columns):
    """The middle of each of that many columns, from 0 to 255."""
    picture = file.with_suffix(".png")
    options = "--scripts", "run", "--kernels", "numpy", "--ticks", "3", "--screenshot", str(picture)
    assert main(["run", str(file), *options]) == 0
    image = bpy.data.images.load(str(picture))
    width, height = image.size
    row = np.reshape(image.pixels, (height, width, 4))[height // 2]
    return 255 * row[width // columns // 2 :: width // columns, :3]


def aim(scene, width):
    data = bpy.data.cameras.new("Camera")
    data.type, data.ortho_scale = "ORTHO", width
    scene.camera = build.add(
        "Camera", data, into=scene.collection, location=((width - 1) / 2, 0, 9)
    )
    scene.render.resolution_x, scene.render.resolution_y = 16 * width, 16


def test_an_overlay_scene_and_one_sided_faces(scene, tmp_path):
    def flat(*color, **fields):
        return material(color, mode=SHADELESS, **fields)

    stage = Stage(tmp_path)
    for turn in (0, 0, 0, np.pi):
        stage.square(flat(1.0, 0.0, 0.0), rotation_euler=(turn, 0, 0))
    member = stage.square(
        flat(1.0, 1.0, 1.0, shade_flag=2), color=(1, 0, 1, 1), display_type="WIRE"
    )
    cover, glow = stage.square(flat(0.0, 1.0, 0.0)), stage.square(flat(0.0, 1.0, 0.0, blend=1))
    for turn in (np.pi, 0, np.pi, np.pi):  # Back to back.
        stage.square(flat(1.0, 1.0, 1.0), rotation_euler=(turn, 0, 0)).location.x = 5
    stage.import_(horb=1.0)
    assert member.display_type == "TEXTURED"
    scene.collection.objects.unlink(member)
    (kit := build.collection("Kit")).objects.link(member)
    build.instance("Keeps its members' colours", kit)
    member.hide_render = True  # As an invisible object has, which a script then shows.
    overlay = bpy.data.scenes.new("Overlay")
    overlay.world = scene.world
    for x, obj in enumerate((cover, glow), 1):
        scene.collection.objects.unlink(obj)
        overlay.collection.objects.link(obj)
        obj.location.x = x
    aim(scene, 6)
    aim(overlay, 6)
    scene.render.engine = "CYCLES"
    bpy.data.texts.new("start.py").write(ADD_OVERLAY)
    store_component(scene.camera, "start.Start")
    build.save(file := tmp_path / "game.blend")
    wanted = (255, 0, 0), (0, 255, 0), (255, 255, 0), (0, 0, 255), (255, 0, 255), (255, 255, 255)
    assert screenshot(file, 6) == pytest.approx(np.array(wanted), abs=12)


@pytest.mark.parametrize("shading", ["MATERIAL", "SOLID"])
def test_upbge_kept_material_preview_and_otherwise_rendered(scene, tmp_path, shading):
    cube = build.cube("Cube")
    build.add("Off", bpy.data.lights.new("Off", "SUN")).data.energy = 0
    aim(scene, 1)
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        if area.type == "VIEW_3D":
            area.spaces[0].shading.type = shading
    file = save_old(tmp_path / "old.blend", {cube: chain(actuator(0, "Still"))})
    is_lit = screenshot(file, 1).mean() > 100
    stored = bpy.context.scene.playgraph.viewport.shading
    assert (stored, is_lit) == (
        ("MATERIAL", True) if shading == "MATERIAL" else ("RENDERED", False)
    )
