"""The product's settings, in a throwaway home whatever the developer's environment says."""

import atexit
import os
import shutil
import tempfile

for _name in [name for name in os.environ if name.startswith("ARTIONYM_") and name != "ARTIONYM_CACHE"]:
    del os.environ[_name]
os.environ["ARTIONYM_HOME"] = tempfile.mkdtemp(prefix="artionym-tests-")
atexit.register(shutil.rmtree, os.environ["ARTIONYM_HOME"], ignore_errors=True)

from artionym_site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test's client would list the static files anew
