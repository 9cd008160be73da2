"""`play_sound`, and what becomes of a sound when its object, its scene or the game changes."""

import math
import tempfile

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.apps.demo.sounds import add_sounds
from playgraph.runtime.blend import settings
from playgraph.runtime.session.sound.audio import MOST_STARTED
from playgraph.runtime.session.sound.output import MOST_HEARD
from sounds import names, plug_in, speaker, tone, write_tone
from wiring import actuator, sensor, series, wire


@pytest.fixture
def game(scene, tmp_path):
    tone(tmp_path, "Beep", 0.1), tone(tmp_path, "Song", 1.0, channels=2)
    build.camera()
    build.add("Child", parent=build.add("Car", location=(4, 0, 0)))
    with playgraph.Game(scene) as game:
        yield game


def test_a_sound_lasts_its_length_in_ticks(game):
    plain, high = game.play_sound("Beep"), game.play_sound(bpy.data.sounds["Beep"], pitch=2)
    loop = game.play_sound("Beep", loop=True)
    assert series(game, 7, lambda: len(game.sounds)) == [3, 3, 2, 2, 2, 1, 1]
    assert (plain.playing, high.playing, game.sounds) == (False, False, (loop,))
    assert (loop.time, loop.location, loop.object) == (pytest.approx(1 / 60), None, None)
    loop.loop, loop.paused = False, True
    game.step(9)
    loop.paused = False
    assert series(game, 5, lambda: loop.playing) == [True] * 4 + [False]
    game.time_scale = 0.5
    game.play_sound("Beep")
    assert series(game, 3, lambda: len(game.sounds)) == [1, 1, 0]


def test_a_sound_follows_its_object_and_outlives_it(game):
    point = game.play_sound("Song", (-8, 0, 0), volume=0.5, distance=2)
    assert (point.gain, point.pan, point.location[:]) == (0.125, -1, (-8, 0, 0))
    car, following = game.objects["Car"], game.play_sound("Beep", "Child", loop=True)
    assert (following.gain, following.pan, following.object.name) == (0.25, 1, "Child")
    game.step(8)
    car.location.x = 5
    car.destroy()
    assert series(game, 4, lambda: following.playing) == [True] * 3 + [False]
    assert (following.location[:], following.object) == ((5, 0, 0), None)
    game.camera.rotation_euler.y = math.pi
    assert point.pan == pytest.approx(1)
    game.play_sound("Song"), game.play_sound("Beep", game.camera), game.play_sound("Beep")
    game.stop_sounds("Song"), game.stop_sounds(game.camera)
    assert names(game) == ["Beep"]
    game.stop_sounds()
    assert game.sounds == ()


