from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from annotations.core.outages import StorageUnavailable


def _with_outages_named(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return method(*args, **kwargs)
        except (Boto3Error, BotoCoreError, ClientError) as error:
            raise StorageUnavailable(error) from error

    return call


class BucketStorage(S3Storage):
    """As in a folder, files appear whole, saving a name again replaces it, and a missing one is FileNotFoundError."""

    max_memory_size = 32 * 2**20  # by default a download of any size is held in memory
    transfer_config = TransferConfig(use_threads=False)
    client_config = Config(
        connect_timeout=5,
        retries={"mode": "standard"},
        max_pool_connections=32,
        request_checksum_calculation="when_required",  # not every S3-compatible server knows Amazon's newer ones
    )

    @cached_property
    def connection(self) -> Any:
        """One for all threads, since making one is slow, and only its thread-safe client does any work."""
        return super().connection

    @_with_outages_named
    def _open(self, name: str, mode: str = "rb") -> File:
        return super()._open(name, mode).open()  # downloads now, and not halfway through a response

    _save = _with_outages_named(S3Storage._save)
    delete = _with_outages_named(S3Storage.delete)
    exists = _with_outages_named(S3Storage.exists)
    listdir = _with_outages_named(S3Storage.listdir)
    size = _with_outages_named(S3Storage.size)
