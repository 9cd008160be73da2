"""Blender's mixdown of a scene is the oracle for what the game has the device play.

No bpy has a device, so its own mixer, as an `aud.Sequence`, plays back what the card was told.
"""

import math
import wave

import bpy
import numpy as np
import pytest

import build
import playgraph
from playgraph.runtime.session.sound.acoustics import DISTANCE_MODELS
from sounds import RATE, plug_in, speaker, tone

aud = pytest.importorskip("aud", reason="This Blender was built without sound")
FPS, FRAMES, BLOCK = 50, 25, 96


def mixdown(scene, path):
    scene.render.ffmpeg.audio_mixrate, scene.render.ffmpeg.audio_channels = RATE, "STEREO"
    bpy.ops.wm.save_as_mainfile(filepath=str(path.with_suffix(".blend")))
    bpy.ops.wm.revert_mainfile()  # Until then, the mixdown lacks sounds that a script assigned.
    options = {"container": "WAV", "codec": "PCM", "format": "S16", "accuracy": BLOCK}
    bpy.ops.sound.mixdown(filepath=str(path), **options)
    return samples_of(path)


def samples_of(path):
    with wave.open(str(path)) as file:
        return np.frombuffer(file.readframes(RATE), "<i2").reshape(-1, 2) / 32768


def played(scene, card, path):
    mixer, entries, card.handles = aud.Sequence(2, RATE, FPS), {}, []
    mixer.doppler_factor = 0.0  # It would take a velocity from the places.
    with playgraph.Game(scene, rate=FPS) as game:
        for tick in range(1, FRAMES + 1):
            game.step()
            for handle in card.live:
                if handle not in entries:
                    entries[handle] = mixer.add(handle.sound, tick / FPS, 9.0, handle.position)
                entry = entries[handle]
                entry.relative, entry.attenuation = handle.relative, handle.attenuation
                entry.setAnimationData(aud.AP_VOLUME, tick, [handle.volume], True)
                entry.setAnimationData(aud.AP_PITCH, tick, [handle.pitch], True)
                entry.setAnimationData(aud.AP_LOCATION, tick, handle.location, True)
        assert game.report == ()
    encoding = aud.FORMAT_S16, aud.CONTAINER_WAV, aud.CODEC_PCM
    # A little longer, since the writer refuses a last block that is empty.
    aud.Sound.limit(mixer, 0.0, FRAMES / FPS + 2 / RATE).write(
        str(path), RATE, 2, *encoding, 0, BLOCK
    )
    return samples_of(path)


def measured(samples, frame, hertz):
    """The level on the left and right, and the frequency, of a tone near that one."""
    part = samples[(frame - 3) * RATE // FPS : (frame + 1) * RATE // FPS]
    window = np.hanning(len(part))[:, None]
    power = np.abs(np.fft.rfft(part * window, axis=0)) ** 2
    bins = np.fft.rfftfreq(len(part), 1 / RATE)
    band = abs(bins / hertz - 1) < 0.2
    levels = np.sqrt(power[band].sum(0) / (window**2).sum() / len(part)) * 8
    return levels, bins[band] @ power[band].sum(1) / (power[band].sum() or 1)


@pytest.mark.parametrize("model", DISTANCE_MODELS)
def test_the_game_sounds_as_blenders_mixdown(scene, tmp_path, monkeypatch, model):
    scene.render.fps, scene.frame_end, scene.audio_distance_model = FPS, FRAMES, model
    scene.audio_volume, scene.audio_doppler_factor, scene.audio_doppler_speed = 0.6, 1.5, 200
    camera = build.camera(rotation_euler=(1.3, 0.2, 0.4))
    build.key(camera, "location", {1: (0, 0, 0), 51: (0, 3, 0)})
    hertz = [200, 310, 480, 750, 1150, 1800, 2800]  # Low, since the two resample differently.
    tones = [tone(tmp_path, str(each), 1.0, each, 1 + (each == 2800)) for each in hertz]
    # The mixer ramps volumes across blocks of its own. So far apart, they hardly change in one.
    near = {"distance_reference": 90, "distance_max": 360}
    speaker("Left", tones[0], (-180, 30, 0), attenuation=0.7, volume=0.8, **near)
    speaker("Far right", tones[1], (450, 120, 60), volume_min=0.15, pitch=1.1, **near)
    speaker("Near, late", tones[2], (30, -30, 0), frame=13, volume_max=0.7, **near)
    cone = {"cone_angle_inner": 40, "cone_angle_outer": 200, "cone_volume_outer": 0.2}
    speaker("Cone", tones[3], (30, 150, 0), **cone, **near).rotation_euler = -0.6, 0, 0
    build.key(speaker("Passing", tones[4], **near), "location", {1: (99, 99, 0), 51: (95, 92, 0)})
    keyed = speaker("Keyed", tones[5], (0, 120, 30), **near)
    keyed.animation_data.nla_tracks[0].mute = True
    build.key(keyed.data, "volume", {1: 0.2, 13: 1.0}, "CONSTANT")
    build.key(keyed.data, "pitch", {1: 0.95, 13: 1.05}, "CONSTANT")
    speaker("Stereo", tones[6], (900, 0, 0), volume=0.3)
    speaker("Muted", tones[0], (1, 0, 0), muted=True)
    speaker("Muted strip", tones[1], (1, 0, 0)).animation_data.nla_tracks[0].strips[0].mute = True
    ours = played(scene, plug_in(monkeypatch), tmp_path / "game.wav")
    theirs = mixdown(scene, tmp_path / "mix.wav")
    for frame in 9, 20:
        for each in hertz:
            wanted, got = measured(theirs, frame, each), measured(ours, frame, each)
            assert got[0] == pytest.approx(wanted[0], rel=0.01, abs=1e-3), (frame, each)
            is_heard = each != 480 or frame > 13
            assert (math.hypot(*wanted[0]) > 0.02) == is_heard
            assert not is_heard or got[1] == pytest.approx(wanted[1], rel=1e-3), (frame, each)
    left, right = measured(ours, 9, 200)[0]
    assert left > 3 * right
