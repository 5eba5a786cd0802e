"""WordNet, through NLTK."""

import io
import logging
import sys
from functools import cache
from typing import Any

from gerund.errors import GerundError

Synset = Any
"""One of NLTK's word senses."""

log = logging.getLogger("gerund")


@cache
def wordnet() -> Any:
    """NLTK's WordNet reader. The data is downloaded on first use if NLTK cannot find it."""
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class English(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the mapping that only other languages need: it is most of the loading time."""

    if not installed_data():
        log.info("Downloading WordNet, once.")
        nltk.download("wordnet", quiet=True, print_error_to=io.StringIO())
    if not (data := installed_data()):
        raise GerundError(
            "WordNet is not installed, and could not be downloaded. With a connection, run: "
            f"{sys.executable} -m nltk.downloader wordnet"
        )
    # Only other languages are read from the second argument, but NLTK warns when it is None.
    return English(data, object())


def installed_data() -> Any:
    import nltk

    # NLTK's downloader leaves WordNet zipped, and conda-forge's package unzips it.
    for name in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        try:
            return nltk.data.find(name)
        except LookupError:
            continue
    return None
