"""A second encoder's vectors of single rows: whole photos, people, and moments of video."""

from dataclasses import dataclass

from gerund.library.store import Library


@dataclass(frozen=True, slots=True)
class View:
    digest: bytes
    part: bytes = b""
    """Names a time and a box. Empty for a whole photo, whose vector any run can then use."""


def stored_view(library: Library, encoder_id: int, view: View) -> bytes | None:
    """The packed vector, if there is one."""
    if not view.part:
        return library.photo_vector(encoder_id, view.digest)
    found = library.query(
        "SELECT vector FROM second_looks WHERE encoder = ? AND digest = ? AND part = ?",
        (encoder_id, view.digest, view.part),
    )
    return found[0][0] if found else None


def keep_view(library: Library, encoder_id: int, view: View, packed: bytes) -> None:
    if not view.part:
        library.keep(encoder_id, [], [(view.digest, packed)])
        return
    with library.transaction() as database:
        database.execute(
            "INSERT OR IGNORE INTO second_looks (encoder, digest, part, vector)"
            " VALUES (?, ?, ?, ?)",
            (encoder_id, view.digest, view.part, packed),
        )
