"""Billboards, halos and bitmap text are drawn as the old engines' rasterizers drew them."""

import struct

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, drawn_meshes, drawn_vertices, presented, user_data
from playgraph.runtime.blend import settings
from playgraph.runtime.session.bake.baker import Baker
from playgraph.runtime.session.bake.scene import remove_new_blocks


def material(**values):
    settings.ensure_registered()
    made = bpy.data.materials.new("Faces")
    if made.node_tree is None:
        made.use_nodes = True
    for name, value in values.items():
        setattr(made.playgraph, name, value)
    return made


def cards(*materials):
    """A triangle on the three axes for each material. They share their vertices."""
    mesh = bpy.data.meshes.new("Cards")
    points = [*np.eye(3).tolist(), (0, 0, 0)][: 2 + len(materials)]
    mesh.from_pydata(points, [], [(0, 1, 2), (0, 1, 3)][: len(materials)])
    for index, each in enumerate(materials):
        mesh.materials.append(each)
        mesh.polygons[index].material_index = index
    return mesh


def faces(game, is_screenshot=False):
    """The corners of each face that is drawn, in the world."""

    def read(each):
        data = each.object.data
        return [
            [each.matrix_world @ data.vertices[v].co for v in f.vertices] for f in data.polygons
        ]

    scene = Baker(game._session, game._session.main).finish() if is_screenshot else presented(game)
    found = [face for mesh in drawn_meshes(scene, read) for face in mesh]
    return sorted(np.round(found, 3).tolist())


@pytest.mark.parametrize(
    ("engine", "orientation", "axes"),
    [
        # The object lies with its Z axis along the world's X, and the camera is at (0, -3, 4).
        ("BGE", "BILLBOARD", [(0, -1, 0), (-2, 0, 0), (0, 0, 3)]),
        ("BGE", "HALO", [(0, -0.6, 0.8), (-2, 0, 0), (0, 2.4, 1.8)]),
        ("UPBGE_02", "BILLBOARD", [(0, -0.6, 0.8), (0, -1.6, -1.2), (3, 0, 0)]),
    ],
)
def test_only_the_drawing_of_those_faces_turns(scene, engine, orientation, axes):
    turning, pose = material(orientation=orientation), {"rotation_euler": (0, np.pi / 2, 0)}
    build.add("Whole", cards(turning), scale=(1, -2, 3), hide_viewport=True, **pose)
    build.add("Mixed", cards(turning, material()), scale=(1, -2, 3), **pose)
    scene.camera, scene.playgraph.engine = build.camera(location=(9, 9, 9)), engine
    before = user_data()
    with playgraph.Game(scene) as game:
        spawn, mixed = game.spawn("Whole"), game.objects["Mixed"]
        faces(game)
        game.objects["Camera"].location = (0, -3, 4)
        plain = [[0, 0, -1], [0, -2, 0], [0, 0, 0]]
        assert_close(faces(game), sorted([plain, *[list(map(list, axes))] * 2]))
        blocks = set(bpy.data.user_map())
        assert_close(faces(game, is_screenshot=True), faces(game))
        remove_new_blocks(blocks)
        assert spawn.matrix_world == mixed.matrix_world
        assert game._runtime.display.counts.real == 2  # With the camera.
        assert game.ray_cast((5, -0.1, -0.1), (-1, 0, 0)).position.x == pytest.approx(2.55)
        mixed.replace_mesh(build.cube_mesh().name), spawn.destroy()
        assert len(faces(game)) == 6
    assert {k: v for k, v in user_data().items() if k in before} == before


def test_a_halo_is_parallel_to_an_orthographic_view_in_upbge(scene):
    build.add("Halo", cards(material(orientation="HALO")), location=(5, 0, 0))
    scene.camera = build.camera(location=(0, -9, 0), rotation_euler=(np.pi / 2, 0, 0))
    scene.camera.data.type, scene.playgraph.engine = "ORTHO", "UPBGE_02"
    with playgraph.Game(scene) as game:
        assert_close(faces(game), [[(5, -1, 0), (6, 0, 0), (5, 0, 1)]])


def font_image(name="Font", alpha=True):
    """32 by 34 pixels, of which two rows are its table. "@" and "A" are 8 by 16, and "i" 4 by 8."""
    glyphs = [
        (64, 0, 0, 0, 16, 8, 16, 8), (32, 0, 16, 0, 0, 0, 0, 4),
        (65, 8, 0, 0, 16, 8, 16, 8), (105, 16, 16, 2, 8, 4, 8, 6),
    ]  # fmt: skip
    table = struct.pack(">4s4H", b"BFNT", 0, len(glyphs), 32, 32)
    table += b"".join(struct.pack(">HhhbbBBBx", *each) for each in glyphs)
    pixels = np.ones((34 * 32, 4), np.float32)
    pixels[: len(table), :3] = np.frombuffer(table, np.uint8)[:, None] / 255
    image = bpy.data.images.new(name, 32, 34, alpha=alpha)
    image.pixels.foreach_set(pixels.reshape(34, 32, 4)[::-1].ravel())
    return image


def test_bitmap_text_follows_its_property(scene):
    font, mesh = material(is_text=True), bpy.data.meshes.new("Letter")
    font.node_tree.nodes.new("ShaderNodeTexImage").image = font_image()
    mesh.from_pydata([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [], [(0, 1, 2, 3)])
    mesh.uv_layers.new().uv.foreach_set("vector", (0, 0.5, 0.25, 0.5, 0.25, 1, 0, 1))
    mesh.materials.append(font)
    build.add("Label", mesh)["Text"] = "A i\nA"

    def letters(each):
        data = each.object.data
        pixels = [(32 * each.uv.x, 34 * each.uv.y) for each in data.uv_layers[0].data]
        points = [data.vertices[loop.vertex_index].co.xy for loop in data.loops]
        return np.column_stack((points, pixels))[::2].reshape(-1, 8)

    with playgraph.Game(scene) as game:
        (drawn,) = drawn_meshes(presented(game), letters)
        # The bottom left and the top right corner of each: where it is, and its pixel.
        assert_close(drawn[0], (-1, -1, 8, 16, 1, 1, 16, 32))
        assert_close(drawn[2], (2.5, -1, 16, 8, 3.5, 0, 20, 16))
        assert_close(drawn[3], (-1, -3.4, 8, 16, 1, -1.4, 16, 32))
        spawn = game.spawn("Label")
        game.objects["Label"]["Text"], spawn["Text"] = 12, 0.5
        assert sorted(map(len, drawn_meshes(presented(game), letters))) == [2, len("0.500000")]
        spawn.destroy()
        del game.objects["Label"]["Text"]
        assert not drawn_vertices(presented(game))
    assert len(mesh.polygons) == 1 and list(bpy.data.meshes) == [mesh]


@pytest.mark.parametrize(("engine", "looks"), [("BGE", "TEXTURED"), ("PLAYGRAPH", "WIRE")])
def test_an_old_games_invisible_object_is_no_wire_once_logic_shows_it(scene, engine, looks):
    settings.ensure_registered()
    letter = build.cube("Letter", display_type="WIRE", show_wire=True)
    letter.playgraph.invisible, scene.playgraph.engine = True, engine
    with playgraph.Game(scene) as game:
        game.objects["Letter"].visible = True
        drawn = drawn_meshes(presented(game), lambda e: (e.parent.display_type, e.object.show_wire))
    assert drawn == [(looks, looks == "WIRE")] and letter.show_wire
