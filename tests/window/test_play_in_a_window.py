"""The controls of play, in a real Blender window, driven by key and mouse."""

import math

import pytest

from driving import (
    PLAY,
    click,
    file_state,
    open_sidebar,
    panel_pixel,
    play,
    screenshot,
    settle,
    stop,
)

SHEET = "result = pixel_of((-1.2, -1.0, 0.8))"
# Of the Game panel, at Blender's own size.
BUTTONS = {"play": (100, 50), "stop": (50, 50), "pause": (148, 50), "step": (188, 50),
           "restart": (230, 50), "bounds": (24, 225)}  # fmt: skip


def press(blender, button):
    click(blender, *panel_pixel(blender, *BUTTONS[button]))


def tick(blender):
    settle(blender)
    return blender.evaluate("result = game().tick")


def test_press_p_click_and_press_escape(blender):
    open_sidebar(blender)
    blender.evaluate("window().view_layer.objects.active = bpy.data.objects['Follower']")
    screenshot(blender, "before")
    before = file_state(blender)
    play(blender)
    for name in ("Hand", "Buoy", "Lantern", "Follower"):
        blender.evaluate(f"first = drawn()[{name!r}]")
        blender.wait_until(f"(drawn()[{name!r}] - first).length > 0.2")

    blender.click(*blender.evaluate("result = pixel_of((-7.5, -0.3, 0.3))"))
    blender.wait_until("last_play.running.view.selected")
    picked = blender.evaluate("result = last_play.running.view.selected.name")
    assert picked in ("Turntable", "Arm", "Hand")
    blender.click(*blender.evaluate(SHEET))
    blender.wait_until("last_play.running.view.selected.name == 'Sheet'")
    screenshot(blender, "playing")

    for key in ("x", "Return", "ctrl+z", "ctrl+s", "Tab", "p"):  # None of them may get through.
        blender.key(key)
    blender.click(400, 300, button=4)
    blender.wait_until(f"region().data.view_camera_zoom != {before['views'][0][3]}")
    stop(blender)
    assert file_state(blender) == before
    screenshot(blender, "after")
    play(blender)
    stop(blender)


def test_a_restart_keeps_to_the_view_layer_that_was_shown(blender):
    blender.evaluate(
        "window().view_layer = layer = window().scene.view_layers.new('Second')\n"
        "bpy.data.objects['Sheet'].hide_set(True, view_layer=layer)"
    )
    play(blender)
    blender.evaluate("first = game()")
    blender.key("F5")
    blender.wait_until("game() is not first")
    assert blender.evaluate("result = ['Sheet' in game().objects, 'Hand' in drawn()]") == [
        False,
        True,
    ]
    stop(blender)
    assert blender.evaluate("result = window().view_layer.name") == "Second"


def test_pause_step_time_scale_and_restart_by_key_and_by_button(blender):
    open_sidebar(blender)
    before = file_state(blender)
    keys = {"pause": "F6", "step": "F7", "restart": "F5", "stop": "Escape"}
    for use in (lambda name: blender.key(keys[name]), lambda name: press(blender, name)):
        play(blender)
        use("pause")
        blender.wait_until("last_play.running.loop.accumulator.is_paused")
        paused_at = tick(blender)
        assert tick(blender) == paused_at
        screenshot(blender, "paused")
        use("step")
        blender.wait_until(f"game().tick == {paused_at + 1}")
        assert tick(blender) == paused_at + 1
        blender.wait_until(
            "(drawn()['Hand'] - game().objects['Hand'].matrix_world.translation).length < 1e-5"
        )

        blender.evaluate("game().objects['Turntable'].destroy(); game().spawn('Leader')")
        blender.wait_until("'Hand' not in drawn()")
        use("restart")
        blender.wait_until("game().tick == 0 and 'Hand' in drawn()")
        places = blender.evaluate(
            "result = {o.name: o.node.world.tolist() for o in game().objects}"
        )
        assert places.keys() == {name for name, *_ in before["objects"]}
        for name, _, _, matrix in before["objects"]:
            assert places[name] == [pytest.approx(row, abs=1e-4) for row in matrix]
        use("pause")
        blender.wait_until("game().tick > 5")
        use("stop")
        blender.wait_until("not last_play.running")
        assert file_state(blender) == before
        blender.move(640, 360)

    play(blender)
    for key, scale in (("Next", 0.5), ("Prior", 1), ("Prior", 2)):
        blender.key(key)
        blender.wait_until(f"live().time_scale == {scale}")
    # At this scale, no single frame pays for a tick, however slow it is.
    blender.evaluate("""
        live().time_scale, places = 0.01, []
        def note():
            if last_play.running and len(places) < 30:
                places.append((game().tick, drawn()["Hand"].x))
                return 0.02
        bpy.app.timers.register(note, first_interval=0.5)
    """)
    blender.wait_until("len(places) == 30")
    ticks, places = map(set, zip(*blender.evaluate("result = places"), strict=True))
    assert len(places) > 2 * len(ticks)


