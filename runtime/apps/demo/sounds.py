"""The demo game's sounds, which are synthesised so that the package needs no recordings."""

import tempfile
import wave
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats

_RATE = 22_050


def add_sounds() -> dict[str, Any]:
    """Add the packed sounds "Shot", "Hit", "Coin" and "Hum", which loops. Returns them by name."""
    sounds = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, samples in ("Shot", _shot()), ("Hit", _hit()), ("Coin", _coin()), ("Hum", _hum()):
            path = Path(folder) / f"{name.lower()}.wav"
            with wave.open(str(path), "wb") as file:
                file.setparams((1, 2, _RATE, 0, "NONE", ""))
                file.writeframes((samples * 0.6 / np.abs(samples).max() * 32767).astype("<i2").data)
            sounds[name] = sound = bpy.data.sounds.load(str(path))
            sound.pack()
            # Only scripts name most of them, and Blender does not save what nothing uses.
            sound.name, sound.filepath, sound.use_fake_user = name, f"//{path.name}", True
    return sounds


def _times(seconds: float) -> Floats:
    return np.arange(round(seconds * _RATE), dtype=np.float64) / _RATE


def _tone(hertz: Floats) -> Floats:
    """A sine wave whose frequency may change from sample to sample."""
    return np.asarray(np.sin(2.0 * np.pi * np.cumsum(hertz) / _RATE))


def _struck(samples: Floats, decay: float) -> Floats:
    """With an envelope that begins and ends at zero, so that it does not click."""
    times = _times(len(samples) / _RATE)
    edges = np.minimum(np.minimum(times, times[::-1]) / 0.004, 1.0)
    return np.asarray(samples * edges * np.exp(-decay * times))


def _shot() -> Floats:
    return _struck(np.tanh(3.0 * _tone(200.0 + 1200.0 * np.exp(-18.0 * _times(0.2)))), 16.0)


def _hit() -> Floats:
    times = _times(0.5)
    noise = np.random.default_rng(0).standard_normal(len(times))
    rumble = np.convolve(noise, np.hanning(24) / 6.0, "same")
    return _struck(rumble + _tone(45.0 + 110.0 * np.exp(-12.0 * times)), 9.0)


def _coin() -> Floats:
    return _struck(np.tanh(2.0 * _tone(np.where(_times(0.4) < 0.08, 988.0, 1319.0))), 8.0)


def _hum() -> Floats:
    """Whole periods of each partial, so that its ends meet."""
    phases = 2.0 * np.pi * np.outer(_times(1.0), (110.0, 111.0, 220.0, 330.0))
    return np.asarray(np.sin(phases) @ (1.0, 0.3, 0.5, 0.2))
