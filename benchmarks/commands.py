"""Time every command and API call, with its peak memory, on one input and on ten times as much.

    python benchmarks/commands.py --data DIR [--only TEXT...]

Photos are mirrored copies of Flickr8k's, which nothing was tuned to; videos are a clip, looped.
A command's time is the whole process. An API call's time leaves out Python's start, but not the
imports that the call sets off. Each is run once before, so that its phrases are known.
Captions are parsed, and exports written, afresh each time.
"""

import argparse
import csv
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import GERUND, hardware, run
from PIL import Image, ImageOps

from gerund.recognizers.zero_shot.vocabulary import glossary
from gerund.system.folders import cache_folder

PHOTOS, SECONDS, CAPTIONS = 100, 12, 1500
ACTIONS = "sitting, jumping, climbing, riding a bike, dancing"
LIST = f'--actions "{ACTIONS}"'
TIMED = """
import sys, time, gerund
from pathlib import Path
A = sys.argv[2]
start = time.perf_counter()
eval(sys.argv[1])
print(time.perf_counter() - start)
"""
NEW = "new"
UPKEEP = "__import__('gerund.api.upkeep').api.upkeep"


def export(source, kind, out, people=False):
    return (
        f"`export --to {kind}`",
        f"export {source} {LIST} --to {kind} --out {out} --overwrite{' --people' * people}",
        f"gerund.export('{source}', '{kind}', '{out}', A, overwrite=True, people={people})",
        "",
    )


def tag(name, source, option="", new=""):
    keyword = f", {option}=True" * bool(option)
    command = f"tag {source} {LIST} {'--' * bool(option)}{option}"
    return name, command, f"gerund.tag('{source}', A{keyword})", new


