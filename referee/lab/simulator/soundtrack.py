"""Makes the sound of a simulated round: talk, slaps, cries, the call and the groans, in a room with an echo.

The voices are eSpeak NG's, so that program must be installed.
"""

import io
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import TypeAlias

import av
import numpy as np
from scipy import signal
from scipy.ndimage import maximum_filter1d

from referee.arrays import Array
from referee.capture.sound import RATE_HZ, Resampler
from referee.errors import RefereeError

_LANGUAGES = ("en-us", "en-gb", "de", "fr-fr", "es", "nl", "pl", "it", "sv", "hi", "tr", "pt-br")
_VARIANTS = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "f5", "klatt", "klatt3")
_CALLS = ("Nerts!", "Nerts!", "Blitz!", "Ligretto!", "Stop!", "Pounce!", "Fertig!", "Out!", "Basta!")
_CRIES = ("Hey!", "No!", "Come on!", "Mine!", "Ha!", "Argh!")
_GROANS = ("Oh no!", "Awww", "Noooo", "Ugh, already?", "What?", "Ohhh")
_TALK = (
    *("I need a red seven", "who has the four of hearts", "this is going so badly", "is there any more tea"),
    *("wait wait wait", "nothing again", "you took my spot", "ich brauche eine acht", "vamos a ver", "hmm"),
)
_FULL_SCALE_DB = 34  # above the talk


@dataclass(frozen=True)
class Voice:
    """Holds the settings with which one simulated player's speech is synthesised."""

    language: str
    variant: str
    pitch: int  # from 0 to 99
    size: float  # of the speaker against an adult: a child's voice is the same one, played faster


Speak: TypeAlias = Callable[[str, Voice, bool], Array]


@lru_cache(256)
def espeak(text: str, voice: Voice, is_raised: bool) -> Array:
    """Returns the text as eSpeak NG says it."""
    if not (program := shutil.which("espeak-ng")):
        raise RefereeError("making voices needs the program espeak-ng; install it")
    pitch, name = min(99, voice.pitch + 25 * is_raised), f"{voice.language}+{voice.variant}"
    command = [program, "--stdout", "-v", name, "-p", str(pitch), "-s", "135" if is_raised else "170", text]
    with av.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout), "r", "wav") as file:
        resampler = Resampler()
        return np.concatenate([resampler.samples_of(frame) for frame in file.decode(audio=0)])


def soundtrack(seed: int, seconds: float, landings: Sequence[float], called_s: float, speak: Speak = espeak) -> Array:
    """Returns a round's sound, in which the word of the call begins at `called_s`. Levels are in dB above the talk."""
    rng, noise = Random(seed), np.random.default_rng(seed)
    dry = np.zeros(round(seconds * RATE_HZ))
    voices = [_voice(rng) for _ in range(rng.randint(3, 6))]
    nearness_db = {voice: rng.uniform(-4, 4) for voice in voices}

    def add(t: float, samples: Array, level_db: float) -> None:
        there = dry[max(0, round(t * RATE_HZ)) :][: len(samples)]
        there += samples[: len(there)] * 10 ** (level_db / 20)

    def say(t: float, text: str, voice: Voice, level_db: float, *, is_raised: bool) -> None:
        add(t, _as_said(speak(text, voice, is_raised), voice, is_raised), level_db + nearness_db.get(voice, 0))

    for t in _times(rng, rng.uniform(1.5, 5), 0, seconds):
        say(t, rng.choice(_TALK), rng.choice(voices), rng.uniform(-4, 2), is_raised=False)
    for t in _times(rng, 18, min(landings), called_s - 1):
        say(t, rng.choice(_CRIES), rng.choice(voices), rng.uniform(7, 17), is_raised=True)
    say(called_s, rng.choice(_CALLS), voices[0], rng.uniform(9, 18), is_raised=True)
    for voice in rng.sample(voices[1:], rng.randint(0, len(voices) - 1)):
        say(called_s + rng.uniform(0.45, 2.5), rng.choice(_GROANS), voice, rng.uniform(3, 13), is_raised=True)
    for t in (*landings, *_times(rng, 0.7, 0, seconds)):
        add(t, _slap(rng, noise), rng.uniform(0, 24) if t in landings else rng.uniform(-10, 8))
    if (behind := rng.random()) < 0.25:
        add(0, _music(rng, seconds), rng.uniform(-12, -3))
    elif behind < 0.5:  # a TV
        presenter = _voice(rng)
        for t in np.arange(0, seconds, 1.4):
            say(t, rng.choice(_TALK), presenter, -6, is_raised=False)
    heard = signal.oaconvolve(dry, _echo(rng, noise))[: len(dry)]
    heard += band_passed(noise.normal(size=len(dry)), (50, 1500)) * 10 ** (rng.uniform(-28, -10) / 20)
    heard = _with_automatic_gain(heard, rng) if rng.random() < 0.5 else heard
    return np.clip(heard * 10 ** ((rng.uniform(-12, 14) - _FULL_SCALE_DB) / 20), -1, 1).astype(np.float32)


