"""Video as people have it."""

import io
import socket
import struct
from datetime import UTC, datetime
from fractions import Fraction

import av
import numpy as np
import pytest
from media.footage import (
    HEIGHT,
    WIDTH,
    difference,
    scene,
    shots,
    textured,
    write_sound,
    write_video,
)

from gerund.errors import UnreadableFile
from gerund.media import containers, decoding, skipping
from gerund.media.containers import video_taken
from gerund.media.sampling import sample_frames
from gerund.media.video import frame_at, open_video

PICTURES = [scene(seed) for seed in range(4)]
CUTS = [0, 1.5, 3.0, 4.5, 6.0]
FRAMES = shots(PICTURES, CUTS)
FORMATS = {
    "a.mp4": {"muxing": {"movflags": "faststart"}},
    "a.mov": {"muxing": {"movflags": "faststart"}, "codec": "mjpeg", "layout": "yuvj420p"},
    "a.mkv": {},
    "a.webm": {"codec": "libvpx", "options": {"deadline": "realtime", "b": "300k"}},
    "a.avi": {"codec": "mpeg4", "rate": 20},
    "b-frames.avi": {"rate": 20},
    "a.mts": {"options": {"g": "20"}},
    "hevc10.mp4": {
        "codec": "libx265",
        "layout": "yuv420p10le",
        "options": {"preset": "ultrafast"},
        "muxing": {"movflags": "faststart"},
    },
}


def read(source, start=0.0):
    with open_video(source) as video:
        return list(sample_frames(video, 64, start)), video.warning


def assert_shows_the_four_shots(samples, cuts=CUTS):
    assert [sample.start for sample in samples] == pytest.approx(cuts[:-1], abs=0.26)
    assert samples[0].start == 0
    assert samples[-1].stop == pytest.approx(cuts[-1], abs=0.26)
    assert max(difference(s.image, p) for s, p in zip(samples, PICTURES, strict=True)) < 6


@pytest.fixture(scope="module", params=FORMATS)
def path(request, tmp_path_factory):
    """The four shots, in each format."""
    folder = tmp_path_factory.mktemp("format")
    return write_video(folder / request.param, FRAMES, **FORMATS[request.param])


def test_each_format_gives_the_same_shots(path):
    samples, warning = read(path)
    assert_shows_the_four_shots(samples)
    assert warning is None
    for seconds, picture in zip([0, 2.2, 3.8, 99], PICTURES, strict=True):
        assert difference(frame_at(path, seconds, 80), picture) < 6


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.mts"])
def test_time_counts_from_the_first_frame(tmp_path, name):
    path = write_video(tmp_path / name, [(time + 500, p) for time, p in FRAMES], **FORMATS[name])
    samples, warning = read(path)
    assert_shows_the_four_shots(samples)
    assert warning is None
    assert difference(frame_at(path, 3.8), PICTURES[2]) < 6


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_varying_frame_rate_is_followed_by_timestamps(tmp_path, name):
    # The second picture is one frame at the end of a burst, then held, as in a screen recording.
    frames = [
        *shots(PICTURES[:1], [0, 1.4], rate=60),
        (1.4, PICTURES[1]),
        *shots(PICTURES[2:3], [7, 9], rate=3),
        *shots(PICTURES[3:], [9, 10], rate=30),
    ]
    samples, warning = read(write_video(tmp_path / name, frames))
    assert_shows_the_four_shots(samples, [0, 1.4, 7, 9, 10])
    assert warning is None


def test_a_raw_stream_is_timed_by_its_frame_rate(tmp_path):
    path = write_video(tmp_path / "a.h264", FRAMES, rate=20)
    assert_shows_the_four_shots(read(path)[0])
    assert difference(frame_at(path, 3.8), PICTURES[2]) < 6


def test_recordings_joined_end_to_end_keep_counting(tmp_path):
    first = write_video(tmp_path / "1.mts", shots(PICTURES[:2], CUTS[:3]))
    second = write_video(tmp_path / "2.mts", shots(PICTURES[2:], CUTS[:3]))
    joined = io.BytesIO(first.read_bytes() + second.read_bytes())
    samples, warning = read(joined)
    assert_shows_the_four_shots(samples)
    assert warning is None
    assert difference(frame_at(joined, 5), PICTURES[3]) < 6


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_rotation_metadata_is_applied(tmp_path, quarters, mirrored):
    upright = PICTURES[0]
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -quarters)
    path = write_video(
        tmp_path / "a.mp4",
        shots([stored], [0, 0.2]),
        setup=lambda stream: stream.set_display_rotation(90 * quarters, hflip=mirrored),
    )
    image = frame_at(path, 0)
    assert image.size == (WIDTH, HEIGHT)
    assert difference(image, upright) < 6


