import numpy as np
import pytest

from ml.hub import ModelUnavailable
from ml.metrics.sentences import SentenceEncoder
from tests.tiny_sentence_encoder import save_tiny_sentence_encoder


@pytest.fixture
def folder(tmp_path):
    return save_tiny_sentence_encoder(tmp_path)


def test_a_sentence_has_the_same_vector_in_any_company(folder):
    encoder, sentences = SentenceEncoder(str(folder)), ["a very long title " * 99, "mill", "富士山", "a mill at dusk"]

    together = encoder.embed(sentences)

    assert together == pytest.approx(np.concatenate([encoder.embed([sentence]) for sentence in sentences]), abs=1e-5)
    assert np.linalg.norm(together, axis=1) == pytest.approx(1)
    assert together[1] @ together[2] < 0.99


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("1_Pooling/config.json", '{"pooling_mode_cls_token": true}', "mean pooling"),
        ("model.safetensors", "", "damaged"),
    ],
)
def test_an_unfit_model_is_refused(folder, file, content, cause):
    (folder / file).write_text(content)
    with pytest.raises(ModelUnavailable, match=cause):
        SentenceEncoder(str(folder))
