import pytest

from referee.capture.photos import decode_photo
from referee.capture.recording.library import DISK_FULL, VideoLibrary
from referee.errors import RefereeError
from referee.live import mirror, notices, worker
from referee.live.station import Station
from referee.rules.table import Player, Table
from tests.capture.media import RED, nearly_full, number_of, shots, write_video
from tests.capture.phones import PASSWORD, Phone
from tests.capture.waiting import wait_until
from tests.live.fakes import FakeReferee

TABLE = Table(players=(Player(name="North"), Player(name="South")))


class Rig:
    """A station with a fake referee. `restart` makes a new one on the same folder."""

    def __init__(self, folder):
        self.folder, self.station = folder, None
        self.reports, self.referees = {}, []
        self.judge = lambda image: False
        self.restart()

    def restart(self):
        if self.station:
            self.station.close()
        self.videos = VideoLibrary(self.folder)
        self.station = Station(self.videos, self.save, self.make_referee, lambda image: self.judge(image))

    def save(self, key, report):
        self.reports[key] = report

    def make_referee(self, table, opening):
        self.referees.append(FakeReferee(table, opening))
        return self.referees[-1]

    def watch(self, camera):
        made = len(self.referees)
        self.station.use_camera(str(camera))
        self.station.begin_round("r", TABLE)
        return wait_until(lambda: self.referees[made:] and self.referees[-1].seen and self.referees[-1])

    def wait_for_notice(self, words):
        wait_until(lambda: any(words in notice for notice in self.station.status().notices))


@pytest.fixture
def rig(tmp_path):
    rig = Rig(tmp_path / "video")
    yield rig
    rig.station.close()


@pytest.fixture
def phone():
    with Phone("http") as phone:
        yield phone


@pytest.fixture
def film(tmp_path):
    return write_video(tmp_path / "round.mp4", shots(range(45)))


def test_a_file_waits_for_the_round_then_plays_on_its_own_clock(rig, film):
    rig.station.use_camera(str(film))
    assert number_of(decode_photo(rig.station.picture(), "picture")) == 0
    referee = rig.watch(film)
    wait_until(lambda: rig.station.status().state == "ended")
    assert referee.finished
    assert (referee.seen[0][1], referee.seen[-1][1]) == (0, 44)
    assert all(t == pytest.approx(number / 30) for t, number in referee.seen)
    wait_until(lambda: rig.reports["r"] == referee.report())


def test_the_log_and_the_video_share_one_clock(rig, phone):
    referee = rig.watch(phone.url)
    wait_until(lambda: len(referee.seen) > 20)
    rig.station.end_round()
    recorded = {number_of(frame.rgb()): frame.t for frame in rig.videos.video_of("r").frames(0, 999)}
    pairs = [(t, recorded[number]) for t, number in referee.seen if number in recorded]
    assert pairs
    assert all(logged == pytest.approx(filmed, abs=0.001) for logged, filmed in pairs)


def test_a_lost_camera_is_announced_without_its_password_and_marked_as_a_gap(rig, phone):
    referee = rig.watch(phone.url)
    phone.mode = "stall"
    rig.wait_for_notice("Trying again")
    assert rig.station.status().state == "lost"
    assert PASSWORD not in repr(rig.station.status())
    lost_at, phone.mode = referee.seen[-1][0], "send"
    start, end = wait_until(lambda: next((gap for gap in referee.gaps if gap[0] >= lost_at), None))
    assert end - start > 2
    wait_until(lambda: rig.videos.clip("r", end, end + 60))
    assert not rig.videos.clip("r", start + 0.5, end - 0.5)


@pytest.mark.parametrize("record", [True, False])
def test_a_round_resumes_after_a_restart_with_its_clock_its_video_and_a_gap(rig, phone, record):
    rig.videos.configure(record=record)
    first = rig.watch(phone.url)
    wait_until(lambda: len(first.seen) > 10)
    rig.restart()
    second = rig.watch(phone.url)
    ((start_s, end_s),) = wait_until(lambda: second.gaps[-1:])
    assert first.seen[-1][0] - 0.002 <= start_s <= end_s - 1.99
    assert second.report().plays[: len(first.report().plays)] == first.report().plays
    wait_until(lambda: second.seen[-1][0] > end_s)
    rig.station.end_round()
    assert [start >= end_s - 0.002 for start, _ in rig.videos.video_of("r").spans()[-1:]] == [True] * record


def test_a_file_resumes_where_it_was(rig, tmp_path):
    film = write_video(tmp_path / "long.mp4", shots(range(900)))
    first = rig.watch(film)
    wait_until(lambda: first.seen[-1][1] > 20)
    rig.restart()
    t, number = rig.watch(film).seen[0]
    assert number >= 20
    assert t == pytest.approx(number / 30, abs=0.04)


def test_changing_the_camera_or_the_table_carries_the_round_on(rig, phone, film):
    first = rig.watch(phone.url)
    wait_until(lambda: len(first.seen) > 10)
    changed = TABLE.model_copy(update={"players": TABLE.players[::-1]})
    rig.station.begin_round("r", changed)
    rig.station.use_camera(str(film))
    wait_until(lambda: first.finished)
    times = [t for t, _ in first.seen]
    assert times == sorted(set(times))
    assert (rig.referees, first.table, first.seen[-1][1]) == ([first], changed, 44)


def test_the_referee_is_told_that_frames_will_not_wait(rig, phone):
    rig.watch(phone.url)
    assert rig.referees[0].in_real_time


