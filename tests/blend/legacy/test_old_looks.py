"""Materials, lamps and worlds of 2.7x games, against the formulas of the old engine's shaders."""

import math
import shutil
import struct
from pathlib import Path

import bpy
import numpy as np
import pytest
from old_files import Pointer, Struct
from old_looks import (
    ALPHA,
    COLOR,
    EMIT,
    FACE_TEXTURE,
    MULTITEXTURE,
    NO_MIST,
    NORMAL,
    SHADELESS,
    TRANSPARENT,
    VERTEX_PAINT,
    Inline,
    Stage,
    block,
    image,
    linear,
    material,
    node,
    slot,
    texture,
    tree,
)

import build
import playgraph
from playgraph.addon.viewport.saved_views import SavedViews
from playgraph.runtime.blend.convert.report import Report
from playgraph.runtime.blend.legacy.blocks import Blocks, Names
from playgraph.runtime.blend.legacy.looks.storing import store_looks
from playgraph.runtime.blend.legacy.reading import read_old_file
from playgraph.runtime.blend.versions import EEVEE_LINKS_LIGHTS
from playgraph.runtime.game import session_of
from playgraph.runtime.scene.copies.play_copies import plain
from playgraph.runtime.session.frame_loop import FrameLoop

POINT, SUN, SPOT, HEMI = range(4)
A, B = (0.8, 0.4, 0.2), (0.2, 0.6, 1.0)  # In sRGB, and exact in bytes.
LA, LB = linear(A), linear(B)
GREY, RED, WHITE, SKY = (0.5, 0.5, 0.5), (1.0, 0.0, 0.0), (1.0, 1.0, 1.0), (0.1, 0.2, 0.3)
HORIZON = dict(zip(("horr", "horg", "horb"), SKY, strict=True))


@pytest.fixture
def stage(scene, tmp_path):
    return Stage(tmp_path)


def assert_shows(picture, wanted, tolerance=0.005):
    """`wanted` has for each square a colour, or one for each half, by a name for the failure."""
    for seen, (name, colors) in zip(picture, wanted.items(), strict=True):
        assert seen == pytest.approx(np.broadcast_to(colors, (2, 3)), abs=tolerance), name


def flat(*slots, color=GREY, mode=0, **fields):
    return material(color, *slots, mode=SHADELESS | mode, **fields)


def test_slots_are_mapped_and_blended(stage):
    both, one, veil = image("Both", A, B), image("One", A), image("Veil", (*B, 0.4))
    mask, half = image("Mask", (0, 0, 0), WHITE), np.array(GREY)
    cases = {
        "image": (flat(slot(both)), [LA, LB]),
        "offset": (flat(slot(both, ofs=(0.5, 0.0, 0.0))), [LB, LA]),
        "size, about the centre": (flat(slot(both, size=(-1.0, 1.0, 1.0))), [LB, LA]),
        "generated": (flat(slot(both, texco=1)), [LA, LB]),
        "object": (flat(slot(both, texco=32, ofs=(0.25, 0.0, 0.0))), [LB, LB]),
        "a UV map that is gone": (flat(slot(both, uvname="Gone")), [LA, LB]),
        "factor": (flat(slot(one, colfac=0.25)), 0.25 * LA + 0.75 * half),
        "multiply": (flat(slot(one), slot(both, blendtype=1)), [LA * LA, LA * LB]),
        "add": (flat(slot(one, blendtype=2, colfac=0.5)), half + LA / 2),
        "screen": (flat(slot(one, blendtype=8)), 1 - (1 - LA) * half),
        "its alpha": (flat(slot(veil)), 0.4 * LB + 0.6 * half),
        "its alpha unused": (flat(slot(veil, imaflag=0)), LB),
        "negative": (flat(slot(one, imaflag=0, texflag=4)), linear(1 - np.array(A))),
        "intensity": (flat(slot(one, texflag=1, r=1.0)), (RED + half) / 2),
        "stencil": (flat(slot(mask, 0, texflag=3), slot(one)), [half, LA]),
        "switched off": (flat(slot(one), septex=1), half),
    }
    for old, _ in cases.values():
        stage.square(old)
    second = stage.square(flat(slot(both, uvname="Second"))).data.uv_layers.new(name="Second")
    second.data.foreach_set("uv", [0.75] * 16)
    assert not stage.import_().lines()
    wanted = {name: colors for name, (_, colors) in cases.items()}
    assert_shows(stage.picture(), wanted | {"second UV map": LB})
    tidy = {each.type for each in bpy.data.materials["Old"].node_tree.nodes}
    assert tidy == {"TEX_COORD", "TEX_IMAGE", "MIX", "GROUP", "OUTPUT_MATERIAL"}


