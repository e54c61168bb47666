"""The encoder in PyTorch, and its export to the arrays that `describe.encoder` reads."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from sketchretrieval.describe.network import LAYERS, Layer, expand
from sketchretrieval.sketch.frame import TURNS


class Block(nn.Module):
    """A group convolution and a batch normalisation whose gain and bias the eight orientations share."""

    source: torch.Tensor
    mean: torch.Tensor
    variance: torch.Tensor

    def __init__(self, inputs: int, layer: Layer) -> None:
        super().__init__()
        self.layer = layer
        groups = layer.channels // TURNS
        shape = (groups, *((1, 1) if inputs == 1 else (inputs // TURNS, TURNS)), layer.kernel, layer.kernel)
        self.filters = nn.Parameter(torch.randn(shape) / (inputs * layer.kernel**2) ** 0.5)
        self.gain = nn.Parameter(torch.full((groups,), 0.4 if layer.residual else 1.0))
        self.bias = nn.Parameter(torch.zeros(groups))
        source = expand(np.arange(self.filters.numel()).reshape(shape)).transpose(0, 2, 3, 1)
        self.register_buffer("source", torch.from_numpy(source.copy()))
        self.register_buffer("mean", torch.zeros(layer.channels))
        self.register_buffer("variance", torch.ones(layer.channels))

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        filters = self.filters.flatten().index_select(0, self.source.flatten()).view(self.source.shape)
        filters = filters.permute(0, 3, 1, 2).to(maps.dtype)
        result = functional.conv2d(maps, filters, None, self.layer.stride, self.layer.padding)
        gain, bias = self.gain.repeat_interleave(TURNS), self.bias.repeat_interleave(TURNS)
        result = functional.batch_norm(result, self.mean, self.variance, gain, bias, self.training, 0.03)
        if self.layer is LAYERS[-1]:
            return result
        return (result + maps if self.layer.residual else result).relu_()

    def folded(self) -> tuple[np.ndarray, np.ndarray]:
        """Shared filters and biases with the normalisation folded in."""
        mean, variance = (statistic.view(-1, TURNS).mean(1) for statistic in (self.mean, self.variance))
        gain = self.gain / (variance + 1e-5).sqrt()
        filters, bias = self.filters * gain.view(-1, 1, 1, 1, 1), self.bias - gain * mean
        return filters.detach().numpy(), bias.detach().numpy()


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        inputs = [1] + [layer.channels for layer in LAYERS]
        self.stack = [Block(count, layer) for count, layer in zip(inputs, LAYERS, strict=False)]
        self.blocks = nn.Sequential(*self.stack)

    def forward(self, canvases: torch.Tensor) -> torch.Tensor:
        maps = canvases[..., None].permute(0, 3, 1, 2)
        return functional.normalize(self.blocks(maps).flatten(1).float())

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> "Encoder":
        """The model that `arrays` exported, with its normalisations folded in."""
        model = cls()
        for i, block in enumerate(model.stack):
            block.filters.data, block.bias.data = (
                torch.tensor(arrays[f"{name}{i}"]).float() for name in ("filters", "bias")
            )
            block.gain.data.fill_((1 + 1e-5) ** 0.5)
        return model

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {}
        for i, block in enumerate(self.stack):
            filters, arrays[f"bias{i}"] = block.folded()
            arrays[f"filters{i}"] = filters.astype(np.float16)
        return arrays
