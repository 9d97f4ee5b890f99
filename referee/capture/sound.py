"""Holds a stretch of sound on the picture's clock, in the one format that the referee uses: mono, at 16 kHz."""

import io
import wave
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import av
import numpy as np

from referee.arrays import Array

RATE_HZ = 16_000
FILE_SYNC_ERROR_S = 0.03  # cameras write sound and picture up to a frame apart

_FULL_SCALE = 32767


@dataclass(frozen=True, eq=False)
class Sound:
    """Holds samples from -1 to 1, of which the first is at `t` seconds."""

    t: float
    samples: Array
    sync_error_s: float = FILE_SYNC_ERROR_S  # the standard deviation of `t` against the picture
    has_own_voice: bool = False  # the referee was speaking in the room

    @classmethod
    def from_wav(cls, t: float, wav: bytes) -> Self:
        """Returns the sound in a file that `wav` wrote."""
        with wave.open(io.BytesIO(wav)) as file:
            return cls(t, np.frombuffer(file.readframes(file.getnframes()), "<i2") / np.float32(_FULL_SCALE))

    @property
    def end_s(self) -> float:
        """Returns the time just after the last sample."""
        return self.t + len(self.samples) / RATE_HZ

    def at(self, t: float) -> Self:
        """Returns the same sound, beginning at another time."""
        return replace(self, t=t)

    def wav(self) -> bytes:
        """Returns the sound as a WAV file, which every browser plays."""
        target = io.BytesIO()
        with wave.open(target, "wb") as file:
            file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
            file.writeframes((self.samples.clip(-1, 1) * _FULL_SCALE).round().astype("<i2").tobytes())
        return target.getvalue()

    def waveform(self, bars_a_second: int = 50) -> list[float]:
        """Returns the loudness of each equal slice, as a share of the loudest."""
        size = RATE_HZ // bars_a_second
        loudness = self.samples[: len(self.samples) // size * size].reshape(-1, size).std(1)
        return [round(float(each), 3) for each in loudness / loudness.max(initial=1e-6)]


def cut(sounds: Iterable[Sound], start_s: float, end_s: float) -> Sound | None:
    """Returns what these sounds hold between two times, with silence in the gaps, or None if they hold nothing."""
    inside = [sound for sound in sounds if sound.t < end_s and sound.end_s > start_s]
    if not inside:
        return None
    start_s, end_s = max(start_s, inside[0].t), min(end_s, max(sound.end_s for sound in inside))
    samples = np.zeros(round((end_s - start_s) * RATE_HZ), np.float32)
    for sound in inside:
        first = round((sound.t - start_s) * RATE_HZ)
        part = sound.samples[max(-first, 0) : max(len(samples) - first, 0)]
        samples[max(first, 0) :][: len(part)] = part
    return Sound(start_s, samples)


class Resampler:
    """Converts one stream of decoded sound, at any rate and with any channels."""

    def __init__(self) -> None:
        self._format: tuple[str, str, int] | None = None
        self._resampler = av.AudioResampler()

    def samples_of(self, decoded: av.AudioFrame) -> Array:
        """Returns the samples that are now ready."""
        if (its_format := (decoded.format.name, decoded.layout.name, decoded.rate)) != self._format:
            self._format, self._resampler = its_format, av.AudioResampler("flt", "mono", RATE_HZ)
        decoded.pts = None
        parts = [frame.to_ndarray()[0] for frame in self._resampler.resample(decoded)]
        return np.asarray(np.nan_to_num(np.concatenate([np.zeros(0, np.float32), *parts]), posinf=0, neginf=0))
