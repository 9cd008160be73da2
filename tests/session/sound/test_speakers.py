"""When speakers play. How they sound is in test_mixdown.py."""

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend import settings
from sounds import speaker, tone
from wiring import problems, series


@pytest.fixture
def beep(scene, tmp_path):
    settings.ensure_registered()
    scene.render.fps = 30
    return tone(tmp_path, "Beep", 0.1)


def playing(game):
    return sorted(each.object.name for each in game.sounds)


def charts(game, ticks):
    """By speaker, how many of its sounds play now and after each tick."""
    rows = [playing(game), *series(game, ticks, lambda: playing(game))]
    seen = {name for row in rows for name in row}
    return {name: "".join(str(row.count(name) or ".") for row in rows) for name in seen}


def test_strips_and_the_animation_setting_say_when(scene, beep, tmp_path):
    scene.frame_start = 10
    for name, frame in {"Start": 10, "Before": 8, "Long before": 1, "Later": 12}.items():
        speaker(name, beep, frame=frame)
    for start in "LOOP", "STOPPED":
        speaker(start, beep, frame=11).playgraph.animation_start = start
    for name in "Bare", "Bare loop":
        speaker(name, beep).animation_data_clear()
    bpy.data.objects["Bare loop"].playgraph.animation_start = "LOOP"
    speaker("Muted", beep, frame=10, muted=True), speaker("Blank", None, frame=10)
    speaker("Lost", tone(tmp_path, "Lost"), frame=10).data.sound.filepath = "//lost.wav"
    with playgraph.Game(scene) as game:
        wanted = {
            "Start": "111111......",
            "Before": "11..........",
            "Later": "....111111..",
            "LOOP": "..1111111111",
            "Bare loop": "111111111111",
        }
        assert charts(game, 10 + 1) == wanted
        bare, lost = (each for each in problems(game) if "without sound" not in each)
        assert bare.startswith("Bare: it has no sound strip")
        assert lost.startswith('Lost: the sound "Lost" cannot be read')
        game.restart()
        game.step()
        assert charts(game, 11) == wanted


def test_templates_spawns_and_instances(scene, beep):
    radio = speaker("Radio", beep, (1, 0, 0), frame=2)
    radio.parent = build.add("Car", hide_viewport=True)
    radio.hide_viewport = True
    build.key(radio.data, "volume", {1: 0.0, 3: 1.0})
    torch, kit = speaker("Torch", beep, (0, 0, 1)), build.collection("Kit")
    scene.collection.objects.unlink(torch), kit.objects.link(torch)
    for x in 2, 3:
        build.instance(f"At {x}", kit, location=(x, 0, 0))
    with playgraph.Game(scene) as game:
        assert [each.location[:] for each in game.sounds] == [(2, 0, 1), (3, 0, 1)]
        assert charts(game, 7) == {"Torch": "222222.."}
        car, doomed = game.spawn("Car"), game.spawn("Car")
        game.spawn("At 2").location.y = 5
        doomed.destroy()
        assert charts(game, 2) == {"Radio": "..1", "Torch": "111"}
        torch, radio = game.sounds
        assert (torch.location[:], radio.volume) == ((2, 5, 1), 0.5)
        radio.object.set_value("data.pitch", 0.5)
        game.step()
        assert (radio.volume, radio.pitch) == (0.75, 0.5)
        car.destroy()
        assert not radio.playing
        with pytest.raises(playgraph.InvalidValueError, match='"Radio" is hidden'):
            game.play_sound("Radio")


def test_speakers_on_vertices_in_excluded_collections_and_in_other_files(scene, beep, project):
    beep = tone(project.folder, "Beep", 0.1)
    beep.pack()
    speaker("Far", beep).playgraph.animation_start = "LOOP"
    bpy.ops.wm.save_as_mainfile(filepath=str(other := project.folder / "far.blend"), copy=True)
    bpy.data.objects.remove(bpy.data.objects["Far"])
    speaker("Corner", beep).parent = build.cube("Cube", instance_type="VERTS")
    spare, store = speaker("Spare", beep), build.collection("Store", linked=True)
    scene.collection.objects.unlink(spare), store.objects.link(spare)
    bpy.context.view_layer.layer_collection.children["Store"].exclude = True
    with playgraph.Game(scene) as game:
        assert set(playing(game)) == {"Corner"} and len(game.sounds) == 9
        game.step(6)
        game.spawn("Spare")
        library = game.load_library(other)
        assert charts(game, 7) == {"Spare": "111111..", "Far": "11111111"}
        library.free()
        assert charts(game, 1) == {}
        game.load_level(other)
        game.step()
        assert charts(game, 1) == {"Far": "11"} and game.play_sound("Beep").playing


def test_a_script_starts_loops_and_stops_a_speaker(scene, beep):
    build.camera()
    build.key(scene, "audio_volume", {1: 1.0, 11: 0.0})
    speaker("Horn", beep, (8, 0, 0), frame=5, volume=0.5, distance_reference=4)
    with playgraph.Game(scene) as game:
        horn = game.objects["Horn"]
        once = game.play_sound(horn, volume=0.5)
        assert (once.volume, once.gain) == (0.25, 0.125)
        loop = game.play_sound("Horn", loop=True)
        assert charts(game, 10) == {"Horn": "1" * 11} and not once.playing
        assert loop.gain == pytest.approx(0.125)
        game.stop_sounds(horn)
        assert charts(game, 2) == {}
        with pytest.raises(playgraph.InvalidValueError, match="at must be None"):
            game.play_sound(horn, (0, 0, 0))


@pytest.mark.parametrize("engine", ["BGE", "UPBGE_03"])
def test_no_old_engine_played_speakers(scene, beep, engine):
    scene.playgraph.engine = engine
    speaker("Horn", beep)
    with playgraph.Game(scene) as game:
        assert charts(game, 2) == {}


def test_blender_has_no_cause_to_play_a_speaker_too(scene, beep):
    """It plays a scene's speakers only while its timeline runs, or is scrubbed with sound."""
    scene.use_audio_scrub = True
    build.key(speaker("Horn", beep), "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    with playgraph.Game(scene) as game:
        game._session.main.runtime.show()
        game.step(2)
        ours = [each for each in bpy.data.scenes if each != scene]
        assert len(ours) > 1 and not any(each.use_audio_scrub for each in ours)
        assert playing(game) == ["Horn"] and scene.frame_current == 1
