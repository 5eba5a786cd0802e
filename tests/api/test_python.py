"""The package as a program meets it: its names, its types, and what its calls take."""

import inspect
import pydoc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest
from conftest import EXAMPLES, need
from PIL import Image
from threadpoolctl import threadpool_info

import gerund
from gerund.recognizers.examples.recognizer import ExampleRecognizer

COLOURS = ["red", "green", "blue"]


@pytest.fixture
def folder(tmp_path):
    for name in COLOURS:
        (tmp_path / "photos" / name).mkdir(parents=True)
        Image.new("RGB", (40, 40), name).save(tmp_path / "photos" / name / "a.png")
    return tmp_path / "photos"


@pytest.fixture
def session(fake_encoder):
    with gerund.Gerund(fake_encoder) as session:
        yield session


def test_dir_and_help_show_the_public_names():
    assert set(dir(gerund)) == {*gerund.__all__, "__version__"}
    page = pydoc.render_doc(gerund, renderer=pydoc.plaintext)
    assert all(name in page for name in gerund.__all__)
    assert "strictness" in pydoc.render_doc(gerund.tag)
    assert next(iter(inspect.signature(gerund.tag).parameters)) == "sources"


@pytest.mark.extra
def test_a_type_checker_knows_the_calls(tmp_path):
    need(find_spec("mypy"), 'needs mypy: pip install ".[dev]"')
    (tmp_path / "program.py").write_text(
        "import gerund\n"
        "gerund.tag('x', strictnes=3)\n"
        "gerund.Gerund().tag('x', top='all')\n"
        "gerund.tagg\n"
        "name: str | None = gerund.tag('x', strictness=0.7)[:3][0].action\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "program.py"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=EXAMPLES.parents[1])
    wrong = [line.split(":")[1] for line in done.stdout.splitlines() if ": error:" in line]
    assert wrong == ["2", "3", "4"], done.stdout


def test_a_misspelt_option_is_refused(session, folder):
    with pytest.raises(TypeError, match="strictnes"):
        session.tag(folder, COLOURS, strictnes=3)


@pytest.mark.parametrize("in_memory", [False, True])
def test_an_iterator_is_read_only_as_far_as_needed(session, folder, in_memory):
    taken = []

    def endless():
        while True:
            taken.append(path := folder / COLOURS[len(taken) % 3] / "a.png")
            yield Image.open(path) if in_memory else path

    stream = session.iter_tags(endless(), COLOURS)
    assert (next(stream).action, len(taken)) == ("red", 1)
    assert [next(stream).action for _ in range(200)][-3:] == COLOURS
    assert len(taken) < 300


def test_every_way_to_give_a_photo_gives_one_answer(session, folder):
    path = folder / "blue" / "a.png"
    vectors = session.embed(path)
    ways = [path, path.read_bytes(), Image.open(path), np.asarray(Image.open(path))]
    ways += [vectors, np.asarray(vectors), np.asarray(vectors)[0]]
    results = [session.tag(way, COLOURS)[0] for way in ways]
    assert {result.action for result in results} == {"blue"}
    assert np.allclose([x.scores for x in results], results[0].scores, atol=1e-3)
    assert results[4].path == str(path)


def test_embed_gives_unit_vectors_and_names_what_it_could_not_read(session, folder):
    (folder / "broken.jpg").write_text("not a photo")
    vectors = session.embed(folder)
    assert np.allclose(np.linalg.norm(np.asarray(vectors), axis=1), np.ones(3), atol=1e-3)
    assert len(vectors.paths) == 3 and len(vectors.summary.errors) == 1


@pytest.mark.parametrize("vector", [np.ones(5), np.full(12, np.nan), np.zeros(12)])
def test_a_vector_that_the_encoder_cannot_have_made_is_refused(session, vector):
    with pytest.raises(gerund.GerundError, match="12 finite numbers"):
        session.tag(vector, COLOURS)


def test_a_mapping_gives_descriptions(session, folder):
    [result] = session.tag(folder / "red", {"a": "blue all over", "b": "red all over"}, closed=True)
    assert result.action == "b"


def test_results_give_a_score_matrix_and_tidy_frames(session, folder):
    (folder / "red" / "z.jpg").write_text("not a photo")
    results = session.tag(folder, {"warm": ["red"], "cool": ["green", "blue"]}, top=1)
    assert results.scores.shape == (4, 3) and np.isnan(results.scores[3]).all()
    assert results.scores[:3].argmax(axis=1).tolist() == [2, 1, 0]
    assert len(results[:3].to_pandas()) == 3
    answers = results[:3].to_pandas("answers").dropna(subset="action")
    assert answers[["group", "action"]].values.tolist()[-1] == ["warm", "red"]
    scores = results[:3].to_pandas("scores")
    assert list(scores) == ["path", "group", "action", "score"]
    assert scores["score"].tolist() == results.scores[:3].ravel().tolist()


def test_top_is_a_count_or_none_for_all(session, folder):
    assert len(session.tag(folder, list("abcdefg"), top=None)[0].actions) == 7
    for top in (0, 1.5, "3"):
        with pytest.raises(gerund.GerundError, match="top"):
            session.tag(folder, COLOURS, top=top)


def test_threads_share_one_object(session, folder):
    def job(number):
        names = COLOURS[: 1 + number % 3]
        return session.tag(folder, names), session.search(names[-1], folder, top=1)

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(job, range(24)))
    for both, alone in zip(together, map(job, range(24)), strict=True):
        assert both[1] == alone[1]
        for first, second in zip(both[0], alone[0], strict=True):
            # A score's last bits depend on how many photos share its matrix product.
            assert (first.path, first.action) == (second.path, second.action)
            assert first.scores == pytest.approx(second.scores, abs=1e-5)


def test_learning_from_few_photos_uses_one_thread(session, folder, monkeypatch):
    fit, seen = ExampleRecognizer.fit, []

    def watched(*arguments, **options):
        seen.extend(x["num_threads"] for x in threadpool_info() if "numpy" in x["filepath"])
        return fit(*arguments, **options)

    monkeypatch.setattr(ExampleRecognizer, "fit", watched)
    assert session.learn(folder).examples == 3
    assert set(seen) <= {1}


def test_what_learn_returns_serves_as_a_recognizer(session, folder):
    learned = session.learn(folder)
    [result] = session.tag(folder / "red", recognizer=learned)
    assert [result] == session.tag(folder / "red", recognizer=learned.recognizer)
    assert "action='red'" in repr(result) and "None" not in repr(result)
