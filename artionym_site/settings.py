"""All settings. Those that a museum may change come from the environment: see docs/reference.md and deployment.md."""

import os
import re
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_cache_dir, user_data_dir
from tzlocal import get_localzone_name

from artionym_site import environment
from artionym_site.environment import variable
from artionym_site.secret_key import stored_secret_key


def _model_name(name: str, default: str) -> str:
    return os.path.expanduser(variable(name, default))  # noqa: PTH111


HOME = Path(variable("HOME", user_data_dir("artionym", appauthor=False))).expanduser().resolve()
CACHE = Path(variable("CACHE", user_cache_dir("artionym", appauthor=False))).expanduser().resolve()
ENCODER = _model_name("ENCODER", "google/siglip2-base-patch16-224")
SENTENCE_ENCODER = _model_name("SENTENCE_ENCODER", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
BASE_URL = variable("BASE_URL").rstrip("/")
DEBUG = variable("DEBUG") == "1"
SECRET_KEY_FILE = HOME / "secret_key"
SECRET_KEY = stored_secret_key(SECRET_KEY_FILE)
if _shared_key := variable("SECRET_KEY"):
    if len(_shared_key) < 50:
        raise ImproperlyConfigured("ARTIONYM_SECRET_KEY needs 50 random characters or more: try `openssl rand -hex 32`")
    SECRET_KEY = _shared_key

_split = re.fullmatch(r"([1-9]\d*)/(\d+)/(\d+)", variable("SPLIT", "80/10/10").replace(" ", ""))
if not _split:
    raise ImproperlyConfigured("ARTIONYM_SPLIT must give the shares of train, val and test, like 56/19/25")
SPLIT_SHARES = tuple(map(int, _split.groups()))

ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if BASE_URL:
    _base = urlsplit(BASE_URL)
    if _base.scheme not in ("http", "https") or not _base.hostname or _base.path:
        raise ImproperlyConfigured(f"ARTIONYM_BASE_URL must look like https://art.example.org, not {BASE_URL}")
    ALLOWED_HOSTS.append(_base.hostname)
    CSRF_TRUSTED_ORIGINS = [BASE_URL]
    if _base.scheme == "https":
        SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
        SECURE_SSL_HOST = _base.netloc
        SECURE_REDIRECT_EXEMPT = [r"^health/?$"]
        SECURE_HSTS_SECONDS = 30 * 24 * 60 * 60
        SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
TRUSTED_PROXY = environment.trusted_proxy()

INSTALLED_APPS = [
    "artionym_site",
    "annotations.core",
    "annotations.accounts",
    "annotations.jobs",
    "annotations.collection",
    "annotations.suggestions",
    "annotations.duplicates",
    "annotations.training",
    "annotations.discovery",
    "annotations.review",
    "annotations.studies",
    "annotations.exchange",
    "annotations.api",
    "axes",
    "django_htmx",
    "drf_spectacular_sidecar",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotations.api.middleware.errors_as_json",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotations.accounts.access.RoleMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "artionym_site.urls"
WSGI_APPLICATION = "artionym_site.wsgi.application"

DATABASES = {"default": environment.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT, _storage = environment.storage(HOME)
STORAGES = {
    "default": _storage,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# Uploads go to disk whatever their size, since pictures are decoded from files.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]

CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT_OPTIONS = environment.broker(HOME)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # a worker waits for as long as the broker is down
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # a lost ring only delays a job: workers look at the table as well
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

# The wheel carries these two folders inside this package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "annotations.core.templatetags.pages",
                "annotations.collection.templatetags.cards",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "annotations.core.forms.FormRenderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:login"
LOGIN_REDIRECT_URL = "home"
SESSION_ENGINE = "artionym_site.sessions"
# Browsers share cookies between ports, so Django's usual names would clash with other local sites.
SESSION_COOKIE_NAME = "artionym_session"
CSRF_COOKIE_NAME = "artionym_csrf"

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # a stranger elsewhere cannot lock anyone out
AXES_USERNAME_CALLABLE = "annotations.accounts.access.throttled_name"
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

_api_rate = variable("API_RATE_LIMIT", "0")
if not _api_rate.isdecimal():
    raise ImproperlyConfigured("ARTIONYM_API_RATE_LIMIT must be a number of requests a minute, or 0 for no limit")
API_RATE_LIMIT = int(_api_rate)
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],  # each of the API's resources names its own
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "annotations.api.schema.OperationSchema",
    "EXCEPTION_HANDLER": "annotations.api.errors.handle",
    "NUM_PROXIES": 0,  # the server has put a trusted proxy's word into REMOTE_ADDR already
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Artionym",
    "VERSION": "1",
    "COMPONENT_SPLIT_PATCH": False,  # or a PATCH would not be said to need its `version`
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [],  # choices stay beside their fields
    "SORT_OPERATIONS": False,
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        # The hash is that of the one style sheet which the zoom viewer writes into the page.
        "style-src": [SELF, "'sha256-9xTiqzfwFaL2SGb1rmr8gysEwVVjIvqWAgmZgqFqpEE='"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

LANGUAGE_CODE = "en"
FORMAT_MODULE_PATH = "artionym_site.formats"
TIME_ZONE = get_localzone_name() or "UTC"

_log_level = variable("LOG_LEVEL", "WARNING").upper()
if _log_level not in ("INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured("ARTIONYM_LOG_LEVEL must be info, warning or error")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"outages": {"()": "annotations.core.outages.OutagesInOneLine"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["outages"], "level": _log_level}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "annotations": {"level": _log_level},
        "axes": {"level": "ERROR"},  # warns of every mistyped password
        "django": {"level": "ERROR"},
        "pyvips": {"level": "ERROR"},  # warns of every private tag in a scanner's TIFF
        "waitress.queue": {"level": "ERROR"},  # warns whenever a page of thumbnails arrives at once
    },
}
