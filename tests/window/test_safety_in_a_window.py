"""However play ends in a real window, the file is as it was."""

import pytest

from driving import NAMES, file_state, play, settle, stop
from real_blender import EXTENSION_MODULE

FAILING = """
def fail(*_, **options):
    print("Provoked", flush=True)
    raise {error}

controller = module("runtime.core.graph").Controller()
controller.stage, controller.{hook} = {stage!r}, fail
game().add_controller(controller)
"""
FAILURES = [
    FAILING.format(stage=stage, hook=hook, error=error)
    for stage, hook, error in (
        ("logic", "update", "SystemExit"),
        ("animation", "update", "ValueError"),
        ("physics", "update", "KeyError('x')"),
        ("transforms", "update", "MemoryError"),
        ("logic", "on_transform_updated", "ValueError"),
    )
] + [
    "last_play.running.view.display.present = fail",
    "last_play.running._overlay.update = fail",
    """
    class Spoil(module("runtime.core.graph").Controller):
        def update(self, dt):
            game().objects["Hand"].location.x = float("nan")
    game().add_controller(Spoil())
    """,
]


@pytest.fixture
def busy(blender):
    """With a simulated rigid body, a selection, an undo history, and a view that play changes."""
    blender.evaluate("""
        with in_3d_view():
            bpy.ops.mesh.primitive_cube_add(location=(0, 3, 9))
            bpy.ops.rigidbody.object_add()
            bpy.ops.ed.undo_push(message="First")
            bpy.context.object.modifiers.new("Wave", "WAVE")
            bpy.context.scene.playgraph.viewport.view = "ORBIT"
            for frame in range(1, 8):
                bpy.context.scene.frame_set(frame)
            bpy.ops.ed.undo_push(message="Second")
            bpy.ops.wm.save_as_mainfile(filepath=bpy.app.tempdir + "busy.blend")
    """)
    return blender


def test_escape_errors_a_save_and_disabling_the_extension(busy, tmp_path):
    before, saved = file_state(busy), str(tmp_path / "saved.blend")
    assert (before["unsaved"], before["rigid bodies"][:2]) == (False, [["Cube"], False])
    play(busy)
    stop(busy)
    assert file_state(busy) == before
    interruptions = [
        *FAILURES,
        f"bpy.ops.wm.save_as_mainfile(filepath={saved!r}, copy=True)",
        "window().scene = bpy.data.scenes['Scene']",
        f"""
        bpy.ops.preferences.addon_disable(module="{EXTENSION_MODULE}")
        bpy.ops.preferences.addon_enable(module="{EXTENSION_MODULE}")
        """,
    ]
    for source in interruptions:
        play(busy)
        busy.evaluate(source)
        busy.wait_until("not last_play.running")
        busy.key("Escape")  # For the pop-up of an error.
        assert file_state(busy) == before, source

    play(busy)
    busy.evaluate(f"bpy.ops.wm.open_mainfile(filepath={saved!r})")
    assert not busy.evaluate("result = last_play.running or window().modal_operators[:]")
    opened = file_state(busy)
    for key in ("names", "active", "scene", "views", "unsaved"):
        assert opened[key] == before[key]
    busy.move(600, 300)
    settle(busy)
    play(busy)


def test_an_undo_and_another_scripts_undo_step(busy):
    def operate(name):
        busy.evaluate(f"with in_3d_view(): bpy.ops.ed.{name}")
        busy.wait_until("not last_play.running")
        return file_state(busy)

    undone, redone = operate("undo()"), operate("redo()")
    play(busy)
    assert operate("undo()") == undone
    play(busy)
    assert operate("redo()") == redone

    play(busy)
    busy.evaluate("with in_3d_view(): bpy.ops.ed.undo_push(message='Foreign')")
    stop(busy)
    operate("undo_push(message='Later')")
    for step in ("undo()", "undo()", "redo()", "redo()"):
        state = operate(step)
        for key in ("names", "active", "scene"):
            assert state[key] == redone[key], step
    play(busy)


def test_closing_the_area_or_the_window(busy):
    busy.evaluate("""
        with in_3d_view(): bpy.ops.screen.area_split(direction="VERTICAL", factor=0.3)
        def views():
            return [each for each in window().screen.areas if each.type == "VIEW_3D"]
    """)
    before = file_state(busy)
    for area in (0, 1):
        busy.evaluate(f"""
            with bpy.context.temp_override(window=window(), area=views()[{area}]):
                bpy.ops.playgraph.play()
            played = views()[{area}]
        """)
        busy.wait_until("game().tick > 5")
        if area:
            busy.evaluate("""
                with bpy.context.temp_override(window=window(), area=played):
                    bpy.ops.screen.area_close()
            """)
            before["views"].pop()
        else:
            busy.evaluate("played.type = 'TEXT_EDITOR'")
        busy.wait_until("not last_play.running")
        if not area:
            busy.evaluate("played.type = 'VIEW_3D'")
        assert file_state(busy) == before

    for opening in ("window_new", "window_new_main"):
        busy.evaluate(f"""
            with in_3d_view(): bpy.ops.wm.{opening}()
            second = bpy.context.window_manager.windows[1]
        """)
        settle(busy)
        busy.evaluate("with bpy.context.temp_override(window=second): bpy.ops.playgraph.play()")
        busy.wait_until("game().tick > 5")
        busy.evaluate("with bpy.context.temp_override(window=second): bpy.ops.wm.window_close()")
        busy.wait_until("not last_play.running")
        state = file_state(busy)
        for key in before.keys() - {"names"}:
            assert state[key] == before[key]
        assert state["names"] | {"screens": 0} == before["names"] | {"screens": 0}


def test_what_a_quit_leaves_in_the_session_file_is_swept(window, demo, tmp_path):
    with window(demo) as blender:
        blender.evaluate(NAMES)
        before = file_state(blender)
        play(blender)
        session = blender.quit(tmp_path / "quit.blend")
    with window(session) as blender:
        blender.evaluate(NAMES)
        after = file_state(blender)
        for key in ("names", "objects", "scene"):
            assert after[key] == before[key]
        play(blender)
