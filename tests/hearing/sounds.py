"""Makes plain sounds and a silent video, with no need of a speech synthesiser."""

import av
import numpy as np
from scipy import signal

from referee.capture.encode import VideoWriter
from referee.capture.frames import Frame
from referee.capture.sound import RATE_HZ
from referee.lab.simulator.soundtrack import band_passed


def shout(seconds=0.4, pitch_hz=260.0, peak=0.5):
    """Returns one loud vowel with a falling pitch."""
    t = np.arange(round(seconds * RATE_HZ)) / RATE_HZ
    buzz = signal.sawtooth(2 * np.pi * pitch_hz * (t - 0.1 * t**2 / seconds))
    vowel = band_passed(buzz, (400, 3000)) * signal.windows.tukey(len(t), 0.2)
    return np.asarray(peak * vowel / np.abs(vowel).max(), np.float32)


def room(seconds, shouts_s=(), slaps_s=(), talk=False, pitch_hz=260):
    """Returns a room's hiss, with these things in it."""
    rng = np.random.default_rng(1)
    samples = rng.normal(0, 0.001, round(seconds * RATE_HZ)).astype(np.float32)
    slap = rng.normal(0, 0.3, 1600) * np.exp(-np.arange(1600) / 200)
    words = [(t, shout(0.3, 140, 0.06)) for t in np.arange(0.2, seconds - 1, 0.7) if talk]
    for t, sound in [*words, *((t, shout(pitch_hz=pitch_hz)) for t in shouts_s), *((t, slap) for t in slaps_s)]:
        samples[round(t * RATE_HZ) :][: len(sound)] += sound
    return samples


def silent_video(path, seconds):
    """Writes a small grey video at ten frames a second."""
    with path.open("wb") as file, VideoWriter(file, (128, 72), preset="ultrafast") as writer:
        for number in range(10 * seconds):
            writer.write(Frame.from_rgb(np.full((72, 128, 3), 100 + number % 50, np.uint8), 0.0), number / 10)
    return path


def add_soundtrack(video, target, samples, codec="aac", rate_hz=48_000, from_s=0.0):
    """Writes a copy of the video with this sound in stereo. The sound track itself starts `from_s` into it."""
    with av.open(video) as source, av.open(target, "w") as output:
        picture = output.add_stream_from_template(source.streams.video[0])
        track = output.add_stream(codec, rate_hz, layout="stereo")
        resampled = signal.resample_poly(samples[round(from_s * RATE_HZ) :], rate_hz, RATE_HZ).astype(np.float32)
        frame = av.AudioFrame.from_ndarray(np.stack([resampled, 0.7 * resampled]), "fltp", "stereo")
        frame.rate, frame.pts = rate_hz, round(from_s * rate_hz)
        packets = [*track.encode(frame), *track.encode(None)]
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = picture
                packets.append(packet)
        output.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * (packet.time_base or 0)))
