"""Tiny SigLIP models with random weights, in shapes and spellings that the default lacks."""

import io
import json
import unicodedata
from importlib.util import find_spec

import numpy as np
import pytest
from conftest import EXAMPLES, FakeEncoder, need

from gerund.encoders import hub, torch_backend
from gerund.encoders.loading import load_encoder
from gerund.encoders.openvino import precision
from gerund.encoders.openvino.runtime import ops, ov
from gerund.encoders.openvino.siglip import SiglipEncoder
from gerund.encoders.torch_backend import TorchEncoder
from gerund.media.photos import open_photo


@pytest.fixture
def tiny(tmp_path):
    """The first SigLIP's layout, with a patch that does not divide the side."""
    need(find_spec("transformers"), "needs the torch extra")
    import sentencepiece
    import torch
    import transformers

    torch.manual_seed(0)
    small = {"hidden_size": 16, "intermediate_size": 16}
    small |= {"num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.SiglipConfig(
        text_config=small | {"vocab_size": 32},
        vision_config=small | {"image_size": 48, "patch_size": 14},
    )
    transformers.SiglipModel(config).save_pretrained(tmp_path)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["a cat", "a dog"]),
        model_writer=(words := io.BytesIO()),
        model_type="char",
        vocab_size=11,
        minloglevel=2,
    )
    for name in ("spiece.model", "tokenizer.model"):
        (tmp_path / name).write_bytes(words.getvalue())
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "SiglipTokenizer"}')
    (tmp_path / "preprocessor_config.json").write_text('{"size": {"height": 48}}')
    return tmp_path


@pytest.mark.extra
def test_the_first_siglip_gets_its_own_vocabulary_file(tiny, monkeypatch):
    asked = []
    monkeypatch.setattr(
        torch_backend, "model_file", lambda *file: asked.append(file[1]) or hub.model_file(*file)
    )
    (tiny / "tokenizer.model").unlink()
    encoder = load_encoder(tiny)
    texts = encoder.encode_new_phrases(["a cat", "a dog"])
    assert asked == ["spiece.model"]
    assert texts.shape == (2, encoder.dimensions)
    assert not np.allclose(*texts)


@pytest.mark.extra
def test_a_patch_need_not_divide_the_side(tiny, monkeypatch):
    monkeypatch.setenv("GERUND_PRECISION", "fp32")
    config, photos = (
        json.loads((tiny / "config.json").read_text()),
        [open_photo(EXAMPLES / "cat.jpg")],
    )
    own, theirs = SiglipEncoder(str(tiny), config), TorchEncoder(str(tiny), config, "cpu")
    assert np.allclose(own.encode_images(photos), theirs.encode_images(photos), atol=1e-4)
    assert own.attention(own.prepare(photos[0])).shape == (3, 3)


@pytest.mark.parametrize(("overflows", "chosen"), [(False, "fp16"), (True, "fp32")])
def test_fp16_must_hold_through_the_whole_model(monkeypatch, tmp_path, overflows, chosen):
    def graph(kind, factor=1.0):
        given = ops.parameter([4], np.float32)
        return ov.Model([ops.multiply(given, np.float32(factor if kind == "fp16" else 1))], [given])

    monkeypatch.setenv("GERUND_CACHE", str(tmp_path))
    monkeypatch.setattr(precision, "_race", lambda towers, inputs: list(towers)[-1])
    whole = lambda kind: graph(kind, np.nan if overflows else 1)  # noqa: E731
    inputs = np.ones(4, np.float32)
    assert precision.quickest_precision("key", ["fp32", "fp16"], graph, inputs, whole) == chosen


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (unicodedata.normalize("NFD", "jouer à la pétanque"), "jouer à la pétanque"),
        (unicodedata.normalize("NFD", "요리하기"), "요리하기"),
        ("\ufeffriding\u00a0a  bi\u00adke\n", "riding a bike"),
        ("ｓｕｒﬁｎｇ", "surfing"),
        (unicodedata.normalize("NFKC", "ว่ายน้ำ"), "ว่ายน้ำ"),
    ],
)
def test_text_that_reads_the_same_reaches_the_model_in_one_spelling(typed, clean):
    fake = FakeEncoder(f"spelling {clean}")
    assert np.array_equal(fake.encode_phrases([typed]), fake.encode_new_phrases([clean]))