def test_the_next_round_keeps_the_referee_and_has_a_clock_and_a_video_of_its_own(rig, tmp_path):
    referee = rig.watch(write_video(tmp_path / "long.mp4", shots(range(900))))
    wait_until(lambda: referee.seen[-1][1] > 170)
    rig.station.begin_round("next", TABLE)
    turned = len(referee.seen)
    wait_until(lambda: len(referee.seen) > turned + 5 and rig.reports.get("next"))
    rig.station.end_round()
    assert rig.referees == [referee]
    t, number = referee.seen[-1]
    origin_s = number / 30 - t
    assert origin_s > 1
    filmed = [(frame.t, number_of(frame.rgb())) for frame in rig.videos.video_of("next").frames(0, 999)]
    assert all(t + origin_s == pytest.approx(number / 30, abs=0.003) for t, number in filmed)
    assert filmed[0][1] < 170 < filmed[-1][1]


def test_a_rehearsal_takes_the_frames_and_leaves_no_trace_in_the_round(rig, phone):
    playing = rig.watch(phone.url)
    rig.station.rehearse(TABLE)
    trial = wait_until(lambda: rig.referees[1:])[0]
    wait_until(lambda: len(trial.seen) > 25)
    assert rig.station.rehearsal().plays
    assert playing.seen[-1][1] < trial.seen[0][1]
    assert max(play.id for play in rig.reports["r"].plays) < rig.station.rehearsal().plays[-1].id
    rig.station.end_rehearsal()
    assert rig.station.rehearsal() is None
    seen = len(playing.seen)
    wait_until(lambda: playing.seen[seen:] and playing.gaps)


def test_a_call_shows_in_the_report_at_once(rig, phone):
    rig.watch(phone.url)
    rig.station.call(0.25)
    assert (rig.station.report().phase, rig.station.report().ended) == ("counting", 0.25)
    rig.station.resume_play()
    assert rig.station.report().phase == "playing"


def test_a_pipeline_that_fails_once_is_rebuilt_from_its_log_and_misses_nothing(rig, phone):
    first = rig.watch(phone.url)
    wait_until(rig.station.report)
    first.failure = ValueError("out of cheese")
    second = wait_until(lambda: rig.referees[1:])[0]
    assert wait_until(lambda: second.seen)[0][1] == first.seen[-1][1] + 1
    assert second.report().plays[0] == first.report().plays[0]


def test_a_pipeline_that_keeps_failing_is_announced_until_it_mends(rig, phone, monkeypatch):
    monkeypatch.setattr(worker, "_RETRY_S", 0.6)
    rig.watch(phone.url)
    with monkeypatch.context() as broken:
        broken.setattr(FakeReferee, "step", lambda *_: 1 / 0)
        rig.wait_for_notice("division by zero")
        wait_until(lambda: rig.referees[2:])
    wait_until(lambda: not any("zero" in notice for notice in rig.station.status().notices))
    assert any(referee.gaps for referee in rig.referees)


def test_a_report_that_cannot_be_saved_is_tried_again(rig, film):
    reports, rig.reports = rig.reports, None
    referee = rig.watch(film)
    rig.wait_for_notice("could not be saved")
    wait_until(lambda: referee.finished)
    rig.reports = reports
    wait_until(lambda: reports.get("r") == referee.report())


def test_with_a_full_disk_the_round_goes_on(rig, phone, monkeypatch):
    nearly_full(monkeypatch)
    rig.watch(phone.url)
    rig.wait_for_notice(DISK_FULL)
    assert not rig.station.status().recording
    plays = len(rig.reports["r"].plays)
    wait_until(lambda: len(rig.reports["r"].plays) > plays)


def test_with_recording_off_a_foul_still_has_its_picture_and_nothing_is_written(rig, film):
    rig.videos.configure(record=False)
    referee = rig.watch(film)
    wait_until(lambda: referee.finished)
    foul = referee.report().plays[-1]
    assert number_of(decode_photo(rig.videos.still("r", foul.t), "still")) // 10 == foul.id
    assert rig.videos.thumbnail("r", foul.t, foul.place)
    rig.station.end_round()
    assert [path.name for path in rig.folder.iterdir()] == ["settings.json"]


def test_a_mirrored_camera_is_put_right_and_remembered(rig, tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "_FIRST_PAUSE_S", 0.05)
    film = write_video(tmp_path / "selfie.mp4", ((t, image[:, ::-1]) for t, image in shots(range(900))))
    rig.judge = lambda image: bool(image[0, 0, 0] < 100)
    rig.watch(film)
    rig.wait_for_notice(notices.MIRRORED)
    wait_until(lambda: rig.station.image()[0, 0] == pytest.approx(RED, abs=6))
    second = wait_until(lambda: rig.referees[1:])[0]
    assert wait_until(lambda: second.report().plays)[0].t > 0
    rig.restart()
    rig.station.use_camera(str(film))
    assert rig.station.image()[0, 0] == pytest.approx(RED, abs=6)


@pytest.mark.parametrize("spec", ["missing.mp4", f"host:{PASSWORD}@phone/video"])
def test_a_camera_that_is_refused_leaves_the_present_one_running(rig, film, spec):
    rig.station.use_camera(f'"{film}"')
    with pytest.raises(RefereeError) as caught:
        rig.station.use_camera(spec)
    assert PASSWORD not in str(caught.value)
    assert rig.station.status().label == "round.mp4"
