from importlib.util import find_spec

import numpy as np
import pytest
from conftest import EXAMPLES, need
from PIL import Image

import gerund
from gerund.encoders.convnets import RESNET
from gerund.encoders.loading import load_encoder
from gerund.errors import GerundError
from gerund.library.workspace import Workspace
from gerund.papers.zellers_choi.learning import learn_attributes
from gerund.readers.labels import read_labels
from gerund.recognizers.saving import save_recognizer

need(find_spec("transformers"), "needs the torch extra")


@pytest.mark.parametrize(
    ("name", "classifier"), [(RESNET, "classifier.1"), ("timm/vgg16.tv_in1k", "head.fc")]
)
def test_the_features_are_those_that_imagenets_classifier_expects(name, classifier):
    encoder = load_encoder(name)
    photos = [Image.open(EXAMPLES / f"{each}.jpg").convert("RGB") for each in ("cat", "coffee")]
    scores = encoder.encode_images(photos) @ encoder.weights[f"{classifier}.weight"].T
    cats, espresso = range(281, 286), 967
    assert scores[0].argmax() in cats and scores[1].argmax() == espresso


def test_a_convnet_says_how_to_give_it_words(tiny_resnet):
    with pytest.raises(GerundError, match="gerund learn --method joint"):
        gerund.tag(EXAMPLES / "cat.jpg", ["running", "sitting"], encoder=tiny_resnet)


@pytest.mark.parametrize(
    ("option", "changed"), [("train_encoder", {"0", "1", "2", "3", "4"}), ("fine_tune", {"4"})]
)
def test_training_changes_its_own_layers_and_the_recognizer_finds_them(
    option, changed, world, tiny_resnet
):
    labels, out = read_labels(world.examples("seen", world.verbs[:6], 2)), world.folder / "model"
    with Workspace(tiny_resnet) as workspace:
        recognizer, trained = learn_attributes(
            labels, workspace, out, method="joint", word_vectors=str(world.glove), **{option: 2}
        )
    save_recognizer(recognizer, trained, out)
    before, after = (each.layers().state_dict() for each in (workspace.encoder, trained))
    assert {key[0] for key in before if not before[key].equal(after[key])} == changed
    assert trained.space != workspace.encoder.space

    result = gerund.explain(labels[0].path, ["rowing", "skiing"], recognizer=out, grid=3)
    assert result.attributes is None and np.shape(result.explanation["occlusion"]["cells"]) == (
        3,
        3,
    )
