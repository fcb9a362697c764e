import shutil

import pytest

from tests import used_museum
from tests.processes import Home


@pytest.fixture(scope="session")
def original(tmp_path_factory, tiny_models):
    """A used museum on SQLite, with its `archive`. Tests only read it."""
    folder = tmp_path_factory.mktemp("original")
    with Home(folder / "home", **tiny_models) as home:
        home.call(used_museum.fill, folder)
        home.archive = folder / "backup.zip"
        home.succeeds("backup", home.archive)
        yield home


@pytest.fixture
def museum(home, original, settings):
    """A copy of the original, for one test."""
    if settings.ON_SERVERS:
        home.succeeds("restore", original.archive)
    else:
        shutil.copytree(original.folder, home.folder)
    return home
