"""People's actions from Gerund's two models in plain torch, a JSON line for each vector.

    python benchmarks/people_peer.py DTYPE PATH ACTIONS.txt

It does what `gerund tag --people` does, at the same sizes and rates: a photo and each person in it
are encoded; a video is searched twice a second, and encoded with its people once a second. It
does not follow people from frame to frame.
"""

import json
import sys
from pathlib import Path

import av
import numpy as np
import torch
from peers import BATCH, MODEL, label_vectors
from PIL import Image
from transformers import AutoModel

from gerund.people.detr.detector import PERSON, DetrDetector, prepare
from gerund.people.loading import load_detector
from gerund.system.threads import batches

sys.path.insert(0, str(Path(__file__).parent.parent / "training"))
from plain_detr import PlainDetr


def pictures(path):
    """Each picture to search, and whether it is also to be encoded."""
    if path.suffix == ".jpg":
        yield Image.open(path).convert("RGB"), True
        return
    with av.open(path) as container:
        container.streams.video[0].thread_type, step = "AUTO", 0
        for frame in container.decode(video=0):
            if frame.time >= step / 2:
                yield frame.to_image(), step % 2 == 0
                step += 1


def crops(paths, detector):
    for path in paths:
        for image, wanted in pictures(path):
            logits, boxes = detector(prepare(image)[None])
            sure = logits.softmax(-1)[0, :, PERSON] > DetrDetector.sure
            if wanted:
                yield path, image
                for x, y, width, height in boxes[0, sure].numpy() * (image.size * 2):
                    half = 0.6 * max(width, height)
                    window = np.rint([x - half, y - half, x + half, y + half])
                    yield path, image.crop(window.tolist())


def main():
    dtype, source, actions = getattr(torch, sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3])
    torch.set_grad_enabled(False)
    labels = actions.read_text().splitlines()
    model = AutoModel.from_pretrained(MODEL, dtype=dtype)
    texts = label_vectors(model, labels)
    detector = PlainDetr(load_detector().weights.path, dtype)
    paths = sorted(source.iterdir()) if source.is_dir() else [source]
    for batch in batches(crops(paths, detector), BATCH):
        pixels = np.stack([x.resize((224, 224), Image.Resampling.BILINEAR) for _, x in batch])
        scaled = torch.from_numpy(pixels).permute(0, 3, 1, 2).to(dtype) / 127.5 - 1
        vectors = model.get_image_features(pixel_values=scaled).pooler_output.float().numpy()
        for (path, _), best in zip(batch, (vectors @ texts.T).argmax(axis=1), strict=True):
            print(json.dumps({"path": str(path), "action": labels[best]}))


if __name__ == "__main__":
    main()
