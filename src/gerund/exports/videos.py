"""What the exports of timelines share: a file for each video, and the video's own measures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gerund.errors import GerundError
from gerund.exports.destinations import Destination, sources
from gerund.exports.tiers import tiers
from gerund.model.result import Result


@dataclass(frozen=True, slots=True)
class Film:
    rate: float
    """Frames a second, on average."""
    size: tuple[int, int]
    """Width and height as a player shows it."""


def film_of(path: Path) -> Film:
    from gerund.media.containers import open_container, picture_stream  # these load FFmpeg
    from gerund.media.video import Video

    with open_container(path) as container:
        stream, video = picture_stream(container), Video(container)
        width, height = video.shown_size(video.first.frame)
        rate = float(stream.average_rate or stream.guessed_rate or 25)
        return Film(rate, (round(width), round(height)))


def length(video: Result) -> float:
    return max((x.answer.segments[-1].end for x in tiers(video) if x.answer.segments), default=0.0)


def write_each(
    results: Sequence[Result],
    destination: Destination,
    suffix: str,
    render: Callable[[Result, Path, Path], str | bytes],
    before_replacing: Callable[[Path], None] = lambda target: None,
    may_be_blank: bool = False,
) -> list[Path]:
    """`render` takes a video's result, its file, and the file to be written."""
    places = video_places(results, destination, suffix)
    found = any(tier.spans for video, _ in places.values() for tier in tiers(video))
    if not (found or may_be_blank):
        raise GerundError(
            "No listed action was found in any video, so there is nothing to export. "
            "Check the action list with `gerund tag`."
        )
    files = {target: render(*places[target], target) for target in places}
    destination.claim(files)
    for target in filter(Path.is_file, files):
        before_replacing(target)
    return destination.write(files)


def video_places(
    results: Sequence[Result], destination: Destination, ending: str
) -> dict[Path, tuple[Result, Path]]:
    """The file to write for each video. For a single one, the destination may be that file."""
    videos = [result for result in results if result.segments is not None]
    suffix = Path(f"a{ending}").suffix
    if not videos:
        raise GerundError(
            f"There is no video to export, and a {suffix} file holds a video's timeline. "
            "For photos, use --to csv or --to xmp."
        )
    if destination.path.suffix.lower() == suffix and not destination.path.is_dir():
        if len(videos) > 1:
            raise GerundError(
                f"{destination.path} can hold one video's timeline, and there are {len(videos)}. "
                "Give a folder as --out."
            )
        targets = [destination.path.parent.resolve() / destination.path.name]
    else:
        endings = [None if result.segments is None else ending for result in results]
        targets = destination.named_after(results, endings)
    return dict(zip(targets, zip(videos, sources(videos), strict=True), strict=True))