# A row's name, its command, its API call, and whether it starts from an empty library.
CASES = [
    tag("`tag`, 100 new photos", "photos", new=NEW),
    tag("`tag`, known photos", "photos"),
    ("`tag`, known, no list", "tag photos", "gerund.tag('photos')", ""),
    tag("`tag --people`, 10 new", "few", "people", NEW),
    tag("`tag --people`, known", "few", "people"),
    tag("`tag --best`, 10 new", "few", "best", NEW),
    tag("`tag`, 12 s of new video", "video.mp4", new=NEW),
    tag("`tag`, known video", "video.mp4"),
    ("`search`", "search dancing photos", "gerund.search('dancing', 'photos')", ""),
    (
        "`verb`, 100 phrases",
        "verb --actions-file phrases.txt",
        "gerund.verb(Path('phrases.txt').read_text().splitlines())",
        "",
    ),
    (
        "`explain`, 5 actions",
        "explain photos/0.jpg --actions-file list.txt",
        "gerund.explain('photos/0.jpg', Path('list.txt'))",
        "",
    ),
    ("`learn`", "learn labels.csv --out r.gerund", "gerund.learn('labels.csv', 'r.gerund')", ""),
    (
        "`learn`, video",
        "learn segments.csv --out v.gerund",
        "gerund.learn('segments.csv', 'v.gerund')",
        "",
    ),
    ("`eval`", "eval labels.csv", "gerund.evaluate('labels.csv')", ""),
    (
        "`eval --report`, video",
        "eval segments.csv --report r.html",
        "gerund.evaluate('segments.csv', report='r.html')",
        "",
    ),
    (
        "`discover`, 1,500 captions",
        "discover captions.csv --images captioned --out t.json",
        "gerund.discover('captions.csv', images='captioned', out='t.json')",
        "",
    ),
    (
        "`learn --captions`",
        f"learn --captions captions.csv --images captioned {LIST} --out c.gerund",
        "gerund.learn(captions='captions.csv', images='captioned', actions=A, out='c.gerund')",
        "",
    ),
    export("photos", "csv", "e.csv"),
    export("photos", "xmp", "out"),
    export("photos", "folders", "out"),
    export("few", "coco", "out", people=True),
    export("video.mp4", "elan", "out"),
    export("video.mp4", "drawn", "out"),
    ("`correct`", "correct labels.csv", "gerund.correct('labels.csv')", ""),
    ("`library check`", "library check", f"{UPKEEP}.check()", ""),
    ("`library backup`", "library backup out", f"{UPKEEP}.backup('out')", ""),
]


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def make_inputs(folder, data, scale):
    """Write the inputs, and return the captioned photos."""
    flickr = data / "captions" / "flickr8k"
    (folder / "photos").mkdir(parents=True)
    names = ACTIONS.split(", ")
    labels = [("path", "action")]
    for number, source in enumerate(sorted((flickr / "images").iterdir())[-PHOTOS * scale :]):
        with Image.open(source) as photo:
            ImageOps.mirror(photo).resize((1024, 768)).save(folder / f"photos/{number}.jpg")
        labels.append((f"photos/{number}.jpg", names[number % len(names)]))
    write_table(folder / "labels.csv", labels)
    (folder / "few").mkdir()
    for number in range(10 * scale):
        shutil.copy(folder / f"photos/{number}.jpg", folder / "few")
    spans = [("video.mp4", names[n % 2], 3 * n, 3 * n + 3) for n in range(SECONDS * scale // 3)]
    write_table(folder / "segments.csv", [("path", "action", "start", "end"), *spans])
    lines = (flickr / "train.token.txt").read_text().splitlines()[: CAPTIONS * scale]
    captions = [(x.partition("#")[0], x.partition("\t")[2]) for x in lines]
    write_table(folder / "captions.csv", [("path", "caption"), *captions])
    known = [action.name for action in glossary()]
    (folder / "list.txt").write_text("\n".join(known[: 5 * scale]))
    phrases = [f"{name} {place}" for place in ("indoors", "outdoors") for name in known]
    (folder / "phrases.txt").write_text("\n".join(phrases[: 100 * scale]))
    clip = data / "video" / "gmdcsa24" / "s2-fall-12.mp4"
    loop = ["-stream_loop", "-1", "-i", clip, "-t", str(SECONDS * scale), "-c", "copy"]
    subprocess.run(["ffmpeg", "-v", "error", *loop, folder / "video.mp4"], check=True)
    (folder / "captioned").symlink_to(flickr / "images")
    return [flickr / "images" / name for name in dict(captions)]


def measure(folder, command, call, new):
    """The command's run, and the API call's seconds."""
    os.chdir(folder)
    command = [*GERUND, *shlex.split(command)]
    kept = os.environ | {"GERUND_HOME": str(folder / "library")}

    def settings():
        for parsed in cache_folder().glob("captions-*"):
            parsed.unlink()
        shutil.rmtree("out", ignore_errors=True)
        return kept | {"GERUND_HOME": tempfile.mkdtemp(dir=folder)} if new else kept

    shutil.rmtree("out", ignore_errors=True)
    run(command, kept)
    done = run(command, settings())
    return done, float(run([sys.executable, "-c", TIMED, call, ACTIONS], settings()).lines[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", default=[""], help="just the rows that hold these")
    options = parser.parse_args()
    data, work = options.data.resolve(), Path(tempfile.mkdtemp())
    os.environ["GERUND_CACHE"] = str(work / "cache")
    folders = [work / "usual", work / "tenfold"]
    for folder, scale in zip(folders, (1, 10), strict=True):
        photos = make_inputs(folder, data, scale)
        ready = ["--vectors", data / "embeddings" / "flickr8k-train.npz"]
        home = os.environ | {"GERUND_HOME": str(folder / "library")}
        run([*GERUND, "index", *photos, *ready], home)
    print(f"{hardware()}\n")
    print("| Job | Command, s | API, s | MB | ×10: command, s | API, s | MB |\n" + "|---" * 7 + "|")
    for name, *case in CASES:
        if any(text in name for text in options.only):
            timed = (measure(folder, *case) for folder in folders)
            cells = [f"{x.seconds:.2f} | {call:.2f} | {x.megabytes:,.0f}" for x, call in timed]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
    os.chdir(data)
    shutil.rmtree(work)


if __name__ == "__main__":
    main()
