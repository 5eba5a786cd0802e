"""Timelines of the videos in the library."""

from collections.abc import Sequence
from typing import Any

from gerund.answering.segments import describe_video
from gerund.encoders.base import Encoder
from gerund.library.store import Library
from gerund.library.videos import stored_frames
from gerund.model.actions import Action
from gerund.model.result import Result
from gerund.recognizers.base import Scorer
from gerund.system.threads import sparing_cores


def tag_video(
    library: Library,
    encoder: Encoder,
    digest: bytes,
    scorer: Scorer,
    actions: Sequence[Action],
    **settings: Any,
) -> Result:
    """An indexed video's answer and segments, without decoding. Settings are `describe_video`'s."""
    with sparing_cores():  # The next video's frames may be in the encoder.
        return describe_video(stored_frames(library, encoder, digest), scorer, actions, **settings)
