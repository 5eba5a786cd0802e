import csv

import numpy as np
import pytest
from media.footage import shots, write_video
from people.figures import BLUE, GREEN, RED, drawn

import gerund

WHOLE, LEFT, RIGHT = (0, 0, 1, 1), (0.05, 0.1, 0.35, 0.9), (0.6, 0.2, 0.9, 0.9)


@pytest.fixture
def engine(fake_encoder):
    with gerund.Gerund(fake_encoder) as engine:
        yield engine


@pytest.fixture(scope="session")
def _media(tmp_path_factory):
    folder = tmp_path_factory.mktemp("media")
    red, green, blue = (np.asarray(drawn((colour, WHOLE))) for colour in (RED, GREEN, BLUE))
    write_video(folder / "a.mp4", shots([red, blue], [0, 4, 10]))
    write_video(folder / "b.mp4", shots([green, red], [0, 2, 6]))
    pair = drawn((RED, LEFT), (BLUE, RIGHT))
    write_video(folder / "pair.mp4", shots([np.asarray(pair)], [0, 6]))
    pair.save(folder / "pair.png")
    for name, colour in (("red", RED), ("green", GREEN), ("blue", BLUE)):
        drawn((colour, WHOLE)).save(folder / f"{name}.png")
    return folder


@pytest.fixture(autouse=True)
def media(_media, tmp_path, monkeypatch):
    """In the working folder: a.mp4 is red for 4 s and blue for 6, and b.mp4 green for 2 and red
    for 4. In pair.mp4 and pair.png, a red figure stands to the left of a blue one."""
    for file in _media.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table(tmp_path):
    def write(columns, *rows, name="labels.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns.split(","), *rows])
        return tmp_path / name

    return write
