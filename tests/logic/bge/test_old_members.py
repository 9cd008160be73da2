"""Members of `bge`, `bgl`, `blf` and `aud` that old games use, and shaders, which only warn."""

import math
import wave

import bpy
import pytest
from mathutils import Matrix

import build
from playgraph.runtime.blend import settings

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def run(scene, begin, script):
    """`run(source, engine)` runs a module's text in a new game, and gives the game and globals."""

    def run(source, engine="BGE"):
        settings.ensure_registered()
        scene.playgraph.engine = engine
        script("old.py", source)
        game, _, _ = begin()
        runner = game._session.runner()
        with runner.running(game._session.main):
            return game, __import__("old")

    return run


@pytest.mark.parametrize(
    ("engine", "version", "upbge"),
    [("BGE", (2, 79), None), ("UPBGE_02", (2, 79), (0, 2)), ("UPBGE_03", None, (0, 36))],
)
def test_versions_are_the_engines(run, engine, version, upbge):
    app = run("", engine)[1].bge.app
    assert app.version[:2] == (version or bpy.app.version[:2])
    assert (app.upbge_version[:2] if hasattr(app, "upbge_version") else None) == upbge


def test_shaders_filters_videos_and_opengl_warn_once_and_the_script_goes_on(run):
    game, old = run("""
        import blf, bgl
        from bge.texture import *
        from bgl import *
        scene = bge.logic.getCurrentScene()
        for _ in range(2):
            blur = scene.filterManager.addFilter(0, bge.logic.RAS_2DFILTER_CUSTOMFILTER, "")
            blur.setUniform1f("amount", 0.5); blur.enabled = True
            video = Texture(None, materialID(None, "IMscreen"))
            video.source = VideoFFmpeg("intro.avi"); video.source.play(); video.refresh(True)
            glMatrixMode(GL_PROJECTION); bgl.glColor4f(1, 0, 0, 1)
            glBegin(GL_LINES); glVertex2f(0, 0); glEnd()
        view = Buffer(GL_INT, 4); glGetIntegerv(GL_VIEWPORT, view)
        blf.size(0, 10, 144); doubled = blf.dimensions(0, "Score")
        blf.size(0, 20, 72); blf.position(0, 5, 5, 0); drawn = []
        scene.post_draw = [lambda: drawn.append(blf.draw(0, "Score"))]
        got = video.source.status == SOURCE_STOPPED, view[:], doubled == blf.dimensions(0, "Score")
    """)
    game.step(2)
    assert (old.got, len(old.drawn)) == ((True, [0, 0, 0, 0], True), 2)
    assert sorted(line.object for line in game.report) == [
        "KX_Scene.filterManager", "bge.texture.Texture", "bge.texture.VideoFFmpeg",
        "bge.texture.materialID", "bgl",
    ]  # fmt: skip


def test_a_factory_finds_its_file_and_buffers_it(run, tmp_path):
    pytest.importorskip("aud")
    with wave.open(str(tmp_path / "Beep.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(1600))
    _, old = run(f"""
        import aud
        path = {str(tmp_path)!r} + "\\\\beep.WAV"
        sounds = aud.Factory.buffer(aud.Factory(path)), aud.Factory.file(path).buffer()
        got = [(each.length, isinstance(each, aud.Factory)) for each in sounds]
        aud.device().play(sounds[0]).volume = 0.5
    """)
    assert old.got == [(800, True)] * 2


def test_the_world_sets_what_imported_materials_read(scene, begin):
    scene.world = world = bpy.data.worlds.new("World")
    world["bge_mist_start"], world["bge_mist_exponent"] = 3.0, 2.0
    world["bge_horizon_color"] = 0.25, 0.5, 0.75
    game, bge, _ = begin()
    info = bge.logic.getCurrentScene().world
    info.mistStart, info.mistType, info.exposure = info.mistStart + 1, info.KX_MIST_LINEAR, 0.5
    bge.render.setBackgroundColor([0.5, 0.5, 0.5, 1])
    info.backgroundColor.r = 1.0
    values = [game.world.value(f'["bge_{k}"]') for k in ("mist_start", "mist_exponent")]
    assert (values, info.mistType, info.exposure) == ([4, 1], 1, 0.5)
    assert tuple(game.world.value('["bge_horizon_color"]')) == (1, 0.5, 0.5)
    assert [line.object for line in game.report] == ["KX_WorldInfo.exposure"]
    assert world["bge_mist_start"] == 3


def test_thin_members(scene, begin):
    scene.camera = build.add("Eye", bpy.data.cameras.new("Eye"), location=(0, 0, 10))
    build.add("Cube", build.cube_mesh())
    build.add("Label", bpy.data.curves.new("Label", "FONT")).data["bge_size_scale"] = 0.5
    rig = build.add("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bone = rig.data.edit_bones.new("Arm")
    bone.tail, bone.roll = (1, 1, 0), 0.25
    bpy.ops.object.mode_set(mode="OBJECT")
    game, bge, objects = begin()
    cube, label, arm = objects["Cube"], objects["Label"], objects["Rig"].channels["Arm"]
    label.resolution = 4
    label.size += 1
    assert (label.size, game.objects["Label"].value("data.size")) == (3, 1.5)
    assert (label.resolution, label.logger.name) == (4, "KX_FontObject[Label]")
    assert (cube.cullingBox.max[:], cube.culled) == ((1, 1, 1), False)
    assert cube.cullingBox.radius == pytest.approx(math.sqrt(3))
    cube.cullingBox.autoUpdate, cube.cullingBox.max = False, (1, 1, 3)
    assert (cube.cullingBox.autoUpdate, cube.cullingBox.center.z) == (False, 1)
    cube.worldPosition.x = 50
    assert cube.culled
    assert isinstance(cube, bge.types.EXP_Value)
    assert not isinstance(cube, bge.types.KX_NavMeshObject)
    arm.joint_rotation = 0, 0, 0.5
    assert arm.joint_rotation[:] == pytest.approx((0, 0, 0.5), abs=1e-5)
    assert arm.channel_matrix[0][:] == pytest.approx(Matrix.Rotation(0.5, 4, "Z")[0][:], abs=1e-5)
    assert (arm.bone.roll, arm.bone.hinge) == (pytest.approx(0.25), False)
    assert (arm.ik_rot_weight, arm.ik_lin_control, arm.has_ik) == (0, False, False)
    assert not game.report


def test_an_objects_own_class_starts_and_updates(scene, begin, script):
    script(
        "own.py",
        """
        class Spinner(bge.types.KX_GameObject):
            args = {"Step": 2}
            def start(self, args): self.step = args["Step"]
            def update(self): self.worldPosition.x += self.step
        """,
    )
    build.add("Top").playgraph.components.add().name = "own.Spinner"
    game, _, objects = begin()
    game.step(3)
    top = objects["Top"]
    assert (type(top).__name__, top.worldPosition.x, top.components) == ("Spinner", 6, [])


def test_what_add_ons_left_on_an_object_is_no_property_of_an_old_game(begin_as):
    cube = build.cube("Cube")
    cube["lives"], cube["cycles_visibility"] = 3, {"camera": 1}
    assert begin_as()[2]["Cube"].getPropertyNames() == ["lives"]
