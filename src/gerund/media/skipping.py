"""Which packets need no decoding: those whose frame no look shows and no other frame builds on."""

import re

from av.packet import Packet
from av.video.stream import VideoStream

_PROGRESSIVE = 1  # AV_FIELD_PROGRESSIVE
_HUGE = 3200 * 1800  # pixels
_LAST_SLICE_TYPE = 31  # of HEVC's NAL units


def is_self_contained(stream: VideoStream) -> bool:
    """Whether every frame stands alone, as in ProRes, DV and Motion JPEG."""
    return stream.codec_context.codec.intra_only


def is_huge(stream: VideoStream) -> bool:
    """Whether it is 4K or so, whose decoding costs ten times what the encoder does."""
    return stream.codec_context.width * stream.codec_context.height >= _HUGE


def needs_no_b_frames(stream: VideoStream, longest_gap: float) -> bool:
    """Whether the other frames build only on each other, and come at least this often.

    x265 writes its settings into the header. With `ref=1`, a P-frame uses only the one before it.
    """
    codec, rate = stream.codec_context, stream.average_rate
    found = re.search(rb"x265 .* ref=1 .* bframes=(\d+) ", codec.extradata or b"", re.DOTALL)
    if not (found and rate and stream.base_rate) or abs(rate / stream.base_rate - 1) > 0.02:
        return False  # Where the rate varies, a B-frame may stay on show for long.
    return 0 < int(found[1]) <= rate * longest_gap - 1


def marks_unneeded_frames(stream: VideoStream, packet: Packet) -> bool:
    """Whether, if this packet's frame is marked "not a reference", no other frame needs it."""
    codec, container = stream.codec_context, stream.container.format.name
    # Only these containers store the time at which each packet is shown.
    if not container.startswith(("mov", "matroska", "mpegts")):
        return False
    if codec.name == "h264":  # An interlaced frame's second field may build on its first.
        return codec.field_order == _PROGRESSIVE
    return codec.name == "hevc" and _in_top_layer(packet, codec.extradata or b"")


def _in_top_layer(packet: Packet, header: bytes) -> bool:
    """HEVC's mark speaks only for a frame's own temporal layer: higher ones may still need it."""
    if len(header) < 23 or header[0] != 1:  # not the record of ISO/IEC 14496-15
        return False
    layers, prefix = header[21] >> 3 & 7, (header[21] & 3) + 1
    units = memoryview(packet)
    while len(units) >= prefix + 2:
        if units[prefix] >> 1 <= _LAST_SLICE_TYPE:
            return units[prefix + 1] & 7 == layers
        units = units[prefix + int.from_bytes(units[:prefix]) :]
    return False
