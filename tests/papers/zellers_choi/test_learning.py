import numpy as np
import pytest

import gerund
from gerund.errors import GerundError
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.model.observations import Observations
from gerund.papers.zellers_choi.learning import METHODS, learn_attributes
from gerund.readers.labels import read_labels
from gerund.recognizers.attributes.tables import Describer
from gerund.recognizers.saving import load_recognizer, save_recognizer
from gerund.verbs.dataset import read_verbs
from gerund.verbs.schema import signatures

WITH_WORDS = ("embedding", "joint", "devise")
UNSEEN = [Action("singing"), Action("rowing"), Action("skiing")]


@pytest.fixture
def learn(world, fake_encoder):
    def run(method="joint", verbs=world.verbs[:9], **options):
        labels = read_labels(world.examples("seen", verbs))
        if method in WITH_WORDS:
            options["word_vectors"] = str(world.glove)
        with Workspace(fake_encoder) as workspace:
            out = world.folder / "model.safetensors"
            return learn_attributes(labels, workspace, out, method=method, **options)[0]

    return run


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_recognizer_scores_as_before_and_each_photo_alone(
    method, learn, world, fake_encoder
):
    gold = {"attributes": "both", "verb_data": world.verb_table()}
    recognizer = learn(method, **({} if method in ("embedding", "devise") else gold))
    save_recognizer(recognizer, fake_encoder, world.folder / "saved")
    photos = unit(np.random.default_rng(0).normal(size=(5, 12)))
    together = recognizer.scorer(UNSEEN, fake_encoder)(Observations.of(photos)).probabilities
    score = load_recognizer(world.folder / "saved").recognizer.scorer(UNSEEN, fake_encoder)
    alone = np.vstack([score(Observations.of(photo[None])).probabilities for photo in photos])
    assert alone == pytest.approx(together, abs=1e-4)
    assert together.sum(1) == pytest.approx(1)


def test_unseen_actions_are_tagged(learn, world, fake_encoder):
    photos = [world.photo(verb, world.folder / f"{n}.png") for n, verb in enumerate(world.verbs)]
    recognizer = learn("embedding", unseen=UNSEEN)
    results = gerund.tag(photos[-3:], recognizer=recognizer, encoder=fake_encoder)
    assert [result.action for result in results] == ["singing", "rowing", "skiing"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unseen": [Action("Run")]}, '1 of the unseen actions also have examples: "Run"'),
        ({"unseen": [Action("knitting")]}, 'no word of "knitting"'),
        ({"verbs": ["run"]}, "only one action"),
        ({"attributes": "guessed"}, "predicted, gold, both"),
        ({"fine_tune": 1}, "--encoder microsoft/resnet-50"),
        ({"method": "devise", "attributes": "gold"}, "uses no attributes"),
        ({"method": "svm"}, "no method 'svm'"),
    ],
)
def test_a_wrong_call_stops_before_any_photo_is_encoded(options, message, learn, fake_encoder):
    with pytest.raises(GerundError, match=message):
        learn(**options)
    assert fake_encoder.photos_seen == 0


def test_seen_and_tied_actions_are_counted(learn, world, fake_encoder, caplog):
    recognizer = learn("lookup", attributes="gold", verb_data=world.verb_table())
    recognizer.scorer([Action("run"), Action("rowing a boat"), Action("rowing")], fake_encoder)
    assert "1 of the 3 listed actions were seen in training" in caplog.text
    assert 'cannot tell them apart: "rowing a boat", "rowing"' in caplog.text


def test_changed_word_vectors_are_refused(learn, world, fake_encoder):
    recognizer = learn()
    world.glove.write_text("".join(f"{verb} 1 2 -3\n" for verb in world.verbs))
    with pytest.raises(GerundError, match="not those that this recognizer learned from"):
        recognizer.scorer(UNSEEN, fake_encoder)


def test_gold_attributes_follow_the_verb_and_a_missing_one_is_counted(world, caplog):
    verbs = read_verbs(world.verb_table())
    gold = dict(zip(verbs.templates, verbs.codes, strict=True))
    actions = [Action("Reading_a_book"), Action("knitting")]
    known, predicted, both = (
        Describer(source, gold=gold).signatures(actions) for source in ("gold", "predicted", "both")
    )
    assert np.array_equal(known, [signatures(gold["read"][None])[0], predicted[1]])
    assert both == pytest.approx((known + predicted) / 2)
    assert "1 of 2 actions have no gold attributes" in caplog.text


def test_an_action_with_no_known_word_is_counted(caplog):
    Describer().signatures([Action("running"), Action("qzxv")])
    assert "1 of 2 actions have no word that Gerund knows" in caplog.text


def test_the_terms_of_an_explanation_add_up_to_the_lead(learn, world, fake_encoder):
    photo = world.photo("row", world.folder / "photo.png")
    found = gerund.explain(photo, UNSEEN, recognizer=learn(), encoder=fake_encoder).explanation
    assert {"motion", "word vectors", "hubness correction"} < set(found["terms"])
    assert sum(found["terms"].values()) == pytest.approx(found["log_odds"], abs=1e-3)


def test_the_commands_learn_from_seen_actions_and_score_unseen_ones(
    gerund_cli, shared_data, tmp_path
):
    folder = shared_data / "photos" / "stanford40" / "train"
    classes = sorted(folder.iterdir())
    for name, chosen in (("seen", classes[:32]), ("unseen", classes[32:])):
        rows = (f"{path},{each.name}\n" for each in chosen for path in sorted(each.iterdir()))
        (tmp_path / f"{name}.csv").write_text("path,action\n" + "".join(rows))
    gerund.index(folder, vectors=shared_data / "embeddings" / "stanford40-train.npz")
    model = tmp_path / "joint.safetensors"
    gerund_cli("learn", tmp_path / "seen.csv", "--method", "joint", "--out", model)
    run = gerund_cli("eval", tmp_path / "unseen.csv", "--recognizer", model, "--format", "jsonl")
    assert run.records[0]["top1"] > 0.3  # Chance is 0.125.
