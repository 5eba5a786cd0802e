"""Checking what cannot be computed again: the corrections and the projects."""

from collections.abc import Callable, Iterator
from pathlib import Path

from gerund.errors import GerundError
from gerund.library.corrections import FILE_NAME, Corrections
from gerund.library.history import read_edits
from gerund.library.project_files import learned_in, read_project, recognizer_name
from gerund.readers.trees import read_tree
from gerund.recognizers.saving import load_recognizer


def work_faults(home: Path) -> Iterator[str]:
    checks: dict[str, Callable[[Path], object]] = {
        FILE_NAME: _check_corrections,
        "projects/*/project.json": _check_project,
        "projects/*/*tree.json": read_tree,
        "projects/*/recognizer-*.safetensors": load_recognizer,
    }
    for pattern, check in checks.items():
        for path in sorted(home.glob(pattern)):
            try:
                check(path)
            except GerundError as error:
                yield str(error)


def _check_corrections(path: Path) -> None:
    with Corrections(path) as corrections:
        corrections.check()
        read_edits(corrections)


def _check_project(path: Path) -> None:
    things = read_project(path)["things"]
    for name in filter(None, (things.get("tree"), things.get("hierarchy"))):
        if not (tree := path.with_name(name)).exists():
            raise GerundError(f"{tree} is missing. Restore it from a backup.")
    for space in learned_in(things):
        if not (recognizer := path.with_name(recognizer_name(space))).exists():
            raise GerundError(
                f"{recognizer} is missing. Restore it from a backup, or retrain in the app."
            )
