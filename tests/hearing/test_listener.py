"""What the listener reports of made-up sound, and of a recording's sound track."""

import numpy as np
import pytest

from referee.capture.sound import RATE_HZ, Sound, cut
from referee.capture.split_video import open_recording
from referee.hearing.listener import Listener
from referee.hearing.shouts import Deaf, Shout
from referee.lab.bench.sound import listen
from tests.hearing.sounds import add_soundtrack, room, silent_video


def shouts_s(heard):
    return [one.began_s for one in heard if isinstance(one, Shout) and one.over_talk_db > 6]


@pytest.mark.parametrize("gain", [1, 0.02])
@pytest.mark.parametrize("pitch_hz", [110, 260, 600])
def test_a_shout_is_timed_and_talk_and_slaps_are_passed_over(pitch_hz, gain):
    samples = room(12, shouts_s=[8.0], slaps_s=[5.1, 7.8], talk=True, pitch_hz=pitch_hz)
    assert shouts_s(listen(gain * samples)) == [pytest.approx(8.0, abs=0.06)]


def test_digital_silence_and_empty_pieces_hold_no_shout():
    listener = Listener()
    pieces = [Sound(0, np.zeros(5 * RATE_HZ, np.float32)), Sound(5, np.zeros(0, np.float32))]
    assert [type(one) for piece in pieces for one in listener.hear(piece)] == [Deaf]


def test_the_referees_own_voice_is_a_time_in_which_nothing_could_be_heard():
    samples, listener = room(12, shouts_s=[5.2, 9.0]), Listener()
    pieces = [Sound(t, samples[t * RATE_HZ :][:RATE_HZ], has_own_voice=t == 5) for t in range(12)]
    heard = [one for piece in pieces for one in listener.hear(piece)]
    assert shouts_s(heard) == [pytest.approx(9.0, abs=0.06)]
    assert any(isinstance(one, Deaf) and one.deaf_from_s < 5 and 6 < one.deaf_until_s < 7 for one in heard)


@pytest.mark.parametrize(
    ("name", "codec", "rate_hz", "from_s"),
    [("a.mp4", "aac", 44_100, 0), ("a.mov", "aac", 48_000, 1.3), ("a.mkv", "libopus", 48_000, 0.7)],
)
def test_the_sound_of_each_part_of_a_recording_is_on_the_pictures_clock(tmp_path, name, codec, rate_hz, from_s):
    paths, video = [tmp_path / f"{part}{name}" for part in (1, 2)], silent_video(tmp_path / "silent.mp4", 6)
    for path in paths:
        add_soundtrack(video, path, room(6, shouts_s=[4.0]), codec, rate_hz, from_s)
    feed, listener = list(open_recording(paths).with_sound()), Listener()
    heard = [one for sound in feed if isinstance(sound, Sound) for one in listener.hear(sound)]
    frames_s = [each.t for each in feed if not isinstance(each, Sound)]
    assert shouts_s(heard) == pytest.approx([frames_s[40], frames_s[100]], abs=0.07) and len(frames_s) == 120


def test_a_cut_leaves_silence_where_no_sound_came():
    ones = np.ones(RATE_HZ, np.float32)
    kept = cut([Sound(0, ones), Sound(2, ones), Sound(9, ones)], 0.5, 5)
    assert (kept.t, kept.end_s, kept.waveform(2)) == (0.5, 3.0, [0] * 5)
    assert kept.samples.reshape(5, -1).mean(1).tolist() == [1, 0, 0, 1, 1]
    assert cut([Sound(0, ones)], 2, 3) is None