def test_alpha_and_the_colours_of_vertices_and_objects(stage):
    cut, sky = image("Cut", (*A, 0.4), (*A, 0.6)), np.array(SKY)
    over = [0.4 * LA + 0.6 * sky, 0.6 * LA + 0.4 * sky]
    see_through = {"mode": TRANSPARENT, "alpha": 0.0}
    blended = stage.square(flat(slot(cut, COLOR | ALPHA), **see_through))
    clipped = stage.square(flat(slot(cut, COLOR | ALPHA), blend=4, flag=0, **see_through))
    stage.square(flat(blend=1))
    stage.square(flat(alpha=0.2))
    stage.square(flat(color=RED), flat(flag=256))
    stage.square(flat(shade_flag=2), color=(1, 0.5, 0, 0.5))
    stage.square(flat(), color=(1, 0, 0, 0.5))
    painted = stage.square(flat(mode=VERTEX_PAINT)).data
    layer = painted.color_attributes.new("Col", "BYTE_COLOR", "CORNER")
    layer.data.foreach_set("color_srgb", [*B, 1] * 8)
    stage.square(flat(mode=VERTEX_PAINT))
    assert not stage.import_(**HORIZON).lines()
    wanted = {
        "blend": over, "clip": [sky, LA], "add": sky + 0.5, "alpha with no transparency": GREY,
        "one invisible material": [RED, sky], "object colour": (sky + np.array((0.5, 0.25, 0))) / 2,
        "object colour unused": GREY, "vertex colours": LB, "no vertex colours": WHITE,
    }  # fmt: skip
    assert_shows(stage.picture(256), wanted)
    drawn = [each.active_material for each in (blended, clipped)]
    settings = [(each.surface_render_method, each.use_backface_culling) for each in drawn]
    assert settings == [("BLENDED", True), ("DITHERED", False)]


def test_light_ambient_and_emission(stage):
    tilt, color = math.radians(60), np.array((0.8, 0.4, 0.2))
    stage.lamp(SUN, rotation=(0, tilt, 0), energy=0.8, b=0.5)
    stage.lamp(SUN, energy=0.1, mode=16 | 4)  # Negative, and only for its own layer.
    lamps = 0.8 * math.cos(tilt) * np.array((1, 1, 0.5)) - 0.1
    plain = tuple(color.tolist())
    stage.square(material(plain, ref=0.5))
    stage.square(material(plain, emit=0.25))
    stage.square(material(plain, slot(image("Glow", (0, 0, 0), WHITE), EMIT, imaflag=0)))
    stage.square(material(plain, amb=0.5))
    stage.square(material(plain), layers=2)
    leaning = image("Normals", (0.8, 128 / 255, 0.9))
    stage.square(material(plain, slot(leaning, NORMAL, imaflag=2048, normapspace=3)))
    bumped = 0.8 * np.dot((0.6, 0.8), (math.sin(tilt), math.cos(tilt))) * np.array((1, 1, 0.5))
    lines = stage.import_(ambr=0.2, mode=16, ao_env_energy=0.4, **HORIZON).lines()
    assert [each.problem for each in lines] == ["it lights other layers too"] * (
        not EEVEE_LINKS_LIGHTS
    )
    wanted = {
        "intensity": 0.5 * color * lamps,
        "emit": color * (lamps + 0.25),
        "emit map": [color * lamps, color * (lamps + 1)],
        "ambient and environment": color * (lamps + 0.2) + (0.1, 0, 0),
        "another layer": color * (lamps + 0.1),
        "normal map": color * (bumped - 0.08),
    }
    assert_shows(stage.picture(512), wanted, 0.015)
    assert stage.scene.view_settings.view_transform == "Standard"


def cosine(x):
    return 3 / np.hypot(x, 3)


