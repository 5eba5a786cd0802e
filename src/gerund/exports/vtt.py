"""Timelines as WebVTT subtitles."""

import html
from collections.abc import Sequence
from pathlib import Path

from gerund.exports.destinations import Destination
from gerund.exports.names import legible
from gerund.exports.tiers import milliseconds, tiers
from gerund.exports.videos import write_each
from gerund.model.result import Result


def write_vtt(results: Sequence[Result], destination: Destination) -> list[Path]:
    return write_each(results, destination, ".vtt", _vtt)


def _vtt(video: Result, file: Path, target: Path) -> str:
    cues = [
        (part, f"{tier.title}: {part.action}" if tier.title else str(part.action))
        for tier in tiers(video)
        for part in tier.spans
    ]
    # A blank line would end a cue, and escaping ">" also disarms "-->".
    blocks = [
        f"{_clock(part.start)} --> {_clock(part.end)}\n"
        f"{html.escape(' '.join(legible(text).split()), quote=False)}\n"
        for part, text in sorted(cues, key=lambda cue: cue[0].start)
    ]
    return "\n".join(["WEBVTT\n", *blocks])


def _clock(seconds: float) -> str:
    minutes, rest = divmod(milliseconds(seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest // 1000:02}.{rest % 1000:03}"
