"""What every test shares: isolated folders, the real command and model, and a counting fake."""

import hashlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from gerund.answering.deciding import Rules
from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.encoders.base import Encoder
from gerund.encoders.loading import load_encoder
from gerund.model.arrays import unit
from gerund.model.observations import Observations

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
EXAMPLES = ROOT / "examples" / "photos"

settings.register_profile(
    "gerund",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("gerund")
# A shell's background job ignores Ctrl+C, and so would the commands that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


def need(condition, reason):
    """Skip for a user who lacks something, and fail in CI, where nothing may be missing."""
    if not condition:
        if os.environ.get("CI"):
            pytest.fail(f"CI must provide this: {reason}")
        pytest.skip(reason, allow_module_level=True)


@pytest.fixture(scope="session", autouse=True)
def _session_folders(tmp_path_factory):
    """Tests share one cache, and never touch the user's own folders."""
    with pytest.MonkeyPatch.context() as patch:
        if "GERUND_CACHE" not in os.environ:
            patch.setenv("GERUND_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GERUND_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty library for each test."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GERUND_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared_data():
    need(
        SHARED.is_dir(), "needs the research data in ../shared/data, which may not be redistributed"
    )
    return SHARED


@pytest.fixture(scope="session")
def encoder():
    return load_encoder()


class Run(subprocess.CompletedProcess):
    @property
    def records(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


@pytest.fixture(scope="session")
def gerund_cli():
    """Run the real command, and check its exit status unless `status` is None."""

    def run(*arguments, status=0, env=None, cwd=None):
        done = subprocess.run(
            [sys.executable, "-m", "gerund", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            env=os.environ | (env or {}),
            cwd=cwd,
            timeout=900,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), done.stderr
        return Run(done.args, done.returncode, done.stdout, done.stderr)

    return run


class FakeEncoder(Encoder):
    """A photo's vector is its 2×2 colours. A colour's name matches it; other phrases are random."""

    COLOURS = (("red", (255, 0, 0)), ("green", (0, 255, 0)), ("blue", (0, 0, 255)))
    size = 32
    dimensions = 12

    def __init__(self, identity="fake"):
        self.name = self.identity = self.space = identity
        self.seen = []

    @property
    def photos_seen(self):
        return sum(self.seen)

    def encode_pixels(self, pixels):
        self.seen.append(len(pixels))
        quarters = pixels.reshape(len(pixels), 2, 16, 2, 16, 3).mean(axis=(2, 4))
        return unit(quarters.reshape(len(pixels), -1) - 100.5)

    def encode_new_phrases(self, phrases):
        return unit(np.array([self._phrase(phrase) for phrase in phrases]))

    def _phrase(self, phrase):
        for name, colour in self.COLOURS:
            if name in phrase.replace(".", " ").replace(",", " ").split():
                return np.tile(colour, 4) - 100.5
        seed = hashlib.sha256(phrase.encode(errors="replace")).digest()
        return np.random.default_rng(list(seed)).normal(size=12)


@pytest.fixture
def fake_encoder():
    return FakeEncoder()


def results_of(scores, actions, top=5, tree=None, **rules):
    """The results that the pipeline makes of some stills' scores."""
    pipeline = Pipeline({"": Question(tuple(actions), lambda _: scores, tree)}, Rules(**rules))
    return pipeline.photos(Observations.of(np.zeros((len(scores.probabilities), 1))), top)
