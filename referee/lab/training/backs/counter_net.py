"""Defines the U-Net that maps, for every face-down card, the part that shows and where the whole card lies."""

import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from referee.lab.training.backs.counter_tiles import SIZE
from referee.lab.training.nets.layers import Batch, Losses, Network, centered, convolutions


class CounterNetwork(Network):
    """Predicts the face-down cards of a tile: which pixels they cover, their edges, and the pose of each."""

    batch_size = 12
    example_wh = (SIZE, SIZE)
    any_size = True
    outputs = ("back", "edge", "pose")

    def __init__(self) -> None:
        super().__init__()
        self.quarter = nn.Sequential(convolutions(3, 24), convolutions(24, 32, 32))
        self.eighth = convolutions(32, 56, 56)
        self.sixteenth = nn.Sequential(convolutions(56, 80, 80, 80, 80), nn.Conv2d(80, 56 * 4, 1), nn.PixelShuffle(2))
        self.back_to_eighth = nn.Sequential(
            convolutions(56, 56, 56, stride=1), nn.Conv2d(56, 32 * 4, 1), nn.PixelShuffle(2)
        )
        self.back_to_quarter = convolutions(32, 32, stride=1)
        self.head = nn.Conv2d(32, 1 + 4 + 5, 1)
        self.head.bias.data[1:5] = -2.5

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        quarter = self.quarter(centered(pixels))
        eighth = self.eighth(quarter)
        quarter = quarter + self.back_to_eighth(eighth + self.sixteenth(eighth))
        back, edge, pose = self.head(self.back_to_quarter(quarter)).split([1, 4, 5], 1)
        return back, functional.pixel_shuffle(edge, 2), pose

    def varied(self, batch: Batch, rng: Generator) -> Batch:
        """Mirrors the tiles in the diagonal or across, which does a back no harm, and shuffles their colours."""
        if rng.random() < 0.5:
            batch = {name: maps.transpose(-1, -2) for name, maps in batch.items()}
            pose = batch["pose"][:, [1, 0, 2, 3, 4]]
            pose[:, 2] *= -1
        else:
            axis = int(rng.integers(2))
            batch = {name: maps.flip(-1 - axis) for name, maps in batch.items()}
            pose = batch["pose"]
            pose[:, [axis, 3]] *= -1
        image = batch["image"][:, rng.permutation(3).tolist()]
        return batch | {"image": image.contiguous(memory_format=torch.channels_last), "pose": pose}

    def losses(self, batch: Batch) -> Losses:
        back, edge, pose = self(batch["image"])
        surprise = functional.binary_cross_entropy_with_logits
        misplaced = (
            functional.smooth_l1_loss(pose, batch["pose"], reduction="none", beta=0.08) * batch["posed"][:, None]
        )
        errors = misplaced.sum((0, 2, 3)) / batch["posed"].sum().clamp(1)
        mistaken = (torch.sigmoid(back[:, 0].detach()) - batch["mask"]).abs() > 0.6
        astray = misplaced[:, :2].detach().sum(1) > 0.6
        batch["hardness"] = (6 * mistaken.float().mean((1, 2)) + 3 * astray.float().mean((1, 2))).clamp(max=1)
        return {
            "mask": 2 * surprise(back[:, 0], batch["mask"]),
            "edge": 4 * surprise(edge[:, 0], batch["edge"]),
            "center": 0.4 * errors[:2].sum(),
            "angle": 0.4 * errors[2:4].sum(),
            "size": 0.25 * errors[4],
        }
