"""What is drawn stands where the answer says."""

from dataclasses import replace

import av
import numpy as np
import pytest
from exports.samples import AWKWARD, LEFT, picture, said, study, timed, two_people
from PIL import Image

from gerund.api.exporting import export_results
from gerund.errors import GerundError
from gerund.exports.drawing.style import Palette
from gerund.model.actions import Action

NAMES = ["standing", "sitting", "reading"]
LISTED, COLOUR = [Action(name) for name in NAMES], Palette(NAMES)


def coloured(image: Image.Image, action: str) -> np.ndarray:
    return np.abs(np.asarray(image, int) - COLOUR(action)).max(axis=2) < 35


def test_a_box_is_drawn_in_its_actions_colour_on_a_copy(tmp_path):
    result = two_people(tmp_path / "a.jpg")
    before = (tmp_path / "a.jpg").read_bytes()
    (made,) = export_results([result], "drawn", tmp_path, actions=LISTED).files
    with Image.open(made) as image:
        columns = np.flatnonzero(coloured(image, "sitting")[image.height // 2])
        assert columns[[0, -1]] / image.width == pytest.approx(LEFT[::2], abs=0.01)
        assert coloured(image, "reading").sum() > 500  # the other group's tag
    assert (tmp_path / "a.jpg").read_bytes() == before
    again = export_results([result, replace(result, path=str(made))], "drawn", tmp_path, True)
    assert again.files == [made]


def test_a_drawn_video_keeps_its_clock_and_its_box_follows_the_person(tmp_path):
    (made,) = export_results([study(tmp_path / "a.mp4")], "drawn", tmp_path, actions=LISTED).files
    with av.open(made) as container:
        frames = {round(frame.time, 3): frame.to_image() for frame in container.decode()}
    assert list(frames) == [round(n / 5, 3) for n in range(20)]
    for time, action in ((0.4, "standing"), (1.6, "sitting")):
        row = np.asarray(frames[time].convert("L"))[400]
        assert np.flatnonzero(row < 230)[0] / 640 == pytest.approx(time / 10, abs=0.01)
        assert coloured(frames[time], action)[:100].sum() > 300


def test_a_timelines_bars_are_as_long_as_their_stretches(tmp_path):
    parts = (0, 1, "standing"), (1, 4, "sitting")
    result = replace(timed(*parts), path=study(tmp_path / "a.mp4").path)
    export_results([result], "timeline", tmp_path / "t.png", actions=LISTED)
    with Image.open(tmp_path / "t.png") as image:
        first, second = (coloured(image, name).sum(axis=1).max() for name in NAMES[:2])
    assert second / first == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize(
    ("kind", "name"), [("timeline", "a.timeline.png"), ("drawn", "b.drawn.jpg")]
)
def test_a_drawing_never_replaces_a_photo(kind, name, tmp_path):
    results = [study(tmp_path / "a.mp4"), picture(tmp_path / "b.jpg")]
    picture(own := tmp_path / name)
    before = own.read_bytes()
    with pytest.raises(GerundError, match="never replaces"):
        export_results(results, kind, tmp_path, overwrite=True)
    assert own.read_bytes() == before


def test_any_name_and_any_box_can_be_drawn(tmp_path):
    names = [*AWKWARD, "long " * 200, "two\nlines\0", None]
    people = [said(x, person=x or 1, box=(0.999, 0, 1, 0.001)) for x in names]
    result = picture(tmp_path / "a.png", said(None, people=tuple(people)))
    (made,) = export_results([result], "drawn", tmp_path / "out").files
    with Image.open(made) as image:
        assert image.size == (960, 480) and image.getextrema()[0][0] < 50
