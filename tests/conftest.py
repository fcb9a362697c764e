import pytest
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from annotations.accounts.models import Role, User
from annotations.suggestions import ranking
from tests.helpers import PASSWORD
from tests.processes import Home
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
    ranking._index_of.cache_clear()  # the database is rolled back under it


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


@pytest.fixture
def home(tmp_path, tiny_encoder, tiny_sentence_encoder, tiny_cache):
    """For running the real command in processes of its own."""
    models = {"ARTIONYM_ENCODER": tiny_encoder, "ARTIONYM_SENTENCE_ENCODER": tiny_sentence_encoder}
    with Home(tmp_path / "home", ARTIONYM_CACHE=tiny_cache, **models) as home:
        yield home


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
