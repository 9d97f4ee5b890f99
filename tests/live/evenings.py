"""Game night from frames to the score sheet, through the real pipeline, on a camera that a test holds."""

from contextlib import ExitStack

from referee.pipeline import Pipeline
from referee.server.running import claim_port, running
from tests.capture.waiting import wait_until

OPENING_S = 6.0


class HeldCamera:
    label, format, trouble = "A held camera", "MJPG", None

    def __init__(self, deliver):
        self.deliver, self.state = deliver, "live"

    def close(self): ...


class Evening:
    def __init__(self, book, make_station, *, record):
        self._stack = ExitStack()
        server = self._stack.enter_context(running(book, claim_port(0), make_station=make_station))
        self.book, self.night, self.station = book, server.night, server.night.station
        self.host, self.url = server.app.test_client(), server.url
        self.night.videos.configure(record=record)
        self.station.sources["held"] = self._open
        self.station.use_camera("held")
        self.night.sync()

    def _open(self, deliver):
        self.camera = HeldCamera(deliver)
        return self.camera

    def show(self, frames):
        """Returns once the referee has seen them."""
        self.send(frames)
        wait_until(lambda: self.station.is_caught_up)

    def send(self, frames):
        for frame in frames:
            self.camera.deliver(frame.at(frame.t))

    def settled_sheet(self):
        """Returns the open round's score sheet, once it has all that the referee has to say."""
        wait_until(lambda: self.station.is_caught_up)
        self.book.observe(self.book.game.open_key, self.station.report())
        return self.book.sheet()

    def call(self):
        """Taps "Nerts!", and returns the score sheet once the camera has had its say."""
        self.host.post(f"/rounds/{self.book.game.open_number}/call")
        return self.settled_sheet()

    def close(self):
        self._stack.close()


def refereed_at_leisure(table, frames):
    pipeline = Pipeline(table)
    for frame in frames:
        pipeline.step(frame.at(frame.t))
    pipeline.call()
    return pipeline.report()


def between(frames, start_s, end_s):
    return [frame for frame in frames if start_s <= frame.t < end_s]


def assert_not_watched(sheet):
    assert sheet.plays
    assert not was_watched_throughout(sheet)
    assert not sheet.outcome.center_sure


def was_watched_throughout(sheet):
    return sheet.log.report.phase == "counting" and not sheet.log.report.blind
