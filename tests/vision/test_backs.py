import io
import json
from collections import Counter

import cv2
import numpy as np
import pytest
from PIL import Image

from referee.capture.photos import decode_photo, load_photo
from referee.counting.photos import count_photos
from referee.lab.bench.counts import MANNERS, UnseenArt, count_round
from referee.lab.simulator.cast import draw_cast
from referee.lab.simulator.folder import save_table
from referee.lab.simulator.play import write_script
from referee.lab.simulator.settings import RoundSettings
from referee.lab.training.art.folder import Artwork
from referee.lab.training.art.numbered import NumberedStyle, draw_boxed_back
from referee.lab.training.art.ornament import inked
from referee.lab.training.art.shapes import panel
from referee.lab.training.art.tables import draw_clutter
from referee.lab.training.paint import Shadow, cut_card, lay
from referee.lab.training.recipe import load_recipe
from referee.resources import bundled
from referee.store.table_file import load_table
from referee.vision import geometry
from referee.vision.backs.count import SpreadCounter, find_backs
from referee.vision.backs.enrol import Back, NoBack, difference, enrol, too_alike
from referee.vision.backs.seen import PhotoFlaw
from tests.vision.pictures import BLUE, BURGUNDY, GREEN, RED, back, face, lone, picture, ribbon

# Three inks of one pattern, and a second pattern in the first ink.
DECKS = {"R": back(RED), "U": back(BURGUNDY), "B": back(BLUE), "P": back(RED, 1_000_016)}
needs_opencv_5 = pytest.mark.xfail(
    cv2.__version__ < "5", reason="with OpenCV 4, a faint edge is cut in the wrong place"
)


@pytest.fixture(scope="module")
def backs():
    return {name: enrol(lone(art)) for name, art in DECKS.items()}


def spreads_of(*written, **options):
    cards = [
        card
        for n, owners in enumerate(written)
        for card in ribbon([DECKS[o] for o in owners], 110, 120 + 170 * n, **options)
    ]
    return picture(cards, (760, 480))


def counted(backs, image):
    """Each spread's owners from the top down, in lower case when it is in doubt."""
    spreads = SpreadCounter(backs).count_photo(image).spreads
    owners = ["".join(card.deck or "?" for card in spread.cards) for spread in spreads]
    return sorted(text if is_likely(spread) else text.lower() for text, spread in zip(owners, spreads, strict=True))


def is_likely(spread):
    return spread.readings[0].chance > 0.95 and not (spread.cut_off or spread.stack)


@pytest.mark.parametrize("shown", [lambda art: art, lambda art: np.rot90(art).copy(), lone])
def test_a_back_is_enrolled_with_or_without_table(shown):
    assert difference(enrol(shown(DECKS["B"])), Back(DECKS["B"], 1.4)) < 0.12


def test_a_medallion_on_a_dark_back_on_a_dark_table_is_not_taken_for_the_card():
    art = np.full((252, 180, 3), (16, 22, 34), np.uint8)
    for x, y in np.ndindex(4, 5):
        cv2.circle(art, (14 + 50 * x, 24 + 50 * y), 13, (205, 175, 140), -1, cv2.LINE_AA)
    art[72:180, 52:128] = (205, 175, 140)
    image = np.full((256, 256, 3), (42, 36, 28), np.uint8)
    lay(image, cut_card(art, 130), geometry.card_corners((128, 128), 105, 0.2), Shadow())
    assert difference(enrol(image), Back(art, 1.4)) < 0.25


def test_a_white_border_is_enrolled_on_a_pale_table():
    art = cv2.copyMakeBorder(np.full((228, 156, 3), BLUE, np.uint8), *[12] * 4, cv2.BORDER_CONSTANT, value=(250,) * 3)
    enrolled = enrol(picture([(art, 128, 128, 0.4)], (256, 256), table=(228, 232, 226))).picture
    assert np.min([enrolled[105, [5, -6]], enrolled[[5, -6], 75]]) > 180


def test_a_face_or_a_bare_table_is_not_enrolled():
    with pytest.raises(NoBack, match="face up"):
        enrol(lone(face("8C")))
    with pytest.raises(NoBack, match="no face-down card"):
        enrol(picture([]))


def test_only_decks_that_are_too_alike_are_warned_of(backs):
    assert too_alike(backs) == []
    assert too_alike(backs | {"twin": enrol(lone(back((205, 28, 35))))}) == [("R", "twin")]


def test_near_colours_and_patterns_are_told_apart_in_order(backs):
    assert counted(backs, spreads_of("RUPRRBUP", "BBBU")) == ["BBBU", "RUPRRBUP"]


