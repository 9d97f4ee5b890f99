from importlib.util import find_spec

import numpy as np
import pytest

from referee.lab.training.backs.counter_tiles import counter_tile
from referee.lab.training.stock import gather_stock
from referee.vision.backs.maps import OFFSET_UNIT_PX, VIEWS, cell_centers, draw_maps
from referee.vision.models import load_model, sigmoid

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def stock():
    return gather_stock(None, (), variety=4)


def test_counter_tiles_mark_the_backs_that_the_bundled_counter_sees(stock):
    rng = np.random.default_rng(0)
    tiles = [counter_tile(stock, rng) for _ in range(12)]
    seen = sigmoid(load_model("counter")(np.stack([tile["image"] for tile in tiles]))[0][:, 0]) > 0.5
    marked = np.stack([tile["mask"] for tile in tiles]) > 0.5
    assert (seen & marked).sum() / (seen | marked).sum() > 0.8


@pytest.mark.skipif(not find_spec("torch"), reason="needs the train extra")
@pytest.mark.parametrize("seed", range(6))
def test_a_mirrored_counter_tile_still_points_at_its_cards(stock, seed):
    import torch

    from referee.lab.training.backs.counter_net import CounterNetwork

    errors = []
    for tile in (counter_tile(stock, np.random.default_rng(n)) for n in range(8)):
        batch = {name: torch.from_numpy(values[None].copy()) for name, values in tile.items()}
        batch = CounterNetwork().varied(batch | {"image": batch["image"].movedim(-1, 1)}, np.random.default_rng(seed))
        maps = draw_maps(np.ascontiguousarray(batch["image"][0].movedim(0, -1).numpy()), VIEWS)
        pose, posed = batch["pose"][0].movedim(0, -1).numpy(), batch["posed"][0].numpy() > 0
        centers = cell_centers(posed.shape) + pose[..., :2] * OFFSET_UNIT_PX
        errors.append(np.dstack([centers - maps.center, pose[..., 2:4] - maps.turn])[posed])
    assert (np.median(np.abs(np.vstack(errors)), axis=0) < (5, 5, 0.2, 0.2)).all()
