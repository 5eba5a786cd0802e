"""The errors that users are meant to read."""

from importlib.util import find_spec

_EXTRAS = {
    "captions": ("nltk", "sklearn", "spacy"),
    "torch": ("torch", "transformers"),
    "cluster": ("ray",),
    "pandas": ("pandas",),
}


class GerundError(Exception):
    """A call or its settings are wrong. The message names the cause and the way out."""


class UnreadableFile(GerundError):
    """One photo or video cannot be read. The message is the cause; a run reports it and goes on."""


def require_extra(extra: str, job: str) -> None:
    """Stop with the install command unless the optional packages that `job` needs are there."""
    if not all(find_spec(package) for package in _EXTRAS[extra]):
        raise GerundError(
            f"{job} needs Gerund's '{extra}' extra. "
            f'In the folder that you installed Gerund from, run: pip install ".[{extra}]"'
        )
