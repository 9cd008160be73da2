"""Where the Record and Bake panel puts a recording."""

import bpy

from playgraph.addon.state import record_options


def test_a_recording_goes_beside_the_file_or_where_asked_and_replaces_nothing(project):

    def record():
        (path := record_options.game_options("skip")["record"]).touch()
        record_options.offer_for_replay(path)
        return path.relative_to(project.folder).as_posix()

    record_options.record_settings().mode = "RECORD"
    assert [record(), record()] == ["game.replay", "game.001.replay"]
    project.save("other/cave.blend")
    assert record() == "other/cave.replay"
    record_options.record_settings().filepath = "//cave.blend"
    assert [record(), record()] == ["other/cave.blend.replay", "other/cave.blend.001.replay"]
    bpy.ops.wm.read_homefile(use_empty=True)
    assert (record_options.record_settings().mode, record_options.record_settings().filepath) == (
        "PLAY",
        "",
    )
