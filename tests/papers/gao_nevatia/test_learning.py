"""The paper's network, its matching and its baselines."""

import json
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from conftest import FakeEncoder, need

import gerund
from gerund.concepts.corpus import Corpus
from gerund.concepts.matching import Parent, match_nodes
from gerund.encoders.convnets import Convnet
from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.model.trees import Node
from gerund.papers.gao_nevatia.experiment import concept_tree_table
from gerund.papers.gao_nevatia.learning import learn_from_captions
from gerund.recognizers.captions.recognizer import logits
from gerund.recognizers.saving import load_recognizer

ACTIONS = ["riding a bike", "holding a dish", "swimming"]


@pytest.fixture
def torch(monkeypatch):
    """With networks narrow enough to train in a moment."""
    need(find_spec("torch"), "needs the torch extra")
    import torch

    monkeypatch.setattr("gerund.papers.gao_nevatia.training.NARROW_WIDTH", 16)
    monkeypatch.setattr("gerund.papers.gao_nevatia.training.PAPER_WIDTH", 16)
    monkeypatch.setattr("gerund.papers.gao_nevatia.alignment.HIDDEN", 32)
    monkeypatch.setattr("gerund.papers.gao_nevatia.baselines._DEVISE_STEPS", 30)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield torch
    torch.set_num_threads(threads)


@pytest.mark.parametrize("method", ["alignment", "svm", "devise", "vsa"])
def test_each_published_method_learns_the_scenes(
    world, one_of_each, glove, fake_encoder, torch, tmp_path, method
):
    out, steps = tmp_path / "learned.safetensors", {"alignment": 750, "vsa": 120}.get(method)
    learn_from_captions(
        world,
        ACTIONS,
        out=out,
        method=method,
        steps=steps,
        word_vectors=glove,
        encoder=fake_encoder,
    )
    tagged = gerund.tag(one_of_each, recognizer=out, encoder=fake_encoder)
    assert [result.action for result in tagged] == ACTIONS
    with pytest.raises(GerundError, match='not trained for "knitting"'):
        gerund.tag(one_of_each, actions="knitting", recognizer=out, encoder=fake_encoder)


def test_the_saved_network_is_the_papers_two_layers_on_the_joined_pair(torch):
    from gerund.papers.gao_nevatia.alignment import AlignmentNetwork, Descriptions

    rng = np.random.default_rng(0)
    photos = unit(rng.normal(size=(5, 6)))
    texts = Descriptions(["a b c", "d"], lambda words: rng.normal(size=(len(words), 4)))
    network = AlignmentNetwork(photos, 4, 8).eval()
    with torch.no_grad():
        v, s = network.seen(torch.tensor(photos))[3], network.read(*texts.batch())[1]
        first = torch.cat([network.image_half.weight, network.text_half.weight], dim=1)
        joined = network.output((first @ torch.cat([v, s]) + network.image_half.bias).relu())
        arrays = {
            name: each.detach().numpy() for name, each in network.arrays(*texts.batch()).items()
        }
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


@pytest.mark.parametrize(("held_brush", "climbs"), [(3.8, True), (2.0, False)])
def test_brush_tooth_matches_the_parent_that_adds_hold_toothbrush(
    language, tmp_path, held_brush, climbs
):
    brush, hold, comb = (
        Node("brush tooth", ("a",)),
        Node("hold toothbrush", ("b",)),
        Node("comb", ("c",)),
    )
    teeth = Node("interact with teeth", ("a", "b"), (brush, hold))
    tree = Node("groom", ("a", "b", "c"), (teeth, comb))
    corpus = Corpus(tmp_path, [*"abcd"], np.eye(4), [], [])
    actions, scores = [Action("brushing teeth")], np.array([[4], [held_brush], [0], [-8]])
    (flat,) = match_nodes(actions, tree.leaves, corpus, scores)
    (match,) = match_nodes(actions, list(tree.walk()), corpus, scores)
    assert (flat.nodes, flat.rows.tolist(), flat.parents) == (("brush tooth",), [0], ())
    assert match.rows.tolist() == [0, 1][: 1 + climbs]
    assert match.parents == (Parent(teeth.name, ("hold toothbrush",), ("b",)),) * climbs


def test_the_pairs_own_gradient_is_autograds(torch):
    from gerund.papers.gao_nevatia.alignment import _EveryPair

    torch.manual_seed(0)
    inputs = [torch.randn(shape).double().requires_grad_() for shape in ((3, 5), (4, 5), (5,))]
    assert torch.autograd.gradcheck(_EveryPair.apply, inputs)


def test_training_stops_when_validation_does_and_keeps_the_best_round(torch):
    from gerund.papers.gao_nevatia.descent import PATIENCE, descend

    # The weight gains 1 a step, so the rounds' means are 2, 5, 8 and so on.
    weight = torch.zeros(1, requires_grad=True)
    scores = descend(
        torch.optim.SGD([weight], 1),
        lambda: -weight.sum(),
        lambda: 20 - abs(weight.item() - 14),
        every=3,
        most=None,
        report=lambda done, total: None,
    )
    assert (weight.item(), len(scores)) == (pytest.approx(14), 5 + PATIENCE)


def test_a_published_method_refuses_groups(world, fake_encoder):
    with pytest.raises(GerundError, match="has groups"):
        learn_from_captions(world, {"task": ACTIONS}, method="svm", encoder=fake_encoder)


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
    monkeypatch.setattr("gerund.papers.gao_nevatia.tasks._LEAST_TEST_PHOTOS", 1)
    shutil.copytree(world.parent, tmp_path / "VG_100K")
    regions = [line.split("\t") for line in world.read_text().splitlines()]
    described = [{"id": int(key.split(".")[0]), "regions": [{"phrase": x}]} for key, x in regions]
    (tmp_path / "region_descriptions.json").write_text(json.dumps(described))
    rows = concept_tree_table(
        visual_genome=tmp_path, encoders=[fake_encoder], seeds=2, steps=3, vectors=glove
    )
    table = {row.method: row.to_dict() for row in rows}
    assert len(table) == 10
    assert table["SVM + AdaBoost"]["map"] > table["plain prompt"]["map"]
    tree, flat = (table[f"ASA stages 1+2, {name}"]["map"] for name in ("tree", "flat concepts"))
    assert table["gain from the tree"]["map"] == pytest.approx(tree - flat)
    assert table["gain from the tree"]["runs"] == table["gain on rare actions"]["runs"] == 2
