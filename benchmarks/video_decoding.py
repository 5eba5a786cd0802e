"""What reading a video costs before the encoder, by kind of file. Needs the ffmpeg command.

python benchmarks/video_decoding.py --data DIR --work SCRATCH [--before SRC]
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

HD, UHD = "-vf fps=30,scale=1920:1080,noise=alls=4:allf=t", "-vf fps=30,scale=3840:2160"
HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none"
KINDS = {
    "1080p H.264, no B-frames, 14 Mbps.mp4": f"{HD} -preset superfast -bf 0 -b:v 14M",
    "1080p H.264, 5 Mbps.mp4": f"{HD} -preset superfast -b:v 5M",
    "1080p Motion JPEG.avi": f"{HD} -c:v mjpeg -q 4",
    "4K HEVC, 10-bit HLG, 25 Mbps.mov": (
        f"{UHD} {HEVC} -pix_fmt yuv420p10le -color_trc arib-std-b67 -b:v 25M"
    ),
    "4K HEVC, two references.mp4": f"{UHD} {HEVC}:ref=2:sao=1 -b:v 25M",
    "4K HEVC, no B-frames.mp4": f"{UHD} {HEVC}:bframes=0:sao=1 -b:v 25M",
}


READ = """
import inspect, sys, time
from pathlib import Path
from gerund.media.sampling import sample_frames
from gerund.media.video import open_video

rough = {"rough": True} if "rough" in inspect.signature(open_video).parameters else {}
times = []
for _ in range(2):
    began = time.process_time()
    with open_video(Path(sys.argv[1]), **rough) as video:
        list(sample_frames(video, 224))
    times.append(time.process_time() - began)
print(1000 * min(times) / video.end)
"""


def cost(path, source=None):
    """Milliseconds of CPU time for each second of video, at the best of two readings."""
    environment = os.environ | ({"PYTHONPATH": source} if source else {})
    return float(subprocess.check_output([sys.executable, "-c", READ, path], env=environment))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="keeps the videos between runs")
    parser.add_argument("--before", help="an earlier version's src folder, to compare with")
    arguments = parser.parse_args()
    clip = arguments.data / "video" / "clips" / "abseiling_k400.mp4"
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name, settings in KINDS.items():
        if not (path := arguments.work / name).exists():
            ffmpeg = ["ffmpeg", "-v", "error", "-t", "3", "-i", clip, "-an"]
            subprocess.check_call([*ffmpeg, *settings.split(), path])
        earlier = f", before {cost(path, arguments.before):5.0f} ms" if arguments.before else ""
        print(f"{name:42} {cost(path):5.0f} ms{earlier}", flush=True)


if __name__ == "__main__":
    main()
