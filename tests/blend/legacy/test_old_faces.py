"""An old material's face orientation and Text option, and where an old text is drawn."""

import struct

import bpy
import numpy as np
import pytest
from old_files import Pointer
from old_looks import ALPHA, COLOR, SHADELESS, TRANSPARENT, Stage, block, material, slot

import build
from playgraph.runtime.blend.settings.faces import read_faces


def test_billboards_halos_and_a_font_with_no_alpha(scene, tmp_path):
    stage, font = Stage(tmp_path), bpy.data.images.new("Font", 32, 4)
    table = struct.pack(">4s4H", b"BFNT", 0, 2, 32, 2) + bytes((0, 64, *[1] * 10, 0, 65, *[1] * 10))
    grey = np.frombuffer(table.ljust(128, b"\0"), np.uint8).reshape(4, 32)[::-1] / 255
    font.pixels = np.repeat(grey, 4).tolist()
    olds = [material() for _ in range(3)]
    for each, orientation in zip(olds, (512, 1024, 2048), strict=True):
        each.fields["game"].fields["face_orientation"] = orientation
    letters = slot(block("IM", "Font"), COLOR | ALPHA)
    olds.append(
        material((1.0,) * 3, letters, mode=SHADELESS | TRANSPARENT, flag=64, blend=2, alpha=0.0)
    )
    squares = [stage.square(each) for each in olds]
    (line,) = stage.import_().lines()
    assert "Shadow faces" in line.problem
    assert [tuple(read_faces(each.active_material)) for each in squares] == [
        ("HALO", False), ("BILLBOARD", False), ("NORMAL", False), ("NORMAL", True),
    ]  # fmt: skip
    image = squares[3].active_material.node_tree.nodes.active
    assert not image.outputs["Alpha"].is_linked
    assert image.id_data.nodes["Separate Color"].outputs[2].links[0].to_node.outputs[0].is_linked


def test_until_2_60_they_were_switches_of_each_face(scene, tmp_path):
    stage = Stage(tmp_path)
    faces = [{"tpage": Pointer(None), "mode": mode, "transp": 0} for mode in (4096, 16384)]
    square = stage.square(faces=faces)
    stage.import_(version=249)
    found = {tuple(read_faces(each)) for each in square.data.materials}
    assert found == {("BILLBOARD", False), ("NORMAL", True)}


def test_the_built_in_font_takes_the_room_that_the_games_did(scene, tmp_path):
    stage, text = Stage(tmp_path), build.add("Text", bpy.data.curves.new("Text", "FONT"))
    text.data.body, text.data.align_x = "The quick brown fox jumps over the lazy dog", "CENTER"
    text.data.text_boxes[0].x, text.data.offset_y = 5, 2
    stage.place(text, 4, None)
    stage.import_()
    scene.view_layers[0].update()
    points = np.array([each.co.xy for each in text.to_mesh().vertices])
    # As `blf` draws it in DejaVu Sans, in ems.
    assert points.min(axis=0) == pytest.approx((0, 2 - 0.21), abs=0.05)
    assert points.max(axis=0) == pytest.approx((22.45, 2 + 0.76), rel=0.02)
