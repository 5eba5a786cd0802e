"""Names on footage: each action in the place that the frame shows."""

import re
from dataclasses import astuple, replace

import numpy as np
import pytest
from conftest import EXAMPLES
from recognizers.test_bridge import FALLING, STILL, UPRIGHT

from gerund.media.photos import open_photo
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.model.observations import Observations
from gerund.recognizers.zero_shot import frames
from gerund.recognizers.zero_shot.places import ANCHORS, Placed, places, read_in
from gerund.recognizers.zero_shot.recognizer import name_scorer
from gerund.recognizers.zero_shot.vocabulary import glossary, vocabulary


def listed(names, group=""):
    return tuple(Action(name, group=group) for name in names.split(", "))


def filmed(vectors, movement=UPRIGHT):
    """A second for each."""
    starts, moved = np.arange(len(vectors)), np.tile(np.float32(movement), (len(vectors), 1))
    return Observations.of(vectors, starts=starts, stops=starts + 1, movement=moved)


@pytest.fixture(scope="module")
def photos(encoder):
    return encoder.encode_images(open_photo(path, 224) for path in sorted(EXAMPLES.iterdir()))


def test_predicted_phrases_agree_with_the_real_ones_for_names_that_were_never_read(encoder, photos):
    actions = listed("whittling a spoon, sorting stamps, tiptoeing, unrolling a carpet")
    every = (EXAMPLES.parent.parent / "training" / "places.txt").read_text().splitlines()
    read, chosen = read_in(ANCHORS, actions, encoder), range(5, len(every), 15)
    real = 100 * read_in([every[place] for place in chosen], actions, encoder) @ photos.T
    shares = np.eye(len(every), dtype=np.float32)[:, None].repeat(len(photos), axis=1)
    predicted = np.stack([Placed(read)(photos, shares[place]).T for place in chosen], 1)
    unplaced = 100 * (read.mean(axis=1) @ photos.T)[:, None]

    def error(guess):
        return np.sqrt((guess - real).var(axis=0).mean())

    assert error(predicted) < 0.9 * error(unplaced)


def test_a_slide_is_scored_as_its_photo_and_its_neighbours_have_no_say(encoder, photos):
    names = name_scorer(listed("taking a photo, drinking coffee, running", "activity"), encoder)
    slides = names(filmed(photos, STILL))
    expected = names.over_time(names.logits(photos).scores(), filmed(photos, STILL))
    for found, wanted in zip(astuple(slides), astuple(expected), strict=True):
        assert found == pytest.approx(wanted, abs=1e-4)


def test_a_cut_keeps_one_shot_s_frames_out_of_the_next(encoder, photos):
    names = name_scorer(listed("taking a photo, drinking coffee, running"), encoder)
    pair = photos[[2, 3]]
    assert not filmed(pair).continuity.any()
    alone = np.vstack([names(filmed(one[None])).probabilities for one in pair])
    assert names(filmed(pair)).probabilities == pytest.approx(alone, abs=1e-4)


def test_a_negated_name_leaves_the_others_scores_as_they_were(encoder, photos):
    track, plain = filmed(photos, FALLING), listed("running, falling")
    expected = name_scorer(plain, encoder)(track).probabilities
    found = name_scorer((Action("wearing no helmet"), *plain), encoder)(track).probabilities
    assert found[:, 1:] == pytest.approx(expected, abs=1e-4)


def test_photos_and_videos_without_movement_read_no_phrase_for_footage(
    encoder, photos, monkeypatch
):
    monkeypatch.setattr(frames, "read_in", None)
    names, track = name_scorer(listed("running, falling"), encoder), filmed(photos)
    for seen in (Observations.of(photos), replace(track, movement=track.movement[:, :0])):
        assert names(seen).probabilities.sum(axis=1) == pytest.approx(1)


def test_a_group_s_activities_are_not_found_where_nobody_is(encoder, photos):
    names = name_scorer(listed("reading, eating, drinking", "activity"), encoder)
    assert all(names(filmed(photos[[place]])).fits < 0.5 for place in (1, 2, 4))


def test_a_group_s_activities_are_seldom_found_in_someone_plainly_doing_another(
    encoder, shared_data
):
    stored = np.load(shared_data / "embeddings" / "stanford40-train.npz")
    others = [not re.search("/(reading|drinking)/", path) for path in stored["paths"]]
    unlisted = unit(stored["vectors"][others])
    names = name_scorer(listed("reading, eating, drinking", "activity"), encoder)
    # Near misses, such as smoking, pass.
    assert np.mean([names(filmed(photo[None])).fits > 0.5 for photo in unlisted]) < 0.2


def test_a_video_stored_without_movement_has_the_scores_that_release_0_2_gave(encoder, shared_data):
    stored = np.load(shared_data / "embeddings" / "har15-train.npz")
    track = filmed(unit(stored["vectors"][[0, 40, 80]]))
    names = name_scorer(listed("sitting, running, dancing"), encoder)
    found = names(replace(track, movement=track.movement[:, :0]))
    assert found.probabilities.max(axis=1) == pytest.approx([0.998, 0.995, 1], abs=0.002)
    assert found.probabilities.argmax(axis=1).tolist() == [0, 0, 1]
    assert found.fits == pytest.approx([0.358, 0.146, 0.809], abs=0.002)


@pytest.mark.parametrize("added", [(), listed("whittling a spoon, wearing no helmet")])
def test_the_built_in_tree_scores_a_slide_as_its_photo(encoder, photos, added):
    names = name_scorer((*vocabulary(), *added), encoder)
    expected = names(Observations.of(photos)).probabilities
    assert names(filmed(photos, STILL)).probabilities == pytest.approx(expected, abs=1e-4)


def test_the_places_were_made_for_the_shipped_lists():
    assert (len(places().glossary), len(places().tree)) == (len(glossary()), len(vocabulary()))
