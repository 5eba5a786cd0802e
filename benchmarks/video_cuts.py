"""How closely `tag` places the cuts in videos joined from photos, turned and unevenly timed.

python benchmarks/video_cuts.py --data DIR
"""

import argparse
import tempfile
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

import gerund

VIDEOS, SHOTS = 8, 8


def join(path, photos, quarters, random):
    """Each photo for 0.7 to 4 s at 2 to 30 frames a second. Gives the times of the cuts."""
    starts, time = [], 0.0
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = (
            (360, 480) if quarters % 2 else (480, 360)
        )
        stream.codec_context.time_base = unit = Fraction(1, 1000)
        stream.set_display_rotation(90 * quarters)
        for photo in photos:
            image = Image.open(photo).convert("RGB").resize((480, 360))
            stored = image.rotate(-90 * quarters, expand=True)
            starts.append(time)
            rate = random.choice([2, 5, 12, 30])
            for _ in range(int(np.ceil(rate * random.uniform(0.7, 4)))):
                frame = av.VideoFrame.from_image(stored)
                frame.pts, frame.time_base = round(time / unit), unit
                container.mux(stream.encode(frame))
                time += random.uniform(0.7, 1.3) / rate
        container.mux(stream.encode())
    return starts[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    folders = sorted((parser.parse_args().data / "photos" / "stanford40" / "test").iterdir())
    random, errors, extra = np.random.default_rng(0), [], 0
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(VIDEOS):
            chosen = random.choice(folders, SHOTS, replace=False)
            photos = [random.choice(sorted(folder.iterdir())) for folder in chosen]
            path = Path(scratch) / f"{number}.mp4"
            cuts = join(path, photos, number % 4, random)
            (result,) = gerund.tag(path, actions=[folder.name for folder in chosen])
            found = np.array([segment.start for segment in result.segments[1:]])
            gaps = np.abs(found[:, None] - cuts)
            errors += list(gaps.min(axis=0))
            extra += np.sum(gaps.min(axis=1) > 0.6)
    print(
        f"{np.sum(np.array(errors) <= 0.6)} of {len(errors)} cuts within 0.6 s; "
        f"mean error {np.mean(errors):.2f} s, largest {max(errors):.2f} s; {extra} extra boundaries"
    )


if __name__ == "__main__":
    main()
