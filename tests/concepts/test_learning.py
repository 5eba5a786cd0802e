"""Recognizers from captions: the correction, the paper's network and its baselines."""

import json
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from conftest import FakeEncoder, need

import gerund
from gerund.concepts.corpus import Corpus
from gerund.concepts.matching import match_nodes
from gerund.encoders.convnets import Convnet
from gerund.errors import GerundError
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.model.observations import Observations
from gerund.model.trees import Node
from gerund.papers.gao_nevatia.experiment import concept_tree_table
from gerund.papers.gao_nevatia.learning import learn_from_captions
from gerund.recognizers.captions.recognizer import logits
from gerund.recognizers.saving import load_recognizer
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer

ACTIONS = ["riding a bike", "holding a dish", "swimming"]


@pytest.fixture
def torch(monkeypatch):
    """With networks narrow enough to train in a moment."""
    need(find_spec("torch"), "needs the torch extra")
    import torch

    monkeypatch.setattr("gerund.recognizers.alignment.LSTM_WIDTH", 16)
    monkeypatch.setattr("gerund.recognizers.alignment.HIDDEN", 32)
    monkeypatch.setattr("gerund.recognizers.caption_baselines._DEVISE_STEPS", 30)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield torch
    torch.set_num_threads(threads)


def one_of_each(world):
    return [world.parent / f"{number}.png" for number in (0, 8, 16)]


def test_the_correction_learns_and_leaves_an_unmatched_action_alone(world, tmp_path):
    class Clueless(FakeEncoder):
        def encode_new_phrases(self, phrases):
            return unit(1 + 0.001 * super().encode_new_phrases(phrases))

    fake_encoder, out = Clueless("clueless"), tmp_path / "learned.safetensors"
    learned = learn_from_captions(world, [*ACTIONS, "knitting"], out=out, encoder=fake_encoder)
    matches = {match.action: match for match in learned.matches}
    assert set(matches["riding a bike"].photos) >= {f"{number}.png" for number in range(8)}
    assert matches["knitting"].nodes == matches["knitting"].photos == ()

    actions = tuple(map(Action, ["juggling", "knitting", *ACTIONS]))
    with Workspace(fake_encoder) as workspace:
        photos = workspace.embed(one_of_each(world))[1]
    before, after = (
        recognizer.scorer(actions, fake_encoder)(Observations.of(photos)).probabilities
        for recognizer in (ZeroShotRecognizer(actions), load_recognizer(out).recognizer)
    )
    np.testing.assert_array_equal(after[:, :2], before[:, :2])
    np.testing.assert_allclose(after.sum(1), 1, rtol=1e-5)
    assert after[:, 2:].argmax(1).tolist() == [0, 1, 2] != before[:, 2:].argmax(1).tolist()


def test_learning_nothing_is_said_and_changes_no_score(world, fake_encoder, tmp_path, caplog):
    (tmp_path / "few.csv").write_text("path,caption\n0.png,A man rides a bike .\n8.png,...\n")
    out, options = tmp_path / "learned.gerund", {"encoder": fake_encoder}
    learn_from_captions(tmp_path / "few.csv", ACTIONS, images=world.parent, out=out, **options)
    assert "Nothing was learned" in caplog.text
    learned = gerund.tag(one_of_each(world), recognizer=out, **options)
    default = gerund.tag(one_of_each(world), actions=ACTIONS, **options)
    assert [each.actions for each in learned] == [each.actions for each in default]


@pytest.mark.parametrize("method", ["alignment", "svm", "devise", "vsa"])
def test_each_published_method_learns_the_scenes(
    world, glove, fake_encoder, torch, tmp_path, method
):
    out, steps = tmp_path / "learned.safetensors", 120 if method in {"alignment", "vsa"} else None
    learn_from_captions(
        world,
        ACTIONS,
        out=out,
        method=method,
        steps=steps,
        word_vectors=glove,
        encoder=fake_encoder,
    )
    tagged = gerund.tag(one_of_each(world), recognizer=out, encoder=fake_encoder)
    assert [result.action for result in tagged] == ACTIONS
    with pytest.raises(GerundError, match='not trained for "knitting"'):
        gerund.tag(one_of_each(world), actions="knitting", recognizer=out, encoder=fake_encoder)


