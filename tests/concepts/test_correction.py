"""The default recognizer from captions."""

import numpy as np
from conftest import FakeEncoder

import gerund
from gerund.concepts.corpus import Corpus
from gerund.concepts.extraction import Concept, Mention
from gerund.concepts.labelling import match_captions
from gerund.concepts.matching import Parent
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.model.observations import Observations
from gerund.model.trees import Node
from gerund.papers.gao_nevatia.learning import learn_from_captions
from gerund.recognizers.base import shown_scores
from gerund.recognizers.saving import load_recognizer
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer

ACTIONS = ["riding a bike", "holding a dish", "swimming"]


class Clueless(FakeEncoder):
    def encode_new_phrases(self, phrases):
        return unit(1 + 0.001 * super().encode_new_phrases(phrases))


def test_the_correction_learns_and_leaves_an_unmatched_action_alone(world, one_of_each, tmp_path):
    fake_encoder, out = Clueless("clueless"), tmp_path / "learned.safetensors"
    learned = learn_from_captions(world, [*ACTIONS, "knitting"], out=out, encoder=fake_encoder)
    matches = {match.action: match for match in learned.matches}
    assert set(matches["riding a bike"].photos) >= {f"{number}.png" for number in range(8)}
    assert matches["knitting"].nodes == matches["knitting"].photos == ()

    actions = tuple(map(Action, ["juggling", "knitting", *ACTIONS]))
    with Workspace(fake_encoder) as workspace:
        photos = workspace.embed(one_of_each)[1]
    before, after = (
        shown_scores(recognizer.scorer(actions, fake_encoder)(Observations.of(photos)))
        for recognizer in (ZeroShotRecognizer(actions), load_recognizer(out).recognizer)
    )
    np.testing.assert_allclose(after[:, :2], before[:, :2], rtol=1e-5)
    assert (before.sum(1) < after.sum(1)).all()
    assert after.sum(1).max() <= 1 + 1e-6
    assert after[:, 2:].argmax(1).tolist() == [0, 1, 2] != before[:, 2:].argmax(1).tolist()


def test_learning_nothing_is_said_and_changes_no_score(
    world, one_of_each, fake_encoder, tmp_path, caplog
):
    (tmp_path / "few.csv").write_text("path,caption\n0.png,A man rides a bike .\n8.png,...\n")
    out, options = tmp_path / "learned.gerund", {"encoder": fake_encoder}
    learn_from_captions(tmp_path / "few.csv", ACTIONS, images=world.parent, out=out, **options)
    assert "Nothing was learned" in caplog.text
    learned = gerund.tag(one_of_each, recognizer=out, **options)
    default = gerund.tag(one_of_each, actions=ACTIONS, **options)
    assert [each.actions for each in learned] == [each.actions for each in default]


def test_a_photo_unlike_the_captioned_ones_keeps_the_defaults_scores(world):
    encoder = Clueless("clueless")
    learned = learn_from_captions(world, ACTIONS, encoder=encoder).recognizer
    # The captioned photos are each of one colour, and these are of four.
    strange = Observations.of(unit(np.random.default_rng(0).normal(size=(5, 12))))
    before, after = (
        shown_scores(each.scorer(learned.actions, encoder)(strange))
        for each in (ZeroShotRecognizer(learned.actions), learned)
    )
    np.testing.assert_allclose(after, before, rtol=1e-5)


def test_each_group_learns_as_it_would_alone(world, one_of_each, tmp_path):
    groups = {"legs": ["riding a bike", "swimming"], "hands": ["holding a dish", "reading a book"]}
    options = {"encoder": Clueless("clueless")}

    def tagged(actions):
        out = tmp_path / "learned.gerund"
        gerund.learn(captions=world, actions=actions, out=out, **options)
        return [x.to_dict() for x in gerund.tag(one_of_each, recognizer=out, **options)]

    together = tagged(groups)
    assert together[1]["groups"]["hands"]["action"] == "holding a dish"
    for name, actions in groups.items():
        assert [x["groups"][name]["actions"] for x in together] == [
            x["actions"] for x in tagged(actions)
        ]


def test_a_parent_adds_photos_whose_captions_do_not_name_the_action(language, tmp_path):
    concepts = [Concept("brush", "", "tooth")] * 2 + [Concept("hold", "", "toothbrush")] * 2
    captions = [(row, (Mention(each, True, "", ""),)) for row, each in enumerate(concepts)]
    corpus = Corpus(tmp_path, [*"abcd"], np.eye(4), captions, [""] * 4)
    leaves = (Node("brush tooth", ("a", "b")), Node("hold toothbrush", ("c", "d")))
    tree = Node("all", (*"abcd",), (Node("teeth", (*"abcd",), leaves),))
    (match,), said = match_captions([Action("brushing teeth")], tree, corpus, np.full((4, 1), 0.8))
    assert match.parents == (Parent("teeth", ("hold toothbrush",), ("c", "d")),)
    assert said.ravel().tolist() == [1, 1, 0.5, 0.5]
