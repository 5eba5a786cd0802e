"""A safetensors file, mapped a tensor at a time."""

import hashlib
import json
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from gerund.errors import GerundError
from gerund.model.arrays import Matrix

_SAMPLE_BYTES = 1024
_TYPES = {"F32": "<f4", "F16": "<f2"}


class Weights:
    """The safetensors library copies what it reads. These are views, freed with their last use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            safe_open(path, framework="numpy")  # Checks the header against the file's length.
        except (SafetensorError, OSError) as error:
            raise GerundError(
                f"{path.resolve()} is damaged or incomplete ({error}). Delete it and get it again."
            ) from error
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            self._tensors = json.loads(file.read(length))
        self._tensors.pop("__metadata__", None)
        self._start = 8 + length

    def __getitem__(self, name: str) -> Matrix:
        return np.asarray(self.mapped(name), np.float32)

    def mapped(self, name: str) -> Matrix:
        """The tensor in the file's own type. Only the parts that are used get read."""
        tensor = self._tensors[name]
        if tensor["dtype"] not in _TYPES:
            raise GerundError(
                f"{self.path} holds {tensor['dtype']} weights. Set GERUND_DEVICE=cpu to run it."
            )
        offset = self._start + tensor["data_offsets"][0]
        return np.memmap(self.path, _TYPES[tensor["dtype"]], "c", offset, tuple(tensor["shape"]))

    def fingerprint(self) -> str:
        """A hash of both ends of every tensor: any training changes it, and it takes no time."""
        digest = hashlib.sha256()
        with self.path.open("rb", buffering=0) as file:
            for name, tensor in sorted(self._tensors.items()):
                start, stop = tensor["data_offsets"]
                digest.update(f"{name} {tensor['dtype']} {tensor['shape']}".encode())
                for offset in (start, max(start, stop - _SAMPLE_BYTES)):
                    file.seek(self._start + offset)
                    digest.update(file.read(min(_SAMPLE_BYTES, stop - offset)))
        return digest.hexdigest()