def test_the_saved_network_is_the_papers_two_layers_on_the_joined_pair(torch):
    from gerund.papers.gao_nevatia.alignment import AlignmentNetwork, Descriptions

    rng = np.random.default_rng(0)
    photos = unit(rng.normal(size=(5, 6)))
    texts = Descriptions(["a b c", "d"], lambda words: rng.normal(size=(len(words), 4)))
    network = AlignmentNetwork(photos, 4).eval()
    with torch.no_grad():
        v, s = network.seen(torch.tensor(photos))[3], network.read(*texts.batch())[1]
        first = torch.cat([network.image_half.weight, network.text_half.weight], dim=1)
        joined = network.output((first @ torch.cat([v, s]) + network.image_half.bias).relu())
        arrays = {name: each.detach().numpy() for name, each in network.arrays(texts).items()}
    assert logits(arrays, photos)[3, 1] == pytest.approx(joined.item(), abs=1e-4)
    loss = network.loss(torch.tensor([[2.0, 1.0]]), torch.tensor([[True, False]]))
    assert loss.item() == pytest.approx(np.log1p(np.exp(-2)) + 0.01 * np.log1p(np.e))


def test_matching_keeps_the_exact_node_and_the_best_and_may_find_none(language, tmp_path):
    corpus = Corpus(tmp_path, ["a", "b", "c"], np.eye(3), [], [])
    nodes = [Node("brush tooth", ("a",)), Node("care for teeth", ("a", "b")), Node("swim", ("c",))]
    actions = [Action("brushing teeth"), Action("diving"), Action("knitting")]
    scores = np.array([[0, -1, 1], [1, -1, 1], [-5, 3, 1]])
    assert [(m.nodes, m.rows.tolist()) for m in match_nodes(actions, nodes, corpus, scores)] == [
        (("brush tooth", "care for teeth"), [0, 1]),
        (("swim",), [2]),
        ((), []),
    ]


def test_fine_tuning_moves_the_encoder_at_its_own_rate(world, glove, torch, tmp_path):
    class Tiny(FakeEncoder, Convnet):
        def layers(self):
            pool = torch.nn.AdaptiveAvgPool2d(2)
            self.start = torch.nn.Conv2d(3, 3, 1)
            self.weights = self.start.weight.detach().clone()
            return torch.nn.Sequential(pool, self.start, torch.nn.Flatten())

        def save_tuned(self, layers, folder):
            self.moved = (layers[1].weight - self.weights).abs().max().item()
            return FakeEncoder(str(folder))

    encoder, out = Tiny(), tmp_path / "learned.safetensors"
    learn_from_captions(
        world, ACTIONS, out=out, fine_tune=True, steps=1, word_vectors=glove, encoder=encoder
    )
    # Adam's first step moves a weight by its rate, and there is one step in each stage.
    assert 0.9e-4 < encoder.moved < 2.1e-4
    assert load_recognizer(out).encoder == f"{out}.encoder"


def test_the_table_is_built_from_a_visual_genome_download(
    world, glove, fake_encoder, torch, tmp_path, monkeypatch
):
    monkeypatch.setattr("gerund.reproduce.concept_trees_tasks._LEAST_TEST_PHOTOS", 1)
    shutil.copytree(world.parent, tmp_path / "VG_100K")
    regions = [line.split("\t") for line in world.read_text().splitlines()]
    described = [{"id": int(key.split(".")[0]), "regions": [{"phrase": x}]} for key, x in regions]
    (tmp_path / "region_descriptions.json").write_text(json.dumps(described))
    rows = concept_tree_table(
        visual_genome=tmp_path, encoders=[fake_encoder], seeds=2, steps=3, vectors=glove
    )
    table = {row.method: row.to_dict() for row in rows}
    assert len(table) == 9
    assert table["SVM + AdaBoost"]["map"] > table["plain prompt"]["map"]
    tree, flat = (table[f"ASA stages 1+2, {name}"]["map"] for name in ("tree", "flat concepts"))
    assert table["gain from the tree"]["map"] == pytest.approx(tree - flat)
    assert table["gain from the tree"]["runs"] == 2
