import shutil

import numpy as np
import pytest
from PIL import Image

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
