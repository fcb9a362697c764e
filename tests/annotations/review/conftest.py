import pytest

from tests.helpers import import_rows, run_jobs


@pytest.fixture
def paintings(with_encoder, tmp_path):
    """Four with suggestions, of which the second has a title."""
    rows = [{"colour": "red"}, {"colour": "blue", "title": "Blue"}, {"colour": "green"}, {"colour": "gold"}]
    paintings = import_rows(tmp_path, *rows)
    run_jobs()
    return paintings