@pytest.mark.parametrize(
    ("kind", "fields", "old"),
    [
        (HEMI, {"rotation": (0, 2.0, 0)}, lambda x, d: 0.5 + 0.5 * math.cos(2.0) + 0 * x),
        (POINT, {"falloff_type": 2}, lambda x, d: cosine(x) * 25 / (25 + d * d)),
        (POINT, {"falloff_type": 1}, lambda x, d: cosine(x) * 25 / (25 + d)),
        (POINT, {"falloff_type": 0, "mode": 64, "dist": 8.0}, lambda x, d: cosine(x) * (1 - d / 8)),
        (SPOT, {"falloff_type": 4, "att1": 1.0}, lambda x, d: cosine(x) ** 2 * 25 / (25 + d)),
    ],
)
def test_lamps_are_about_as_bright(stage, kind, fields, old):
    lamp = stage.lamp(kind, **fields)
    for _ in range(3):
        stage.square(material())
    stage.import_()
    if kind == SPOT:
        lamp.data.spot_size, lamp.data.spot_blend = 2.6, 0.0
    x = np.arange(6) / 2 - 0.25
    assert stage.picture(256)[..., 0].ravel() == pytest.approx(old(x, np.hypot(x, 3)), rel=0.15)


def test_a_highlight_is_about_as_bright_and_wide(stage):
    stage.lamp(SUN)
    shiny = {"spec": 0.5, "specr": 1.0, "har": 50}
    for angle in (0.0, 0.15):
        stage.square(material((0.0, 0.0, 0.0), **shiny), rotation_euler=(angle, 0, 0))
    stage.import_()
    wanted = [0.5 * math.cos(angle) ** 50 / (0.1 + math.cos(angle)) for angle in (0.0, 0.15)]
    assert stage.picture(64)[:, 0, 0] == pytest.approx(wanted, rel=0.15)


def test_a_lamp_may_give_only_shadow(stage):
    stage.lamp(SUN, energy=0.9)
    stage.lamp(SUN, rotation=(math.pi / 4, 0, 0), energy=0.5, mode=32 | 1 << 13)
    stage.square(material())
    stage.square(material())
    build.add("Roof", build.cube_mesh(), location=(0, -3, 3), scale=(0.5, 0.5, 0.5))
    assert not stage.import_().lines()
    assert_shows(stage.picture(1024), {"shadow": 0.9 - 0.5 * math.sqrt(0.5), "lit": 0.9}, 0.02)


def test_a_cube_map_is_reflected(stage):
    tiles = bpy.data.images.new("Cube", 3, 2)
    tiles.pixels = [number for tile in range(6) for number in (tile / 5, 0, 0, 1)]
    tiles.pack()
    mirror = slot(block("IM", "Cube"), 8, imaflag=0, texco=2, mirrfac=1.0)
    mirror.fields["tex"].target.fields["type"] = 10
    eighth = math.pi / 4
    for turn in ((0, 0, 0), (0, eighth, 0), (0, -eighth, 0), (eighth, 0, 0), (-eighth, 0, 0)):
        stage.square(material(WHITE, mirror, mirr=1.0), rotation_euler=turn)
    assert not stage.import_().lines()
    assert stage.picture()[:, 0, 0] == pytest.approx(
        linear(np.array((1, 5, 3, 4, 2)) / 5), abs=0.01
    )


def test_mist_and_sky_belong_to_the_scene_that_is_drawn(stage):
    stage.square(flat(color=RED))
    stage.square(flat(color=RED, mode=NO_MIST))
    stage.square(flat(flag=256))
    mist = {"mode": 1, "miststa": 5.0, "mistdist": 10.0, "misi": 0.2}
    stage.import_(skytype=3, zenb=1.0, **mist, **HORIZON)
    share = 0.2 + 0.8 * 0.5**2
    wanted = {"mist": np.array(RED) * (1 - share) + np.array(SKY) * share, "no mist": RED}
    assert_shows(stage.picture(), wanted | {"straight down, a real sky's zenith": (0, 0, 1)}, 0.02)
    stage.scene.world = bpy.data.worlds.new("Clear")
    assert stage.picture()[0, 0] == pytest.approx(RED)


def test_without_colour_management_sums_are_in_srgb(stage):
    stage.square(flat())
    stage.square(flat(slot(image("One", A), colfac=0.5)))
    stage.square(material(GREY))
    stage.lamp(SUN, energy=0.6)
    stage.import_(device="None")
    picture = stage.picture(64)
    assert_shows(picture[:2], {"colour": linear(GREY), "mix": linear(np.add(A, 0.5) / 2)})
    assert picture[2, 0, 0] ** (1 / 2.2) == pytest.approx(0.3, abs=0.06)