def test_warm_uneven_light_changes_nothing(backs):
    lit = spreads_of("RUPRRBUP") * np.linspace(0.55, 0.9, 760)[:, None] * (1, 0.85, 0.62)
    assert counted(backs, lit.astype(np.uint8)) == ["RUPRRBUP"]


def test_a_back_that_nobody_enrolled_is_unknown(backs):
    cards = ribbon([DECKS["R"], DECKS["B"], back(GREEN), DECKS["U"], DECKS["P"]], 110, 200)
    assert [text.upper() for text in counted(backs, picture(cards))] == ["RB?UP"]


def test_faces_and_clutter_are_not_counted(backs):
    image = picture([*ribbon([face("KS"), DECKS["R"], DECKS["B"]], 110, 120), (face("QD"), 500, 120, 1)], (760, 480))
    for number in range(3):
        sprite, across = draw_clutter(1_000_000 + number)
        corners = geometry.card_corners((130 + 240 * number, 350), 90 * across, 1.4, sprite.shape[0] / sprite.shape[1])
        lay(image, sprite, corners, Shadow())
    assert [text.upper() for text in counted(backs, image)] == ["RB"]


@pytest.mark.parametrize("step", [3, 6])
def test_a_spread_too_tight_to_count_is_found_and_is_right_or_doubted(backs, step):
    found = counted(backs, spreads_of("RRBBUURR", step=step))
    assert found == ["RRBBUURR"] or (found and all(text.islower() for text in found))


def test_the_readings_are_a_distribution_with_one_more_and_one_fewer_card(backs):
    [spread] = SpreadCounter(backs).count(spreads_of("RBBUP"), 90)
    assert spread.readings[0].decks == tuple("RBBUP") and spread.readings[0].chance > 0.99
    assert sum(reading.chance for reading in spread.readings) == pytest.approx(1)
    assert {4, 6} <= {len(reading.decks) for reading in spread.readings}
    assert len({frozenset(Counter(reading.decks).items()) for reading in spread.readings}) == len(spread.readings)


@pytest.mark.parametrize("told", [0.8, 1, 1.25])
def test_a_row_of_one_deck_is_counted_apart_from_a_held_stock_at_about_the_right_scale(backs, told):
    row = [(DECKS["B"], 70 + 19 * n + 3 * (n % 3), 120 + n % 2, 0.02 * (n % 3)) for n in range(30)]
    image = picture([*row, (DECKS["B"], 400, 198, 0.5)], (760, 300), width=64)
    spreads = SpreadCounter(backs).count(image, 64 * told)
    assert [spread.readings[0].decks for spread in spreads] == [("B",) * 30, ("B",)]
    assert is_likely(spreads[0])


def test_patches_of_backs_are_found_without_their_decks():
    [outline] = find_backs(picture([*ribbon([DECKS["R"]] * 5, 110, 120), (face("QD"), 500, 320, 1)]), 90)
    assert [*outline.min(0), *outline.max(0)] == pytest.approx([65, 57, 307, 187], abs=10)


INKS = {"R": back(RED), "B": back(BLUE), "G": back(GREEN)}


@pytest.fixture(scope="module")
def inks():
    return {name: enrol(lone(art)) for name, art in INKS.items()}


def hurried(owners, steps):
    """The steps are in hundredths of a card's width."""
    places = 110 + np.cumsum([0, *steps]) * 0.9
    cards = [
        (INKS[owner], x, 200 + n % 3, 0.02 * (n % 3 - 1))
        for n, (owner, x) in enumerate(zip(owners, places, strict=True))
    ]
    return picture(cards[::-1], (760, 480))


HURRIED = "RBGBRRBGB", (70, 11, 45, 12, 85, 30, 10, 12)


@pytest.mark.parametrize("shift", [(0, 0), (1, 3)], ids=["as laid", "where two strips pass for one green card"])
def test_strips_a_tenth_of_a_width_are_counted_in_order(inks, shift):
    assert [text.upper() for text in counted(inks, np.roll(hurried(*HURRIED), shift, (0, 1)))] == [HURRIED[0]]


def test_an_untidy_stack_is_called_a_stack(backs):
    jitter = np.random.default_rng(0).normal(0, (3, 3, 0.05), (9, 3))
    image = picture([(DECKS["B"], 300 + x, 240 + y, turn) for x, y, turn in jitter])
    assert [spread.stack for spread in SpreadCounter(backs).count_photo(image).spreads] == [True]
    assert counted(backs, picture([(DECKS["B"], 300, 240, 0.1)])) == ["B"]


def test_two_cards_that_are_swiped_only_a_little_are_not_a_stack(backs):
    [spread] = SpreadCounter(backs).count(picture([(DECKS["B"], 300, 240, 0), (DECKS["B"], 317, 240, 0)]), 90)
    assert (len(spread.cards), spread.stack) == (2, False)


