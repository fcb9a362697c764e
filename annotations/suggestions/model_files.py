"""A model version's files in storage, where every worker finds them."""

import hashlib
from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from annotations.core.storage import empty_folder, stored_bytes
from annotations.suggestions.models import ModelVersion
from ml.hub import ModelUnavailable
from ml.stored import Model, UnreadableModel


def write_model(version: ModelVersion, model: Model) -> str:
    return _write(version, model.to_bytes(), "safetensors")


def read_model(version: ModelVersion) -> Model:
    try:
        return Model.from_bytes(_read_checked(version, version.file_sha256, "safetensors"))
    except UnreadableModel as error:
        raise ModelUnavailable(
            _("%(version)s cannot be used: %(why)s.") % {"version": version, "why": error}
        ) from error


def write_material(version: ModelVersion, content: bytes) -> str:
    return _write(version, content, "json")


def read_material(version: ModelVersion) -> bytes:
    return _read_checked(version, version.data_fingerprint, "json")


def delete_files(version: ModelVersion) -> None:
    StoredCheckpoints(version).clear()
    empty_folder(_folder(version))


class StoredCheckpoints:
    def __init__(self, version: ModelVersion) -> None:
        self._folder = f"{_folder(version)}/checkpoints"

    def get(self, stage: str) -> Model | None:
        try:
            return Model.from_bytes(stored_bytes(self._name(stage)))
        except (FileNotFoundError, UnreadableModel):
            return None  # the stage starts again

    def __setitem__(self, stage: str, state: Model) -> None:
        default_storage.save(self._name(stage), ContentFile(state.to_bytes()))

    def clear(self) -> None:
        empty_folder(self._folder)

    def _name(self, stage: str) -> str:
        return f"{self._folder}/{hashlib.sha256(stage.encode()).hexdigest()[:16]}.safetensors"


def _folder(version: ModelVersion) -> str:
    return f"models/{version.pk}"


def _file_name(version: ModelVersion, sha256: str, suffix: str) -> str:
    return f"{_folder(version)}/{sha256[:16]}.{suffix}"


def _write(version: ModelVersion, content: bytes, suffix: str) -> str:
    """Returns the file's hash. It is named by that, so a worker given up for dead overwrites nothing."""
    sha256 = hashlib.sha256(content).hexdigest()
    default_storage.save(_file_name(version, sha256, suffix), ContentFile(content))
    return sha256


def _read_checked(version: ModelVersion, sha256: str, suffix: str) -> bytes:
    name = _file_name(version, sha256, suffix)
    with suppress(FileNotFoundError):
        if hashlib.sha256(content := stored_bytes(name)).hexdigest() == sha256:
            return content
    raise ModelUnavailable(
        _("The file %(name)s of %(version)s is missing or damaged. Put it back, or make another version live.")
        % {"version": version, "name": name}
    )