def test_multitexture_and_face_textures(stage):
    one, other = image("One", A), image("Other", B)
    faces = [{"tpage": Pointer(one)}, {"tpage": Pointer(other)}]
    stage.square(material(GREY, slot(one)))
    stage.square(flat(slot(one, blendtype=1)))
    split = stage.square(flat(color=WHITE, mode=FACE_TEXTURE), faces=faces)
    stage.square(flat(), faces=faces)
    stage.square(faces=faces)
    stage.lamp(SUN, energy=1 / 0.85, mode=1 << 12)
    stage.import_(MULTITEXTURE)
    picture = stage.picture(16)
    wanted = {
        "mix hides the lighting": LA, "multiply": linear(np.array(A) / 2),
        "face textures": [LA, LB], "face textures unused": linear(GREY),
    }  # fmt: skip
    assert_shows(picture[:4], wanted)
    assert picture[4] == pytest.approx(np.array([LA, LB]) / 0.85, abs=0.02), "no material"
    assert len(split.data.materials) == 2


def test_until_2_60_each_face_had_its_own_switches(stage):
    one = Pointer(image("One", A))
    faces = [
        {"tpage": one, "mode": 4 | 512, "transp": 0},
        {"tpage": one, "mode": 1024, "transp": 0},
    ]
    square = stage.square(material(RED), faces=faces)
    stage.square(faces=faces)
    stage.import_(0, version=249, **HORIZON)
    wanted = {"unlit, and invisible": [linear((0.8, 0, 0)), SKY], "no material": [LA, SKY]}
    assert_shows(stage.picture(), wanted)
    assert [each.use_backface_culling for each in square.data.materials] == [False, True]


def test_material_nodes(stage):
    def of_nodes(color, alpha=1.0, **fields):
        stage.square(material(use_nodes=1, nodetree=tree(node(1, [color, alpha])), **fields))

    def lit(old, *inputs):
        return node(100, inputs, [WHITE, 1.0], id=Pointer(old), custom1=3)

    geometry = node(108, outputs=[0.0] * 9, storage=Pointer(Struct("NodeGeometry", uvname="")))
    both = Pointer(texture(image("Both", A, B)))
    picture = node(106, [(geometry, 4)], [0.0, WHITE], id=both)
    of_nodes((picture, 1))
    mapping = Pointer(Struct("TexMapping", loc=(1.0, 0.0, 0.0), size=(1.0, 1.0, 1.0)))
    moved = node(109, [(geometry, 4)], storage=mapping)
    of_nodes((node(106, [(moved, 0)], [0.0, WHITE], id=both), 1))
    of_nodes((lit(material(RED, ref=0.5), (picture, 1)), 0))
    of_nodes((node(103, [0.25, (lit(material(RED)), 0), (0.0, 1.0, 0.0)]), 0))
    stops = Inline(Struct("CBData", pos=at, r=at, b=1.0 - at, a=1.0) for at in (0.0, 1.0))
    product = node(115, [(node(7), 0), 0.5], custom1=2)
    ramp = node(104, [(product, 0)], storage=Pointer(Struct("ColorBand", tot=2, data=stops)))
    of_nodes((node(2, [0.5], id=tree(node(8, [(ramp, 0)]))), 0))
    of_nodes((node(1000, idname="ShaderNodeObjectData"), 0))
    bpy.context.scene.objects[-1].color = *SKY, 1
    half = node(102, outputs=[0.5]), 0
    of_nodes((lit(material(RED, ref=1.0), WHITE, half, *[0.0] * 5), 0))
    of_nodes((node(122, [0.5 + 1 / 3, 1.0, 1.0, 1.0, (lit(material(RED)), 0)]), 0))
    bulb = Pointer(block("LA", "Sun", type=SUN, r=1.0, g=0.5, energy=0.5))
    tilted = Pointer(block("OB", "Sun", data=bulb, obmat=(0.0,) * 9 + (0.6, 0.8) + (0.0,) * 5))
    sun = node(186, outputs=[0.0] * 5, id=tilted)
    facing = node(116, [(geometry, 5), (sun, 1)], [0.0, 0.0], custom1=3)
    of_nodes((node(103, [(facing, 1), (0.0, 0.0, 0.0), (sun, 0)]), 0))
    of_nodes(RED, (node(186), 0), mode=TRANSPARENT)
    stage.lamp(SUN, energy=0.8)
    (line,) = stage.import_().lines()
    assert line.problem == 'its node "Node 186" is left out'
    wanted = {
        "texture": [LA, LB], "mapping": [LB, LA], "material": [0.4 * LA, 0.4 * LB],
        "mix": (0.6, 0.25, 0), "a group with maths and a ramp": (0.25, 0, 0.75),
        "a node that was renumbered": SKY, "later inputs": (0.4, 0, 0),
        "a lit colour's hue": (0, 0.8, 0), "a lamp's data": (0.4, 0.2, 0), "unknown": 0,
    }  # fmt: skip
    assert_shows(stage.picture(256), wanted)


