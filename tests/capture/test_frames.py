import av
import cv2
import numpy as np
import pytest

from referee.capture.decode import to_frame
from referee.capture.frames import Frame, fit

SCENE = cv2.resize(np.random.default_rng(0).integers(30, 225, (9, 16, 3), np.uint8), (640, 360))


def as_rgb():
    return Frame.from_rgb(SCENE, 1.5)


def as_yuv():
    return to_frame(av.VideoFrame.from_ndarray(SCENE, "rgb24").reformat(format="yuv420p"), 1.5)


def as_full_range_yuv():
    return to_frame(av.VideoFrame.from_ndarray(SCENE, "rgb24").reformat(format="yuvj420p"), 1.5)


def difference(one, other):
    assert one.shape == other.shape
    return np.abs(one.astype(int) - other).mean()


every_kind = pytest.mark.parametrize("make", [as_rgb, as_yuv, as_full_range_yuv])


@every_kind
@pytest.mark.parametrize("width", [640, 320, 213, 160, 80])
def test_small_pictures_are_averages_of_the_whole(make, width):
    wanted = cv2.resize(SCENE, (width, round(360 * width / 640)), interpolation=cv2.INTER_AREA)
    assert difference(make().small(width), wanted) < 2
    assert difference(make().gray(width), cv2.cvtColor(wanted, cv2.COLOR_RGB2GRAY)) < 2


@every_kind
@pytest.mark.parametrize("box", [(0, 0, 640, 360), (101, 33, 250, 200), (100, 32, 101, 33), (555, 301, 640, 360)])
def test_a_region_is_that_part_of_the_whole(make, box):
    x0, y0, x1, y1 = box
    assert difference(make().region(*box), make().rgb()[y0:y1, x0:x1]) < 0.1


@every_kind
def test_a_region_is_clamped_to_the_picture(make):
    assert make().region(-20, 300, 50, 900).shape == (60, 50, 3)
    assert make().region(700, 0, 800, 10).size == 0


@every_kind
def test_flipping_and_retiming_keep_the_picture(make):
    frame = make().flipped().at(7.0)
    assert frame.t == 7.0
    assert difference(frame.rgb(), SCENE[:, ::-1]) < 2


@every_kind
def test_planes_for_the_encoder_hold_the_same_colours(make):
    packed = np.concatenate([plane.ravel() for plane in make().planes((320, 180))]).reshape(-1, 320)
    assert difference(cv2.cvtColor(packed, cv2.COLOR_YUV2RGB_I420), cv2.resize(SCENE, (320, 180))) < 4


def test_fit_never_enlarges_and_keeps_sides_even():
    assert [fit(size, 1920) for size in [(3840, 2160), (1081, 1921), (641, 481)]] == [
        (1920, 1080),
        (1080, 1920),
        (640, 480),
    ]
