"""Phone photos: the cost of decoding them, the whole command's rate, and what a thumbnail loses.

    python benchmarks/phone_photos.py build PHOTOS WORK       PHOTOS has a folder for each action
    python benchmarks/phone_photos.py decode WORK [FILE...]   CPU time for each kind of file
    python benchmarks/phone_photos.py rate WORK [OLD_SOURCE]  photos a second, after the first few
    python benchmarks/phone_photos.py peer WORK               the same for transformers
    python benchmarks/phone_photos.py accuracy PHOTOS [STEP]

No set of actions has phone-sized photos, so these are enlarged to 12 megapixels, and given enough
grain to weigh what a phone's do: 3 MB as JPEG, and 1.5 MB as HEIC in tiles of 512 pixels.
"""

import io
import os
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from measuring import GERUND, run
from PIL import Image

from gerund.encoders.loading import load_encoder
from gerund.media.photos import open_frames, open_photo

FULL, DISTINCT, WARM = (4032, 3024), 4, 6
JPEG = {"format": "JPEG", "quality": 92}
HEIC = {"format": "HEIF", "quality": 50, "tile_size": 512, "enc_params": {"preset": "ultrafast"}}
KINDS = {
    "large.jpg": JPEG,
    "thumbnail.heic": HEIC | {"thumbnails": [416]},
    "plain.heic": HEIC,
}
COUNTS = {"small.jpg": 130, "large.jpg": 110, "thumbnail.heic": 90, "plain.heic": 46}


def saved(image, **options):
    image.save(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def enlarged(path, size):
    return open_photo(path).resize(size, Image.Resampling.BICUBIC)


def grainy(image):
    noise = np.random.default_rng(0).integers(-6, 7, (*image.size[::-1], 1), np.int16)
    return Image.fromarray(np.clip(np.asarray(image) + noise, 0, 255).astype(np.uint8))


def build(photos, work):
    paths = sorted(Path(photos).glob("*/*"))
    files = {"small.jpg": [x.read_bytes() for x in paths[:: len(paths) // COUNTS["small.jpg"]]]}
    for path in paths[:: len(paths) // DISTINCT][:DISTINCT]:
        image = grainy(enlarged(path, FULL))
        for kind, options in KINDS.items():
            files.setdefault(kind, []).append(saved(image, **options))
    for kind, contents in files.items():
        (folder := Path(work, kind)).mkdir(parents=True)
        for number in range(COUNTS[kind]):  # A trailer makes each copy new to the library.
            trailer = b"\0\0\0\x0cfree" + (number + 1).to_bytes(4)
            (folder / f"{number:03}-{kind}").write_bytes(contents[number % len(contents)] + trailer)
    Path(work, "actions.txt").write_text("\n".join(sorted({x.parent.name for x in paths})))


def decode(work, *others):
    groups = [sorted(Path(work, kind).iterdir())[:DISTINCT] for kind in COUNTS]
    for paths in groups + [[Path(path)] for path in others]:
        times = []
        for path in paths * 3:
            start = time.process_time()
            open_frames(path, 224)
            times.append(time.process_time() - start)
        cost = np.reshape(times, (3, -1)).min(0).mean()
        print(f"{paths[0].name}: {paths[0].stat().st_size / 1e6:.1f} MB, {1000 * cost:.1f} ms")


def steady(done):
    return (len(done.arrivals) - WARM) / (done.arrivals[-1] - done.arrivals[WARM - 1])


def rate(work, old=None):
    actions = ["--actions-file", Path(work, "actions.txt"), "--format", "jsonl"]
    for kind, count in COUNTS.items():
        for name, source in {"now": None, **({"old": old} if old else {})}.items():
            slow = source and kind.endswith(".heic")
            paths = sorted(Path(work, kind).iterdir())[: 24 if slow else count]
            with tempfile.TemporaryDirectory() as home:
                env = (
                    os.environ | {"GERUND_HOME": home} | ({"PYTHONPATH": source} if source else {})
                )
                done = run([*GERUND, "tag", *paths, *actions], env)
            print(f"{kind}, {name}: {steady(done):.1f} a second", flush=True)


def peer(work):
    script = "import pillow_heif, peers; pillow_heif.register_heif_opener(); peers.main()"
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    for kind in ("large.jpg", "thumbnail.heic"):
        with tempfile.TemporaryDirectory() as folder:
            for path in sorted(Path(work, kind).iterdir())[:48]:
                Path(folder, path.name).symlink_to(path.resolve())
            command = [sys.executable, "-c", script, "bf16", folder, Path(work, "actions.txt")]
            arrivals = run(command, env).arrivals
        print(f"{kind}: {32 / (arrivals[47] - arrivals[15]):.1f} a second")  # In batches of 16.


def accuracy(photos, step="1"):
    """The HEIC photos are smaller, to save quickly. Their thumbnails have the usual sizes."""
    encoder, paths = load_encoder(), sorted(Path(photos).glob("*/*"))[:: int(step)]
    names = sorted({path.parent.name for path in paths})
    texts = encoder.encode_phrases([f"a photo of a person {x.replace('_', ' ')}." for x in names])
    vectors, widths = defaultdict(list), defaultdict(Counter)
    for path in paths:
        files = {"small": path.read_bytes(), "large": saved(enlarged(path, FULL), **JPEG)}
        for side in (416, 320):
            options = HEIC | {"tile_size": 0, "thumbnails": [side]}
            files[f"thumbnail of {side}"] = saved(enlarged(path, (1024, 768)), **options)
        for kind, content in files.items():
            image = open_frames(io.BytesIO(content), encoder.size)[0]
            widths[kind][image.width] += 1
            vectors[kind].append(encoder.encode_pixels(encoder.prepare(image)[None])[0])
    truth = [names.index(path.parent.name) for path in paths]
    for kind, found in vectors.items():
        top = np.mean((found @ texts.T).argmax(1) == truth)
        cosine = np.mean(np.sum(np.multiply(found, vectors["small"]), axis=1))
        print(f"{kind}: top-1 {100 * top:.1f}, cosine {cosine:.3f}", widths[kind].most_common(2))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (build, decode, rate, peer, accuracy)}
    jobs[sys.argv[1]](*sys.argv[2:])
