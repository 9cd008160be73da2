"""No build of bpy has a sound device that plays, so a proxy is the sound card here."""

import inspect

import pytest
from mathutils import Vector

import build
from sounds import plug_in
from wiring import actuator, sensor, wire

aud = pytest.importorskip("aud", reason="This Blender was built without sound")


def test_a_script_plays_a_file_through_blenders_aud(script, play, tmp_path):
    aud.Sound.sine(440, 48000).limit(0, 0.5).write(str(tmp_path / "beep.wav"), 48000, 1)
    script(
        "beep.py",
        f"""
        import aud

        class Beep(bge.types.KX_PythonComponent):
            def start(self, args):
                self.sound = aud.Factory({str(tmp_path / "beep.wav")!r})
                self.handle = aud.device().play(self.sound)
                aud.PlaybackManager(aud.Device()).play(self.sound, 0)
                aud.DynamicMusic(aud.Device())
        """,
    )
    build.add("Cube")
    game, _ = play()
    beep = game.objects["Cube"].add_component("beep.Beep")
    game.step()
    assert isinstance(beep.handle, aud.Handle)
    assert beep.sound.length == aud.Sound(str(tmp_path / "beep.wav")).length > 0


def test_sounds_pause_and_stop_with_the_game_and_the_device_is_as_it_was(play, monkeypatch):
    card = plug_in(monkeypatch)
    game, _ = play()
    device = game._session.runner().api.modules["aud"].Device()
    device.volume = 0.5
    device.volume = 0.2
    music, held = device.play(aud.Sound.sine(440)), device.play(aud.Sound.sine(440))
    held.pause()
    game._session.audio.pause(True)
    assert music.is_paused
    game._session.audio.pause(False)
    assert (music.is_paused, held.is_paused, card.volume) == (False, True, 0.2)
    game.close()
    assert (music.status, held.status, card.volume) == (False, False, 1.0)


def settings_of(kind):
    members = (name for name, member in vars(kind).items() if inspect.isgetsetdescriptor(member))
    return set(members) - {"channels", "format", "rate", "status"}


def test_with_no_sound_card_every_setting_is_kept(play):
    ours = play()[0]._session.runner().api.modules["aud"]
    device, sound = ours.Device(), aud.Sound.sine(440)
    managed = ours.PlaybackManager(device).play(sound, 0)
    for each, kind in (device, aud.Device), (device.play(sound), aud.Handle), (managed, aud.Handle):
        assert "volume" in settings_of(kind)
        for name in settings_of(kind):
            before = getattr(each, name)
            value = (0.5,) * len(before) if isinstance(before, tuple) else 1 - bool(before)
            setattr(each, name, Vector(value) if isinstance(value, tuple) else value)
            assert getattr(each, name) == value != before
        with pytest.raises(AttributeError, match="volum"):
            each.volum = 1
    assert not managed.status
    assert ours.Device().volume == 0


def test_a_sound_from_a_place_follows_its_object_and_changes_nothing_in_the_game(
    begin, monkeypatch
):
    """It must not split a long run of Motion actuators, which would then round differently."""
    build.camera()
    motion = actuator("MOTION", location=(0.1, 0.2, 0), rotation=(0.1, 0.2, 0.3))
    for number in range(40):
        ringing = [actuator("SOUND", mode="LOOP_STOP", use_3d=True)] * (number == 20)
        wire(build.add(f"Bee {number:02}"), (sensor("ALWAYS"), motion, *ringing))
    hashes = []
    for is_heard in (False, True):
        if is_heard:
            card = plug_in(monkeypatch)
        game, _, objects = begin()
        brick = objects["Bee 20"].actuators["Sound"]
        brick.sound = aud.Sound.sine(440)
        game.step(5)
        hashes.append(game.state_hash())
    assert hashes[0] == hashes[1]
    assert card.live[0].location == pytest.approx(objects["Bee 20"].worldPosition[:], abs=1e-5)
    objects["Bee 20"].endObject()
    game.step()
    assert not (card.live or game.sounds)
