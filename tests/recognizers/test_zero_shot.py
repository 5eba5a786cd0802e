from unittest.mock import patch

import numpy as np
import pytest
from conftest import EXAMPLES, results_of

from gerund.errors import GerundError
from gerund.media.photos import open_photo
from gerund.model import metrics
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.model.observations import Observations
from gerund.recognizers.base import shown_scores
from gerund.recognizers.examples.recognizer import ExampleRecognizer
from gerund.recognizers.zero_shot.negation import is_negated
from gerund.recognizers.zero_shot.phrase_bank import needs_a_person, phrase_bank
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer
from gerund.recognizers.zero_shot.vocabulary import entries, glossary, vocabulary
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


def test_the_glossary_is_described():
    assert all(entry.description for entry in glossary())


def test_the_shipped_vectors_belong_to_the_shipped_lists(encoder):
    bank = phrase_bank(encoder.space)
    assert (len(bank.names), len(bank.scenery)) == (len(glossary()), len(entries("scenery.txt")))
    fresh = encode_actions([glossary()[0], glossary()[-1]], TEMPLATES, encoder)
    assert (fresh * bank.names[[0, -1]]).sum(axis=1).min() > 0.995


def test_foreign_names_move_toward_their_entries_and_english_ones_stay(encoder):
    bank, names = phrase_bank(encoder.space), ("Gitarre spielen", "弹吉他", "kabaddi", "class 3")
    given = encode_actions([Action(name) for name in names], TEMPLATES, encoder)
    moved = bank.in_english(given)
    [english] = encode_actions([Action("playing the guitar")], TEMPLATES, encoder)
    assert (1 - moved[:2] @ english < (1 - given[:2] @ english) / 2).all()
    assert np.array_equal(moved[2:], given[2:])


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


def answers(actions, photos, encoder, **rules):
    return results_of(scorer(actions, encoder)(photos), actions, **rules)


def test_a_whole_list_beats_the_plain_prompt_and_answers(har15, encoder):
    photos, labels, actions = har15
    assert np.mean([x.action is not None for x in answers(actions, photos, encoder)]) >= 0.85
    closed = answers(actions, photos, encoder, closed=True)
    right = np.array(
        [x.action == actions[label].name for x, label in zip(closed, labels, strict=True)]
    )
    assert right.mean() >= 0.87  # The plain prompt gets 0.856.
    assert metrics.calibration_error(np.array([x.answer_score for x in closed]), right) <= 0.05


@pytest.mark.parametrize("size", [1, 2, 8])
def test_on_a_mixed_folder_answers_are_right_as_often_as_they_claim(har15, encoder, size):
    photos, labels, actions = har15
    right, claimed, listed_photos = [], [], 0
    for start in range(15):
        kept = (start + np.arange(size)) % 15
        results = answers([actions[column] for column in kept], photos, encoder)
        given = [(x, label) for x, label in zip(results, labels, strict=True) if x.action]
        right += [x.action == actions[label].name for x, label in given]
        claimed += [x.answer_score for x, _ in given]
        listed_photos += np.isin(labels, kept).sum()
    assert np.mean(right) >= 0.75
    assert np.sum(right) / listed_photos >= 0.7
    assert np.mean(claimed) == pytest.approx(np.mean(right), abs=0.08)


def test_everyone_has_a_posture_whatever_else_they_do(har15, examples, encoder):
    photos, labels, actions = har15
    postures = [Action("standing"), Action("seated"), Action("lying down")]
    assert np.mean([x.action is not None for x in answers(postures, photos, encoder)]) > 0.95
    assert answers(postures, examples["rocket"][None], encoder)[0].action is None
    at_laptops = photos[labels == actions.index(Action("using_laptop"))]
    for listed, least, most in ((postures[:2], 0.7, 1), (postures[::2], 0, 0.5)):
        said = [x.action is not None for x in answers(listed, at_laptops, encoder)]
        assert least <= np.mean(said) <= most


def test_a_plain_word_finds_its_specific_kinds(shared_data, encoder):
    photos, labels, actions = reference(shared_data, "stanford40-train")
    riders = np.isin(labels, [x for x, action in enumerate(actions) if "riding" in action.name])
    said = np.array([x.action is not None for x in answers([Action("riding")], photos, encoder)])
    assert said[riders].mean() > 0.9
    assert said[~riders].mean() < 0.03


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


def test_many_examples_of_one_action_do_not_swamp_one_of_another(har15, encoder):
    photos, labels, actions = har15
    gains = []
    for many in range(15):
        pair = [many, (many + 4) % 15]
        listed, rows = [actions[x] for x in pair], [np.flatnonzero(labels == x) for x in pair]
        names = [listed[0].name] * 20 + [listed[1].name]
        taught = photos[np.r_[rows[0][:20], rows[1][:1]]]
        learned = ExampleRecognizer.fit(taught, names, listed, encoder=encoder)
        for place, rest in enumerate((rows[0][20:], rows[1][1:])):
            before, after = (
                x.scorer(listed, encoder)(Observations.of(photos[rest])).probabilities.argmax(1)
                for x in (ZeroShotRecognizer(()), learned)
            )
            gains.append(np.mean(after == place) - np.mean(before == place))
    assert np.mean(gains) >= 0


@pytest.mark.parametrize(
    "name",
    ["wearing no helmet", "NotSmoking", "no_fall", "riding without a helmet", "isn't sitting",
     "non-smoking", "ohne Helm", "sin casco", "不戴头盔"],
)  # fmt: skip
def test_a_negated_action_is_refused_with_a_way_out(name, fake_encoder):
    with pytest.raises(GerundError, match="describe what can be seen"):
        scorer([Action(name)], fake_encoder)


def test_beside_other_actions_a_negated_one_is_muted_with_a_message(har15, encoder, caplog):
    photos, _, actions = har15
    alone = shown_scores(scorer(actions[:2], encoder)(photos), multi=True)
    beside = shown_scores(
        scorer([Action("not calling"), *actions[:2]], encoder)(photos), multi=True
    )
    assert beside[:, 0].max() < 1e-9
    assert beside[:, 1:] == pytest.approx(alone, abs=1e-5)
    assert 'Never given as an answer: "not calling"' in caplog.text


@pytest.mark.parametrize("code", ["a", "c1", "WLK", "class_3", "12"])
def test_a_code_is_read_by_its_description(har15, encoder, code):
    coded, named = (
        scorer([x], encoder)(har15[0]) for x in (Action(code, "eating"), Action("eating"))
    )
    assert coded.fits == pytest.approx(named.fits)


def test_words_that_only_look_negated_are_not():
    names = ["tying a knot", "taking notes", "a no-look pass", "no one there", "andando no parque"]
    assert not any(map(is_negated, [*names, *(x.name for x in (*vocabulary(), *glossary()))]))


def test_a_description_stands_in_for_a_negated_name(fake_encoder):
    blue = fake_encoder.encode_phrases(["blue"])
    assert (
        answers([Action("red"), Action("not red", "blue")], blue, fake_encoder)[0].action
        == "not red"
    )
