"""Timelines of the videos in the library."""

from collections.abc import Sequence

from gerund.encoders.base import Encoder
from gerund.library.store import Library
from gerund.library.videos import stored_frames
from gerund.readers.trees import Node
from gerund.recognizers.base import Scorer
from gerund.recognizers.decisions import STRICTNESS
from gerund.results import Action, Result
from gerund.timelines.segments import describe_video


def tag_video(
    library: Library,
    encoder: Encoder,
    digest: bytes,
    scorer: Scorer,
    actions: Sequence[Action],
    *,
    top: int = 5,
    strictness: float = STRICTNESS,
    multi: bool = False,
    tree: Node | None = None,
) -> Result:
    """An indexed video's answer and segments, with no path. Nothing is decoded."""
    frames = stored_frames(library, encoder, digest)
    return describe_video(
        frames, scorer, actions, top=top, strictness=strictness, multi=multi, tree=tree
    )
