"""Measures the processor time and memory that following a round takes, early in it and late."""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from referee.errors import RefereeError
from referee.lab.bench.timing.metered import peak_mb
from referee.lab.bench.timing.processes import megabytes, run_module

_WARM_UP_S = 2.0  # the models load in it
_SHORTEST_PLAY_S = 9.0


class _Sample(NamedTuple):
    """Holds what had been used by one moment of the video."""

    video_s: float
    cpu_s: float
    peak_mb: float | None
    is_over: bool  # play has ended


def following_figures(video: Path, table: Path) -> dict[str, str]:
    """Returns the cost of each stretch of the round, decoding included, with every frame judged as it is live."""
    samples = [_Sample(*each) for each in json.loads(run_module(__spec__.name, video, table))]
    play = [sample for sample in samples if sample.video_s >= _WARM_UP_S and not sample.is_over]
    if not play or play[-1].video_s - play[0].video_s < _SHORTEST_PLAY_S:
        raise RefereeError(f"the video must hold more than {_WARM_UP_S + _SHORTEST_PLAY_S:.0f} s of play")
    third = len(play) // 3
    stretches = {
        "all of play": (play[0], play[-1]),
        "its first third": (play[0], play[third]),
        "its last third": (play[-1 - third], play[-1]),
        "the whole video, with the count": (play[0], samples[-1]),
    }
    return {
        f"{name}, {start.video_s:.0f} to {end.video_s:.0f} s": (
            f"{(end.cpu_s - start.cpu_s) / (end.video_s - start.video_s):.2f} CPU-seconds a second; "
            f"peak memory {megabytes(end.peak_mb)}"
        )
        for name, (start, end) in stretches.items()
    }


def _follow(video: Path, table: Path) -> list[_Sample]:
    from referee.capture.video import VideoFile
    from referee.live.memory import share_heaps_between_threads
    from referee.pipeline import Pipeline
    from referee.store.table_file import load_table

    share_heaps_between_threads()
    samples: list[_Sample] = []
    with tempfile.TemporaryDirectory() as folder:
        pipeline, t = Pipeline(load_table(table), folder=Path(folder)), 0.0
        pipeline.keep_pace()
        for frame in VideoFile(video):
            pipeline.step(frame)
            is_over, t = pipeline.report().phase == "counting", frame.t
            if t >= len(samples):
                samples.append(_Sample(t, time.process_time(), peak_mb(), is_over))
        pipeline.finish()
    return [*samples, _Sample(t, time.process_time(), peak_mb(), True)]


if __name__ == "__main__":  # a process of its own, so that the memory is this round's alone
    print(json.dumps(_follow(Path(sys.argv[1]), Path(sys.argv[2]))))
