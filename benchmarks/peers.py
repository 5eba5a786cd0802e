"""The ways that people tag photos today. Each prints a JSON line a photo, as `gerund tag` does.

    python benchmarks/peers.py PEER FOLDER ACTIONS.txt [GRAPHS]

They use the plain prompt, and decode in threads where that helps. All but "large" run Gerund's
default model. GRAPHS is the folder that benchmarks/onnx_graphs.py wrote.
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

MODEL = "google/siglip2-base-patch16-224"
LARGE = "google/siglip2-large-patch16-256"
PROMPT = "this is a photo of {}."
BATCH = 16


def load(path, side):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BILINEAR))


def scaled(pixels):
    return (np.stack(pixels).astype(np.float32) / 127.5 - 1).transpose(0, 3, 1, 2).copy()


def pixel_batches(paths, side):
    with ThreadPoolExecutor(2) as pool:
        for start in range(0, len(paths), BATCH):
            yield scaled(list(pool.map(lambda x: load(x, side), paths[start : start + BATCH])))


def label_vectors(model, labels):
    from transformers import AutoTokenizer

    phrases = [PROMPT.format(label) for label in labels]
    tokens = AutoTokenizer.from_pretrained(model.name_or_path)(
        phrases, padding="max_length", max_length=64, return_tensors="pt"
    )
    vectors = model.get_text_features(input_ids=tokens["input_ids"]).pooler_output.float().numpy()
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def zero_shot_pipeline(paths, labels):
    from transformers import pipeline

    classify = pipeline("zero-shot-image-classification", MODEL)
    for path in paths:
        yield classify(path, candidate_labels=labels, hypothesis_template=PROMPT)[0]["label"]


def batched(paths, labels, dtype, name=MODEL):
    import torch
    from transformers import AutoModel

    torch.set_grad_enabled(False)
    model = AutoModel.from_pretrained(name, dtype=getattr(torch, dtype))
    texts = label_vectors(model, labels)
    for pixels in pixel_batches(paths, model.config.vision_config.image_size):
        photos = model.get_image_features(pixel_values=torch.from_numpy(pixels).to(model.dtype))
        yield from (
            labels[best] for best in (photos.pooler_output.float().numpy() @ texts.T).argmax(1)
        )


def onnx_runtime(paths, labels, graph):
    """A photo at a time on each core, which is quicker than batches spread over the cores."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options)
    texts = np.load(graph.with_name("labels.npy"))

    def answer(path):
        (photos,) = session.run(None, {"pixels": scaled([load(path, 224)])})
        return labels[(photos @ texts.T).argmax()]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(answer, paths)


def main():
    os.environ["HF_HUB_OFFLINE"] = "1"
    peer, folder, actions = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    paths = sorted(str(path) for path in folder.rglob("*.*"))
    labels = actions.read_text().splitlines()
    answers = {
        "pipeline": lambda: zero_shot_pipeline(paths, labels),
        "fp32": lambda: batched(paths, labels, "float32"),
        "bf16": lambda: batched(paths, labels, "bfloat16"),
        "large": lambda: batched(paths, labels, "bfloat16", LARGE),
        "onnx-fp32": lambda: onnx_runtime(paths, labels, Path(sys.argv[4], "fp32.onnx")),
        "onnx-int8": lambda: onnx_runtime(paths, labels, Path(sys.argv[4], "int8.onnx")),
    }[peer]()
    for path, answer in zip(paths, answers, strict=True):
        print(json.dumps({"path": path, "actions": [{"name": answer}]}), flush=True)


if __name__ == "__main__":
    main()
