"""Taking in vectors that were made elsewhere."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from gerund.encoders.base import Encoder
from gerund.errors import GerundError, UnreadableFile
from gerund.library.records import describe_file
from gerund.library.store import FileRecord, Library, pack
from gerund.media.photos import open_photo
from gerund.model.arrays import Matrix, unit
from gerund.readers.sidecars import Sidecars
from gerund.system.progress import Progress
from gerund.system.threads import batches

SAMPLE = 8
LEAST_COSINE = 0.93
"""The same model in another precision stays above this; another photo's vector seldom nears it."""
LEAST_COSINE_MERGED = 0.99
MOST_BYTES = 16 * 2**30


def import_vectors(
    library: Library, encoder: Encoder, file: Path, photos: Sequence[str], progress: Progress
) -> int:
    """Store the file's vectors for those of `photos` that it names. Returns how many."""
    names, vectors = read_vectors(file)
    rows = _match(names, photos, file)
    if not rows:
        raise GerundError(
            f"{file} names none of these photos (its first is {names[0]}). "
            "Give the folder that its paths start from."
        )
    _check_sample(encoder, rows, vectors, file)
    encoder_id, done = library.encoder_id(encoder), 0
    for batch in batches(_described(rows), 1024):
        packed = [(record.digest, pack(unit(vectors[row]))) for record, row in batch]
        library.keep(encoder_id, [record for record, _ in batch], packed)
        progress("Taking in vectors", done := done + len(batch), len(rows))
    return done


def read_vectors(file: Path) -> tuple[list[str], Matrix]:
    try:
        with file.open("rb") as opened:
            is_zip = opened.read(2) == b"PK"
        names, vectors = _read_npz(file) if is_zip else _read_parquet(file)
        if (
            vectors.ndim != 2
            or vectors.dtype.kind != "f"
            or len(names) != len(vectors)
            or not names
        ):
            raise ValueError(
                f"{len(names)} paths for {vectors.dtype} vectors of shape {vectors.shape}"
            )
    except Exception as error:  # zipfile, zlib, NumPy and Arrow each have their own for damage.
        raise GerundError(
            f"Cannot read vectors from {file}: {error}. If it is damaged, copy or make it "
            "again. Give an .npz of `paths` (strings) and "
            "`vectors`, or a Parquet file with the columns `path` and `vector`."
        ) from error
    peaks = np.maximum(vectors.max(axis=1), -vectors.min(axis=1))
    if (bad := np.flatnonzero(~np.isfinite(peaks) | (peaks == 0))).size:
        raise GerundError(
            f"{file}: the vector of {names[bad[0]]} is zero or not a number. Remove it."
        )
    return names, vectors


def _read_npz(file: Path) -> tuple[list[str], Matrix]:
    with file.open("rb") as opened, np.load(opened, allow_pickle=False) as arrays:
        if sum(member.file_size for member in arrays.zip.infolist()) > MOST_BYTES:
            raise ValueError(f"it unpacks to over {MOST_BYTES // 2**30} GB")
        return [os.fsdecode(name) for name in arrays["paths"].tolist()], arrays["vectors"]


def _read_parquet(file: Path) -> tuple[list[str], Matrix]:
    import pyarrow.compute as compute
    import pyarrow.parquet as parquet

    with file.open("rb") as opened:
        table = parquet.read_table(opened)
    columns = {name.lower().rstrip("s"): table[name] for name in table.column_names}
    lists = columns["vector" if "vector" in columns else "embedding"]
    if len(compute.unique(compute.list_value_length(lists))) != 1:
        raise ValueError("its vectors differ in length")
    vectors = compute.list_flatten(lists).to_numpy().reshape(len(table), -1)
    return [os.fsdecode(name) for name in columns["path"].to_pylist()], vectors


def _match(names: list[str], photos: Sequence[str], file: Path) -> dict[str, int]:
    """Each photo's row. Relative names all start from one folder: the one that matches most."""
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        if rows.setdefault(Path(name.replace("\\", "/")).as_posix(), row) != row:
            raise GerundError(f"{file} lists {name} twice. Remove one.")
    by_base: dict[str, dict[str, int]] = {}
    for photo in photos:
        whole = Path(os.path.abspath(photo)).as_posix()
        for cut in [0, *(place + 1 for place, letter in enumerate(whole) if letter == "/")]:
            if whole[cut:] in rows:
                by_base.setdefault(whole[:cut], {})[photo] = rows[whole[cut:]]
    absolute = by_base.pop("", {})
    ranked = sorted(by_base, key=lambda base: -len(by_base[base]))
    if len(ranked) > 1 and len(by_base[ranked[0]]) == len(by_base[ranked[1]]):
        raise GerundError(
            f"The paths in {file} fit both {ranked[0]} and {ranked[1]}. Give only one of them."
        )
    return absolute | (by_base[ranked[0]] if ranked else {})


def _check_sample(encoder: Encoder, rows: dict[str, int], vectors: Matrix, file: Path) -> None:
    photos = list(rows)
    sample, images = [], []
    for place in np.random.default_rng(0).permutation(len(photos)):
        try:
            images.append(open_photo(photos[place], encoder.size))
        except UnreadableFile:
            continue
        sample.append(photos[place])
        if len(sample) == SAMPLE:
            break
    if not sample:
        raise GerundError(f"None of the photos in {file} can be read, so it cannot be checked.")
    # Vectors of the whole model are close to merged ones, yet must not be stored as such.
    least = LEAST_COSINE if encoder.identity == encoder.space else LEAST_COSINE_MERGED
    for photo, own in zip(sample, encoder.encode_images(images), strict=True):
        given = unit(vectors[rows[photo]])
        if len(given) != len(own):
            fault = f"has {len(given)} numbers, not {len(own)}"
        elif given @ own < least:
            fault = f"has a cosine of only {given @ own:.2f} to the encoder's own"
        else:
            continue
        raise GerundError(
            f"{file} was not made from these photos by {encoder.name}: the vector of {photo} "
            f"{fault}. Nothing was stored. Give the --encoder that made it, or leave out --vectors."
        )


def _described(rows: dict[str, int]) -> Iterator[tuple[FileRecord, int]]:
    sidecars = Sidecars()
    for photo, row in rows.items():
        beside = sidecars.of(os.path.abspath(photo))
        try:
            with Path(photo).open("rb") as opened:
                record = describe_file(photo, "photo", opened, os.stat(photo), beside)
        except OSError:
            continue  # The indexing run that follows reports it.
        if record.stamp.size and record.kind == "photo":
            yield record, row
