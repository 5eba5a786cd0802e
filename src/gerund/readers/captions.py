"""Caption files, in the layouts that datasets and people use."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gerund.errors import GerundError
from gerund.readers.filenames import kind_by_name
from gerund.readers.table import MOST_TITLE_ROWS, Header, find_header, rows_under
from gerund.readers.text import read_text

PHOTO_FIELDS = (
    *("path", "image", "file_name", "filename", "file", "photo", "image_path", "image_name"),
    "image_id",
)
TEXT_FIELDS = ("caption", "captions", "text", "description", "comment", "sentence")

_NUMBER = re.compile(r"(\.\w+)#\d+$")
_TOKEN_LINE = re.compile(r'[\s,;|]*+"?+([^\t]*?[^\s])#\d+"?(?: *+([\t,;|])| |$)(.*)')
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


class Caption(NamedTuple):
    photo: str
    """As the file names it: a path, a file name, or a name without its extension."""
    text: str


def read_captions(path: Path) -> list[Caption]:
    """Read a Flickr token file, a table, JSON lines, COCO's JSON or Visual Genome's regions."""
    if kind := kind_by_name(path.name):
        raise GerundError(f"{path} is a {kind}. Give a caption file, or a folder of photos.")
    text = read_text(path)
    suffix = path.suffix.lower()
    if suffix in {".json", ".jsonl"} or (re.match(r"\s*[\[{]", text) and suffix != ".csv"):
        return list(_json_captions(text, path))
    aliases = {"path": PHOTO_FIELDS, "caption": TEXT_FIELDS}
    if header := find_header(text, ["path", "caption"], aliases=aliases):
        return list(_table_captions(header, text, path))
    return list(_token_captions(text, path))


def _table_captions(header: Header, text: str, path: Path) -> Iterator[Caption]:
    for row in rows_under(header, text, path):
        yield Caption(_NUMBER.sub(r"\1", row["path"]), row["caption"])


def _token_captions(text: str, path: Path) -> Iterator[Caption]:
    """These are read by the line, as the published files leave their quotation marks bare."""
    lines = text.split("\n")
    starts = (n for n, line in enumerate(lines[:MOST_TITLE_ROWS]) if _TOKEN_LINE.match(line))
    start = next(starts, None)
    # A title is passed over, but not a line that names a photo.
    if start is None or any(map(kind_by_name, re.split(r'[\s,;|"]', " ".join(lines[:start])))):
        raise GerundError(
            f"{path} is in no known layout. Give a table the header row path,caption, or start a "
            "token file with a line such as: a.jpg#0, a tab, and the caption."
        )
    for number, line in enumerate(lines[start:], start + 1):
        if match := _TOKEN_LINE.match(line):
            photo, separator, caption = match.groups("\t")
            caption = caption.strip(f" {separator}")
            if quoted := _QUOTED.fullmatch(caption):
                caption = quoted[1].replace('""', '"')
            elif separator in caption:
                raise GerundError(
                    f"{path}, line {number}: a third column, or the separator inside a caption. "
                    "Remove the column, or put double quotes around the caption."
                )
            yield Caption(photo, caption)
        elif line.strip(' \t,;|"'):
            raise GerundError(
                f"{path}, line {number}: expected a photo's name, # and a number, a tab and a "
                f"caption, as on line {start + 1}. Correct the line or remove it."
            )


def _json_captions(text: str, path: Path) -> Iterator[Caption]:
    for where, value in _json_values(text, path):
        match value:
            case {"images": list(images), "annotations": list(annotations)}:
                yield from _coco_captions(images, annotations, where)
            case list(records):
                for number, record in enumerate(records, 1):
                    yield from _record_captions(record, f"{where}, item {number}")
            case _:
                yield from _record_captions(value, where)


def _json_values(text: str, path: Path) -> Iterator[tuple[str, Any]]:
    """Each top-level value and its place, so JSON and JSON lines are read alike."""
    # Keeping a region's phrase alone lets all of Visual Genome fit in memory.
    decoder = json.JSONDecoder(object_hook=lambda fields: fields.get("phrase", fields))
    start, line, content = 0, 1, re.compile(r"\S")
    try:
        while found := content.search(text, start):
            line += text.count("\n", start, found.start())
            value, start = decoder.raw_decode(text, found.start())
            yield f"{path}, line {line}", value
            line += text.count("\n", found.start(), start)
    except RecursionError:
        raise GerundError(f"{path} nests too deeply to be captions. Check the file.") from None
    except ValueError as error:
        raise GerundError(f"{path} is not valid JSON: {error}. Correct it there.") from None


def _coco_captions(images: list[Any], annotations: list[Any], where: str) -> Iterator[Caption]:
    try:
        names = {str(image["id"]): str(image["file_name"]) for image in images}
        pairs = [(str(each["image_id"]), each["caption"]) for each in annotations]
    except (KeyError, TypeError):
        raise GerundError(
            f"{where}: COCO's images need an id and a file_name, and its annotations an image_id "
            "and a caption. Give the captions file, not the instances file."
        ) from None
    for image, caption in pairs:
        yield from _texts(names.get(image, image), caption, where)


def _record_captions(record: Any, where: str) -> Iterator[Caption]:
    fields = {key.lower(): value for key, value in record.items()} if type(record) is dict else {}
    photo_keys = (*PHOTO_FIELDS, "id") if "regions" in fields else PHOTO_FIELDS
    photo = next((fields[key] for key in photo_keys if key in fields), None)
    text_key = next((key for key in ("regions", *TEXT_FIELDS) if key in fields), None)
    if not isinstance(photo, str | int) or text_key is None:
        raise GerundError(
            f"{where}: expected a photo and its caption, as in "
            '{"path": "a.jpg", "caption": "A man rides a bike."}. Correct it or remove it.'
        )
    yield from _texts(str(photo), fields[text_key], where)


def _texts(photo: str, value: Any, where: str) -> Iterator[Caption]:
    for text in value if isinstance(value, list) else [value]:
        if not isinstance(text, str | None):
            raise GerundError(f"{where}: the caption of {photo} is not text. Put it in quotes.")
        yield Caption(photo, text or "")
