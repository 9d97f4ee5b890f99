"""Real photos of face-down cascades, where their repositories have been cloned under MIRRORS."""

import io
import json

import pytest
from PIL import Image

from referee.lab.bench.counts import cascade_figures
from tests.watch.clips import blob_of, clone_of


def cut_out(row, part, path):
    picture = Image.open(io.BytesIO(blob_of(row["repo"], part["blob"]))).convert("RGB")
    picture.thumbnail((row["long_side"],) * 2, Image.Resampling.LANCZOS)
    picture.crop([round(share * side) for share, side in zip(part["crop"], picture.size * 2, strict=True)]).save(path)
    return path.name


def test_nine_of_the_ten_are_exact_and_none_is_sure_and_wrong(shared, tmp_path):
    rows = [json.loads(line) for line in (shared / "real/spreads.jsonl").read_text().splitlines()]
    if missing := [row["repo"] for row in rows if not clone_of(row["repo"])]:
        pytest.skip(f"needs a clone of {missing[0]} under MIRRORS")
    for number, row in enumerate(rows):
        row["image"] = cut_out(row, row, tmp_path / f"{number}.png")
        row["sample"] = cut_out(row, row["sample"], tmp_path / f"{number}-back.png")
    (tmp_path / "cascades.jsonl").write_text("\n".join(map(json.dumps, rows)))
    figures = cascade_figures(tmp_path)
    assert figures["exact"] in ("9 of 10 photos", "10 of 10 photos")
    assert figures["sure and wrong"] == "0 of 10 photos"