@pytest.mark.parametrize(
    ("window", "cut_off"),
    [(np.s_[:, :330], True), (np.s_[:, 170:], True), (np.s_[75:], False)],
    ids=["the bottom end", "the top end", "a long side"],
)
def test_a_spread_is_cut_off_only_if_an_end_leaves_the_picture(backs, window, cut_off):
    [spread] = SpreadCounter(backs).count(spreads_of("RBRBRBRB")[window].copy(), 90)
    assert spread.cut_off == cut_off and len(spread.cards) >= 5


def test_cards_that_are_too_small_are_said_to_be(backs):
    seen = SpreadCounter(backs).count_photo(geometry.rescale(spreads_of("RUPRB", "BBU"), 0.27))
    assert (seen.spreads, seen.flaw) == ([], PhotoFlaw.TOO_SMALL)


def test_the_backs_of_numbered_decks_are_counted_and_their_faces_are_not():
    decks = {name: draw_boxed_back(1_000_000 + number) for number, name in enumerate("ABCD")}
    faces = [
        (NumberedStyle(1_000_000 + n).face(card), 130 + 170 * n, 390, n) for n, card in enumerate(("7R", "3B", "10G"))
    ]
    cards = [*ribbon([decks[name] for name in "ABBCDAC"], 110, 90), *ribbon([decks[name] for name in "DCA"], 110, 240)]
    found = counted({name: enrol(lone(art)) for name, art in decks.items()}, picture(cards + faces))
    assert sorted(text.upper() for text in found) == ["ABBCDAC", "DCA"]


def test_a_borderless_run_is_divided_by_its_pattern():
    lettered = back(GREEN, 1_000_019)
    cards = [(lettered, 200 + 3 * (n % 2), 330 - 40 * n, np.pi * (n % 3 == 0)) for n in range(5)][::-1]
    assert [text.upper() for text in counted({"G": enrol(lone(lettered))}, picture(cards))] == ["GGGGG"]


def test_a_run_with_no_seam_is_divided_by_its_pattern_alone():
    lettered, image = back(GREEN, 1_000_019), picture([])
    for n in range(4):
        corners = geometry.card_corners((200, 130 + 42 * n), 90, np.pi * (n == 1))
        lay(image, cut_card(lettered, 120, rim=0), corners, Shadow(0))
    assert [text.upper() for text in counted({"G": enrol(lone(lettered))}, image)] == ["GGGG"]


def test_the_lines_of_a_cloth_are_not_cards(backs):
    image = picture([], (760, 480))
    for offset in range(-480, 760, 110):
        cv2.line(image, (offset, 0), (offset + 480, 480), (190, 200, 210), 2, cv2.LINE_AA)
        cv2.line(image, (offset + 480, 0), (offset, 480), (190, 200, 210), 2, cv2.LINE_AA)
    for n, name in enumerate("BURPR"):
        lay(image, cut_card(DECKS[name], 120), geometry.card_corners((200 + 40 * n, 240), 90, 0), Shadow())
    assert counted(backs, image) == ["RPRUB"]


def test_a_softer_photo_does_not_turn_a_bright_ink_into_its_duller_twin(backs):
    soft = cv2.GaussianBlur(spreads_of("RURRUBRR", "PBPB"), (0, 0), 1.3)
    assert sorted(text.upper() for text in counted(backs, soft)) == ["PBPB", "RURRUBRR"]


def test_a_bare_table_of_known_scale_has_no_spreads(backs):
    assert SpreadCounter(backs).count(picture([]), 90) == []


def tilted(image):
    whole = (geometry.UNIT_SQUARE + 0.5) * image.shape[1::-1]
    warp = geometry.warp_between(whole, whole + np.array([(70, 50), (-70, 50), (0, 0), (0, 0)]))
    return cv2.warpPerspective(image, warp, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def sideways(image):
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(image)).save(file, "JPEG", exif=exif, quality=90)
    return decode_photo(file.getvalue(), "sideways.jpg")


@pytest.mark.parametrize("taken", [tilted, sideways, lambda image: cv2.resize(image, (8000, 5053))])
def test_phone_photos_count_the_same(backs, taken):
    assert counted(backs, taken(spreads_of("RUPRB", "BBU"))) == ["BBU", "RUPRB"]


def outcome_of(folder, *photos):
    return count_photos(
        load_table(folder / "table.toml"), map(load_photo, photos or sorted(folder.glob("spread-*.jpg")))
    )


def truth_of(folder):
    return json.loads((folder / "truth.json").read_text())["center"]


def cards_off(outcome, truth):
    return sum(abs(outcome.backs[name] - cards) for name, cards in truth.items())


