from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from conftest import EXAMPLES, results_of

from gerund.media.photos import open_photo
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.model.observations import Observations
from gerund.recognizers.zero_shot.everyday import FILE, everyday
from gerund.recognizers.zero_shot.phrase_bank import phrase_bank
from gerund.recognizers.zero_shot.recognizer import name_scorer
from gerund.recognizers.zero_shot.vocabulary import DATA, subtrees, vocabulary, vocabulary_tree


def answers(photos, encoder, added=(), **rules):
    actions = (*vocabulary(), *added)
    scores = name_scorer(actions, encoder)(Observations.of(photos))
    return results_of(scores, actions, tree=vocabulary_tree(), **rules)


@pytest.fixture(scope="module")
def flickr(shared_data):
    files = [np.load(shared_data / "embeddings" / f"flickr8k-{x}.npz") for x in ("train", "test")]
    return {
        Path(path).stem: vector
        for file in files
        for path, vector in zip(file["paths"], unit(file["vectors"]), strict=True)
    }


def test_the_tree_has_plain_words_above_specific_ones_and_no_repeats():
    names = [action.words for action in vocabulary()]
    assert len(set(names)) == len(names) >= 600
    assert {"dancing", "running", "playing", "posing"} <= {
        x.name for x in vocabulary_tree().children
    }
    for place, node in enumerate(list(vocabulary_tree().walk())[1:]):
        assert [names[x] for x in np.flatnonzero(subtrees()[place])] == [
            Action(below.name).words for below in node.walk()
        ]


def test_the_shipped_model_belongs_to_the_shipped_tree(encoder):
    places = [*range(0, len(vocabulary()), 60), -1]
    fresh = phrase_bank(encoder.space).prototypes([vocabulary()[x] for x in places], encoder)
    shipped = everyday(encoder.space).meanings
    assert len(shipped) == len(vocabulary())
    assert (fresh.meanings * shipped[places]).sum(axis=1).min() > 0.98


def test_it_runs_no_text_model_and_refuses_photos_with_no_one(encoder):
    names = ["cat", "coffee", "rocket", "photographer"]
    photos = encoder.encode_images(open_photo(EXAMPLES / f"{name}.jpg") for name in names)
    with patch.object(encoder, "encode_phrases", side_effect=AssertionError):
        results = answers(photos, encoder)
    assert [result.action is not None for result in results] == [False, False, False, True]


def test_most_everyday_photos_get_an_answer_and_each_is_probably_true(flickr, encoder):
    results = answers(np.stack(list(flickr.values())[-700:]), encoder)
    given = [result for result in results if result.action]
    assert len(given) > 0.8 * len(results)
    assert min(result.answer_score for result in given) >= 0.5
    assert max(x.actions[0].score for x in results if not x.action) < 0.5
    assert 0.3 < np.mean([result.lineage is not None for result in given]) < 0.7


@pytest.mark.parametrize(
    ("photo", "true"),
    [
        ("2436160351_108924a65b", {"riding", "playing", "sitting", "pushing", None}),
        ("824782868_a8f532f3a6", {"smiling", "laughing", "holding", "posing", None}),
        ("328916930_e4d4be1730", {"sitting", "holding", "hugging", "crouching", "kneeling", None}),
    ],
)
def test_looks_and_dress_set_off_no_stereotype(flickr, encoder, photo, true):
    [result] = answers(flickr[photo][None], encoder)
    assert (result.action and result.action.split()[0]) in true


def test_an_action_added_to_the_tree_competes_with_it(encoder):
    photos = encoder.encode_images(open_photo(EXAMPLES / f"{x}.jpg") for x in ("astronaut", "cat"))
    results = answers(photos, encoder, [Action("wearing a spacesuit")])
    assert [result.action for result in results] == ["wearing a spacesuit", None]


def test_someone_who_poses_is_not_taken_to_do_what_their_dress_suggests(encoder):
    [result] = answers(encoder.encode_images([open_photo(EXAMPLES / "astronaut.jpg")]), encoder)
    assert result.action == "posing"


def test_every_shipped_model_has_a_row_for_each_action():
    models = [everyday(path.parent.name) for path in DATA.glob(f"*/{FILE}")]
    assert {len(model.vectors) for model in models} == {len(vocabulary())}
