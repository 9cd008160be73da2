"""The operators of the Input panel."""

import bpy

import playgraph


def test_actions_are_edited_saved_and_played(scene, tmp_path):
    playgraph.register()
    ops = bpy.ops.playgraph
    for is_axis in False, False, True:
        ops.add_input_action(is_axis=is_axis)
    for event in "PAD_A", "LEFTMOUSE", "PAD_A", "PAD_B":
        ops.bind_event(index=1, side="positive", event=event)
    ops.bind_event(index=2, side="negative", event="MOUSE_LEFT")
    ops.unbind_event(index=1, side="positive", event="LEFTMOUSE")
    ops.remove_input_action(index=0)
    scene.playgraph.dead_zone = 0.3
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "actions.blend"))
    with playgraph.load(tmp_path / "actions.blend", kernels="numpy") as game:
        axis = {"negative": ["MOUSE_LEFT"], "positive": []}
        assert game.input.bindings == {"action.001": ["PAD_A", "PAD_B"], "axis": axis}
        assert game.input.dead_zone == 0.3
