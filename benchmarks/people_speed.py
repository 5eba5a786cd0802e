"""`gerund tag --people` beside plain `tag`, and beside the same two models in torch.

    python benchmarks/people_speed.py DATA {photos,video,memory}

Every row is a whole command with an empty library. Gerund has chosen its precisions and met the
action list before. `memory` loops the street video to two lengths.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import GERUND, hardware, run

from gerund.encoders.openvino.runtime import float_precision

PEER = [sys.executable, Path(__file__).with_name("people_peer.py")]
ACTIONS = ("sitting", "standing", "walking", "running", "eating", "riding a horse")
EXAMPLE = Path(__file__).parent.parent / "examples" / "photos" / "photographer.jpg"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("what", choices=["photos", "video", "memory"])
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    street = options.data / "video/mot15/adl-rundle-6.mp4"
    source = options.data / "people/coco/images" if options.what == "photos" else street

    with tempfile.TemporaryDirectory() as scratch:
        (actions := Path(scratch, "actions.txt")).write_text("\n".join(ACTIONS))

        def tag(path, *extra):
            command = [*GERUND, "tag", path, "--actions-file", actions, "--format", "jsonl", *extra]
            return run(command, os.environ | {"GERUND_HOME": tempfile.mkdtemp(dir=scratch)})

        def looped(times):
            path, loops = Path(scratch, f"{times}.mp4"), str(times - 1)
            command = ["-v", "error", "-stream_loop", loops, "-i", street, "-c", "copy", path]
            subprocess.run(["ffmpeg", *command], check=True)
            return tag(path, "--people")

        tag(EXAMPLE, "--people")
        dtype = "bfloat16" if float_precision() == "bf16" else "float32"
        rows = {"tag --people": lambda: tag(source, "--people"), "tag": lambda: tag(source)}
        if options.what == "memory":
            rows = {f"{17.5 * n:.0f} s of video": lambda n=n: looped(n) for n in (1, 4)}
        elif not options.no_peer:
            rows[f"torch, {dtype}"] = lambda: run([*PEER, dtype, source, actions])
        print(f"{hardware()}\n\n| Way | Seconds | Peak MB |\n|---|---|---|")
        for name, measure in rows.items():
            done = measure()
            print(f"| {name} | {done.seconds:.1f} | {done.megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
