"""A safetensors file, read a piece at a time."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from gerund.errors import GerundError
from gerund.results import Matrix

_SAMPLE_BYTES = 1024


class Weights:
    """Each read maps the file anew, so that its pages do not stay in this process's memory."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __getitem__(self, name: str) -> Matrix:
        with self._open() as file:
            return file.get_tensor(name).astype(np.float32, copy=False)

    def rows(self, name: str, numbers: Iterable[int]) -> Matrix:
        with self._open() as file:
            table = file.get_slice(name)
            return np.concatenate([table[row : row + 1] for row in numbers], dtype=np.float32)

    def fingerprint(self) -> str:
        """A hash of both ends of every tensor: any training changes it, and it takes no time."""
        self._open()  # Checks the header, and that the file is as long as the header says.
        digest = hashlib.sha256()
        with self.path.open("rb", buffering=0) as file:
            length = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(length))
            header.pop("__metadata__", None)
            for name, tensor in sorted(header.items()):
                start, stop = tensor["data_offsets"]
                digest.update(f"{name} {tensor['dtype']} {tensor['shape']}".encode())
                for offset in (start, max(start, stop - _SAMPLE_BYTES)):
                    file.seek(8 + length + offset)
                    digest.update(file.read(min(_SAMPLE_BYTES, stop - offset)))
        return digest.hexdigest()

    def _open(self) -> Any:
        try:
            return safe_open(self.path, framework="numpy")
        except (SafetensorError, OSError) as error:
            raise GerundError(
                f"{self.path.resolve()} is damaged or incomplete ({error}). "
                "Delete it and get it again."
            ) from error
