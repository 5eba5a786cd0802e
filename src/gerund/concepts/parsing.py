"""spaCy's English parser."""

import logging
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gerund.errors import GerundError, require_extra

MODEL = "en_core_web_sm"
_DOWNLOAD_SECONDS = 600

log = logging.getLogger("gerund")


def parser_folder() -> Path:
    """The model's package, which is downloaded on first use if it is not installed."""
    require_extra("captions", "Reading captions")
    download = [sys.executable, "-m", "spacy", "download", MODEL]
    if not find_spec(MODEL):
        log.info("Downloading spaCy's English parser, once.")
        # In a process of its own, as spaCy's downloader prints, exits and never gives up waiting.
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(download, capture_output=True, check=False, timeout=_DOWNLOAD_SECONDS)
        invalidate_caches()
    if not ((package := find_spec(MODEL)) and package.origin):
        raise GerundError(
            "spaCy's English parser is not installed, and could not be downloaded. "
            f"With a connection, run:\n  {' '.join(download)}"
        )
    return Path(package.origin).parent


@cache
def parser() -> Any:
    """The pipeline. Few captions need its `ner`, so that runs only when asked."""
    folder = parser_folder()
    import spacy
    from thinc.api import NumpyOps

    pipeline = spacy.util.load_model_from_init_py(
        folder / "__init__.py", disable=["ner"], exclude=["senter", "lemmatizer"]
    )
    # NumPy's matrix products are quicker than those of the BLIS that spaCy ships.
    products = NumpyOps(use_blis=False)
    for layer in pipeline.get_pipe("tok2vec").model.walk():
        layer.ops = products
    # Rules that only give a lemma or an inflection would take a sixth of the time.
    ruler = pipeline.get_pipe("attribute_ruler")
    rules = [rule for rule in ruler.patterns if {*rule["attrs"]} - {"LEMMA", "MORPH"}]
    ruler.clear()
    ruler.add_patterns(rules)
    return pipeline