@pytest.mark.parametrize("name", ["rounds/four-players", "rounds/six-players", "kitchen/whole-table"])
def test_the_example_rounds_are_counted_exactly(shared, name):
    assert outcome_of(shared / name).backs == truth_of(shared / name)


def test_half_of_the_hurried_rounds_are_exact_and_none_is_far_off_or_sure_and_wrong(shared):
    off = []
    for folder in sorted(shared.glob("kitchen/hurried-*")):
        off.append(cards_off(outcome := outcome_of(folder), truth_of(folder)))
        assert not (outcome.center_sure and off[-1])
    assert off.count(0) >= len(off) / 2 and max(off) <= 2


def test_a_panorama_is_counted_and_a_checked_cloth_has_no_backs(shared):
    folder = shared / "rounds" / "four-players"
    assert outcome_of(folder, shared / "cases" / "panorama.jpg").backs == truth_of(folder)
    cloth = outcome_of(folder, shared / "cases" / "gingham.jpg")
    assert not cloth.spreads and any("No face-down cards" in note for note in cloth.notes)


def test_squared_stacks_are_called_stacks(shared):
    outcome = outcome_of(shared / "cases" / "sorted", shared / "cases" / "sorted" / "stacks.jpg")
    assert [used.shown.spread.stack for used in outcome.spreads] == [True] * 4


@pytest.fixture
def unseen_art(shared):
    left_out = load_recipe(bundled("models").parent / "datasets" / "recipe.toml").leave_out
    return UnseenArt(Artwork(shared / "art"), left_out)


HARD = {
    "black on black": 344,
    "two like one": 338,
    "pale, with none of their deck near": 487,
    "a plain top card taken for two": 488,
    "a cloth like a back": 402,
    "two dark blues": 405,
    "the rest of a shallow claim": 498,
}


@pytest.mark.parametrize("seed", HARD.values(), ids=list(HARD))
def test_a_hard_round_is_nearly_right_and_never_sure_and_wrong(unseen_art, seed):
    outcome = count_round(rendered := unseen_art.round(seed))
    off = cards_off(outcome, rendered.center)
    assert off <= 4 and not (outcome.center_sure and off)


def test_two_backs_that_look_like_a_joker_are_counted(unseen_art):
    backs = count_round(rendered := unseen_art.round(577)).backs
    assert {name: backs[name] for name in rendered.center} == rendered.center
    assert backs[None] <= 1  # a scroll of the cloth between two spreads can pass for a stranger's card


def test_a_bare_floor_is_not_counted_as_a_row_of_plain_backs(unseen_art):
    rendered = unseen_art.round(9209, MANNERS["hurried spreads"])
    assert len(count_round(rendered).spreads) == len(rendered.piles)


def test_a_photo_whose_cards_were_measured_along_their_length_is_read_at_the_right_size(unseen_art):
    rendered = unseen_art.round(9210, MANNERS["hurried spreads"])
    counter = SpreadCounter({name: enrol(picture) for name, picture in rendered.enrolment.items()})
    assert counter.count_photo(rendered.photos[0]).card_width_px == pytest.approx(rendered.card_width, rel=0.1)


def test_a_white_border_is_enrolled_whole_on_a_nearly_white_cloth(tmp_path):
    settings = RoundSettings(106, 3)
    cast = draw_cast(settings.seed, settings.players)
    cast.actors[0].back[:] = inked(cast.actors[0].back, ~panel(14, 4), np.full(3, 248))
    photo = save_table(tmp_path, settings, write_script(settings), cast).players[0].back
    enrolled = enrol(load_photo(photo)).picture
    assert np.min([enrolled[105, [4, -5]], enrolled[[4, -5], 75]]) > 180


@needs_opencv_5
def test_a_checked_cloth_of_the_decks_colour_is_not_enrolled_with_it(tmp_path):
    settings = RoundSettings(338, 4)
    cast = draw_cast(settings.seed, settings.players)
    photo = save_table(tmp_path, settings, write_script(settings), cast).players[1].back
    assert difference(enrol(load_photo(photo)), Back(cast.actors[1].back, 1.4)) < 0.12


def test_pale_backs_at_the_bottom_of_a_spread_are_found_on_a_pale_table():
    _, pale, dark = (actor.back for actor in draw_cast(1002, 3).actors)
    endwise = [(art, x, y, turn + 1.57) for art, x, y, turn in ribbon([pale, pale, dark, pale, pale, pale], 110, 120)]
    grain = np.random.default_rng(0).normal(0, 6, (480, 640, 1))
    image = np.clip(picture(endwise, table=(205, 210, 203)) + grain, 0, 255).astype(np.uint8)
    backs = {"P": enrol(lone(pale)), "D": enrol(lone(dark))}
    [found] = counted(backs, image)
    assert found.upper() == "PPDPPP"
