from contextlib import ExitStack

import pytest
from django.conf import settings as django_settings
from django.core.files.storage import default_storage
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from annotations.accounts.models import Role, User
from annotations.suggestions import index, meaning
from tests.helpers import PASSWORD
from tests.processes import Home
from tests.servers import Redis
from tests.tiny_encoder import save_tiny_encoder
from tests.tiny_sentence_encoder import save_tiny_sentence_encoder

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("images")
    if settings.ON_SERVERS:
        default_storage.location = settings.MEDIA_ROOT.name
    index._copy_for.cache_clear()  # the database is rolled back under it
    meaning._attempt_at.cache_clear()


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_sentence_encoder(tmp_path_factory):
    return save_tiny_sentence_encoder(tmp_path_factory.mktemp("sentences"))


@pytest.fixture(scope="session")
def tiny_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def with_encoder(db, settings, tiny_encoder, tiny_sentence_encoder, tiny_cache):
    settings.SENTENCE_ENCODER = str(tiny_sentence_encoder)
    settings.ENCODER, settings.CACHE = str(tiny_encoder), tiny_cache


@pytest.fixture(scope="session")
def tiny_models(tiny_encoder, tiny_sentence_encoder, tiny_cache):
    models = {"ARTIONYM_ENCODER": tiny_encoder, "ARTIONYM_SENTENCE_ENCODER": tiny_sentence_encoder}
    return models | {"ARTIONYM_CACHE": tiny_cache}


@pytest.fixture
def new_home(settings, tmp_path, tiny_models):
    """Makes homes for running the real command in processes of its own."""

    def make(name, on_servers=settings.ON_SERVERS):
        home = Home(tmp_path / name, **tiny_models)
        if on_servers:
            home.redis = until_the_end.enter_context(Redis())
            home.variables["BROKER_URL"] = home.redis.url
            home.variables["DATABASE_URL"] = settings.POSTGRESQL.new_database()
            home.variables["ARTIONYM_STORAGE"] = settings.S3.new_place()
        return until_the_end.enter_context(home)

    with ExitStack() as until_the_end:
        yield make


@pytest.fixture
def home(new_home):
    return new_home("home")


def pytest_report_header():
    return "on PostgreSQL, Redis and S3" if django_settings.ON_SERVERS else "on SQLite and a folder"


def pytest_runtest_setup(item):
    if item.get_closest_marker("on_servers") and not django_settings.ON_SERVERS:
        pytest.skip("needs TEST_ON_SERVERS=1")


def pytest_configure(config):
    config.addinivalue_line("markers", "on_servers: runs only on PostgreSQL, Redis and S3")


def person(name, role):
    @pytest.fixture(name=name)
    def fixture(db):
        user = User(username=name, role=role)
        user.set_password(PASSWORD)
        user.save()
        user.client = Client()
        user.client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return user

    return fixture


# The cast. Each has a `client` that is signed in.
ada = person("ada", Role.ADMIN)
cleo = person("cleo", Role.CATALOGER)
carl = person("carl", Role.CATALOGER)
rita = person("rita", Role.RATER)
