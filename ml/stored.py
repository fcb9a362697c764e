"""A trained model as it is stored: arrays and JSON in one safetensors file. Nothing is pickled."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

FORMAT_VERSION = 1
_FACTS = "facts.json"  # kept as an array of bytes: the library reads a file's header only from a path


class UnreadableModel(Exception):
    pass


@dataclass(frozen=True)
class Model:
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)  # anything that JSON can hold

    def to_bytes(self) -> bytes:
        facts = json.dumps({"format_version": FORMAT_VERSION, "facts": self.facts}).encode()
        arrays = {name: np.asarray(array, order="C") for name, array in self.arrays.items()}
        return save(arrays | {_FACTS: np.frombuffer(facts, np.uint8)})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        try:
            arrays = load(content)
            header = json.loads(arrays.pop(_FACTS).tobytes())
        except (SafetensorError, KeyError, ValueError) as error:
            raise UnreadableModel("it is damaged") from error
        if header["format_version"] > FORMAT_VERSION:
            raise UnreadableModel("a later release of Artionym wrote it")
        return cls(arrays, header["facts"])

    def under(self, prefix: str) -> dict[str, NDArray[Any]]:
        """The arrays whose names begin with `prefix`, without it."""
        return {name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)}
