"""The authors' verb tables, for users who do not have them."""

import hashlib
import http.client
import logging
import urllib.request
from pathlib import Path

from gerund.errors import GerundError
from gerund.system.atomic import replacing
from gerund.system.folders import cache_folder

REPOSITORY = "https://raw.githubusercontent.com/uwnlp/verb-attributes"
LARGEST_FILE = 4 << 20
COMMITS = {
    "attributes": "00054560e9990a59b71254d265ed983ab09180bb",
    "imsitu": "a04931e",
}
CHECKSUMS = {
    "attributes": {
        "attributes.csv": "d3d3be76a1d50801acd06027f513bd788d76c8139b6394da80f66e42ef39ae7a",
        "attributes_split.csv": "01e77c562e95df3a94dea009286446c9745ebf1b592b9f418df1887ca19063cd",
        "verb_definitions.csv": "b41a786e23177901cac60e76972ee7f98954301776ee264f693a05056a309666",
    },
    "imsitu": {
        "attributes.csv": "718990a33d2750659053e60a2b6aacdbfe5e17496a98eccbd4e890b2ddf101f4",
        "attributes_split.csv": "979f3f1f2d096c21c81a9a89392fce75b13f713487794b8c5bd687ae878d57a9",
        "imsitu_verbs.txt": "e3525d58600174f9a4470e68fddf938ec28325d5273431af5e157b7873d0377c",
    },
}

log = logging.getLogger("gerund")


def verb_folder(data: Path | None, name: str = "attributes") -> Path:
    """`data/verbs/NAME` if it is there, else a cached copy from the authors' repository.

    "attributes" is the dataset of the paper's Table 1, and "imsitu" the later one that matches
    imSitu's classes.
    """
    if data is not None and not data.is_dir():
        raise GerundError(f"{data} is not a folder. Correct --data, or leave it out.")
    if data is not None and (data / "verbs" / name).is_dir():
        return data / "verbs" / name
    folder = cache_folder() / "verb-attributes" / COMMITS[name]
    for file, checksum in CHECKSUMS[name].items():
        path = folder / file
        if not path.is_file() or _checksum(path.read_bytes()) != checksum:
            url = f"{REPOSITORY}/{COMMITS[name]}/data/VerbsWithAttributes/{file}"
            by_hand = f"put it in DIR/verbs/{name} and pass --data DIR (--verb-data to `learn`)"
            content = _fetch(url, checksum, by_hand)
            with replacing(path) as scratch:
                scratch.write_bytes(content)
    return folder


def _fetch(url: str, checksum: str, by_hand: str) -> bytes:
    log.info("Downloading %s", url)
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            content = response.read(LARGEST_FILE)
    except (OSError, http.client.HTTPException) as error:
        raise GerundError(
            f"Cannot download {url}: {error}. Check the connection, or {by_hand}."
        ) from error
    if _checksum(content) != checksum:
        raise GerundError(f"{url} did not arrive as published. Try again, or {by_hand}.")
    return content


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