def _voice(rng: Random) -> Voice:
    return Voice(rng.choice(_LANGUAGES), rng.choice(_VARIANTS), rng.randint(30, 70), rng.choice((1, 1, 0.9, 0.75)))


def _times(rng: Random, mean_gap_s: float, start_s: float, end_s: float) -> list[float]:
    """Returns random times between two others."""
    return [rng.uniform(start_s, end_s) for _ in range(round((end_s - start_s) / mean_gap_s))]


def band_passed(samples: Array, band_hz: tuple[float, float]) -> Array:
    """Returns the samples with what lies outside a band of frequencies turned down."""
    return np.asarray(signal.sosfilt(signal.butter(1, band_hz, "bandpass", fs=RATE_HZ, output="sos"), samples))


def _as_said(speech: Array, voice: Voice, is_raised: bool) -> Array:
    """Returns the speech from its first sound on, at a loudness of 1. A raised voice is brighter too."""
    speech = signal.resample_poly(speech, round(20 * voice.size), 20)
    speech = band_passed(speech, (400 if is_raised else 80, 7000))
    audible = np.flatnonzero(np.abs(speech) > 0.03 * np.abs(speech).max())
    speech = speech[audible[0] : audible[-1]]
    return np.asarray(speech / speech.std())


def _slap(rng: Random, noise: np.random.Generator) -> Array:
    """Returns a card's crack, and the table's thud."""
    t = np.arange(RATE_HZ // 5) / RATE_HZ
    crack = band_passed(noise.normal(size=len(t)), (rng.uniform(200, 1200), 6000)) * np.exp(
        -t / rng.uniform(0.005, 0.03)
    )
    return np.asarray(2 * crack + np.sin(2 * np.pi * rng.uniform(90, 320) * t) * np.exp(-t / rng.uniform(0.015, 0.05)))


def _music(rng: Random, seconds: float) -> Array:
    """Returns plucked chords, at a loudness of 1."""
    t = np.arange(round(rng.uniform(0.3, 0.7) * RATE_HZ)) / RATE_HZ
    notes = [signal.sawtooth(2 * np.pi * 130 * 2 ** (step / 12) * t) * np.exp(-4 * t) for step in range(24)]
    music = np.concatenate([np.sum(rng.sample(notes, 3), 0) for _ in range(round(seconds / t[-1]) + 1)])
    return np.asarray(music / music.std())


def _echo(rng: Random, noise: np.random.Generator) -> Array:
    """Returns a room's response to a click. It dies away by 60 dB in 0.25 to 0.8 s."""
    length = round(rng.uniform(0.25, 0.8) * RATE_HZ)
    response = noise.normal(size=length) * 10 ** (-3 * np.arange(length) / length)
    response *= 10 ** (rng.uniform(-9, 3) / 20) / np.linalg.norm(response)
    response[0] = 1
    return np.asarray(response / np.linalg.norm(response))


def _with_automatic_gain(samples: Array, rng: Random) -> Array:
    """Returns the sound as a phone records it: whatever is louder than the talk is turned down, and for a while."""
    block, hold = RATE_HZ // 100, rng.randrange(21, 81, 2)
    samples = samples[: len(samples) // block * block]
    level_db = 20 * np.log10(samples.reshape(-1, block).std(1))
    held_db = maximum_filter1d(level_db, hold, origin=hold // 2)
    gain_db = -rng.uniform(0.3, 0.7) * np.maximum(held_db - rng.uniform(4, 10), 0)
    smoothed_db = signal.lfilter([0.4], [1, -0.6], gain_db)
    return np.asarray(
        samples * 10 ** (np.interp(np.arange(len(samples)) / block, range(len(gain_db)), smoothed_db) / 20)
    )