def test_the_panel_works_in_play_and_nothing_else_does(blender):
    open_sidebar(blender)
    blender.evaluate("bpy.context.scene.playgraph.viewport.show_links = True")
    before = file_state(blender)
    play(blender)
    press(blender, "bounds")
    blender.wait_until("live().show_bounds and live().show_links")
    for key in ("ctrl+z", "ctrl+s", "i"):
        blender.key(key)
    # Below the panels, the sidebar lets clicks through to the view.
    click(blender, *panel_pixel(blender, 100, 530))
    blender.xdotool("mousedown", 1, "mousemove", 300, 200, "mousemove", 250, 180, "mouseup", 1)
    settle(blender)
    click(blender, *panel_pixel(blender, 100, 82))
    for _ in range(2):  # The sidebar goes and comes back under a pointer that does not move.
        blender.key("n")
        blender.xdotool("click", 1)
        settle(blender)
    assert blender.evaluate("result = list(window().view_layer.objects.selected)") == []
    stop(blender)
    assert file_state(blender) == before
    assert not blender.evaluate("result = window().scene.playgraph.viewport.show_bounds")

    press(blender, "bounds")  # Outside play it is the file's own setting, and can be undone.
    blender.wait_until("window().scene.playgraph.viewport.show_bounds")
    assert len(file_state(blender)["undo"]) == len(before["undo"]) + 1
    blender.key("ctrl+z")
    blender.wait_until("not window().scene.playgraph.viewport.show_bounds")


def drag(blender, *moves, button=3):
    blender.move(640, 360)
    settle(blender)
    blender.xdotool("mousedown", button)
    for move in moves:
        blender.xdotool("mousemove_relative", "--", *move)
        settle(blender)
    blender.xdotool("mouseup", button)


def test_the_scene_camera_the_orbit_and_the_fly_camera(blender):
    blender.evaluate("""
        region().data.view_perspective = "PERSP"
        window().view_layer.objects.active = bpy.data.objects["Leader"]
        window().scene.playgraph.viewport.view = "CAMERA"
    """)
    before = file_state(blender)
    play(blender)
    blender.evaluate("game().camera.location.x = 3")
    blender.wait_until("(eye() - game().camera.matrix_world.translation).length < 1e-3")
    screenshot(blender, "scene camera")

    blender.evaluate("live().view = 'ORBIT'; camera = game().camera.matrix_world.copy()")
    blender.wait_until("region().data.view_perspective == 'PERSP'")
    blender.evaluate("first = region().data.view_location.copy()")
    blender.wait_until("(region().data.view_location - first).length > 1")
    blender.key("F6")
    blender.wait_until("(region().data.view_location - drawn()['Leader']).length < 1e-3")
    settle(blender)
    blender.evaluate("first, distance = eye(), region().data.view_distance")
    drag(blender, (60, 0), (60, 0))
    blender.wait_until("eye().x < first.x - 5 and abs(eye().z - first.z) < 1e-3")
    blender.click(640, 360, button=4)
    blender.wait_until("abs((eye() - drawn()['Leader']).length - distance / 1.2) < 1e-3")
    screenshot(blender, "orbit")

    blender.evaluate("live().view = 'FLY'")
    settle(blender)
    blender.evaluate("first, heading = eye(), region().data.view_rotation.copy()")
    blender.xdotool("keydown", "w")
    blender.wait_until("(heading.inverted() @ (eye() - first)).z < -2")
    blender.xdotool("keyup", "w")
    blender.wait_until("not last_play.running.view.viewpoint.held_keys")
    assert blender.evaluate("result = (heading.inverted() @ (eye() - first)).xy.length") < 1e-3
    drag(blender, (40, 0), (40, 0))
    turned = "heading.rotation_difference(region().data.view_rotation).angle"
    blender.wait_until(f"abs({turned} - 0.349) < 0.01")  # A quarter of a degree for each pixel.

    blender.key("F8")
    blender.wait_until("last_play.running.mouse.is_captured")
    blender.xdotool("mousemove_relative", 1, 0)
    settle(blender)
    blender.evaluate("heading = region().data.view_rotation.copy()")
    for _ in range(12):  # Farther than the screen is wide.
        blender.xdotool("mousemove_relative", 120, 0)
        settle(blender)
    assert abs(math.sin(blender.evaluate(f"result = {turned}") / 2)) < 0.05  # Once round.
    assert blender.evaluate("result = game().camera.matrix_world == camera")
    blender.evaluate("live().view = 'CAMERA'")
    settle(blender)
    blender.xdotool("click", 1)
    blender.wait_until("last_play.running.view.selected")
    picked = blender.evaluate(
        "result = last_play.running.view.selected.name, game().pick(959, 539)[0].name"
    )
    assert picked[0] == picked[1]
    screenshot(blender, "captured")
    stop(blender)
    blender.move(600, 300)
    blender.wait_until("not window().modal_operators")
    assert file_state(blender) == before


