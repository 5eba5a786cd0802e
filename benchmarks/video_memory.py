"""Peak memory of `gerund tag` on a long 1080p video. Needs the ffmpeg command.

python benchmarks/video_memory.py --data DIR [--minutes 60]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil


def make_video(clip, folder, minutes):
    """Half a minute at 30 frames a second (the clip, then its last frame), over and over."""
    ffmpeg, loop, video = ["ffmpeg", "-v", "error"], folder / "loop.mp4", folder / "long.mp4"
    filters = "scale=1920:1080,setsar=1,fps=30,tpad=stop_mode=clone:stop_duration=30"
    encode = ["-vf", filters, "-t", "30", "-preset", "superfast"]
    subprocess.check_call([*ffmpeg, "-i", clip, *encode, loop])
    repeat = ["-stream_loop", str(2 * minutes - 1)]
    subprocess.check_call([*ffmpeg, *repeat, "-i", loop, "-c", "copy", video])
    return video


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--minutes", type=int, default=60)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clip = arguments.data / "video" / "gmdcsa24" / "s2-fall-14.mp4"
        video, output = make_video(clip, Path(scratch), arguments.minutes), Path(scratch) / "out"
        command = ["tag", video, "--actions", "standing, falling, sleeping", "--format", "jsonl"]
        with output.open("w") as file:
            run = psutil.Popen(
                [sys.executable, "-m", "gerund", *command],
                stdout=file,
                env=os.environ | {"GERUND_HOME": scratch},
            )
            sizes = []
            while run.poll() is None:
                sizes.append(run.memory_info().rss / 1e6)
                cpu = sum(run.cpu_times()[:2])
                time.sleep(0.05)
        segments = json.loads(output.read_text())["segments"]
    tenth = len(sizes) // 10
    print(
        f"{segments[-1]['end']:.0f} s, {len(segments)} segments, {cpu:.0f} s of CPU; peak "
        f"{max(sizes):.0f} MB; {sizes[tenth]:.0f} MB at 10%, {sizes[9 * tenth]:.0f} MB at 90%"
    )


if __name__ == "__main__":
    main()
