"""Results built by hand, with files to go with them, and the outside tools that read exports."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from conftest import need
from PIL import Image
from web.serving import write_video

from gerund.model.result import Result, Scored, Segment, Sighting

AWKWARD = ['=cmd|" /C calc"!A0', "../../up", "<b>bold</b> & 'so' --> on", "läuft 走る", "CON"]
LEFT, RIGHT = (0.1, 0.2, 0.4, 0.9), (0.6, 0.1, 0.9, 0.5)


def photo(path: Path, action: str | None, **more) -> Result:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.fsencode(path))
    return Result(path=str(path), action=action, actions=(Scored(action or "other", 0.75),), **more)


def video(path: Path, *parts: tuple[float, float, str | None]) -> Result:
    return photo(path, parts[0][2], segments=tuple(Segment(*part, 0.5) for part in parts))


def run(tool: str, *arguments) -> str:
    need(shutil.which(tool), f"{tool} is not installed")
    done = subprocess.run([tool, *map(str, arguments)], capture_output=True, check=True)
    return done.stdout.decode()


def xmp_tags(path: Path) -> dict:
    return json.loads(run("exiftool", "-json", "-struct", path))[0]


def said(action: str | None, score: float = 0.75, **more) -> Result:
    return Result(action=action, actions=(Scored(action or "other", score),), **more)


def timed(*parts: tuple[float, float, str | None]) -> Result:
    return said(parts[0][2], segments=tuple(Segment(*part, 0.75) for part in parts))


def grouped(posture: Result, activity: Result, **more) -> Result:
    return replace(posture, groups={"posture": posture, "activity": activity}, **more)


def picture(path: Path, result: Result | None = None, **saving) -> Result:
    """A real photo, 200 by 100 as it is stored."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (200, 100), "white").save(path, **saving)
    return replace(result or said("cooking"), path=str(path))


def shot(path: Path) -> Result:
    """A JPEG, with a raw file that was taken in the same second."""
    (exif := Image.Exif())[0x0132] = "2016:05:04 03:02:01"
    picture(path.with_suffix(".nef"), format="TIFF", exif=exif)
    return picture(path, exif=exif)


def two_people(path: Path, **saving) -> Result:
    people = (
        grouped(said("sitting"), said("reading"), person=1, box=LEFT),
        grouped(said(None), said(None), person=2, box=RIGHT),
    )
    return picture(path, grouped(said("standing"), said(None), people=people), **saving)


def study(path: Path) -> Result:
    """Four seconds at five frames each, 320 by 240. Person 1 moves, and Ada comes at 2 s."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(path, [Image.new("RGB", (8, 8), "white")], seconds=4)
    first = grouped(
        timed((0, 1.001, "standing"), (1.001, 4, "sitting")),
        timed((0, 2, None), (2, 4, "reading")),
        person=1,
        track=tuple(Sighting(t, (t / 10, 0.2, 0.3 + t / 10, 0.9)) for t in range(5)),
    )
    second = grouped(
        timed((2, 4, "standing")),
        timed((2, 4, None)),
        person="Ada",
        track=(Sighting(2, RIGHT), Sighting(4, RIGHT)),
    )
    scene = timed((0, 4, "standing")), timed((0, 4, None))
    return grouped(*scene, path=str(path), people=(first, second))