def test_pixels_that_are_not_square_are_stretched(tmp_path):
    def anamorphic(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    path = write_video(tmp_path / "a.mp4", FRAMES[:3], setup=anamorphic)
    assert frame_at(path, 0).size == (WIDTH * 3 // 2, HEIGHT)
    assert frame_at(path, 0, 100).size == (100, 40)


def test_an_interlaced_frame_shows_one_moment(tmp_path):
    early, late = np.full((2, HEIGHT, WIDTH, 3), 60, np.uint8)
    early[:, 20:60] = late[:, 100:140] = 220
    woven = early.copy()
    woven[1::2] = late[1::2]
    options = {"flags": "+ildct+ilme", "x264-params": "tff=1", "crf": "10"}
    path = write_video(tmp_path / "a.mts", shots([woven], [0, 1]), options=options)
    assert difference(read(path)[0][0].image, early) < 6


@pytest.mark.parametrize(("transfer", "grey", "white"), [(16, 0.38, 0.58), (18, 0.38, 0.75)])
def test_high_dynamic_range_is_not_washed_out(tmp_path, transfer, grey, white):
    def hdr(stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9

    picture = np.full((HEIGHT, WIDTH, 3), round(255 * grey), np.uint8)  # a grey card
    picture[:, WIDTH // 2 :] = round(255 * white)  # paper
    frames = shots([picture], [0, 0.2])
    path = write_video(tmp_path / "a.mp4", frames, layout="yuv420p10le", setup=hdr)
    seen = np.asarray(frame_at(path, 0))[HEIGHT // 2, [10, -10], 1]
    assert seen == pytest.approx([105, 230], abs=15)


@pytest.mark.parametrize("frames", [1, 6])
def test_a_clip_under_a_second_has_a_sample(tmp_path, frames):
    (sample,), warning = read(write_video(tmp_path / "a.mp4", FRAMES[:frames]))
    assert sample.start == 0 < sample.stop < 0.4
    assert warning is None


def test_a_recording_that_is_cut_off_keeps_its_start_and_says_so(path):
    whole = path.read_bytes()
    samples, warning = read(io.BytesIO(whole[: len(whole) * 3 // 4 + 1]))
    assert difference(samples[0].image, PICTURES[0]) < 6
    assert 1 < samples[-1].stop < 5.8
    assert "cut off" in warning


def test_damage_in_the_middle_loses_only_the_middle(tmp_path):
    path = write_video(tmp_path / "a.mp4", FRAMES, options={"g": "10"})
    data = bytearray(path.read_bytes())
    data[len(data) // 3 : len(data) // 3 + 1500] = bytes(1500)
    samples, warning = read(io.BytesIO(data))
    assert difference(samples[-1].image, PICTURES[-1]) < 6
    assert "damaged near" in warning


def with_sound(path, frames):
    """A second of sound from time 0, beside the frames."""
    silent = write_video(path.with_name("silent.mkv"), frames)
    sound = write_sound(path.with_name("sound.mp4"))
    with av.open(path, "w") as both, av.open(silent) as a, av.open(sound) as b:
        copies = [both.add_stream_from_template(part.streams[0]) for part in (a, b)]
        for part, copy in zip((a, b), copies, strict=True):
            for packet in part.demux():
                if packet.size:
                    packet.stream = copy
                    both.mux(packet)
    return path


def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path):
    (sample,), warning = read(with_sound(tmp_path / "a.mkv", FRAMES[:4]))
    assert sample.start == 0 and warning is None


def test_time_counts_from_sound_that_starts_before_the_picture(tmp_path):
    path = with_sound(tmp_path / "a.mkv", [(time + 2, picture) for time, picture in FRAMES])
    samples, warning = read(path)
    assert [sample.start for sample in samples] == pytest.approx([2, 3.5, 5, 6.5], abs=0.26)
    assert samples[-1].stop == pytest.approx(8, abs=0.2) and warning is None
    assert read(path, samples[0].stop)[0] == samples[1:]
    for seconds, picture in [(1, PICTURES[0]), (5.8, PICTURES[2])]:
        assert difference(frame_at(path, seconds), picture) < 6


def x265(settings):
    options = {"preset": "ultrafast", "x265-params": f"log-level=none:{settings}"}
    return {"codec": "libx265", "options": options}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {"options": {"x264-params": "b-adapt=0"}}),
        ("a.mts", {"options": {"x264-params": "b-adapt=0"}}),
        ("a.mov", FORMATS["a.mov"]),
        ("hevc.mp4", x265("bframes=3")),
        ("layers.mkv", x265("temporal-layers=3")),
    ],
)
def test_frames_that_are_skipped_change_no_look(tmp_path, monkeypatch, name, settings):
    landscape = scene(0, (640, HEIGHT))
    frames = [(i / 30, landscape[:, 3 * i : 3 * i + WIDTH]) for i in range(90)]
    path = write_video(tmp_path / name, frames, rate=30, **settings)
    decoded, timed = [], decoding.Decoder._timed

    def counted(self, frames, restarts):
        return timed(self, (decoded.append(frame) or frame for frame in frames), restarts)

    def looks():
        decoded.clear()
        with open_video(path) as video:
            seen = [(look.time, video.glimpse(look.frame, 32).tobytes()) for look in video.looks()]
            return seen, video.end, video.warning

    monkeypatch.setattr(decoding.Decoder, "_timed", counted)
    sparing = looks()
    assert len(decoded) < 72
    monkeypatch.setattr(decoding, "is_self_contained", lambda stream: False)
    monkeypatch.setattr(decoding, "marks_unneeded_frames", lambda stream, packet: False)
    assert looks() == sparing and len(decoded) == 90


def test_unreadable_files_name_the_cause(tmp_path, monkeypatch):
    whole = write_video(tmp_path / "whole.mp4", FRAMES).read_bytes()
    for content, cause in [
        (write_sound(tmp_path / "sound.mp4").read_bytes(), "only sound"),
        (b"", "empty"),
        (b"<html>Not found</html>", "not a video"),
        (whole[: len(whole) // 2], "index is missing"),
    ]:
        with pytest.raises(UnreadableFile, match=cause):
            read(io.BytesIO(content))
    with pytest.raises(UnreadableFile, match="No such file"):
        read(tmp_path / "gone.mp4")
    monkeypatch.setattr(containers, "MAX_PIXELS", 100)
    with pytest.raises(UnreadableFile, match="160×96, over the limit"):
        read(io.BytesIO(whole))


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8"])
def test_a_playlist_opens_neither_another_file_nor_the_network(tmp_path, monkeypatch, name):
    write_video(tmp_path / "private.ts", FRAMES[:20])
    monkeypatch.chdir(tmp_path)
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for text in [
            "ffconcat version 1.0\nfile private.ts\n",
            playlist.format("private.ts"),
            playlist.format(address),
        ]:
            (tmp_path / name).write_text(text)
            with pytest.raises(UnreadableFile, match="playlist"):
                read(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_tag_that_is_not_utf8_stops_nothing(tmp_path):
    def name(stream):
        stream.container.metadata["title"] = stream.metadata["title"] = "caf??"

    path = write_video(tmp_path / "a.avi", shots([scene(1)], [0, 1]), setup=name, rate=20)
    assert b"caf??" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"caf??", b"caf\xe9\xff"))
    assert video_taken(path) is None
    assert difference(frame_at(path, 0.5), scene(1)) < 5


def test_the_capture_date_comes_from_the_header(tmp_path):
    def dated(stream):
        stream.container.metadata["creation_time"] = "2021-06-05T10:30:00Z"

    taken = video_taken(write_video(tmp_path / "a.mp4", FRAMES[:2], setup=dated))
    assert taken == datetime(2021, 6, 5, 10, 30, tzinfo=UTC).timestamp()
    assert video_taken(write_video(tmp_path / "b.mp4", FRAMES[:2])) is None
    assert video_taken(io.BytesIO(b"not a video")) is None


TAKEN = datetime(2016, 6, 15, 0, 0, 2)


def test_a_camcorder_s_date_comes_from_its_frames(tmp_path):
    fields = bytes.fromhex("03 1301010101 1802201606 1915000003 02")  # with H.264's escape, 03
    message = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM" + fields
    note = b"\0\0\1\x06\x05" + bytes([len(message) - 1]) + message + b"\x80"
    raw = write_video(tmp_path / "a.h264", FRAMES[:4], options={"bf": "0"}, rate=20).read_bytes()
    first_slice = raw.index(b"\0\0\1\x65")
    noted = io.BytesIO(raw[:first_slice] + note + raw[first_slice:])
    with av.open(noted) as source, av.open(tmp_path / "a.mts", "w") as copy:
        stream = copy.add_stream_from_template(source.streams[0])
        for number, packet in zip(range(4), source.demux(), strict=False):
            packet.stream, packet.time_base = stream, Fraction(1, 20)
            packet.pts = packet.dts = number
            copy.mux(packet)
    assert video_taken(tmp_path / "a.mts") == TAKEN.timestamp()


def test_a_tape_s_date_comes_from_its_frames(tmp_path):
    def dated(stream):
        stream.container.metadata["creation_time"] = f"{TAKEN.isoformat()}Z"

    frames = shots([scene(0, (720, 576))], [0, 0.08], rate=25)
    path = write_video(tmp_path / "a.dv", frames, "dvvideo", setup=dated, rate=25)
    assert video_taken(path) == TAKEN.timestamp()


def test_an_editor_s_xmp_comes_before_the_time_of_its_export(tmp_path):
    def exported(stream):
        stream.container.metadata["creation_time"] = "2024-01-01T00:00:00Z"

    path = write_video(tmp_path / "a.mp4", FRAMES[:2], setup=exported)
    xmp = f'<rdf:Description exif:DateTimeOriginal="{TAKEN.isoformat()}"/>'.encode()
    box = b"uuid" + bytes.fromhex("be7acfcb97a942e89c71999491e3afac") + xmp
    path.write_bytes(path.read_bytes() + struct.pack(">I", 4 + len(box)) + box)
    assert video_taken(path) == TAKEN.timestamp()


def test_a_recorder_s_file_has_its_times_and_its_date(tmp_path):
    raw = write_video(tmp_path / "a.h264", FRAMES, options={"bf": "0", "g": "20"}, rate=20)
    with av.open(raw) as source, (tmp_path / "a.dav").open("wb") as file:
        for number, packet in zip(range(len(FRAMES)), source.demux(), strict=False):
            extra = bytes([0x80, 0, WIDTH // 8, HEIGHT // 8, 0x81, 0, 8, 20])
            size, date = packet.size + 40, 16 << 26 | 6 << 22 | 15 << 17 | 2 + number // 20
            kind = 0xFD if packet.is_keyframe else 0xFC
            head = struct.pack("<4sB3xIIIHBx", b"DHAV", kind, number, size, date, 50 * number, 8)
            file.write(head + extra + bytes(packet) + b"dhav" + struct.pack("<I", size))
    samples, warning = read(tmp_path / "a.dav")
    assert_shows_the_four_shots(samples)
    assert warning is None
    assert difference(frame_at(tmp_path / "a.dav", 5.5), PICTURES[3]) < 6
    assert video_taken(tmp_path / "a.dav") == TAKEN.timestamp()


@pytest.mark.parametrize(
    ("settings", "most"),
    [(x265("bframes=3:ref=1"), 26), (x265("bframes=3:ref=3"), 50), ({}, 72)],
)
def test_a_rough_reading_of_huge_frames_shows_the_same_video(tmp_path, monkeypatch, settings, most):
    landscape = textured(0, (640, HEIGHT))
    frames = [(i / 30, landscape[:, 2 * i : 2 * i + WIDTH]) for i in range(90)]
    path = write_video(tmp_path / "a.mp4", frames, rate=30, **settings)
    monkeypatch.setattr(skipping, "_HUGE", WIDTH * HEIGHT)
    with open_video(path, rough=True) as video:
        looks = list(video.looks())
        assert video.end == pytest.approx(3, abs=0.01) and video.warning is None
        for look in looks:
            assert (
                difference(video.picture(look.frame, (40, 24)), frames[round(30 * look.time)][1])
                < 6
            )
    assert np.diff([look.time for look in looks]).max() < 0.4
    with open_video(path, rough=True) as video:
        assert sum(1 for _ in video._decoded()) < most
