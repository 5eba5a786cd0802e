"""From a user's captions and photos to a corpus."""

import logging
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gerund.concepts.clustering import Embed
from gerund.concepts.corpus import Corpus
from gerund.concepts.extraction import Mention
from gerund.concepts.extraction_workers import extract_all
from gerund.encoders.base import Encoder
from gerund.errors import GerundError, require_extra
from gerund.lexicon.vectors import load_vectors
from gerund.library.workspace import Workspace
from gerund.media.files import find_media, require_paths
from gerund.model.result import Result
from gerund.readers.captions import read_captions
from gerund.readers.photo_finder import PhotoFinder
from gerund.system.progress import Progress, silent

Parsed = tuple[str, tuple[Mention, ...]]
PathLike = str | os.PathLike[str]
MOST_CHARACTERS = 1000
"""A longer caption is cut, as the parser's time and memory grow with a text's length."""

log = logging.getLogger("gerund")


@dataclass(frozen=True)
class Captioned:
    """Parsed captions whose photos are at hand."""

    folder: Path
    captions: dict[str, list[Parsed]]
    missing: int = 0
    """Captions whose photo was not found."""
    errors: tuple[Result, ...] = ()

    def encode(self, workspace: Workspace) -> Corpus:
        listed = list(self.captions)
        places, vectors = workspace.embed(self.folder / photo for photo in listed)
        workspace.summary.errors += self.errors
        photos = [listed[place] for place in places]
        said = [(row, *each) for row, photo in enumerate(photos) for each in self.captions[photo]]
        captions = [(row, mentions) for row, _, mentions in said]
        return Corpus(self.folder, photos, vectors, captions, [text for _, text, _ in said])


def read_captioned(
    captions: PathLike, images: PathLike | None = None, progress: Progress = silent
) -> Captioned:
    """`captions` is a file, or a folder of photos that carry their own."""
    require_extra("captions", "Reading captions")
    source = Path(captions).expanduser()
    folder = Path(images).expanduser() if images else source if source.is_dir() else source.parent
    require_paths([str(source), str(folder)])
    if not folder.is_dir():
        raise GerundError(f"{folder} is a file. Give --images the folder that holds the photos.")
    errors: list[Result] = []
    named = _own_captions(source, errors) if source.is_dir() else read_captions(source)
    finder, found, missing = PhotoFinder(folder), [], []
    for name, text in named:
        # JSON can hold half of a character, which spaCy refuses.
        whole = text[:MOST_CHARACTERS].encode(errors="ignore").decode()
        if words := " ".join(unicodedata.normalize("NFC", whole).split()):
            if photo := finder.find(name):
                found.append((photo, words))
            else:
                missing.append(name)
    if missing:
        lack = (
            f"{len(missing):,} caption(s) name a photo that is not in {folder}, or that is there "
            f'twice, such as "{missing[0]}"'
        )
        if not found:
            raise GerundError(f"{source}: {lack}. Give the photos' folder as --images.")
        log.warning("%s. They are left out as missing.", lack)
    if not found and errors:
        raise GerundError(f"No caption could be read. {errors[0].path}: {errors[0].error}")
    if not found:
        raise GerundError(
            f"{source} holds no captions. Give a caption file, or a folder of photos that each "
            "have a .txt beside them or an IPTC or XMP caption inside."
        )
    return Captioned(folder, _parsed(found, progress), len(missing), tuple(errors))


def _parsed(captions: list[tuple[str, str]], progress: Progress) -> dict[str, list[Parsed]]:
    mentions = extract_all([text for _, text in captions], progress)
    if not any(mentions):
        raise GerundError(
            f"None of the {len(captions):,} captions says what a person is doing. Give English "
            'captions such as "A man rides a bike."'
        )
    by_photo = defaultdict(list)
    for (photo, text), each in zip(captions, mentions, strict=True):
        by_photo[photo].append((text, each))
    return dict(sorted(by_photo.items()))


def text_vectors(path: PathLike | None, encoder: Encoder | None = None) -> Embed:
    """A GloVe file's word vectors, else the encoder's if it reads text, else spaCy's large ones."""
    if path is None and encoder is not None and encoder.reads_text:
        return encoder.encode_phrases
    return load_vectors(path).embed


def _own_captions(folder: Path, errors: list[Result]) -> Iterator[tuple[str, str]]:
    from gerund.media.photos import opened_photo
    from gerund.readers.captions_embedded import photo_captions

    for found in find_media([str(folder)]):
        if found.error:
            errors.append(Result(found.path, error=found.error))
        elif found.kind == "photo":
            name = os.path.relpath(found.path, folder)
            try:
                texts = photo_captions(Path(found.path), opened_photo)
                yield from ((name, text) for text in texts)
            except GerundError as error:
                errors.append(Result(found.path, error=str(error)))