def test_scripts_and_actions_keep_the_old_units(stage):
    lamp, square = stage.lamp(POINT, falloff_type=2, energy=2.0), stage.square(flat())
    build.key(lamp.data, "energy", {1: 2.0, 11: 4.0})
    build.key(square.active_material, "diffuse_color", {1: (*GREY, 1), 11: (*RED, 1)})
    names = [each.animation_data.action.name for each in (lamp.data, square.active_material)]
    stage.import_()
    with playgraph.Game(stage.scene, kernels="numpy", scripts="run") as game:
        game.step()
        objects = session_of(game).runner().api.modules["bge.logic"].getCurrentScene().objects
        light, own = objects["Lamp"], game.objects["Lamp"]
        assert (light.energy, light.distance) == (2.0, 25.0)
        light.playAction(names[0], 1, 11)
        objects["Square"].playAction(names[1], 1, 11)
        game.step(60)
        assert light.energy == pytest.approx(4.0)
        path = 'active_material.node_tree.nodes["Color"].outputs[0].default_value'
        assert game.objects["Square"].value(path)[:3] == pytest.approx(RED)
        light.energy, light.distance = 0.5, 4.0
        assert (light.energy, light.distance) == (0.5, 4.0)
        watts, radius = own.value("data.energy"), own.value("data.shadow_soft_size")
        assert watts / (4 * math.pi**2 * (9 + radius**2)) == pytest.approx(0.5 * 4 / (4 + 9))
    assert square.active_material.node_tree.nodes["Color"].outputs[0].is_linked


def test_scripts_move_a_texture_from_where_its_slot_has_it(stage):
    both = image("Both", A, B)
    squares = [stage.square(flat(slot(both, ofs=(at, 0.0, 0.0)))) for at in (0.25, 0.0, 0.0)]
    stage.import_()
    with playgraph.Game(stage.scene, kernels="numpy", scripts="run") as game:
        objects = session_of(game).runner().api.modules["bge.logic"].getCurrentScene().objects
        moved, sized, turned = (objects[e.name].meshes[0].materials[0].textures[0] for e in squares)
        moved.uvOffset.x += 0.25
        sized.uvSize, turned.uvRotation = (-1, 1, 1), math.pi
        assert (moved.uvOffset[:], sized.uvOffset[:]) == (
            (0.5, 0, 0),
            (0, 0, 0),
        ) and not game.report
        materials = session_of(game).main.runtime.edits.materials
        assert_shows(stage.picture()[1:], dict.fromkeys(("size", "rotation"), (LA, LB)))
        for square in squares:
            square.active_material = plain(materials.shown_for(square.active_material))
        assert_shows(stage.picture(), dict.fromkeys(("offset", "size", "rotation"), (LB, LA)))


def test_a_text_has_its_objects_colour_and_the_size_of_an_em(stage, tmp_path):
    text = build.add("Text", bpy.data.curves.new("Text", "FONT"))
    font = next(Path(bpy.utils.system_resource("DATAFILES"), "fonts").glob("Inter*"))
    text.data.font = bpy.data.fonts.load(shutil.copy(font, str(tmp_path / "a.ttf")))
    head = struct.pack(">18xH18xh2xh", 1000, -300, 1200)
    (tmp_path / "a.ttf").write_bytes(struct.pack(">4xH6x4s4xI4x", 1, b"head", 28) + head)
    text.data.extrude = 1.0
    lost = build.add("Lost", bpy.data.curves.new("Lost", "FONT"))
    lost.data.font = bpy.data.fonts.load(shutil.copy(font, str(tmp_path / "lost.ttf")))
    (tmp_path / "lost.ttf").unlink()
    stage.place(text, 4, None)
    stage.place(lost, 4, None)
    stage.import_()
    assert lost.data.font.filepath == "<builtin>"
    assert (text.data.size, text.data.extrude) == (1.5, 0.0)
    nodes = text.active_material.node_tree.nodes
    assert nodes["Object Info"].outputs["Color"].links[0].to_socket.name == "Tint"


