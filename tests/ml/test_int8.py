import copy

import pytest
import torch
from torch.nn.functional import cosine_similarity
from transformers import CLIPVisionConfig, CLIPVisionModel, SiglipVisionConfig, SiglipVisionModel

from ml import int8
from ml.devices import fast_dtype, has_fast_int8, has_wide_int8_sums

pytestmark = pytest.mark.skipif(not has_fast_int8(), reason="this device does not compute in int8")

SHAPE = {"hidden_size": 128, "num_hidden_layers": 3, "num_attention_heads": 2, "image_size": 32, "patch_size": 8}
TOWERS = {
    "SigLIP": lambda: SiglipVisionModel(SiglipVisionConfig(**SHAPE, intermediate_size=256)),
    "CLIP, of an odd width": lambda: CLIPVisionModel(CLIPVisionConfig(**SHAPE, intermediate_size=80)),
}


def with_outliers(name):
    """As after training: one channel dwarfs the others, and no norm or bias is as it began."""
    torch.manual_seed(0)
    tower = TOWERS[name]().eval().requires_grad_(False)
    for weights in tower.encoder.parameters():
        weights += torch.randn_like(weights) * (0.2 if weights.dim() == 1 else 0.05)
    for layer in tower.encoder.layers:
        layer.mlp.fc1.bias[0], layer.mlp.fc2.weight[:, 0] = 200, 0
    tower.encoder.layers[0].mlp.fc2.bias[0] = 15
    return tower


def rounded(tower, dtype):
    int8.quantize(tower := copy.deepcopy(tower), dtype)
    return lambda pictures: tower.to(dtype)(pictures.to(dtype)).last_hidden_state.float()


@pytest.mark.parametrize("dtype", [torch.float32, fast_dtype()])
@pytest.mark.parametrize("name", TOWERS)
@pytest.mark.parametrize("is_wide", sorted({False, has_wide_int8_sums()}))
def test_turning_saves_what_plain_rounding_would_lose(is_wide, name, dtype, monkeypatch):
    monkeypatch.setattr(int8, "has_wide_int8_sums", lambda: is_wide)
    tower, pictures = with_outliers(name), torch.randn(4, 3, 32, 32)
    exact = tower(pictures).last_hidden_state

    def loss():
        return 1 - cosine_similarity(rounded(tower, dtype)(pictures), exact, dim=-1).mean()

    assert 0 < (turned := loss()) < (0.005 if is_wide else 0.02)  # half the levels, four times the loss
    monkeypatch.setattr(int8, "BLOCK", 1)
    assert loss() > (5 if is_wide else 2) * turned


def test_a_picture_is_not_affected_by_its_batch():
    embed, pictures = rounded(with_outliers("SigLIP"), fast_dtype()), torch.randn(2, 3, 32, 32)
    beside_a_glare = torch.stack([pictures[0], 100 * pictures[1]])
    assert torch.equal(embed(pictures)[0], embed(beside_a_glare)[0])
