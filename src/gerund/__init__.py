"""Name, find and explain what people are doing in photos and video."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Each name loads on first use, so that `gerund --help` imports no numerical library.
_HOMES = {
    "tag": "api.tagging",
    "iter_tags": "api.tagging",
    "index": "api.indexing",
    "search": "api.searching",
    "verb": "api.verbs",
    "explain": "api.explaining",
    "discover": "api.discovering",
    "learn": "api.learning",
    "evaluate": "api.evaluating",
    "export": "api.exporting",
    "serve": "web.server",
    "Result": "model.result",
    "GerundError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gerund' has no attribute {name!r}")
    return getattr(import_module(f"gerund.{_HOMES[name]}"), name)
