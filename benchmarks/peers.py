"""The ways that people tag photos today. Each prints a JSON line a photo, as `gerund tag` does.

    python benchmarks/peers.py PEER FOLDER ACTIONS.txt

They all use Gerund's default model and the plain prompt, and decode in threads where that helps.
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

MODEL = "google/siglip2-base-patch16-224"
PROMPT = "this is a photo of {}."
BATCH = 16


def pixel_batches(paths):
    def load(path):
        with Image.open(path) as image:
            return np.asarray(image.convert("RGB").resize((224, 224), Image.Resampling.BILINEAR))

    with ThreadPoolExecutor(2) as pool:
        for start in range(0, len(paths), BATCH):
            pixels = np.stack(list(pool.map(load, paths[start : start + BATCH])))
            yield (pixels.astype(np.float32) / 127.5 - 1).transpose(0, 3, 1, 2).copy()


def label_vectors(model, labels):
    from transformers import AutoTokenizer

    phrases = [PROMPT.format(label) for label in labels]
    tokens = AutoTokenizer.from_pretrained(MODEL)(
        phrases, padding="max_length", max_length=64, return_tensors="pt"
    )
    vectors = model.get_text_features(input_ids=tokens["input_ids"]).pooler_output.float().numpy()
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def zero_shot_pipeline(paths, labels):
    from transformers import pipeline

    classify = pipeline("zero-shot-image-classification", MODEL)
    for path in paths:
        yield classify(path, candidate_labels=labels, hypothesis_template=PROMPT)[0]["label"]


def batched(paths, labels, dtype):
    import torch
    from transformers import AutoModel

    torch.set_grad_enabled(False)
    model = AutoModel.from_pretrained(MODEL, dtype=getattr(torch, dtype))
    texts = label_vectors(model, labels)
    for pixels in pixel_batches(paths):
        photos = model.get_image_features(pixel_values=torch.from_numpy(pixels).to(model.dtype))
        yield from (
            labels[best] for best in (photos.pooler_output.float().numpy() @ texts.T).argmax(1)
        )


def export_onnx(labels, folder):
    """Done before the clock starts, as rclip and Immich download such a file ready-made."""
    import torch
    from transformers import AutoModel

    class Vision(torch.nn.Module):
        def __init__(self, model):
            super().__init__()
            self.model = model

        def forward(self, pixels):
            return self.model(pixel_values=pixels).pooler_output

    torch.set_grad_enabled(False)
    model = AutoModel.from_pretrained(MODEL, attn_implementation="eager")
    np.save(folder / "labels.npy", label_vectors(model, labels))
    torch.onnx.export(
        Vision(model.vision_model),
        (torch.zeros(2, 3, 224, 224),),
        folder / "vision.onnx",
        input_names=["pixels"],
        dynamic_axes={"pixels": {0: "batch"}},
        dynamo=False,
    )


def onnx_runtime(paths, labels, folder):
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(folder / "vision.onnx")
    texts = np.load(folder / "labels.npy")
    for pixels in pixel_batches(paths):
        (photos,) = session.run(None, {"pixels": pixels})
        yield from (labels[best] for best in (photos @ texts.T).argmax(1))


def main():
    os.environ["HF_HUB_OFFLINE"] = "1"
    peer, folder, actions = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    paths = sorted(str(path) for path in folder.rglob("*.*"))
    labels = actions.read_text().splitlines()
    if peer == "export-onnx":
        export_onnx(labels, actions.parent)
        return
    answers = {
        "pipeline": lambda: zero_shot_pipeline(paths, labels),
        "fp32": lambda: batched(paths, labels, "float32"),
        "bf16": lambda: batched(paths, labels, "bfloat16"),
        "onnx": lambda: onnx_runtime(paths, labels, actions.parent),
    }[peer]()
    for path, answer in zip(paths, answers, strict=True):
        print(json.dumps({"path": path, "actions": [{"name": answer}]}), flush=True)


if __name__ == "__main__":
    main()
