"""The real model: its accuracy, its identity, its caches and its backends."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import EXAMPLES, FakeEncoder, need
from PIL import Image

from gerund import GerundError
from gerund.encoders.hub import DEFAULT_MODEL, model_file
from gerund.encoders.loading import load_encoder
from gerund.encoders.openvino import precision, towers
from gerund.encoders.openvino.compiled import compile_once
from gerund.encoders.openvino.runtime import Tower, compile_settings, core, float_precision, ops, ov
from gerund.encoders.openvino.siglip import SiglipEncoder
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.encoders.torch_backend import TorchEncoder
from gerund.library.store import Library, unpack
from gerund.media.photos import open_photo

FILES = ("config.json", "preprocessor_config.json", "tokenizer.model", "model.safetensors")


@pytest.fixture
def model_folder(tmp_path):
    for name in FILES:
        (tmp_path / name).symlink_to(model_file(DEFAULT_MODEL, name))
    return tmp_path


@pytest.mark.parametrize(
    ("kind", "fast", "least"),
    [("fp32", False, 0.999), ("int8", False, 0.99), (float_precision(), True, 0.94)],
)
def test_vectors_match_the_reference(shared_data, encoder, monkeypatch, kind, fast, least):
    monkeypatch.setenv("GERUND_PRECISION", kind)
    with np.load(shared_data / "embeddings" / "stanford40-test.npz") as reference:
        paths, expected = reference["paths"][::140], reference["vectors"][::140]
    own = SiglipEncoder(encoder.name, encoder.config, fast)
    vectors = own.encode_images(open_photo(shared_data / path, own.size) for path in paths)
    assert np.sum(vectors * expected, axis=1).mean() >= least


def test_a_precision_that_does_not_compile_is_passed_over(encoder, monkeypatch, tmp_path):
    def refuse(graph, device, settings):
        if any(node.get_type_name() == "FakeQuantize" for node in graph.get_ops()):
            raise RuntimeError("no such kernel")
        return core().compile_model(graph, device, settings)

    monkeypatch.setenv("GERUND_CACHE", str(tmp_path))
    monkeypatch.setattr(precision, "core", lambda: SimpleNamespace(compile_model=refuse))
    assert towers.chosen_precision(encoder) in ("fp32", "bf16")


def test_int8_holds_on_a_processor_without_vnni(shared_data, gerund_cli, tmp_path):
    # Such processors add products in 16 bits, which can overflow.
    photo = min((shared_data / "photos" / "stanford40" / "test" / "cooking").iterdir())
    limits = {"ONEDNN_MAX_CPU_ISA": "AVX2", "GERUND_PRECISION": "int8"}
    gerund_cli("index", photo, env=limits | {"GERUND_CACHE": str(tmp_path)})
    with np.load(shared_data / "embeddings" / "stanford40-test.npz") as reference:
        row = list(reference["paths"]).index(photo.relative_to(shared_data).as_posix())
        expected = reference["vectors"][row]
    with Library() as library:
        [(stored,)] = library.query("SELECT vector FROM vectors")
    assert unpack(stored) @ expected >= 0.99


def test_a_photo_has_the_same_vector_alone_as_among_others(encoder):
    photos = [open_photo(EXAMPLES / name) for name in ("cat.jpg", "coffee.jpg", "rocket.jpg")]
    assert np.array_equal(encoder.encode_images(photos)[1], encoder.encode_images(photos[1:2])[0])


@pytest.mark.extra
def test_torch_gives_the_same_vectors_under_the_same_identity(encoder):
    need(find_spec("transformers"), "needs the torch extra")
    other = TorchEncoder(encoder.name, encoder.config, "cpu")
    phrases = ["A person Riding a bike.", "lire un livre, 读书 🙂", "very " * 100]
    photos = [open_photo(EXAMPLES / "astronaut.jpg")]
    assert other.identity == encoder.identity
    assert (
        np.sum(other.encode_new_phrases(phrases) * encoder.encode_new_phrases(phrases), 1).min()
        > 0.999
    )
    assert other.encode_images(photos)[0] @ encoder.encode_images(photos)[0] > 0.97


@pytest.mark.extra
def test_torch_runs_another_kind_of_model(tmp_path):
    need(find_spec("transformers"), "needs the torch extra")
    import tokenizers
    import transformers

    small = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    config = transformers.CLIPConfig(
        text_config=small | {"vocab_size": 4, "bos_token_id": 0, "eos_token_id": 2},
        vision_config=small | {"image_size": 32, "patch_size": 16},
        projection_dim=8,
    )
    transformers.CLIPModel(config).save_pretrained(tmp_path)
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "cat": 1, "dog": 3}, "?"))
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="?").save_pretrained(
        tmp_path
    )
    settings = {"do_center_crop": True, "crop_size": 32}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))

    clip = load_encoder(tmp_path)
    wide = Image.new("RGB", (96, 32), "red")
    wide.paste("blue", (24, 0, 72, 32))
    assert (clip.prepare(wide) == (0, 0, 255)).all()
    texts = clip.encode_phrases(["cat", "dog"])
    assert texts.shape == (2, 8) == clip.encode_images([wide, wide]).shape
    assert not np.allclose(*texts)


def test_identity_follows_weights_preprocessing_and_fast_but_not_the_place(encoder, model_folder):
    assert load_encoder(model_folder).identity == encoder.identity == DEFAULT_SPACE
    assert load_encoder(model_folder, fast=True).identity != encoder.identity
    (settings := model_folder / "preprocessor_config.json").unlink()
    settings.write_text(json.dumps({"size": {"height": 224}, "resample": 3}))
    assert SiglipEncoder(str(model_folder), encoder.config).space != DEFAULT_SPACE


def test_a_broken_download_is_named(model_folder):
    with (model_folder / "model.safetensors").open("rb") as whole:
        start = whole.read(1_000_000)
    (model_folder / "model.safetensors").unlink()
    with pytest.raises(GerundError, match=r"has no model\.safetensors"):
        load_encoder(model_folder)
    (model_folder / "model.safetensors").write_bytes(start)
    with pytest.raises(GerundError, match="damaged or incomplete"):
        load_encoder(model_folder)


def test_no_model_and_no_network_says_what_to_do(gerund_cli, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    assert "--encoder a folder" in gerund_cli("tag", EXAMPLES, status=2, env=offline).stderr


def test_a_damaged_compiled_graph_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setenv("GERUND_CACHE", str(tmp_path))
    weights, builds = np.arange(1000, dtype=np.float32), []

    def build():
        builds.append(given := ops.parameter([1000], np.float32))
        return ov.Model([ops.add(given, weights)], [given])

    def answer():
        return Tower(compile_once("test", build, compile_settings("fp32")))(weights)[0]

    assert np.array_equal(answer(), answer())
    assert len(builds) == 1
    (blob,) = tmp_path.rglob("*.blob")
    blob.write_bytes(blob.read_bytes().replace(weights[500:].tobytes(), bytes(2000)))
    assert np.array_equal(answer(), 2 * weights)
    assert len(builds) == 2


def test_phrases_are_encoded_once_and_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("GERUND_CACHE", str(tmp_path / "cache"))
    fake, asked = FakeEncoder(), []
    encode = fake.encode_new_phrases
    fake.encode_new_phrases = lambda phrases: (asked.extend(phrases), encode(phrases))[1]
    first = fake.encode_phrases(["a", "b", "a"])
    assert np.array_equal(fake.encode_phrases(["b", "a"]), first[1:])
    assert asked == ["a", "b"]
    (tmp_path / "cache" / "phrases-2.sqlite").write_bytes(b"rubbish" * 999)
    assert np.array_equal(fake.encode_phrases(["a"]), fake.encode_phrases(["a"]))
    assert asked == ["a", "b", "a"]
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    assert np.array_equal(fake.encode_phrases(["b"])[0], first[1])


WATCHED = """
import os, sys
def watch(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "urllib.Request",
                 "os.fork", "subprocess.Popen"):
        print("forbidden:", event, details, file=sys.stderr, flush=True)
        os._exit(3)
sys.addaudithook(watch)
from gerund.cli.main import main
try:
    main()
finally:
    assert not {"openvino_telemetry", "torch"} & set(sys.modules)
"""


def test_a_run_with_the_model_present_opens_no_connection(encoder, monkeypatch):
    # OpenVINO reports nothing under CI, and sends from a process of its own.
    for name in ("CI", "TF_BUILD", "JENKINS_URL", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    command = ["tag", EXAMPLES / "cat.jpg", "--actions", "keeping offline"]
    done = subprocess.run([sys.executable, "-c", WATCHED, *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "1 newly encoded" in done.stderr
