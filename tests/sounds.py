"""Sounds and speakers to test with, and a sound card, which no build of bpy has."""

import wave

import bpy
import numpy as np
import pytest

RATE = 48_000


def write_tone(path, seconds=0.5, hertz=1000, channels=1):
    samples = 0.25 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.repeat(channels) * 32767).astype("<i2").tobytes())
    return path


def tone(folder, name="Beep", *args, **kwargs):
    sound = bpy.data.sounds.load(str(write_tone(folder / f"{name}.wav", *args, **kwargs)))
    sound.name = name
    return sound


def speaker(name, sound, location=(0, 0, 0), frame=1, **settings):
    """A speaker whose sound strip starts at that frame. Only the operator can add one."""
    bpy.context.scene.frame_current = frame
    bpy.ops.object.speaker_add(location=location)
    obj, bpy.context.scene.frame_current = bpy.context.object, 1
    obj.name, obj.data.sound = name, sound
    for key, value in settings.items():
        setattr(obj.data, key, value)
    return obj


def names(game):
    return [each.name for each in game.sounds]


class Handle:
    status, is_paused, position, loop_count = True, False, 0.0, 0
    volume, pitch, attenuation, relative, location = 1.0, 1.0, 1.0, True, (0.0, 0.0, 0.0)

    def __init__(self, sound):
        self.sound = sound

    def stop(self):
        self.status = False

    def pause(self):
        was_playing, self.is_paused = not self.is_paused, True
        return was_playing

    def resume(self):
        self.is_paused = False


class Card:
    """Stands in for `aud.Device`, and keeps what it is told."""

    volume = doppler_factor = 1.0
    distance_model, speed_of_sound = 2, 343.3
    listener_location = listener_velocity = (0.0, 0.0, 0.0)
    listener_orientation = (1.0, 0.0, 0.0, 0.0)
    lock = unlock = staticmethod(bool)

    def __init__(self):
        self.handles = []

    @property
    def live(self):
        return [each for each in self.handles if each.status]

    def play(self, sound, keep=False):
        self.handles.append(Handle(sound))
        return self.handles[-1]


def plug_in(monkeypatch):
    card = Card()
    monkeypatch.setattr(pytest.importorskip("aud"), "Device", lambda: card)
    return card
