"""Runs one camera and one round at a time for the server, and reports the state of both."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from referee.arrays import Image
from referee.capture.camera import devices
from referee.capture.camera.certificates import KnownCertificates
from referee.capture.camera.discovery import CameraInfo, list_cameras, preview_of
from referee.capture.camera.playback import Playback
from referee.capture.frames import Frame
from referee.capture.recording.library import VideoLibrary
from referee.capture.sound import Sound
from referee.errors import RefereeError
from referee.live.cameras import Camera, HoldsSettings, OpenCamera, open_camera
from referee.live.folders import RoundFolders
from referee.live.memory import release_memory
from referee.live.mirror import Judge, MirrorWatch, judge_by_cards
from referee.live.notices import describe
from referee.live.play import LivePlay
from referee.live.publisher import Publisher
from referee.live.referees import MakeReferee, make_pipeline
from referee.live.rehearsal_round import RehearsalRound
from referee.live.status import CameraStatus
from referee.live.viewfinder import Viewfinder
from referee.rules.table import Table
from referee.tracking.report import RoundReport


class Station:
    """Runs the camera and the present round, for any thread. `on_report` gets each new report with its round's key."""

    def __init__(
        self,
        videos: VideoLibrary,
        on_report: Callable[[str, RoundReport], None],
        make_referee: MakeReferee | None = None,
        judge_mirror: Judge | None = None,
    ) -> None:
        self._videos = videos
        self.folders = RoundFolders(videos.folder.parent)  # the video's folder lies in the data folder
        self.taught: Path | None = None  # the folder of the decks that were taught at set-up
        self.make_referee = make_referee or (lambda table, opening: make_pipeline(table, opening, self.taught))
        self.table = Table()  # says which game's cards to look for while no round is watched
        self.sources: dict[str, OpenCamera] = {}  # more kinds of camera, by the word that chooses each
        self.certificates = KnownCertificates()  # of network cameras; game night puts its own in their place
        self.on_mirror_verdict: Callable[[bool], None] = lambda flipped: None
        self.on_frame: Callable[[Frame], None] = lambda frame: None  # gets each one, on the camera's clock
        self.hears_files = True  # a file that stands in for the camera gives its own sound
        self._judge_mirror = judge_mirror or self._judge_by_deck
        self._publisher = Publisher(on_report)
        self._lock = threading.RLock()  # for changing the camera or the round; frames never wait for it
        self._spec: str | None = None
        self._camera: Camera | None = None
        self._viewfinder = Viewfinder()
        self._mirror: MirrorWatch | None = None
        self._play: LivePlay | None = None
        self._rehearsal: RehearsalRound | None = None
        self._file_origin_s = 0.0

    @property
    def picture_is_true(self) -> bool:
        """Returns whether the cards have shown that the picture comes out the right way round."""
        return bool((mirror := self._mirror) and mirror.is_decided)

    @property
    def is_caught_up(self) -> bool:
        """Returns whether every frame and command so far shows in `report`."""
        return not (watching := self._watching()) or watching.worker.is_caught_up

    def use_camera(self, spec: str | None) -> None:
        """Switches to a webcam, a stream's address, a file, a key of `sources`, or None. A refusal changes nothing."""
        spec = (spec or "").strip().strip('"') or None  # Windows copies a path with quotes
        spec = spec and devices.by_name(spec)
        with self._lock:
            if spec == self._spec and not (self._camera and self._camera.state == "ended"):
                return
            viewfinder = Viewfinder()
            camera = None if spec is None else self._open(spec, viewfinder)
            self._close_camera()
            if camera is None:
                return
            self._mirror = MirrorWatch(
                self._judge_mirror,
                lambda: viewfinder.frame,
                mirrored=camera.label in self._videos.settings.mirrored,
                on_verdict=partial(self._on_verdict, camera.label),
            )
            if isinstance(camera, Playback):
                camera.on_sound = self._on_file_sound
                viewfinder.frame = self._mirror.corrected(camera.video.first)
            for watching in (self._play, self._rehearsal):
                if watching:
                    watching.clock.attach(pauses=isinstance(camera, Playback))
            self._spec, self._camera, self._viewfinder = spec, camera, viewfinder
            self._start_camera()

    def begin_round(self, key: str, table: Table, *, after_round: bool = False, file_origin_s: float = 0.0) -> None:
        """Ends the round before and watches this one, from its log if it has one. The same key changes the table.

        If `after_round`, whatever lies on the table is left over from an earlier round. `file_origin_s` is what
        `file_origin` gave for this round before a restart.
        """
        with self._lock:
            play = self._play
            if play and play.key != key and play.worker.healthy and not self.folders.has_log(key):
                play.next_round(key)
                release_memory()
            if play and play.key == key:
                play.change_table(table)
                return
            del play
            self.end_round()
            begun = LivePlay(
                key,
                table,
                self._videos,
                self.folders,
                self.make_referee,
                after_round=after_round,
                on_ready=self._start_camera,
                publish=self._publisher.publish,
                has_picture=self._has_picture,
            )
            begun.clock.attach(pauses=isinstance(self._camera, Playback))
            self._play, self._file_origin_s = begun, file_origin_s
            begun.worker.start()

    def end_round(self) -> None:
        """Stops watching, and forgets the table."""
        with self._lock:
            ended, self._play = self._play, None
            if ended:
                ended.close()
                self._file_origin_s = 0.0
                del ended
                release_memory()

    def call(self, t: float | None = None) -> None:
        """Ends play at `t`, or where looking back places it."""
        if play := self._play:
            play.call(t)

    def hear(self, sound: Sound) -> None:
        """Takes a microphone's sound, timed by `time.monotonic`, as the pictures of any camera but a file are."""
        camera = self._camera
        if isinstance(play := self._watching(), LivePlay) and camera:
            play.hear(sound.at(sound.t - camera.zero_s) if isinstance(camera, Playback) else sound)

    def resume_play(self) -> None:
        """Tells the referee that the call was false."""
        if play := self._play:
            play.resume_play()

    def distrust(self, seconds: float) -> None:
        """Keeps the last seconds from counting as watched, because their picture was too poor."""
        if play := self._play:
            play.distrust(seconds)

    def now(self) -> float:
        """Returns the present time on the round's clock, which the referee may not have reached."""
        return play.now() if (play := self._play) else 0.0

    def file_origin(self) -> float | None:
        """Returns how far into a file the round's clock read 0, if a file is the camera."""
        play = self._play
        return play.clock.on_camera(play.worker.origin_s) if play and isinstance(self._camera, Playback) else None

    def report(self) -> RoundReport | None:
        """Returns the camera's latest report of the round, or None if there is none yet."""
        return play.worker.report if (play := self._play) else None

    def rehearse(self, table: Table) -> None:
        """Gives the frames to a referee of its own, which touches no game, until `end_rehearsal`."""
        with self._lock:
            last = self._rehearsal
            self._rehearsal = RehearsalRound(table, self.make_referee, self._videos.folder, self._start_camera)
            if last:
                last.close()
            self._rehearsal.worker.start()

    def rehearsal(self) -> RoundReport | None:
        """Returns the rehearsal's report, or None when there is no rehearsal."""
        return (rehearsal.worker.report or RoundReport()) if (rehearsal := self._rehearsal) else None

    def rehearsal_now(self) -> float | None:
        """Returns the time on the rehearsal's clock, or None until its referee has seen a frame."""
        return rehearsal.clock.now() if (rehearsal := self._rehearsal) and rehearsal.worker.refereed.total else None

    def end_rehearsal(self) -> None:
        """Gives the frames back to the round, which ignores the cards that the rehearsal left."""
        with self._lock:
            if rehearsal := self._rehearsal:
                if self._play:
                    self._play.ignore_the_cards_in_view()
                self._rehearsal = None
                rehearsal.close()

    def status(self) -> CameraStatus:
        """Returns the state of the camera, and the notices for the host."""
        watching, troubles = self._watching(), (self._videos.trouble, self._publisher.trouble)
        worker = watching.worker if watching else None
        recording = isinstance(watching, LivePlay) and watching.recording
        return describe(self._camera, self._viewfinder, self._mirror, worker, troubles, recording=recording)

    def picture(self, width: int = 960) -> bytes | None:
        """Returns the newest picture as JPEG."""
        return self._viewfinder.jpeg(width)

    def frame(self) -> Frame | None:
        """Returns the newest frame."""
        return self._viewfinder.frame

    def image(self) -> Image | None:
        """Returns the newest picture in full."""
        return frame.rgb() if (frame := self._viewfinder.frame) else None

    def cameras(self) -> list[CameraInfo]:
        """Returns the webcams. The one in use is described from its own frames, since it can't be opened twice."""
        with self._lock:
            spec = devices.by_name(self._spec or "")
            found = list_cameras(skip=(spec,))
            status, frame = self.status(), self._viewfinder.frame
        if devices.is_webcam(spec) and frame is not None and status.state == "live":
            name = devices.label_of(spec)
            found.append(CameraInfo(spec, name, frame.size_wh, status.fps, preview_of(frame), status.format))
        return sorted(found, key=lambda camera: camera.name)

    def close(self) -> None:
        """Stops the camera and the referee, and passes on the last report."""
        with self._lock:
            self._close_camera()
            self.end_rehearsal()
            self.end_round()
        self._publisher.close()

    def _watching(self) -> LivePlay | RehearsalRound | None:
        """Returns whoever gets the frames."""
        return self._rehearsal or self._play

    def _has_picture(self) -> bool:
        return bool((camera := self._camera) and camera.state == "live" and not self._viewfinder.freeze.frozen)

    def _open(self, spec: str, viewfinder: Viewfinder) -> Camera:
        deliver = partial(self._on_frame, viewfinder)
        if spec in self.sources:
            return self.sources[spec](deliver)
        return open_camera(spec, deliver, self._on_file_end, self.certificates)

    def _judge_by_deck(self, image: Image) -> bool | None:
        watching = self._watching()
        return judge_by_cards(image, watching.table if watching else self.table)

    def _close_camera(self) -> None:
        camera, mirror = self._camera, self._mirror
        self._spec, self._camera, self._mirror, self._viewfinder = None, None, None, Viewfinder()
        if camera and mirror:
            mirror.close()
            camera.close()

    def _start_camera(self) -> None:
        """Starts a file once the pipeline is ready, so that the referee does not begin behind."""
        camera, play = self._camera, self._watching()
        if isinstance(camera, Playback) and play and play.worker.ready:
            camera.start(0.0 if play.clock.started else self._file_origin_s + play.clock.resumed_from_s)

    def _on_frame(self, viewfinder: Viewfinder, frame: Frame) -> None:
        camera, mirror, play = self._camera, self._mirror, self._watching()
        if viewfinder is not self._viewfinder or camera is None or mirror is None:  # it is being replaced
            return
        frame = mirror.corrected(frame)
        viewfinder.show(frame)
        self.on_frame(frame)
        is_fresh = isinstance(camera, Playback) or viewfinder.freeze.is_fresh(frame, camera.format)
        if play and is_fresh:
            play.offer(frame)
        if isinstance(camera, HoldsSettings):
            report = self.report()
            camera.hold_settings(report is not None and report.phase != "waiting")

    def _on_file_sound(self, sound: Sound) -> None:
        if self.hears_files and isinstance(play := self._watching(), LivePlay):
            play.hear(sound)

    def _on_file_end(self) -> None:
        if play := self._watching():
            play.finish()

    def _on_verdict(self, label: str, flipped: bool) -> None:
        """Remembers that a camera mirrors, or no longer does, and discards what was read the wrong way round."""
        if flipped:
            with suppress(RefereeError):  # not saved, it will be noticed again next time
                self._videos.configure(mirrored=sorted({*self._videos.settings.mirrored} ^ {label}))
            if play := self._play:
                play.flip()
        self.on_mirror_verdict(flipped)
