import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def stored_secret_key(path: Path) -> str:
    """The home's key. On first use this makes the key, and the home, for the owner's eyes only."""
    home = path.parent
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists() or not path.read_text():
                path.touch(mode=0o600)
                path.write_text(secrets.token_urlsafe(50))
            return path.read_text()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Artionym cannot keep its data in {home}: {error.strerror}. Set ARTIONYM_HOME to another folder."
        ) from error
