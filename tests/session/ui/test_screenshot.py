"""`playgraph run --screenshot` shows the UI, in its own colours."""

import bpy
import numpy as np

import build
from playgraph.runtime.apps.cli import main
from playgraph.runtime.apps.cli.images import load_pixels
from playgraph.runtime.blend import settings

SCRIPT = """
import playgraph

class Hud(playgraph.Component):
    def start(self, args):
        ui = self.game.ui
        ui.theme.design_size, ui.theme.control_color = (240, 160), "#102030"
        ui.bar("Bar", 0.5, size=(200, 10), color="#ff8000")
        ui.image("Quarters", "Quarters", anchor="bottom_right", size=(40, 40))
        ui.label("Latin", "H", anchor="left", offset=(0, -20), color="#ff00ff")
        ui.label("Han", "三\\0", anchor="center", color="#ffff00")
        ui.button("Hidden", anchor="center", visible=False)
"""


def test_the_screenshot(project):
    scene = bpy.context.scene
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 240, 160
    scene.cycles.samples, scene.render.dither_intensity = 1, 0
    scene.world, scene.view_settings.exposure = bpy.data.worlds.new("Sky"), 1
    build.camera()
    image = bpy.data.images.new("Quarters", 2, 2, alpha=True)
    image.pixels = [0, 0, 1, 1, 1, 1, 1, 0, 0, 1, 0, 1, 1, 1, 1, 0.5]
    image.pack()
    image.use_fake_user = True
    project.text("hud.py", SCRIPT)
    settings.ensure_registered()
    settings.store_component(build.add("Host"), "hud.Hud")
    file, shots = project.save(), []
    for ticks in "0", "1":
        path = str(project.folder / f"{ticks}.png")
        options = ["--scripts", "run", "--kernels", "numpy", "--ticks", ticks, "--screenshot", path]
        assert main(["run", file, *options]) == 0
        shots.append(np.rint(load_pixels(path)[1][::-1, :, :3] * 255))
    bare, shot = shots
    assert np.array_equal(shot[:18], bare[:18])
    assert np.array_equal(shot[135, 215], bare[135, 215])
    assert shot[25, 70].tolist() == [255, 128, 0]
    assert shot[[105, 135], 185].tolist() == [[0, 255, 0], [0, 0, 255]]
    assert shot[25, 170].tolist() == [16, 32, 48]
    assert 187 < shot[105, 215, 0] < 220
    rows, columns = np.nonzero((abs(shot - (255, 0, 255)) < 30).all(2))
    assert (columns.min(), columns.max(), rows.max()) == (22, 34, 67)
    is_yellow = (shot[..., 1] - shot[..., 2] > 100)[60:96, 108]
    assert np.count_nonzero(np.diff(is_yellow)) == 6  # Three strokes, and no missing glyph's box.
