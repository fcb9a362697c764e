import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import Siglip2Config, Siglip2ImageProcessor, Siglip2Model

from ml import encoders, int8
from ml.devices import has_fast_int8
from ml.encoders import Encoder, PhraseEncoder
from ml.hub import ModelUnavailable, model_folder, model_key
from ml.phrases import PHRASES_PER_FILE, cached_phrase_vectors
from ml.progress import no_progress
from ml.vectors import unit
from tests.tiny_encoder import save_tiny_encoder


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return Encoder(tiny_encoder)


def stripes(*colours, side=48):
    image = Image.new("RGB", (side * len(colours), 48))
    for position, colour in enumerate(colours):
        image.paste(colour, (position * side, 0, (position + 1) * side, 48))
    return image


def test_a_scroll_is_the_mean_of_its_sections_and_its_neighbours_are_unaffected(encoder):
    red, scroll, blue = encoder.embed_pictures(
        [stripes("red"), stripes("red", "red", "blue", side=72), stripes("blue")]
    )
    assert scroll @ unit(2 * red + blue) == pytest.approx(1, abs=0.002)
    assert blue @ encoder.embed_pictures([stripes("blue")])[0] == pytest.approx(1, abs=0.002)
    assert red @ blue < 0.9


def test_phrases_are_read_in_lower_case_and_cut_to_length(encoder):
    upper, lower, long = encoder.embed_phrases(["Storm at Sea", "storm at sea", "sea " * 500])
    assert upper == pytest.approx(lower)
    assert np.linalg.norm(long) == pytest.approx(1, abs=1e-5)


def test_each_tower_loads_without_the_others_files(encoder, tiny_encoder, tmp_path):
    words = shutil.copytree(tiny_encoder, tmp_path / "words", ignore=shutil.ignore_patterns("*processor*"))
    pictures = shutil.copytree(tiny_encoder, tmp_path / "pictures", ignore=shutil.ignore_patterns("tokenizer*"))
    assert (PhraseEncoder(words).embed_phrases(["sea"]) == encoder.embed_phrases(["sea"])).all()
    assert (Encoder(pictures).embed_pictures([stripes("red")]) == encoder.embed_pictures([stripes("red")])).all()


@pytest.mark.skipif(not has_fast_int8(), reason="this device does not compute in int8")
def test_int8_is_used_unless_it_harms_the_model_and_never_for_gradients(tmp_path, monkeypatch):
    folder, pictures = save_tiny_encoder(tmp_path, layers=3), [stripes("red", "blue"), stripes("gold")]
    rounding = Encoder(folder)
    monkeypatch.setattr(int8, "DEVIATIONS", 1000)
    harmed = Encoder(folder).embed_pictures(pictures)
    monkeypatch.setattr(encoders, "has_fast_int8", lambda: False)
    plain, rounded = Encoder(folder).embed_pictures(pictures), rounding.embed_pictures(pictures)
    assert (harmed == plain).all()
    assert (rounded != plain).any()
    assert np.vecdot(rounded, plain).min() > 0.995

    patches = rounding.patches(pictures[0])
    features = patches.features[None].requires_grad_()
    assert torch.autograd.grad(patches.embed(features)[0, 0], features)[0].any()


def test_an_encoder_that_keeps_each_pictures_proportions_ignores_their_padding(tmp_path):
    torch.manual_seed(0)
    tower = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    model = Siglip2Model(Siglip2Config(text_config=tower, vision_config=tower | {"num_patches": 16})).eval()
    processor, pictures = Siglip2ImageProcessor(max_num_patches=16), [stripes("red", "blue"), stripes("gold", side=18)]
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    exact = model.get_image_features(**processor(pictures, return_tensors="pt")).pooler_output.detach().numpy()
    assert np.vecdot(Encoder(tmp_path).embed_pictures(pictures), unit(exact)).min() > 0.999


def test_the_pooling_head_does_not_copy_its_weights_for_each_patch(encoder):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=True) as profile:
        encoder._features(encoder._unrounded, [stripes("red"), stripes("blue")])
    patches, width = 4, 32
    assert [patches, width, 2 * width] not in [shape for event in profile.events() for shape in event.input_shapes]


def test_a_damaged_model_is_named(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelUnavailable, match="damaged, incomplete"):
        Encoder(folder)


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(ModelUnavailable, match="does not exist"):
        model_folder(str(tmp_path / "nowhere"))


def test_a_folders_key_follows_its_weights_not_its_place(tiny_encoder, tmp_path):
    moved = shutil.copytree(tiny_encoder, tmp_path / "moved")
    other = save_tiny_encoder(tmp_path / "other", seed=1)
    assert model_key(str(moved)) == model_key(str(tiny_encoder)) != model_key(str(other))


def test_phrase_vectors_are_kept_per_encoder_and_survive_a_damaged_file(encoder, tmp_path):
    phrases = [f"study {number}" for number in range(PHRASES_PER_FILE + 10)]
    asked = []

    def vectors(key):
        def embed(some):
            asked.extend(some)
            return encoder.embed_phrases(some)

        asked.clear()
        return cached_phrase_vectors(
            phrases, embed=embed, encoder_key=key, cache=tmp_path, step="", progress=no_progress
        )

    first = vectors("one")
    assert (vectors("one") == first).all()
    assert asked == []
    min(tmp_path.iterdir(), key=lambda path: path.stat().st_size).write_bytes(b"")
    assert (vectors("one") == first).all()
    assert asked == phrases[-10:]
    vectors("another")
    assert asked == phrases