def test_the_button_plays_from_edit_mode_pose_mode_and_local_view(blender):
    open_sidebar(blender)
    blender.evaluate("""
        bpy.data.objects["Lantern"].parent_bone = "Gone"
        bpy.data.objects["Leader"].select_set(True)
        with in_3d_view(): bpy.ops.view3d.localview(frame_selected=False)
        bpy.data.objects["Rig"].local_view_set(area().spaces[0], True)
    """)
    for name, mode in (("Leader", "EDIT"), ("Rig", "POSE"), ("Rig", "EDIT")):
        blender.evaluate(f"""
            with in_3d_view():
                if bpy.context.mode != "OBJECT": bpy.ops.object.mode_set(mode="OBJECT")
                window().view_layer.objects.active = bpy.data.objects[{name!r}]
                bpy.ops.object.mode_set(mode={mode!r})
        """)
        before = file_state(blender)
        press(blender, "play")
        blender.wait_until("last_play.running and game().tick > 5")
        meshes = "{obj.name for obj in game().objects if obj.type == 'MESH'}"
        assert blender.evaluate(f"result = list({meshes} - drawn().keys())") == []
        screenshot(blender, f"from {name} {mode}")
        stop(blender)
        assert blender.evaluate("result = [each.object for each in last_play.report]") == [
            "Lantern"
        ]
        assert file_state(blender) == before
        assert blender.evaluate("result = list(drawn())") == ["Leader"]
    screenshot(blender, "report")


def test_the_follow_panel_and_its_operators(blender):
    open_sidebar(blender)
    blender.evaluate("""
        follower = window().view_layer.objects.active = bpy.data.objects["Follower"]
        with bpy.context.temp_override(window=window(), area=area(), region=region()):
            bpy.ops.playgraph.slow_parent_to_follower()
        follower.playgraph.follow.response = "EXPRESSION"
        follower.playgraph.follow.expression = "t^2"
    """)
    screenshot(blender, "follow")
    with pytest.raises(AssertionError, match=r'"Follower" cannot follow .* a power is written'):
        blender.evaluate(PLAY)
    assert blender.evaluate("result = [len(bpy.data.scenes), bool(last_play.running)]") == [
        1,
        False,
    ]

    blender.evaluate("""
        follower.playgraph.follow.response = "CURVE"
        with bpy.context.temp_override(window=window(), area=area(), region=region()):
            bpy.ops.playgraph.edit_follow_curve()
    """)
    blender.wait_until(
        "bpy.context.window_manager.windows[-1].screen.areas[0].ui_type == 'DRIVERS'"
    )
    screenshot(blender, "curve")
    blender.evaluate(PLAY)
    blender.evaluate('first = drawn()["Follower"].copy()')
    blender.wait_until("(drawn()['Follower'] - first).length > 1")
