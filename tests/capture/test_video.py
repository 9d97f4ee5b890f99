import threading
from fractions import Fraction

import av
import numpy as np
import pytest

from referee.capture.video import VideoFile
from referee.errors import BadFile
from tests.capture.media import BLUE, RED, number_of, picture, shots, write_video

STEADY = range(12)
UNEVEN = [0, 1, 2, 5, 6, 14, 15, 16, 40, 41]
KINDS = {
    "plain.mp4": {},
    "sideways.mov": {"rotation": 90},
    "other side.mp4": {"rotation": 270},
    "upside down.mp4": {"rotation": 180},
    "front camera.mov": {"flip": True},
    "front camera sideways.mov": {"rotation": 90, "flip": True},
    "hevc.mov": {"codec": "libx265"},
    "ten bit sideways.mov": {"codec": "libx265", "pix_fmt": "yuv420p10le", "rotation": 90},
    "bt709.mp4": {"colorspace": 1},
    "full range.mkv": {"colorspace": 1, "color_range": 2},
    "full range ten bit.mkv": {"codec": "libx265", "pix_fmt": "yuv420p10le", "color_range": 2},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj422p"},
    "vp9 with sound.webm": {"codec": "libvpx-vp9", "sound": True},
    "with sound.mp4": {"sound": True},
    "camcorder.ts": {},
    "Soirée à Zoë 10:30 #1 100%.mp4": {},
}


def check(video, numbers, size_wh=(320, 180)):
    frames = list(video)
    assert [number_of(frame.small(320)) for frame in frames] == list(numbers)
    assert [frame.t for frame in frames] == pytest.approx([number / 30 for number in numbers], abs=0.002)
    assert video.size_wh == frames[-1].size_wh == size_wh
    assert np.allclose(frames[-1].small(320)[30, [30, -30]], [RED, BLUE], atol=6)
    assert video.warning is None


@pytest.mark.parametrize("numbers", [STEADY, UNEVEN], ids=["steady", "variable rate"])
@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_recording_gives_the_same_pictures_at_the_same_times(tmp_path, name, numbers):
    check(VideoFile(write_video(tmp_path / name, shots(numbers), **KINDS[name])), numbers)


def test_4k(tmp_path):
    check(VideoFile(write_video(tmp_path / "4k.mp4", shots(range(3), (3840, 2160)))), range(3), (3840, 2160))


def test_time_counts_from_the_first_picture(tmp_path):
    check(VideoFile(write_video(tmp_path / "late.mkv", shots(STEADY, delay=5.0))), STEADY)


def test_odd_sides_and_wide_pixels(tmp_path):
    path = write_video(
        tmp_path / "odd.mp4", shots(STEADY, (240, 181)), pix_fmt="yuv444p", sample_aspect_ratio=Fraction(4, 3)
    )
    check(VideoFile(path), STEADY)


def test_a_shape_of_pixel_that_no_camera_has_is_ignored(tmp_path):
    path = write_video(tmp_path / "thin.mp4", shots(STEADY), sample_aspect_ratio=Fraction(1, 100))
    check(VideoFile(path), STEADY)


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.mp4", {"muxer": {"movflags": "faststart"}}),
        ("a.webm", {"codec": "libvpx-vp9"}),
        ("a.mkv", {}),
        ("a.avi", KINDS["mjpeg.avi"]),
    ],
)
def test_a_cut_off_file_gives_what_it_holds_with_a_warning(tmp_path, name, kind):
    video = VideoFile(cut(write_video(tmp_path / name, shots(range(120)), **kind), 0.7))
    numbers = [number_of(frame.rgb()) for frame in video]
    assert numbers[:30] == list(range(30))
    assert len(numbers) < 110
    assert name in video.warning
    assert "cut off" in video.warning


def test_a_file_cut_off_before_its_index_says_so(tmp_path):
    with pytest.raises(BadFile, match=r"a\.mp4: the video is cut off before its index"):
        VideoFile(cut(write_video(tmp_path / "a.mp4", shots(range(60))), 0.5))


@pytest.mark.parametrize(
    ("data", "cause"), [(None, "no such file"), (b"", "empty"), (b"some words\n" * 99, "not a video")]
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "a.mp4").write_bytes(data)
    with pytest.raises(BadFile, match=f"a.mp4: .*{cause}"):
        VideoFile(tmp_path / "a.mp4")


def test_a_playlist_that_names_another_file_is_not_followed(tmp_path):
    write_video(tmp_path / "other.mp4", shots(STEADY))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(BadFile, match="not a video"):
        VideoFile(tmp_path / "list.mp4")


def test_stopping_early_ends_the_decoder_thread(tmp_path):
    before = set(threading.enumerate())
    frames = iter(VideoFile(write_video(tmp_path / "a.mp4", shots(range(60)))))
    next(frames)
    frames.close()
    assert set(threading.enumerate()) <= before


def test_a_title_that_is_not_utf8_is_no_obstacle(tmp_path):
    path = tmp_path / "titled.mkv"
    with av.open(path, "w") as container:
        container.metadata["title"] = "S?ren"
        stream = container.add_stream("mpeg4", 30, width=320, height=180)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(picture(5))) + stream.encode())
    path.write_bytes(path.read_bytes().replace(b"S?ren", "Søren".encode("cp1252")))
    assert [number_of(frame.rgb()) for frame in VideoFile(path)] == [5]


@pytest.mark.parametrize(
    ("tag", "at"),
    [("2024-12-24T19:30:00Z", 1735068600), ("1980-01-01T00:00:00Z", None), ("2099-01-01T00:00:00Z", None), ("", None)],
)
def test_a_recording_says_when_it_was_made_if_the_cameras_clock_was_set(tmp_path, tag, at):
    write_video(tmp_path / "dated.mp4", [(0, picture(0))], notes={"creation_time": tag})
    assert VideoFile(tmp_path / "dated.mp4").recorded_at == at
