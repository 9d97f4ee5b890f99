"""Gives the replay of the call its waveform, and its sound for those who may hear it."""

from typing import IO, Any

import av
import numpy as np

from referee.capture.sound import RATE_HZ, Sound, cut
from referee.game.sheet import Sheet
from referee.server.context import night

_BARS_A_SECOND = 25
# With its default coder and bit rate, FFmpeg 9.1 never finishes encoding a sudden loud sound at this sample rate.
_AAC_OPTIONS = {"aac_coder": "fast", "b": "32k"}


def sound_json(sheet: Sheet) -> dict[str, Any] | None:
    """Returns when the kept sound begins and ends and how loud it is, from which no word can be made out."""
    sound = night().videos.call_sound(sheet.key)
    return {"start": sound.t, "end": sound.end_s, "levels": sound.waveform(_BARS_A_SECOND)} if sound else None


def write_with_sound(target: IO[bytes], silent: IO[bytes], sound: Sound, start_s: float, end_s: float) -> None:
    """Copies a clip that runs between two times, and adds what the sound has of them, with silence for the rest."""
    silence = Sound(start_s, np.zeros(round((end_s - start_s) * RATE_HZ) + 1, np.float32))
    samples = (cut([silence, sound], start_s, end_s) or silence).samples
    frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
    frame.sample_rate, frame.pts = RATE_HZ, 0
    silent.seek(0)
    with av.open(silent, "r") as source, av.open(target, "w", "mp4") as output:
        picture = output.add_stream_from_template(source.streams.video[0])
        audio = output.add_stream("aac", RATE_HZ, _AAC_OPTIONS, layout="mono")
        assert isinstance(audio, av.AudioStream)
        output.mux([*audio.encode(frame), *audio.encode(None)])
        for packet in source.demux(source.streams.video[0]):
            if packet.size:
                packet.stream = picture
                output.mux(packet)
