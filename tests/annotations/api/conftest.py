import pytest

from annotations.studies.models import DECOY, REAL, Panel
from tests.annotations.api.calling import Caller, furnished
from tests.helpers import import_rows, run_jobs
from tests.simulated_studies import simulated_study


@pytest.fixture
def admin(ada):
    return Caller.of(ada)


@pytest.fixture
def cataloger(cleo):
    return Caller.of(cleo)


@pytest.fixture
def stranger(db):
    return Caller()


@pytest.fixture
def paintings(db, tmp_path):
    rows = [
        {"colour": "red", "title": "Secret Harbour", "artist": "Morisot", "tags": "sea|boats", "Room": "12"},
        {"colour": "blue", "title": "Secret Garden", "artist": "Morisot, B.", "style": "Realism", "tags": "garden"},
        {"colour": "green", "title": "Secret Meadow"},
    ]
    return import_rows(tmp_path, *rows)


@pytest.fixture
def suggested(with_encoder, paintings):
    run_jobs()
    return paintings


@pytest.fixture
def study(ada, paintings):
    return simulated_study(ada, paintings, ["starter", REAL, DECOY])


@pytest.fixture
def link(study):
    return study.links.get(panel=Panel.EXPERT)


@pytest.fixture
def objects(ada, suggested, study):
    return furnished(ada, study)
