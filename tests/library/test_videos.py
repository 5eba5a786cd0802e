"""Stored frames: read once, resumed after a kill, and learned from."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import FakeEncoder
from media.footage import scene, shots, write_video

import gerund
from gerund.errors import UnreadableFile
from gerund.library import videos
from gerund.library.entries import Entry
from gerund.library.store import Library, current_stamp
from gerund.library.videos import index_videos, stored_footage
from gerund.upkeep.vectors import forget_files


@pytest.fixture
def library():
    library = Library()
    yield library
    library.close()


@pytest.fixture(scope="module")
def thirty_shots(tmp_path_factory):
    frames = shots([scene(seed) for seed in range(30)], range(31), rate=4)
    return write_video(tmp_path_factory.mktemp("video") / "a.mp4", frames)


def entry(path, digest):
    return Entry(str(path), "video", digest, stamp=current_stamp(path))


def index_video(library, encoder, path, digest, **options):
    (done,) = index_videos(library, encoder, [entry(path, digest)], **options)
    return done


def test_a_stored_video_is_not_opened_again(library, fake_encoder, thirty_shots):
    assert index_video(library, fake_encoder, thirty_shots, b"a").encoded
    (again,) = index_videos(library, fake_encoder, [Entry("gone.mp4", "video", b"a")])
    assert not (again.encoded or again.error)
    frames = stored_footage(library, fake_encoder, b"a")
    assert frames.seen.starts.tolist() == list(range(30))
    assert fake_encoder.photos_seen == 30


def test_clips_in_one_queue_keep_their_own_frames_and_faults(library, fake_encoder, tmp_path):
    clips = [
        write_video(tmp_path / f"{n}.mp4", shots([scene(n), scene(n + 5)], [0, n, 4], rate=4))
        for n in (1, 2, 3)
    ]
    (broken := tmp_path / "broken.mp4").write_text("no video")
    # A copy that follows at once, and one that follows a first copy that cannot be read.
    queue = [(clips[0], b"1"), (clips[0], b"1"), (broken, b"2"), (clips[1], b"2"), (clips[2], b"3")]
    done = list(index_videos(library, fake_encoder, (entry(*each) for each in queue)))
    assert [each.encoded for each in done] == [True, False, False, True, True]
    assert [bool(each.error) for each in done] == [False, False, True, False, False]
    assert fake_encoder.photos_seen == 6
    for n in (1, 2, 3):
        frames = stored_footage(library, fake_encoder, b"%d" % n)
        assert frames.seen.starts.tolist() == [0, n] and frames.end > 3.7


def test_a_video_that_is_forgotten_while_it_is_read_gets_no_hole(
    library, fake_encoder, thirty_shots, monkeypatch
):
    def forget(stage, done, total):
        if done == 10:
            forget_files(library, [])

    monkeypatch.setattr(videos, "SAVE_EVERY", 0)
    interrupted = index_video(library, fake_encoder, thirty_shots, b"a", progress=forget)
    assert "taken out of the library" in interrupted.error
    index_video(library, fake_encoder, thirty_shots, b"a")
    assert stored_footage(library, fake_encoder, b"a").seen.starts.tolist() == list(range(30))


KILLED_RUN = """
import os, sys
from conftest import FakeEncoder
from gerund.library import videos
from gerund.library.entries import Entry
from gerund.library.store import Library, current_stamp

videos.SAVE_EVERY = 0
die = lambda stage, done, total: done >= 20 and os._exit(9)
entry = Entry(sys.argv[1], "video", b"a", stamp=current_stamp(sys.argv[1]))
next(videos.index_videos(Library(), FakeEncoder(), [entry], die))
"""


def test_a_killed_run_resumes_inside_the_video(library, fake_encoder, thirty_shots):
    command = [sys.executable, "-c", KILLED_RUN, thirty_shots]
    assert subprocess.run(command, cwd=Path(__file__).parent.parent).returncode == 9
    assert index_video(library, fake_encoder, thirty_shots, b"a").encoded
    assert fake_encoder.photos_seen == 10

    index_video(library, fake_encoder, thirty_shots, b"b")
    resumed, whole = (stored_footage(library, fake_encoder, digest) for digest in (b"a", b"b"))
    assert resumed.end == whole.end
    for field in ("starts", "stops", "vectors"):
        assert np.array_equal(getattr(resumed.seen, field), getattr(whole.seen, field))


def test_a_video_that_grows_while_it_is_read_is_not_stored(library, tmp_path):
    path = write_video(tmp_path / "a.mts", shots([scene(0)], [0, 1]))

    class Recording(FakeEncoder):
        def encode_pixels(self, pixels):
            with path.open("ab") as file:
                file.write(bytes(188))
            return super().encode_pixels(pixels)

    assert "changed while" in index_video(library, Recording(), path, b"a").error
    assert not library.query("SELECT 1 FROM vectors")
    with pytest.raises(UnreadableFile, match="taken out of the library"):
        stored_footage(library, Recording(), b"a")


def test_a_black_video_is_none_of_these(library, fake_encoder, tmp_path):
    path = write_video(tmp_path / "a.mp4", shots([0 * scene(0)], [0, 2]))
    [result] = gerund.tag(path, "running", encoder=fake_encoder)
    assert result.action is None and "black" in result.warning
    assert [(segment.start, segment.action) for segment in result.segments] == [(0, None)]


def test_a_video_without_stored_movement_is_answered_and_can_be_read_again(
    library, fake_encoder, thirty_shots, caplog
):
    def tag():
        caplog.clear()
        return gerund.tag([thirty_shots] * 2, "running, sitting", encoder=fake_encoder)[0]

    measured = tag()
    assert not caplog.text
    with library.transaction() as database:
        database.execute("UPDATE vectors SET movement = NULL")
    assert tag().segments and fake_encoder.photos_seen == 30
    assert caplog.text.count("gerund library forget") == 1
    forget_files(library, [number for (number,) in library.query("SELECT id FROM files")])
    assert tag().segments == measured.segments and not caplog.text
