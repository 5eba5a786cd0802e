from unittest.mock import patch

import numpy as np
import pytest
from conftest import EXAMPLES, results_of

from gerund.media.photos import open_photo
from gerund.model import metrics
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.model.observations import Observations
from gerund.recognizers.base import shown_scores
from gerund.recognizers.examples.recognizer import ExampleRecognizer
from gerund.recognizers.zero_shot.phrase_bank import glossary, needs_a_person, phrase_bank
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer
from gerund.recognizers.zero_shot.vocabulary import entries, vocabulary
from gerund.recognizers.zero_shot.wording import TEMPLATES, encode_actions


def scorer(actions, encoder):
    score = ZeroShotRecognizer(tuple(actions)).scorer(actions, encoder)
    return lambda photos: score(Observations.of(photos))


def reference(data, name):
    stored = np.load(data / "embeddings" / f"{name}.npz")
    names, labels = np.unique(
        [path.split("/")[-2] for path in stored["paths"]], return_inverse=True
    )
    return unit(stored["vectors"]), labels, [Action(str(name)) for name in names]


@pytest.fixture(scope="module")
def har15(shared_data):
    return reference(shared_data, "har15-test")


@pytest.fixture(scope="module")
def examples(encoder):
    names = ["cat", "coffee", "rocket", "photographer"]
    vectors = encoder.encode_images(open_photo(EXAMPLES / f"{name}.jpg") for name in names)
    return dict(zip(names, vectors, strict=True))


def test_the_vocabulary_is_large_described_and_free_of_repeats():
    assert len({action.words for action in vocabulary()}) == len(vocabulary()) >= 600
    assert all(entry.description for entry in glossary())


def test_the_shipped_vectors_belong_to_the_shipped_lists(encoder):
    bank = phrase_bank()
    assert (len(bank.names), len(bank.scenery)) == (len(glossary()), len(entries("scenery.txt")))
    fresh = encode_actions([glossary()[0], glossary()[-1]], TEMPLATES, encoder)
    assert (fresh * bank.names[[0, -1]]).sum(axis=1).min() > 0.995


def test_foreign_names_move_toward_their_entries_and_english_ones_stay(encoder):
    bank, names = phrase_bank(), ("Gitarre spielen", "弹吉他", "kabaddi", "class 3")
    given = encode_actions([Action(name) for name in names], TEMPLATES, encoder)
    moved = bank.in_english(given)
    [english] = encode_actions([Action("playing the guitar")], TEMPLATES, encoder)
    assert (1 - moved[:2] @ english < (1 - given[:2] @ english) / 2).all()
    assert np.array_equal(moved[2:], given[2:])


def test_the_vocabulary_runs_no_text_model_and_refuses_photos_with_no_one(encoder, examples):
    with patch.object(encoder, "encode_phrases", side_effect=AssertionError):
        scores = scorer(vocabulary(), encoder)(np.stack(list(examples.values())))
    *things, photographer = results_of(scores, vocabulary())
    assert [result.action for result in things] == [None] * 3
    assert photographer.action is not None
    assert {"taking a photograph", "filming with a video camera"} & {
        x.name for x in photographer.actions
    }


def test_a_list_may_name_things_that_need_no_person(encoder, examples):
    actions = [Action("a cat"), Action("petting a cat")]
    assert [*map(needs_a_person, actions)] == [False, True]
    (result,) = results_of(scorer(actions[:1], encoder)(examples["cat"][None]), actions[:1])
    assert result.action == "a cat"


def test_a_new_list_costs_at_most_six_phrases_an_action_once(encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("GERUND_CACHE", str(tmp_path))
    actions = [Action(f"trick {n}", "a description" * (n % 2)) for n in range(100)]
    encoded, stages = [], []

    def count(phrases):
        encoded.extend(phrases)
        return unit(np.random.default_rng(0).normal(size=(len(phrases), 768)))

    with patch.object(encoder, "encode_new_phrases", count):
        for _ in range(2):
            ZeroShotRecognizer(()).scorer(actions, encoder, lambda *step: stages.append(step))
    assert len(encoded) == 5 * 100 + 50
    assert ("Reading phrases", 500, 500) in stages


def test_it_beats_the_plain_prompt_and_is_calibrated(har15, encoder):
    photos, labels, actions = har15
    shown = shown_scores(scorer(actions, encoder)(photos))
    right = shown.argmax(axis=1) == labels
    assert right.mean() >= 0.87  # The plain prompt gets 0.856.
    assert metrics.calibration_error(shown.max(axis=1), right) <= 0.05


@pytest.mark.parametrize("size", [1, 2, 8])
def test_actions_left_off_the_list_get_no_answer(har15, encoder, size):
    photos, labels, actions = har15
    answered, refused = [], []
    for start in range(0, 15, 2):
        kept = (start + np.arange(size)) % 15
        listed = [actions[column] for column in kept]
        said = np.array(
            [x.action is not None for x in results_of(scorer(listed, encoder)(photos), listed)]
        )
        answered.append(said[np.isin(labels, kept)].mean())
        refused.append(1 - said[~np.isin(labels, kept)].mean())
    assert np.mean(answered) >= 0.9
    assert np.mean(refused) >= 0.6


def test_a_photo_scores_the_same_alone_as_in_any_batch(har15, encoder):
    photos, _, actions = har15
    score = scorer(actions, encoder)
    together = score(photos)
    for row in range(0, len(photos), 45):
        alone = score(photos[row : row + 1])
        for multi in (False, True):
            expected = shown_scores(together, multi)[row]
            assert shown_scores(alone, multi)[0] == pytest.approx(expected, abs=1e-4)


def test_an_independent_score_ignores_the_rest_of_the_list(har15, encoder):
    photos, _, actions = har15
    alone, among = (scorer(x, encoder)(photos).independent[:, 0] for x in (actions[:1], actions))
    assert alone == pytest.approx(among, abs=1e-4)


def test_examples_teach_actions_whose_names_mean_nothing(har15, shared_data, encoder):
    train, train_labels, _ = reference(shared_data, "har15-train")
    photos, labels, actions = har15
    names = {2: "class 1", 5: "class 2", 12: "class 3"}
    taught = np.isin(train_labels, list(names))
    learned = ExampleRecognizer.fit(
        train[taught], [names[x] for x in train_labels[taught]], [actions[10]], encoder=encoder
    )
    names[10] = actions[10].name  # It has no examples, so its name must do.
    results = results_of(
        learned.scorer(learned.actions, encoder)(Observations.of(photos)), learned.actions
    )
    for label, name in names.items():
        assert (
            np.mean([results[row].action == name for row in np.flatnonzero(labels == label)]) > 0.7
        )
