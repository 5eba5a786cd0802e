"""Following the library, whoever writes to it, for files that the encoder has finished."""

import os
from collections.abc import Sequence

from gerund.collection.catalogue import Record
from gerund.library.videos import stored_state
from gerund.library.workspace import Workspace
from gerund.retrieval.filters import Place
from gerund.retrieval.scope import path_ranges


class Arrivals:
    def __init__(self, workspace: Workspace, paths: Sequence[str], leave_out: Place | None) -> None:
        self._library = workspace.library
        self._encoder = workspace.library.encoder_id(workspace.encoder)
        self._ranges = [span for path in paths for span in path_ranges(path)] or [(b"", b"\xff")]
        # A folder that is asked for by name is shown, wherever it is.
        hidden = [os.path.join(leave_out, "")] if leave_out else []
        self._hidden = tuple(
            x for x in hidden if not any((path + os.sep).startswith(x) for path in paths)
        )
        self._last = 0
        self._unfinished: dict[str, Record] = {}

    def take(self) -> list[Record]:
        """What has become ready since the last call, in the order of the paths."""
        (last,) = self._library.query("SELECT coalesce(max(id), 0) FROM files")[0]
        # The plus picks the index: on paths for the first reading, and on ids for the later ones.
        by_path, by_id = ("+path", "id") if self._last else ("path", "+id")
        find = (
            f"SELECT id, path, digest, kind FROM files WHERE {by_path} >= ? AND {by_path} < ?"
            f" AND {by_id} > ? AND {by_id} <= ? AND (kind = 'video' OR EXISTS (SELECT 1 FROM"
            " vectors WHERE encoder = ? AND digest = files.digest AND start = 0)) ORDER BY path"
        )
        latest = self._unfinished | {
            path: (id, path, digest, kind)
            for span in (self._ranges if last > self._last else ())
            for id, stored, digest, kind in self._library.query(
                find, (*span, self._last, last, self._encoder)
            )
            if not (path := os.fsdecode(stored)).startswith(self._hidden)
        }
        self._last = max(self._last, last)
        self._unfinished = {
            path: latest[path]
            for _, path, digest, kind in latest.values()
            if kind == "video" and not self._watched(digest)
        }
        return [record for path, record in latest.items() if path not in self._unfinished]

    def _watched(self, digest: bytes) -> bool:
        _, finished, _ = stored_state(self._library, (self._encoder, digest))
        return finished
