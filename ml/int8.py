"""A picture tower's matrix products in 8-bit integers, with no calibration. Importing this loads PyTorch.

A few channels of a vision transformer are far larger than the rest, so plain rounding leaves little of the others.
Here inputs and weights are first turned by the same Hadamard matrix, which spreads such a channel over its neighbours
and leaves the product as it was. No scale is shared between tokens, so a picture's batch does not affect it.
"""

from math import gcd
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm
from transformers import AttentionInterface

from ml.devices import has_wide_int8_sums

LAYERS = {"CLIPEncoderLayer", "SiglipEncoderLayer"}  # which have the same parts, and no padding to mask
BLOCK = 64  # channels that are turned together
LEVELS = 126  # on each side of zero, with one to spare, since bfloat16 may round up
ZERO = 128  # of the inputs: on signed ones, oneDNN is thousands of times slower
DEVIATIONS = 4.5  # what is kept of a normalised token's range
_GELUS = {"gelu": "none", "gelu_pytorch_tanh": "tanh"}  # oneDNN's names for the activations that it can apply itself


def quantize(tower: Any, dtype: torch.dtype) -> None:
    """Changes the layers that it knows. They then take and give `dtype`, and have no gradient."""
    layers = [module for module in tower.modules() if type(module).__name__ in LAYERS]
    for layer in layers[1:]:  # the first would lose three times as much as all the others together
        attention, mlp = layer.self_attn, layer.mlp
        for name in ("q_proj", "k_proj", "v_proj"):
            setattr(attention, name, _after_norm(layer.layer_norm1, getattr(attention, name), dtype))
        gelu = _GELUS.get(mlp.config.hidden_act, "")
        mlp.fc1 = _after_norm(layer.layer_norm2, mlp.fc1, dtype, gelu)
        if gelu:
            mlp.activation_fn = nn.Identity()
        layer.layer_norm1, layer.layer_norm2 = _Norm(layer.layer_norm1, dtype), _Norm(layer.layer_norm2, dtype)
        attention.out_proj, mlp.fc2 = _Linear(attention.out_proj, dtype), _Linear(mlp.fc2, dtype)
        attention.config._attn_implementation = "picture_by_picture"


class _Product(nn.Module):
    """A linear layer that takes turned tokens as bytes."""

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype, gelu: str = "") -> None:
        super().__init__()
        most = LEVELS if has_wide_int8_sums() else LEVELS // 2  # or a sum could overflow
        levels, steps = _in_levels(weight, _hadamard(weight.shape[1]), most)
        packed = torch.ops.onednn.qlinear_prepack(levels.round_().to(torch.int8), None)
        self._weights = packed, steps.flatten(), torch.zeros(len(weight), dtype=torch.int64), bias
        self._output: tuple[Any, ...] = 1.0, 0, dtype, "gelu" if gelu else "none", [], gelu

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise(tokens, 1.0, ZERO, *self._weights, *self._output)


class _Norm(nn.Module):
    """A layer norm that gives bytes. Normalised tokens are all of one size, so none needs a scale of its own."""

    def __init__(self, norm: nn.LayerNorm, dtype: torch.dtype) -> None:
        super().__init__()
        self._epsilon = norm.eps
        self._turn = (_hadamard(len(norm.weight)) * LEVELS / DEVIATIONS).to(dtype)

    def forward(self, tokens: Tensor) -> Tensor:
        normalised = layer_norm(tokens, tokens.shape[-1:], eps=self._epsilon)
        return _as_bytes(_turned(normalised, self._turn).clamp_(-LEVELS, LEVELS))


def _after_norm(norm: nn.LayerNorm, linear: nn.Linear, dtype: torch.dtype, gelu: str = "") -> _Product:
    """It also does the scaling and shifting that `_Norm` leaves out."""
    return _Product(linear.weight * norm.weight * (DEVIATIONS / LEVELS), linear(norm.bias), dtype, gelu)


class _Linear(nn.Module):
    """For tokens of any size."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self._turn = _hadamard(linear.in_features).to(dtype)
        self._product = _Product(linear.weight, None, dtype)
        self._bias = linear.bias.to(dtype, copy=True)  # a view would keep the whole file of weights in memory

    def forward(self, tokens: Tensor) -> Tensor:
        levels, steps = _in_levels(tokens, self._turn)
        return torch.addcmul(self._bias, self._product(_as_bytes(levels)), steps)


def _attention(
    _module: nn.Module, queries: Tensor, keys: Tensor, values: Tensor, _mask: None, *, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """In bfloat16 this is twice as fast as PyTorch's fused attention, since a picture's scores stay in the cache."""
    attended = [
        ((query @ key.mT).softmax(dim=-1) @ value).transpose(0, 1)  # (tokens, heads, width)
        for query, key, value in zip(queries * scaling, keys, values, strict=True)
    ]
    return torch.stack(attended), None


AttentionInterface.register("picture_by_picture", _attention)


def _hadamard(width: int) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < gcd(width, BLOCK):
        matrix = torch.kron(matrix, torch.tensor([[1.0, 1.0], [1.0, -1.0]]))
    return matrix / len(matrix) ** 0.5


def _turned(rows: Tensor, turn: Tensor) -> Tensor:
    return (rows.reshape(-1, len(turn)) @ turn).view(rows.shape)


def _in_levels(rows: Tensor, turn: Tensor, most: int = LEVELS) -> tuple[Tensor, Tensor]:
    """The rows turned and scaled to fill the levels, and what one level is worth in each."""
    turned = _turned(rows, turn)
    steps = turned.abs().amax(dim=-1, keepdim=True).clamp_(min=1e-12) / most
    return turned.div_(steps), steps


def _as_bytes(levels: Tensor) -> Tensor:
    return levels.round_().to(torch.int8).view(torch.uint8).bitwise_xor_(ZERO)
