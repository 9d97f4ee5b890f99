"""Second cuts of a doubtful card, through the real reader."""

import numpy as np
import pytest

from referee.vision import geometry
from referee.vision.detections import Detection
from referee.vision.faces.finder import FaceFinder
from tests.vision.pictures import face, picture

WIDTH, ANGLE = 90, 0.5
PILE = [("6H", 120, 135, 0.0), ("8H", 135, 125, 1.0), ("7H", 128, 128, ANGLE)]


@pytest.mark.parametrize("degrees_off", [-20, 15, 40, 90])
def test_the_top_of_an_untidy_pile_is_read_and_placed_from_a_box_that_is_askew(degrees_off):
    image = picture([(face(card), *place) for card, *place in PILE], (256, 256), WIDTH)
    askew = Detection(geometry.card_corners((128, 128), WIDTH, ANGLE + np.radians(degrees_off)), "face", 0.9)

    def error(reading):
        return abs((np.degrees(geometry.pose(reading.box.corners)[3] - ANGLE) + 90) % 180 - 90)

    [once], [again] = (
        FaceFinder().read(image, [askew]),
        FaceFinder().read_squarely(image, [askew], WIDTH, in_the_open=True),
    )
    assert (again.card, again.confidence > 0.95) == ("7H", True)
    assert error(again) < np.clip(error(once), 1, 3)  # degrees; one that is already within 1 need not improve


def test_a_card_in_the_open_is_read_from_a_box_that_is_too_small():
    image = picture([(face("7H"), 128, 128, ANGLE)], (256, 256), WIDTH)
    small = Detection(geometry.card_corners((122, 122), 0.62 * WIDTH, ANGLE), "face", 0.4)
    [reading] = FaceFinder().read_squarely(image, [small], WIDTH, in_the_open=True)
    assert (reading.card, reading.clear > 0.9) == ("7H", True)