def test_files_packed_data_and_bad_input(project, scene, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    demo = add_sounds()
    path = write_tone(project.folder / "step.wav")
    (project.folder / "text.wav").write_text("not a sound")
    (project.folder / "cut.wav").write_bytes(path.read_bytes()[:20])
    tone(tmp_path, "Lost").filepath = "//lost.wav"
    build.add("Empty")
    with playgraph.Game(scene) as game:
        for each in (path, "step.wav", "//step.wav", *demo):
            game.play_sound(each)
        for each, message in {
            "Coins": "no sound or sound file 'Coins'. Did you mean .Coin",
            "a/b\n": r'"b\\n" cannot be read',
            "x" * 5000: "no sound or sound file 'xxx",
            "": "no sound or sound file ''",
            "Lost": '"Lost" cannot be read from .*lost.wav: there is no such file',
            "sfx/no.ogg": '"no.ogg" cannot be read',
            "text.wav": '"text.wav" cannot be read .* not sound',
            "cut.wav": '"cut.wav" cannot be read',
            game.objects["Empty"]: '"Empty" is not a speaker',
            None: "must be a sound data-block",
        }.items():
            with pytest.raises(playgraph.PlaygraphError, match=message):
                game.play_sound(each)
        bad = {"at": (1, 2), "volume": -1, "pitch": 0, "distance": math.nan}
        for name, value in bad.items():
            with pytest.raises(playgraph.InvalidValueError, match=f'"Coin": {name} must'):
                game.play_sound("Coin", **{name: value})
        with pytest.raises(playgraph.InvalidValueError, match="volume must"):
            game.volume = 2
        assert names(game) == ["step.wav"] * 3 + ["Shot", "Hit", "Coin", "Hum"]
        game.step(30)
        assert names(game) == ["Hum"]
        is_mute = game._audio.clips.aud is None
        assert ["without sound" in line.problem for line in game.report] == [True] * is_mute
    assert not [*scratch.iterdir()] and all(each.packed_file for each in demo.values())
    with pytest.raises(playgraph.DestroyedError):
        game.play_sound("Coin")


def test_with_no_aud_another_format_lasts_a_second(game, tmp_path):
    game._audio.clips.aud = None
    (tmp_path / "song.ogg").write_bytes(b"OggS" + bytes(60))
    game.play_sound(tmp_path / "song.ogg"), game.play_sound("Beep")
    assert series(game, 60, lambda: len(game.sounds)) == [2] * 5 + [1] * 54 + [0]


def test_pauses_and_changes_of_scene(game):
    music, engine = game.play_sound("Song", loop=True), game.play_sound("Song", "Car", loop=True)
    game.scene.paused = True
    click = game.play_sound("Beep")
    game.step(6)
    assert (engine.paused, engine.time, music.paused, click.playing) == (True, 0, False, False)
    other, jingle = game.play_sound("Beep", loop=True), game.play_sound("Song")
    music.paused = True
    game.scene.restart()
    game.step()
    assert not engine.playing and game.play_sound("Song", loop=True) == music
    assert not music.paused
    game.step(2)
    assert game.sounds == (music, jingle) and not other.playing
    music.persistent = True
    game.scene.restart()
    game.step(3)
    assert music.playing and game.play_sound("Song", loop=True) == music
    game.volume = 0.5
    music.persistent = False
    game.restart()
    game.step()
    assert game.play_sound("Song", loop=True) == music
    game.restart()
    game.step(2)
    assert (game.sounds, game.volume) == ((jingle,), 0.5)


def test_the_device_follows_the_voices(monkeypatch, game):
    card, session = plug_in(monkeypatch), game._session
    game.volume = 0.5
    game.play_sound("Song"), game.play_sound("Song", "Car", volume=0.8, loop=True)
    game.step()
    music, engine = card.live
    assert (music.sound.specs[1], engine.sound.specs[1], card.volume) == (2, 1, 0.5)
    assert (engine.volume, engine.location, engine.loop_count) == (0.2, (4, 0, 0), -1)
    game.objects["Car"].location.x = 40
    game.step()
    assert (engine.volume, engine.pitch) == (pytest.approx(0.02), 1)  # A teleport.
    game.scene.paused = True
    game.step()
    assert (music.is_paused, engine.is_paused) == (False, True)
    session.audio.pause(True)
    game.step()
    assert music.is_paused
    session.audio.pause(False)
    assert (music.is_paused, engine.is_paused) == (False, True)
    game.close()
    assert (card.live, card.volume, game.sounds) == ([], 1, ())


def test_a_sound_in_every_tick_neither_leaks_nor_cuts_the_music(monkeypatch, game):
    card, music = plug_in(monkeypatch), game.play_sound("Song", pitch=0.1)
    shots = []
    for tick in range(30):
        shots += [game.play_sound("Beep", (2 + tick, 0, 0), loop=True) for _ in range(10)]
        game.step()
    assert game.sounds == (music, *shots[1 - MOST_STARTED :])
    assert len(card.live) == MOST_HEARD and card.handles[0].status
    assert len({id(each.sound) for each in card.handles}) == 2
    assert max(each.location[0] for each in card.live) == 12
    game.camera.location.x = 32
    game.step(6)
    assert {each.location[0] for each in card.live[1:]} == set(range(-7, 0))
    for _ in range(100):  # Much faster than the device plays.
        game.play_sound("Beep", pitch=5)
        game.step()
    assert len(card.live) <= 2 * MOST_HEARD


def test_bricks_speakers_and_aud_share_the_list_and_the_listener(scene, tmp_path, monkeypatch):
    card, beep = plug_in(monkeypatch), tone(tmp_path)
    build.camera(location=(0, 0, 2))
    wire(speaker("Own", beep), (sensor("ALWAYS"), actuator("SOUND", sound=beep, use_3d=True)))
    with playgraph.Game(scene) as game:
        aud = game._session.runner().api.modules["aud"]
        device = aud.Device()
        handle = device.play(aud.Sound.sine(440).limit(0, 0.1))
        handle.volume, handle.loop_count, device.volume, game.volume = 0.3, 1, 0.5, 0.5
        game.step()
        assert [(each.name, each.gain) for each in game.sounds] == [
            ("Beep", 0.5), ("aud", 0.3), ("Beep", 0.5),
        ]  # fmt: skip
        assert (card.listener_location, card.volume, device.volume) == ((0, 0, 2), 0.25, 0.5)
        device.listener_location, device.distance_model = (1, 1, 1), aud.DISTANCE_MODEL_INVALID
        game.step(10)
        assert (card.listener_location, game.sounds[0].gain) == ((1, 1, 1), 1)
        assert "aud" in names(game)
        game.step()
        assert "aud" not in names(game)
        click, handle = game.play_sound(beep), device.play(aud.Sound.sine(440))
        game.step()
        game.restart()
        game.step()
        assert click.playing and not handle.status and card.distance_model == 2
        assert len(card.live) == len(game.sounds) == 3 and card.volume == 0.5
    assert (card.listener_location, card.distance_model) == ((0, 0, 0), 2)


JUKEBOX = """
import playgraph

class Jukebox(playgraph.Component):
    def start(self, args):
        self.object["passes"] = 0
        self.sound = self.game.play_sound("Beep", self.object)

    def update(self, dt):
        self.object.location.x += self.sound.gain
        if not self.sound.playing:
            self.object["passes"] += 1
            self.sound = self.game.play_sound("Beep", self.object, pitch=1.3)

    def dispose(self):
        self.game.play_sound("Beep", self.object)
"""


def test_a_game_that_reads_its_sounds_replays_with_a_device(scene, tmp_path, monkeypatch):
    settings.ensure_registered()
    tone(tmp_path, "Beep", 0.1), build.camera()
    bpy.data.texts.new("jukebox.py").from_string(JUKEBOX)
    settings.store_component(build.add("Box"), "jukebox.Jukebox")
    with playgraph.Game(scene, scripts="run", record=tmp_path / "a.replay") as game:
        game.step(20)
        wanted = game.state_hash()
        assert game.objects["Box"]["passes"] == 3
    card = plug_in(monkeypatch)
    with playgraph.Game(scene, scripts="run", replay=tmp_path / "a.replay") as game:
        game.step(20)
        assert game.state_hash() == wanted
    assert len(card.handles) == 4 and not card.live
