"""`gerund tag` on video, against an earlier version and transformers at two frames a second.

    python benchmarks/video_speed.py --data DIR [--before SRC] [--peer FRAMES] [SET...]

Gerund's time is the whole command on an empty library, with the names in its cache. transformers
is timed once it is loaded, on the first FRAMES frames, and scaled to the count of all.
The hour of still video needs the ffmpeg command.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av

MODEL = "google/siglip2-base-patch16-224"
ACTIONS = "standing, walking, sitting, bending over, falling, lying down"
SETS = ("gmdcsa24", "urfd", "hmdb10/test", "still")


def run_gerund(paths, source=None):
    command = [sys.executable, "-m", "gerund", "tag", *paths, "--actions", ACTIONS]
    with tempfile.TemporaryDirectory() as home:
        environment = (
            os.environ | {"GERUND_HOME": home} | ({"PYTHONPATH": source} if source else {})
        )
        began, used = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run(command, env=environment, capture_output=True, check=True)
        return f"{time.perf_counter() - began:.1f} s ({sum(os.times()[2:4]) - used:.1f} s of CPU)"


def two_a_second(path):
    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        images = []
        for frame in container.decode(video=0):
            if frame.time >= len(images) / 2:
                images.append(frame.to_image())
        return images


def run_peer(paths, count, bf16):
    import torch
    from transformers import AutoImageProcessor, AutoModel

    model, processor = AutoModel.from_pretrained(MODEL), AutoImageProcessor.from_pretrained(MODEL)
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        model.get_image_features(torch.zeros(1, 3, 224, 224))
        began = time.perf_counter()
        images = [image for path in paths for image in two_a_second(path)]
        decoded = time.perf_counter()
        for batch in processor(images=images[:count], return_tensors="pt").pixel_values.split(16):
            model.get_image_features(batch)
        return decoded - began + (time.perf_counter() - decoded) * max(len(images) / count, 1)


def still_video(clip, folder, minutes):
    """A real room at 640×480 and 15 frames a second, with grain."""
    ffmpeg, loop, video = ["ffmpeg", "-v", "error"], folder / "loop.mp4", folder / "still.mp4"
    filters = "trim=end_frame=1,fps=15,tpad=stop_mode=clone:stop_duration=10,noise=alls=3:allf=t"
    subprocess.check_call(
        [*ffmpeg, "-i", clip, "-vf", filters, "-t", "10", "-an", "-preset", "veryfast", loop]
    )
    repeat = ["-stream_loop", str(6 * minutes - 1)]
    subprocess.check_call([*ffmpeg, *repeat, "-i", loop, "-c", "copy", video])
    return video


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--before", help="an earlier version's src folder")
    parser.add_argument("--peer", type=int, help="how many frames transformers is timed on")
    parser.add_argument("--minutes", type=int, default=60, help="of still video")
    parser.add_argument("sets", nargs="*", default=SETS)
    arguments = parser.parse_args()
    video = arguments.data / "video"
    clip = video / "gmdcsa24" / "s4-fall-02.mp4"
    sources = {"Gerund": None} | ({"before": arguments.before} if arguments.before else {})
    for source in sources.values():  # Fills the caches.
        run_gerund([clip], source)
    for name in arguments.sets:
        with tempfile.TemporaryDirectory() as scratch:
            still = name == "still" and [still_video(clip, Path(scratch), arguments.minutes)]
            paths = still or sorted((video / name).rglob("*.mp4"))
            times = {title: run_gerund(paths, source) for title, source in sources.items()}
        for precision in ("fp32", "bf16") if arguments.peer and not still else ():
            times[precision] = f"{run_peer(paths, arguments.peer, precision == 'bf16'):.1f} s"
        print(f"{name}:", ", ".join(f"{x} {y}" for x, y in times.items()), flush=True)


if __name__ == "__main__":
    main()
