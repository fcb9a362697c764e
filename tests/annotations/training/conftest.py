import pytest

from tests.helpers import command, run_jobs
from tests.small_museum import small_museum


@pytest.fixture
def museum(with_encoder, tmp_path):
    command("import_collection", small_museum(tmp_path))
    run_jobs()
    return tmp_path
