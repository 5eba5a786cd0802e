"""Extraction on every core, and for each caption at most once on this machine."""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from hashlib import sha256
from pathlib import Path
from queue import SimpleQueue

from gerund.concepts.extraction import Concept, Mention, extract
from gerund.concepts.parsing import parser, parser_folder
from gerund.lexicon import senses
from gerund.lexicon.wordnet import wordnet_place
from gerund.system.memo import Memo
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches, map_in_order, usable_cores

_BATCH = 128
_WORTH_A_WORKER = 500
"""Captions that take about half as long to parse as a worker takes to start."""
_MOST_WORKERS = 8  # Each holds 200 MB.
_EXTRACTOR = ("extraction", "nouns", "parsing", "rewording", "subjects", "words")


def extract_all(captions: Sequence[str], progress: Progress = silent) -> list[tuple[Mention, ...]]:
    """What each caption says that people do."""
    memo = Memo("captions-1", _rules())
    known = memo.find(captions)
    new = [text for text in dict.fromkeys(captions) if text not in known]
    if new:
        progress("Parsing captions", 0, len(new))
        done = 0
        with closing(_parse(new)) as parsed:
            # Each write waits for the disk, so several batches share one.
            for several in batches(parsed, _MOST_WORKERS):
                answers = {text: packed.encode() for part in several for text, packed in part}
                memo.keep(answers)
                known |= answers
                progress("Parsing captions", done := done + len(answers), len(new))
    found = {text: _unpack(answer) for text, answer in known.items()}
    return [found[text] for text in captions]


def _rules() -> str:
    """Changes with the parser, with WordNet's place and with the code that reads them."""
    files = [parser_folder() / "meta.json", Path(senses.__file__)]
    files += [Path(__file__).with_name(f"{module}.py") for module in _EXTRACTOR]
    return f"{sha256(b''.join(map(Path.read_bytes, files))).hexdigest()} {wordnet_place()}"


def _parse(captions: list[str]) -> Generator[Iterable[tuple[str, str]], None, None]:
    """Each batch of captions, with their packed mentions."""
    count = min(1 + len(captions) // _WORTH_A_WORKER, usable_cores(), _MOST_WORKERS)
    parts = list(batches(captions, _BATCH))
    with ExitStack() as stack:
        idle: SimpleQueue[subprocess.Popen[str]] = SimpleQueue()

        def ask(part: list[str]) -> list[str] | None:
            worker = idle.get()
            try:
                assert worker.stdin and worker.stdout
                worker.stdin.write(f"{json.dumps(part)}\n")
                worker.stdin.flush()
                return json.loads(worker.stdout.readline())
            except (OSError, ValueError):
                return None
            finally:
                idle.put(worker)

        replies: Iterable[list[str] | None] = [None] * len(parts)
        if count > 1 or "spacy" not in sys.modules:
            for _ in range(count):
                idle.put(stack.enter_context(_worker()))
            replies = map_in_order(ask, parts, count)
        for part, reply in zip(parts, replies, strict=True):
            # What a worker failed at is done here, where any error reaches the caller.
            yield zip(part, reply or _packed(part), strict=True)


@contextmanager
def _worker() -> Iterator["subprocess.Popen[str]"]:
    """Not `multiprocessing`, which would run the caller's own script again in each worker."""
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="ascii",
        env=os.environ | one_thread | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )
    try:
        yield worker
    finally:
        worker.kill()
        worker.communicate()


def _packed(captions: list[str]) -> list[str]:
    return [json.dumps(mentions) for mentions in extract(captions)]


def _unpack(packed: bytes) -> tuple[Mention, ...]:
    return tuple(Mention(Concept(*concept), *rest) for concept, *rest in json.loads(packed))


if __name__ == "__main__":
    # spaCy imports torch where it can, which takes longer than all the rest of its start.
    sys.modules["torch"] = None  # type: ignore[assignment]
    parser()
    del sys.modules["torch"]  # SciPy takes any entry there for the module.
    gc.freeze()
    for line in sys.stdin:
        sys.stdout.write(f"{json.dumps(_packed(json.loads(line)))}\n")
        sys.stdout.flush()
