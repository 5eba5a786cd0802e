"""ELAN's files, written by pympi, and its tab-delimited exports."""

from dataclasses import replace

import pympi
import pytest

from gerund import GerundError
from gerund.model.annotations import Annotation
from gerund.readers.labels import read_labels


@pytest.fixture
def video(tmp_path):
    (tmp_path / "my clip.mp4").touch()
    return tmp_path / "my clip.mp4"


@pytest.fixture
def truth(video):
    return [
        Annotation(video, "sitting", 0, 2.501, "posture"),
        Annotation(video, "reading", 1, 4, "activity", 2),
    ]


def saved(path, tiers, url="file:///elsewhere/my%20clip.mp4", origin=None):
    eaf = pympi.Eaf()
    eaf.add_linked_file("file:///elsewhere/sound.wav")
    eaf.add_linked_file(url, mimetype="video/mp4", time_origin=origin)
    for (name, participant), annotations in tiers.items():
        eaf.add_tier(name, part=participant)
        for annotation in annotations:
            eaf.add_annotation(name, *annotation)
    eaf.to_file(path)
    return path


TIERS = {
    ("posture", None): [(0, 2501, "sitting"), (3000, 4000, "")],
    ("activity@2", "2"): [(1000, 4000, "reading")],
    ("notes", None): [(0, 1000, "check this")],
}


@pytest.mark.parametrize("url", ["file:///D:/x/my clip.mp4", "file:///elsewhere/my%20clip.mp4"])
def test_tiers_are_groups_and_participants_are_people(tmp_path, truth, url):
    assert read_labels(saved(tmp_path / "coded.eaf", TIERS, url)) == truth
    assert read_labels(tmp_path) == truth


def test_a_videos_offset_is_added(tmp_path, truth):
    labels = read_labels(saved(tmp_path / "coded.eaf", TIERS, origin=2000))
    assert labels == [replace(x, start=x.start + 2, end=round(x.end + 2, 3)) for x in truth]


def test_tiers_with_the_same_actions_are_people(tmp_path, video):
    tiers = {(name, None): [(0, 1000, "sitting")] for name in ("Ada", "Ben")}
    assert read_labels(saved(tmp_path / "coded.eaf", tiers)) == [
        Annotation(video, "sitting", 0, 1, person=name) for name in ("Ada", "Ben")
    ]


@pytest.mark.parametrize("text", ["", "<ANNOTATION_DOCUMENT><TIER>", "<html/>"])
def test_a_damaged_file_is_named(tmp_path, text):
    (tmp_path / "coded.eaf").write_text(text)
    with pytest.raises(GerundError, match="not a whole ELAN file"):
        read_labels(tmp_path / "coded.eaf")


MEDIA = '"#file:///D:/x/my clip.mp4 -- offset: 0, duration: 00:00:05.000 / 5.000 / 5000"\n\n'
EXPORTS = {
    "my clip.txt": "posture||00:00:00.000|0.0|00:00:02.501|2.501|00:00:02.501|2.501|sitting\n"
    "posture score||00:00:00.000|0.0|00:00:02.501|2.501|00:00:02.501|2.501|0.9\n"
    "activity@2|2|00:00:01.000|1.0|00:00:04.000|4.0|00:00:03.000|3.0|reading\n",
    "seconds.txt": MEDIA + "posture|0.0|2.501|sitting\nactivity@2|1.0|4.0|reading\n",
    "milliseconds.txt": MEDIA + "posture||0|2501|sitting\nactivity@2|2|1000|4000|reading\n",
    "files.txt": "posture|0.0|2.501|sitting|my clip.eaf|/x/my clip.eaf\n"
    "activity@2|1.0|4.0|reading|my clip.eaf|/x/my clip.eaf\n",
    "columns.txt": MEDIA + "Begin Time - ss.msec|Begin Time - PAL|End Time - ss.msec|"
    "Duration - ss.msec|posture|activity@2\n"
    "0.0|00:00:00:00|2.501|2.501|sitting|\n1.0|00:00:01:00|4.0|3.0||reading\n",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_layout_of_the_text_export(tmp_path, truth, name):
    (tmp_path / name).write_text(EXPORTS[name].replace("|", "\t"))
    assert read_labels(tmp_path / name) == truth


def test_a_text_export_with_an_offset_is_refused(tmp_path, video):
    text = EXPORTS["seconds.txt"].replace("offset: 0", "offset: 500").replace("|", "\t")
    (tmp_path / "coded.txt").write_text(text)
    with pytest.raises(GerundError, match=r"Give the \.eaf"):
        read_labels(tmp_path / "coded.txt")
