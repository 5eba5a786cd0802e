"""`gerund tag` on video, against batched transformers at two frames a second.

python benchmarks/video_speed.py --data DIR [--bf16]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import torch
from gerund.answering.segments import describe_video
from transformers import AutoModel, AutoProcessor

from gerund.encoders.loading import load_encoder
from gerund.evaluation.timelines import Agreement
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.arrays import unit
from gerund.model.observations import Frames
from gerund.model.result import Segment
from gerund.model.spans import Span
from gerund.readers.labels import read_labels
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer

MODEL = "google/siglip2-base-patch16-224"
SPORTS = (
    "abseiling, playing basketball, playing tennis, playing volleyball, hiking, skiing, running"
)


def two_a_second(path):
    with av.open(str(path)) as container:
        container.streams.video[0].thread_type = "AUTO"
        images = []
        for frame in container.decode(video=0):
            if frame.time >= len(images) / 2:
                images.append(frame.to_image())
        return images


def run_peer(model, processor, paths, actions):
    """Each video's frame vectors, and the vectors of the plain prompts."""
    prompts = [f"this is a photo of {action.words}." for action in actions]
    tokens = processor(text=prompts, padding="max_length", max_length=64, return_tensors="pt")
    texts = model.get_text_features(**tokens).pooler_output
    vectors = {}
    for path in paths:
        pixels = processor(images=two_a_second(path), return_tensors="pt").pixel_values
        batches = [model.get_image_features(part).pooler_output for part in pixels.split(16)]
        vectors[path] = unit(torch.cat(batches).float().numpy())
    return vectors, unit(texts.float().numpy())


def run_gerund(paths, actions):
    """The whole command, on an empty library."""
    listed = ", ".join(action.name for action in actions)
    command = [sys.executable, "-m", "gerund", "tag", *paths, "--actions", listed]
    with tempfile.TemporaryDirectory() as home:
        began = time.perf_counter()
        output = subprocess.check_output(
            [*command, "--format", "jsonl"], env=os.environ | {"GERUND_HOME": home}
        )
        seconds = time.perf_counter() - began
    records = map(json.loads, output.splitlines())
    return seconds, {Path(r["path"]): [Segment(**s) for s in r["segments"]] for r in records}


def accuracy(timelines, labels, actions):
    agreement = Agreement(actions)
    names = [action.name for action in actions]
    for path, segments in timelines.items():
        spans = [Span(x.start, x.end, names.index(x.action)) for x in labels if x.path == path]
        agreement.add_segments(segments, spans)
    return agreement.right_seconds / agreement.labelled_seconds


def as_frames(times, vectors, end):
    edges = np.r_[0, (times[:-1] + times[1:]) / 2, end]
    return Frames(edges[:-1], edges[1:], vectors, end)


def compare(name, labels, actions, model, processor, bf16):
    paths = sorted({label.path for label in labels})
    ours, timelines = run_gerund(paths, actions)
    began = time.perf_counter()
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        vectors, texts = run_peer(model, processor, paths, actions)
    theirs = time.perf_counter() - began

    scorer = ZeroShotRecognizer(actions).scorer(actions, load_encoder())
    plain, alike, halves = {}, {}, ({}, {})
    for path, rows in vectors.items():
        times, end = np.arange(len(rows)) / 2, timelines[path][-1].end
        frames = as_frames(times, rows, end)
        best = zip(frames.starts, frames.stops, (rows @ texts.T).argmax(axis=1), strict=True)
        plain[path] = [Segment(start, stop, actions[b].name, 1) for start, stop, b in best]
        alike[path] = describe_video(frames, scorer, actions).segments
        for first, half in enumerate(halves):  # how much the choice of frames alone matters
            frames = as_frames(times[first::2], rows[first::2], end)
            half[path] = describe_video(frames, scorer, actions).segments
    print(
        f"{name}: Gerund {ours:.1f} s with start-up, {accuracy(timelines, labels, actions):.1%}; "
        f"transformers {theirs:.1f} s once loaded, {accuracy(plain, labels, actions):.1%} with the "
        f"plain prompt and {accuracy(alike, labels, actions):.1%} with Gerund's recognizer "
        f"({' and '.join(f'{accuracy(half, labels, actions):.1%}' for half in halves)} "
        "from its even and its odd frames); "
        f"ratio {ours / theirs:.2f}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--bf16", action="store_true", help="run transformers under autocast")
    arguments = parser.parse_args()
    folder = arguments.data / "video"
    peer = AutoModel.from_pretrained(MODEL).eval(), AutoProcessor.from_pretrained(MODEL)

    labels = read_labels(folder / "gmdcsa24" / "segments.csv")
    actions = tuple(Action(name) for name in sorted({label.action for label in labels}))
    compare("Fixed camera", labels, actions, *peer, arguments.bf16)
    labels = [
        Annotation(folder / "clips" / "abseiling_k400.mp4", "abseiling", 0, 10),
        Annotation(folder / "clips" / "v_Basketball_g01_c01.avi", "playing basketball", 0, 4.7),
    ]
    compare("Moving camera", labels, tuple(map(Action, SPORTS.split(", "))), *peer, arguments.bf16)


if __name__ == "__main__":
    main()
