"""Packets to the frames on show four times a second, by their real timestamps."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import av
from av.container import InputContainer
from av.format import Flags
from av.packet import Packet
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from gerund.errors import UnreadableFile
from gerund.media.containers import declared_end, ends_inside_a_packet, sound_start
from gerund.media.skipping import (
    is_huge,
    is_self_contained,
    marks_unneeded_frames,
    needs_no_b_frames,
)
from gerund.system.threads import usable_cores

TICK = 0.25
"""Seconds between looks at the picture."""
_LONGEST_GAP = 10.0
"""In a stream whose clock may restart, a longer gap between frames is a restart."""


@dataclass(frozen=True, slots=True)
class Look:
    time: float
    """Seconds from the start, as a player counts them."""
    frame: VideoFrame


def _tick(time: float) -> int:
    """The first tick at which a frame of this time can be on show."""
    return math.ceil(time / TICK - 1e-4)


class Decoder:
    """Reads one stream, goes on past damage, and notes what it could not read."""

    def __init__(
        self,
        container: InputContainer,
        stream: VideoStream,
        every_frame: bool = False,
        rough: bool = False,
    ) -> None:
        self._container, self._stream, self._every_frame = container, stream, every_frame
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.thread_count = min(usable_cores(), 8)  # each thread holds frames
        self._rough = rough and is_huge(stream)
        self._no_b_frames = self._rough and needs_no_b_frames(stream, TICK)
        if self._rough:  # Blocks' edges vanish when a frame is shrunk tenfold.
            stream.codec_context.options = {"skip_loop_filter": "all"}
        if self._no_b_frames:  # FFmpeg takes a frame for corrupt if an unused reference is missing.
            stream.codec_context.options["flags"] = "+output_corrupt"
        self._unit = float(stream.time_base or 0)
        self._period = 1 / float(stream.guessed_rate or 25)
        restarts: int = Flags.ts_discont.value  # type: ignore[assignment]  # PyAV's stub is wrong.
        self.clock_may_restart = bool(container.format.flags & restarts)
        self._origin: float | None = None  # time 0 on the file's clock
        self._shift = 0.0  # what restarts of that clock have added
        self._read_to = -math.inf  # the end of any stream's last packet, on the file's clock
        self._damaged_at: float | None = None
        self._ends_mid_packet = False
        self.end = 0.0
        """The end of the last frame read."""

        self._frames = self._timed(self._decoded(), restarts=True)
        first = next(self._frames, None)
        if first is None:
            raise UnreadableFile("no frame of the video can be decoded: it is damaged or empty")
        self.first = first

    @property
    def duration(self) -> float | None:
        """The length that the header gives."""
        end = declared_end(self._container, self._stream)
        return None if end is None else max(end - (self._origin or 0), 0)

    @property
    def warning(self) -> str | None:
        """What was lost. Ask after reading to the end."""
        end = declared_end(self._container, self._stream)
        slack = max(0.5, 1.5 * self._period)
        if end is not None and not self.clock_may_restart and self._read_to < end - slack:
            return (
                f"the recording is cut off: only {self.end:.1f} s of {self.duration:.1f} s "
                "could be read"
            )
        ragged = self._ends_mid_packet or ends_inside_a_packet(self._container)
        if not self.damage and (ragged or self._damaged_at is not None):
            return f"the recording is cut off: it could be read up to {self.end:.1f} s"
        return self.damage

    @property
    def damage(self) -> str | None:
        """The first damage so far that the video goes on after."""
        if self._damaged_at is None or self._damaged_at > self.end - 1:
            return None
        return f"the video is damaged near {self._damaged_at:.1f} s; what is readable was kept"

    def looks(self, seek_to: float = 0.0) -> Iterator[Look]:
        """The first frame and the last before each tick, from `seek_to` or earlier. Call once."""
        stamped = self.first.frame.best_effort_timestamp is not None  # a raw stream is not
        held = self._seek(seek_to) if seek_to > self.first.time and stamped else self.first
        for look in self._frames:
            if self._every_frame or held is self.first or _tick(look.time) > _tick(held.time):
                yield held
            held = look
        yield held

    def _seek(self, seconds: float) -> Look:
        # Formats without an index land anywhere, and decode only from the next key frame on.
        for lead in (0.0, 3.0, 30.0, seconds + 10):
            target = (self._origin or 0) + seconds - lead
            try:
                self._container.seek(int(target / self._unit), stream=self._stream)
            except (av.FFmpegError, OSError, OverflowError):
                continue
            self._frames = self._timed(self._decoded(), restarts=False)
            look = next(self._frames, None)
            self._damaged_at = None  # frames before the key frame lack their references
            if look is not None and look.time <= seconds + 1e-6:
                return look
        raise UnreadableFile(f"cannot find the frame at {seconds:.1f} s: the index is damaged")

    def _timed(self, frames: Iterator[VideoFrame], restarts: bool) -> Iterator[Look]:
        """Count time from the start, and never backwards."""
        self._shift, last = 0.0, None
        for frame in frames:
            stamp = frame.best_effort_timestamp
            if self._origin is None:
                self._origin = self._start((stamp or 0) * self._unit)
            time = self.end if stamp is None else stamp * self._unit - self._origin + self._shift
            if last is not None:
                jumped = self.clock_may_restart and restarts and time > last + _LONGEST_GAP
                if jumped or time < last - 0.5:  # recordings joined end to end
                    self._shift += self.end - time
                    time = self.end
                    if not self.damage:  # the join breaks the count of packets, and no more
                        self._damaged_at = None
                time = max(time, last)
            last = time
            self.end = time + (frame.duration * self._unit or self._period)
            if frame.is_corrupt and not self._no_b_frames:
                self._note_damage()
            yield Look(round(time, 6), frame)

    def _start(self, first_frame: float) -> float:
        """Players and annotation tools count from the sound, if it starts before the picture."""
        lead = first_frame - sound_start(self._container)
        same_clock = lead < _LONGEST_GAP or not self.clock_may_restart
        # Less than a tick is the padding that sound codecs add.
        return first_frame - lead if lead > TICK and same_clock else first_frame

    def _decoded(self) -> Iterator[VideoFrame]:
        codec, self_contained = self._stream.codec_context, is_self_contained(self._stream)
        for packet, unseen in self._foreseen():
            if unseen and self_contained:
                continue
            skip = unseen and packet is not None and marks_unneeded_frames(self._stream, packet)
            codec.skip_frame = "BIDIR" if self._no_b_frames else "NONREF" if skip else "DEFAULT"
            try:
                yield from codec.decode(packet)
            except av.FFmpegError:
                self._note_damage()

    def _foreseen(self) -> Iterator[tuple[Packet | None, bool]]:
        """Each packet and whether its frame leaves the screen before a tick, then None to drain.

        The frame that replaces it is the next packet's or, for a B-frame, an earlier one's.
        """
        stamps: deque[int] = deque(maxlen=16)
        for packet, following in pairwise(chain(self._packets(), [None])):
            assert packet is not None
            if following and following.pts is not None:
                stamps.append(following.pts)
            tick, stamp = self._tick_of(packet.pts), packet.pts or 0
            replaced = min([later for later in stamps if later > stamp], default=None)
            unseen = self._tick_of(replaced) == tick
            if self._rough and replaced is not None:  # A neighbour may stand in for a brief frame.
                unseen |= (replaced - stamp) * self._unit < TICK / 2
            yield packet, unseen and tick is not None and not self._every_frame
        yield None, False

    def _tick_of(self, stamp: int | None) -> int | None:
        if stamp is None or self._origin is None:
            return None
        return _tick(stamp * self._unit - self._origin + self._shift)

    def _packets(self) -> Iterator[Packet]:
        try:
            for packet in self._container.demux(list(self._container.streams)):
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is None and not packet.size:
                    break  # the end of the file
                self._ends_mid_packet = packet.is_corrupt
                if stamp is not None:  # sound may rightly outlast the picture
                    end = (stamp + (packet.duration or 0)) * float(packet.time_base)
                    self._read_to = max(self._read_to, end)
                if packet.size and packet.stream_index == self._stream.index:
                    if packet.is_corrupt:
                        self._note_damage()
                    yield packet
        except av.FFmpegError:
            self._note_damage()
        except OSError as error:  # the drive, not the video: a later run may do better
            raise UnreadableFile(f"cannot be read: {error.strerror or error}") from error

    def _note_damage(self) -> None:
        if self._damaged_at is None:
            self._damaged_at = self.end
