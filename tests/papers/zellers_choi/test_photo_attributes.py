from importlib.util import find_spec

import numpy as np
import pytest
from conftest import need

from gerund.model.arrays import unit
from gerund.papers.zellers_choi.zero_shot_data import class_verb
from gerund.recognizers.attributes.photos import attribute_reader
from gerund.verbs.dataset import read_verbs
from gerund.verbs.schema import SPANS, accuracies, most_likely


@pytest.mark.parametrize("name", ["stanford40", "ucf101", "har15"])
def test_readings_beat_the_most_frequent_value(name, shared_data, encoder):
    need(find_spec("nltk"), "needs the captions extra")
    table = read_verbs(shared_data / "verbs" / "attributes")
    gold = dict(zip(table.templates, table.codes, strict=True))
    stored = np.load(shared_data / "embeddings" / f"{name}-test.npz")
    verbs = [class_verb(path.split("/")[-2], gold) for path in stored["paths"]]
    true = np.stack([gold[verb] for verb in verbs if verb])
    photos = unit(stored["vectors"][[verb is not None for verb in verbs]])

    read = accuracies(most_likely(attribute_reader(encoder)(photos)), true)
    usual = accuracies(np.array([[np.bincount(each).argmax() for each in true.T]]), true)
    assert all(read[group] > usual[group] for group in ("motion", "social", "body")), (read, usual)


@pytest.mark.parametrize(("which", "dim"), [("encoder", 768), ("fake_encoder", 12)])
def test_a_reading_is_probabilities_of_its_own_photo_alone(which, dim, request):
    read = attribute_reader(request.getfixturevalue(which))
    photos = unit(np.random.default_rng(0).normal(size=(4, dim)))
    together = read(photos)
    assert together[2] == pytest.approx(read(photos[2:3])[0], abs=1e-4)
    assert together.min() >= 0 and together.max() <= 1 + 1e-4
    assert together[:, SPANS[4]].sum(1) == pytest.approx(1, abs=1e-3)
