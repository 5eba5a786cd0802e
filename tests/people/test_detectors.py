"""The real detector against plain torch, and another detector in its place."""

import runpy
from importlib.util import find_spec

import numpy as np
import pytest
from conftest import EXAMPLES, ROOT, need
from PIL import Image

from gerund.errors import GerundError
from gerund.model.people import overlaps
from gerund.people.detecting import detect
from gerund.people.detr.detector import DetrDetector, prepare
from gerund.people.loading import load_detector

PHOTOS = [EXAMPLES / name for name in ("astronaut.jpg", "photographer.jpg", "cat.jpg")]


@pytest.fixture(scope="module")
def reference():
    """Two people in a wide picture, and what plain torch makes of each query."""
    need(find_spec("torch"), "needs the 'torch' extra")
    image = Image.new("RGB", (640, 360))
    for place, photo in enumerate(PHOTOS[:2]):
        image.paste(Image.open(photo).resize((320, 360)), (320 * place, 0))
    plain = runpy.run_path(str(ROOT / "training" / "plain_detr.py"))["PlainDetr"]
    logits, boxes = plain(load_detector().weights.path)(prepare(image)[None])
    centres, sizes = np.split(boxes[0].numpy(), 2, axis=1)
    return (
        image,
        np.c_[centres - sizes / 2, centres + sizes / 2],
        logits.softmax(-1)[0, :, 1].numpy(),
    )


@pytest.mark.extra
def test_in_fp32_every_query_matches_plain_torch(reference, monkeypatch):
    monkeypatch.setenv("GERUND_PRECISION", "fp32")
    image, boxes, scores = reference
    found = DetrDetector("", load_detector().weights).candidates(image)
    assert np.abs(found.boxes - boxes).max() < 2e-3
    assert np.abs(found.scores - scores).max() < 2e-3


@pytest.mark.extra
def test_at_the_chosen_precision_the_same_people_are_found(reference):
    image, boxes, scores = reference
    detector = load_detector()
    found, expected = detect(detector, image, detector.sure), boxes[scores > detector.sure]
    assert len(found.boxes) == len(expected) == 2
    assert overlaps(expected, found.boxes).max(axis=1).min() > 0.9


def test_the_command_finds_people_with_the_detector_in_a_folder(gerund_cli, tmp_path):
    (tmp_path / "model.safetensors").symlink_to(load_detector().weights.path)
    options = ["--actions", "taking a photo, swimming", "--closed", "--format", "jsonl", "--people"]
    photographer, cat = gerund_cli("tag", *PHOTOS[1:], *options, "--detector", tmp_path).records
    (person,) = photographer["people"]
    assert (person["person"], person["action"]) == (1, "taking a photo")
    assert person["box"] == pytest.approx([0, 0.12, 0.65, 1], abs=0.05)
    assert cat["people"] == []


def saved_yolos(folder, labels):
    """A tiny model whose every query says that its first class is in the middle of the picture."""
    need(find_spec("transformers"), "needs the 'torch' extra")
    import torch
    from transformers import YolosConfig, YolosForObjectDetection

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    config = YolosConfig(**sizes, num_attention_heads=1, id2label=dict(enumerate(labels)))
    model = YolosForObjectDetection(config)
    for head, bias in (
        (model.class_labels_classifier, [9.0, 0, 0]),
        (model.bbox_predictor, torch.tensor([0.5, 0.5, 0.2, 0.6]).logit()),
    ):
        head.layers[-1].weight.data.zero_()
        head.layers[-1].bias.data = torch.as_tensor(bias)
    model.save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(
        '{"image_processor_type": "YolosImageProcessor", "size": {"height": 64, "width": 64}}'
    )
    return folder


@pytest.mark.parametrize(
    ("labels", "boxes"), [(["Person", "dog"], [[0.4, 0.2, 0.6, 0.8]]), (["dog", "person"], [])]
)
@pytest.mark.extra
def test_a_detector_from_transformers_gives_its_people(tmp_path, labels, boxes):
    detector = load_detector(saved_yolos(tmp_path, labels))
    found = detect(detector, Image.open(PHOTOS[0]), detector.sure)
    assert found.boxes.round(4).tolist() == boxes


@pytest.mark.extra
def test_a_detector_that_cannot_serve_is_refused(tmp_path):
    with pytest.raises(GerundError, match="no class named person"):
        load_detector(saved_yolos(tmp_path, ["cat", "dog"]))
    with pytest.raises(GerundError, match="does not exist"):
        load_detector(tmp_path / "missing")
