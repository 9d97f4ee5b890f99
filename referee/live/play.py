"""Follows round after round at one table. Each frame is put on the clock, then goes to the referee and the recorder."""

from collections.abc import Callable

from referee.capture.frames import Frame
from referee.capture.recording.library import VideoLibrary
from referee.capture.sound import Sound
from referee.live.clock import FeedClock
from referee.live.feed_recorder import FeedRecorder
from referee.live.folders import RoundFolders
from referee.live.referees import MakeReferee, Opening, Referee
from referee.live.worker import BLIND_AFTER_S, Command, Worker
from referee.rules.table import Table
from referee.tracking.report import RoundReport

# A table left under the camera all night must not push the evening's rounds out of the disk budget.
_IDLE_RECORDING_S = 600.0


class LivePlay:
    """Keeps one referee from round to round, so that it knows which cards are left over from the last."""

    def __init__(
        self,
        key: str,
        table: Table,
        videos: VideoLibrary,
        folders: RoundFolders,
        make_referee: MakeReferee,
        *,
        after_round: bool,
        on_ready: Callable[[], None],
        publish: Callable[[str, RoundReport], None],
        has_picture: Callable[[], bool],
    ) -> None:
        """Starts a round, or carries on from its log. If `after_round`, the cards on the table are left over."""
        self.key = key
        self.table = table
        self.clock = FeedClock()
        self._reported_key = key  # follows `key` once the referee has turned to that round
        self._videos, self._folders, self._make_referee, self._publish = videos, folders, make_referee, publish
        self._after_round = after_round
        self._recorder = FeedRecorder(videos, key, live=True)
        self._pictured: set[tuple[str, float]] = set()
        self._is_resuming = folders.has_log(key)  # then the clock is not known until the log has been read
        self.clock.resume(videos.video_of(key), 0.0)
        self._changed_s = self.clock.resumed_from_s
        self.worker = Worker(
            self._make, videos.folder, on_ready, self._on_change, lambda: None if has_picture() else self.clock.now()
        )

    @property
    def recording(self) -> bool:
        """Returns whether video is being recorded."""
        return self._wants_video() and self._videos.trouble is None

    def now(self) -> float:
        """Returns the time on the round's clock."""
        return self.clock.now() - self.worker.origin_s

    def offer(self, frame: Frame) -> None:
        """Stamps a camera's frame with the feed's clock, and passes it to the referee and the recorder."""
        if self._is_resuming:
            return
        frame = frame.at(self.clock.stamp(frame.t))
        self.worker.offer(frame)
        if self._wants_video():
            self._recorder.add(frame)

    def hear(self, sound: Sound) -> None:
        """Queues sound that is on the camera's clock. It is dropped until a frame has tied that clock to the feed's."""
        if self._is_resuming or (t := self.clock.on_feed(sound.t)) is None:
            return

        def hear(referee: Referee) -> None:
            referee.hear(sound.at(t - self.worker.origin_s))
            self._recorder.hear(sound.at(t))
            self._recorder.keep_call(referee.report().ended)

        self.worker.queue(hear)

    def next_round(self, key: str) -> None:
        """Closes the round, and reports and records under `key` from then on.

        That is at this moment of the feed or, if the referee has itself seen the next round begin, at once.
        """
        report, asked_s = self.worker.report, self.clock.now()
        has_seen_it = self.key == self._reported_key and report is not None and report.followed is not None

        def turn(referee: Referee) -> None:
            followed = referee.report().followed
            origin_s = self._recorder.next_round(key, asked_s - self.worker.origin_s if followed is None else followed)
            self._reported_key, self._pictured, self._after_round = key, set(), True
            self.worker.start_afresh(origin_s)
            referee.next_round(origin_s, self._folders.open(key))

        self.key = key
        self.worker.do(turn, first=has_seen_it)

    def call(self, t: float | None) -> None:
        """Tells the referee of a call at `t` seconds on the round's clock, or at a time that it must find."""
        tapped_s = self.clock.now()
        self._tell(lambda referee: referee.call(t, tapped_s - self.worker.origin_s))

    def resume_play(self) -> None:
        """Tells the referee that the call was false."""
        self._tell(lambda referee: referee.resume_play())

    def change_table(self, table: Table) -> None:
        """Has the referee decode the round again if the players, seats or rules have changed."""
        if table != self.table:
            self.table = table
            self.worker.do(lambda referee: referee.adopt(table))

    def distrust(self, seconds: float) -> None:
        """Tells the referee that the picture has been too poor to trust for this long."""
        now = self.clock.now()
        self.worker.do(lambda referee: self.worker.tell_gap(referee, now - seconds, now))

    def ignore_the_cards_in_view(self) -> None:
        """Takes whatever lies on the table as never played, unless the round is under way."""

        def ignore(referee: Referee) -> None:
            if not referee.report().plays:
                self._start_over(after_round=True)

        self.worker.do(ignore)

    def flip(self) -> None:
        """Discards what was read from a mirrored picture, or marks it as a gap if the log has earlier plays."""
        since_s, now_s = self.clock.attached_s, self.clock.now()
        had_plays = False

        def drop(referee: Referee) -> None:
            nonlocal had_plays
            started = referee.report().started
            had_plays = started is not None
            if started is None or started + self.worker.origin_s >= since_s:
                self._start_over(after_round=self._after_round and not had_plays)

        def distrust(referee: Referee) -> None:
            if had_plays:
                self.worker.tell_gap(referee, since_s, now_s)

        self.worker.do(drop)
        self.worker.do(distrust)  # apart, since it is for the new pipeline

    def finish(self) -> None:
        """Tells the referee that no more frames will come. Play that has not ended by then goes on unseen."""
        self.clock.stop()
        end_s = self.clock.now()

        def finish(referee: Referee) -> None:
            referee.finish()
            if referee.report().phase == "playing":
                self.worker.tell_gap(referee, end_s, end_s + BLIND_AFTER_S)

        self.worker.do(finish)

    def close(self) -> None:
        self.worker.stop()
        self._recorder.close()

    def _tell(self, command: Command) -> None:
        """Gives the referee a command about the open round, unless it has left that round by then."""
        key = self.key
        self.worker.do(lambda referee: key == self._reported_key and command(referee))

    def _start_over(self, *, after_round: bool) -> None:
        """Deletes the round's log, and begins again with a new pipeline."""
        self._folders.delete(self._reported_key)
        self._after_round = after_round
        self.worker.rebuild()

    def _make(self) -> Referee:
        """Returns a pipeline for the round, and after a restart resumes the clock from its log and its video."""
        referee = self._make_referee(self.table, Opening(self._folders.open(self._reported_key), self._after_round))
        if self._is_resuming:
            round_video, logged_until_s = self._videos.video_of(self._reported_key), referee.seen_until_s
            self.clock.resume(round_video, logged_until_s or 0.0)
            if logged_until_s is not None:  # a referee that was behind when it stopped finishes from the recording
                self.worker.catch_up(round_video.frames(logged_until_s, self.clock.resumed_from_s))
            self._changed_s, self._is_resuming = self.clock.resumed_from_s, False
        return referee

    def _wants_video(self) -> bool:
        return self._videos.settings.record and self.clock.now() - self._changed_s < _IDLE_RECORDING_S

    def _on_change(self, report: RoundReport, frame: Frame | None) -> None:
        """Publishes a report. While nothing is recorded, it also keeps a still of each new foul or spread."""
        self._changed_s = self.clock.now()
        self._recorder.keep_call(report.ended)
        self._publish(self._reported_key, report)
        wanted: set[tuple[str, float]] = {("foul", play.id) for play in report.plays if play.verdict == "illegal"}
        wanted |= {("work foul", foul.id) for foul in report.work_fouls}
        wanted |= {("spread", spread.t) for spread in (report.tally.spreads if report.tally else ())}
        if frame is not None and not self.recording and wanted - self._pictured:
            self._videos.remember(self._reported_key, frame)
        self._pictured = wanted