@pytest.mark.parametrize(
    ("size", "framing", "wanted"),
    [((640, 480), 0, (640, 360)), ((640, 480), 1, (640, 480)), ((1000, 360), 0, (640, 360))],
)
def test_the_picture_has_the_games_size_and_shows_textures(stage, size, framing, wanted):
    stage.import_(size=size, framing=framing)
    render = stage.scene.render
    assert (render.resolution_x, render.resolution_y) == wanted
    assert stage.scene.playgraph.viewport.shading == "RENDERED"


def test_files_are_found_and_survive_saving(stage, tmp_path):
    (tmp_path / "Textures").mkdir()
    used, unused = image("Used", A), image("Unused", B)
    bpy.data.images["Used"].save_render(str(tmp_path / "Textures" / "wall.png"))
    (tmp_path / "beep.wav").write_bytes(b"RIFF")
    bpy.data.sounds.load(str(tmp_path / "beep.wav")).pack()
    (tmp_path / "beep.wav").unlink()
    paths = "//textures\\WALL.png", "C:\\Games\\Textures\\Wall.PNG", "//gone.png"
    for index, path in enumerate(paths):
        made = bpy.data.images.new(f"File {index}", 1, 1)
        made.source, made.filepath = "FILE", path
        stage.square(flat(slot(block("IM", made.name))))
    stage.square(flat(slot(used), slot(unused), septex=2))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "new.blend"), relative_remap=False)
    assert [line.problem for line in stage.import_().lines()] == ["its file //gone.png is missing"]
    for _ in range(2):
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.revert_mainfile()
    images = bpy.data.images
    assert all(each.packed_file for each in (images["Used"], images["Unused"], *bpy.data.sounds))
    assert len(bpy.data.sounds) == 1
    assert {images[f"File {index}"].filepath for index in (0, 1)} == {"//Textures/wall.png"}


def test_linked_data_is_converted_in_memory_as_often_as_undo_asks(stage, tmp_path):
    faces = [{"tpage": Pointer(image(name, color))} for name, color in (("A", A), ("B", B))]
    stage.square(flat(color=WHITE, mode=FACE_TEXTURE), faces=faces)
    stage.square(flat(slot(image("Both", A, B))))
    old = read_old_file(stage.write(), is_library=True)
    for each in bpy.data.images:
        each.use_fake_user = True
    build.save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (offered, wanted):
        wanted.objects = offered.objects
    stage.scene = bpy.context.scene
    for obj in wanted.objects:
        stage.scene.collection.objects.link(obj)
    for _ in range(2):
        made = (*bpy.data.materials, *bpy.data.node_groups)
        bpy.data.batch_remove([each for each in made if not each.library])
        store_looks(old, Blocks(Names(), bpy.data.libraries[0]), Report())
        assert_shows(stage.picture(), {"face textures": [LA, LB], "slot": [LA, LB]})
    assert len(bpy.data.objects["Square"].material_slots) == 2


def test_the_views_shading_is_put_back(scene):
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    space = next(area.spaces[0] for area in areas if area.type == "VIEW_3D")
    shading = space.shading
    shading.type, shading.use_scene_world_render = "WIREFRAME", False
    views = SavedViews([space])
    views.shade(space, "RENDERED")
    assert (shading.type, shading.use_scene_world_render) == ("RENDERED", True)
    views.restore()
    assert (shading.type, shading.use_scene_world_render) == ("WIREFRAME", False)


def test_the_members_of_a_group_are_shown_in_their_own_colours(stage):
    member = stage.square(flat(shade_flag=2), color=(1, 0, 0, 1))
    stage.import_()
    stage.scene.collection.objects.unlink(member)
    (kit := build.collection("Kit")).objects.link(member)
    build.instance("Instance", kit)
    with playgraph.Game(stage.scene, kernels="numpy") as game:
        loop = FrameLoop(session_of(game), lambda: None, True)
        for colour in ((1, 1, 1, 1), (0, 0, 1, 1)):
            game.objects["Instance"].set_value("color", colour)
            loop.present({})
            shown = [each for each in loop.display.scene.objects if each.type == "MESH"]
            assert {each.color[:] for each in shown if each.data.polygons} == {(1, 0, 0, 1)}
