import shutil
from contextlib import ExitStack

import pytest
from conftest import FakeEncoder
from PIL import Image
from web.serving import in_process, write_video


@pytest.fixture(scope="session")
def colours(tmp_path_factory):
    """Two photos of each colour that the fake encoder knows, and a red-then-blue video."""
    folder = tmp_path_factory.mktemp("colours") / "study"
    for place, subfolder in enumerate(["day", "day two/night"]):
        (folder / subfolder).mkdir(parents=True)
        for channel, name in enumerate(["red", "green", "blue"]):
            colour = tuple(250 if one == channel else 30 * place for one in range(3))
            Image.new("RGB", (64, 48), colour).save(folder / subfolder / f"{name}{place}.png")
    write_video(folder / "clip.mp4", [Image.new("RGB", (8, 8), name) for name in ("red", "blue")])
    return folder


@pytest.fixture
def folder(colours, tmp_path):
    return shutil.copytree(colours, tmp_path / "study")


@pytest.fixture(scope="module")
def viewer(colours, tmp_path_factory):
    """One app for the tests that change nothing."""
    home = tmp_path_factory.mktemp("home")
    with ExitStack() as running:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GERUND_HOME", str(home))
            app = in_process(colours, FakeEncoder(), home / "exports", "red, green, blue")
            client = running.enter_context(app)
        yield client


@pytest.fixture
def start(fake_encoder, tmp_path):
    def start(paths, actions=None, encoder=fake_encoder, **options):
        return in_process(paths, encoder, tmp_path / "exports", actions, **options)

    return start


@pytest.fixture
def client(start, folder):
    with start(folder, "red, green, blue") as client:
        yield client
