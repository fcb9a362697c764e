"""The product's settings, in a throwaway home whatever the developer's environment says.

With TEST_ON_SERVERS=1 that home, and every one that a test makes, is on PostgreSQL, Redis and S3.
"""

import atexit
import os
import tempfile
from contextlib import ExitStack

from tests import servers

_THEIRS = ("ARTIONYM_", "AWS_", "BROKER_URL", "CELERY_", "DATABASE_URL")
for _name in [name for name in os.environ if name.startswith(_THEIRS) and name != "ARTIONYM_CACHE"]:
    del os.environ[_name]
_until_exit = ExitStack()
atexit.register(_until_exit.close)
os.environ["ARTIONYM_HOME"] = _until_exit.enter_context(tempfile.TemporaryDirectory(prefix="artionym-tests-"))
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

ON_SERVERS = os.environ.get("TEST_ON_SERVERS") == "1"
_places = {}
if ON_SERVERS:
    POSTGRESQL, _redis, S3 = map(_until_exit.enter_context, [servers.PostgreSQL(), servers.Redis(), servers.S3()])
    _places = {"DATABASE_URL": POSTGRESQL.new_database(), "BROKER_URL": _redis.url, "ARTIONYM_STORAGE": S3.new_place()}
    os.environ.update(S3.variables | _places)

from artionym_site.settings import *  # noqa: E402, F403

for _name in _places:
    del os.environ[_name]  # or the processes that tests start would share them

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test's client would list the static files anew
