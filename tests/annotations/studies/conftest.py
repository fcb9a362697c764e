import pytest
from django.test import Client

from annotations.studies.models import DECOY, REAL, Panel
from tests.helpers import import_rows
from tests.simulated_raters import SimulatedRater
from tests.simulated_studies import simulated_study

COLOURS = ["red", "green", "blue", "gold"]


@pytest.fixture
def paintings(db, tmp_path):
    return import_rows(tmp_path, *({"colour": colour, "title": f"Secret {colour}"} for colour in COLOURS))


@pytest.fixture
def study(ada, paintings):
    return simulated_study(ada, paintings, ["starter", REAL, DECOY])


@pytest.fixture
def link(study):
    return study.links.get(panel=Panel.EXPERT)


@pytest.fixture
def stranger():
    """Makes a browser of its own, in which CSRF is checked."""
    return lambda link, query="": SimulatedRater(Client(enforce_csrf_checks=True), link.get_absolute_url() + query)
