"""Where Gerund keeps things."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    """The user's library: vectors and corrections."""
    return _folder("GERUND_HOME", platformdirs.user_data_dir("gerund", appauthor=False))


def cache_folder() -> Path:
    """What can be rebuilt: compiled models, text embeddings and thumbnails."""
    return _folder("GERUND_CACHE", platformdirs.user_cache_dir("gerund", appauthor=False))


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
