"""The people of one video, a chapter at a time, in memory that does not grow with its length."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np

from gerund.encoders.base import Encoder
from gerund.library.people import Crop, Findings, State, Trail, pack_numbers
from gerund.library.store import pack
from gerund.media.movement import describe
from gerund.media.video import Video
from gerund.model.people import PersonId
from gerund.people.following import Follower, chapter
from gerund.people.stretches import Stretch, Stretches
from gerund.people.views import View, views
from gerund.system.threads import batches, map_in_order


def find_in_video(
    video: Video,
    follower: Follower,
    encoder: Encoder,
    state: State,
    tell: Callable[[float], None] = lambda seconds: None,
) -> Iterator[Findings]:
    """Each chapter's people, from where `state` says that an earlier run stopped."""
    reached = state.read_until

    def cut(chapter: Iterator[View]) -> Iterator[Stretch]:
        nonlocal reached
        stretches = Stretches(encoder.size, follower.bridged)
        for view, people in follower.follow(chapter):
            tell(view.time)
            reached = view.until
            yield from stretches.see(view, people)
        yield from stretches.end()

    for _, some in groupby(views(video, follower.size, state.read_until), chapter):
        trails, crops = _encoded(_of_people(cut(some), follower), follower, encoder)
        left_out = max(state.left_out, follower.left_out)
        yield Findings(trails, crops, State(reached, False, left_out, follower.saved()))
    yield Findings(state=State(reached, True, max(state.left_out, follower.left_out)))


def _of_people(stretches: Iterator[Stretch], follower: Follower) -> Iterator[Stretch]:
    """A doubtful track's stretch waits, and is never encoded if the track comes to nothing."""
    waiting: dict[int, Stretch] = {}
    for stretch in stretches:
        if not follower.person(stretch.key):
            waiting[stretch.key] = stretch
            continue
        if stretch.key in waiting:
            yield waiting.pop(stretch.key)
        yield stretch


def _encoded(
    stretches: Iterator[Stretch], follower: Follower, encoder: Encoder
) -> tuple[list[Trail], list[Crop]]:
    def encode(some: list[Stretch]) -> list[tuple[Stretch, bytes]]:
        pixels = np.stack([encoder.prepare(stretch.crop) for stretch in some if stretch.crop])
        return list(zip(some, map(pack, encoder.encode_pixels(pixels)), strict=True))

    crops = []
    sightings: dict[tuple[int, PersonId], list[tuple[float, ...]]] = defaultdict(list)
    for done in map_in_order(encode, batches(stretches, encoder.batch_size), encoder.workers):
        for stretch, vector in done:
            who = follower.person(stretch.key)
            assert who is not None
            sightings[who] += stretch.sightings
            box, movement = pack_numbers(stretch.box), pack(describe(stretch.steps))
            crops.append(Crop(who[0], stretch.start, stretch.stop, box, vector, movement))
    return [Trail(*who, pack_numbers(rows)) for who, rows in sorted(sightings.items())], crops
