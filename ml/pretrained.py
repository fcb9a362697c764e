"""Loading a pretrained model from its folder, quietly and with a failure that says what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError
from transformers.utils import logging as transformers_logging

from ml.hub import ModelUnavailable


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    transformers_logging.disable_progress_bar()
    transformers_logging.set_verbosity_error()
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelUnavailable(
            f"The model in {folder} is damaged, incomplete or of another kind. Replace that folder, or delete it if it "
            f"was downloaded. ({error})"
        ) from error
