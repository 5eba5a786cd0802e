"""People's boxes for those who label and train, read back with outside libraries."""

from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml
from exports.samples import AWKWARD, LEFT, picture, said, study, two_people
from globox import AnnotationSet
from PIL import Image
from pycocotools.coco import COCO

from gerund.api.exporting import export_results
from gerund.errors import GerundError

kinds = pytest.mark.parametrize("kind", ["coco", "yolo", "cvat"])


def boxes(kind: str, out: Path) -> dict[str, list]:
    if kind == "yolo":
        names = yaml.safe_load((out / "data.yaml").read_text("utf-8"))["names"]
        found = AnnotationSet.from_yolo_v5(out / "labels", image_folder=out / "images")
        found.map_labels({str(number): name for number, name in names.items()})
    elif kind == "coco":
        found = AnnotationSet.from_coco(out / "annotations.json")
    else:
        found = AnnotationSet.from_cvat(out / "annotations.xml")
    for each in found:
        with Image.open(out / "images" / each.image_id) as image:
            assert image.size == each.image_size and 0x0112 not in image.getexif()
    return {x.image_id: [(box.label, *map(round, box.ltrb)) for box in x.boxes] for x in found}


@kinds
def test_every_person_has_a_box_on_an_upright_picture(kind, tmp_path):
    (exif := Image.Exif())[0x0112] = 6
    odd = tuple(said(name, person=1, box=LEFT) for name in AWKWARD)
    results = [
        two_people(tmp_path / "in" / "a.jpg"),
        picture(tmp_path / "in" / "b" / "a.jpg", said(None, people=odd), exif=exif),
        picture(tmp_path / "in" / "empty.heic", said(None, people=())),
    ]
    export_results(results, kind, out := tmp_path / "out")
    assert boxes(kind, out) == {
        "a.jpg": [
            ("sitting", 20, 20, 80, 90),
            ("reading", 20, 20, 80, 90),
            ("none of these", 120, 10, 180, 50),
        ],
        "a (2).jpg": [(name, 10, 40, 40, 180) for name in AWKWARD],
        "empty.jpg": [],
    }
    assert list(pd.read_csv(out / "sources.csv").path) == [result.path for result in results]


@pytest.mark.parametrize("kind", ["coco", "yolo"])
def test_a_video_gives_a_frame_each_second(kind, tmp_path):
    export_results([study(tmp_path / "a.mp4")], kind, out := tmp_path / "out")
    found = boxes(kind, out)
    assert (len(found), found["a-00001.jpg"]) == (4, [("standing", 32, 48, 128, 216)])
    assert [box[0] for box in found["a-00003.jpg"]] == ["sitting", "reading", "standing"]


def test_pycocotools_finds_a_groups_boxes(tmp_path):
    export_results([two_people(tmp_path / "a.jpg")], "coco", tmp_path / "out")
    coco = COCO(tmp_path / "out" / "annotations.json")
    (box,) = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(supNms=["activity"])))
    assert (box["bbox"], box["area"], box["score"]) == ([20, 20, 60, 70], 4200, 0.75)


def test_cvat_gets_a_track_for_each_stretch(tmp_path):
    export_results([study(tmp_path / "a.mp4")], "cvat", tmp_path / "out")
    tracks = ElementTree.parse(tmp_path / "out" / "videos" / "a.xml").findall("track")
    assert [
        (x.get("label"), x.findtext("box/attribute"), x[0].get("frame"), x[-1].get("frame"))
        for x in tracks
    ] == [
        ("standing", "1", "0", "6"),
        ("sitting", "1", "6", "19"),
        ("reading", "1", "10", "19"),
        ("standing", "Ada", "10", "19"),
    ]
    assert [box.get("outside") for box in tracks[0]] == ["0", "0", "1"]


@kinds
def test_results_without_people_are_refused(kind, tmp_path):
    with pytest.raises(GerundError, match="--people"):
        export_results([picture(tmp_path / "a.jpg")], kind, tmp_path / "out")


def test_a_new_export_drops_its_own_stale_files_and_keeps_the_users(tmp_path):
    results = [two_people(tmp_path / name) for name in ("a.jpg", "b.jpg")]
    export_results(results, "yolo", out := tmp_path / "out")
    picture(out / "images" / "mine.jpg")
    export_results(results[:1], "yolo", out, overwrite=True)
    assert {x.name for x in out.glob("*/*")} == {"a.jpg", "a.txt", "mine.jpg"}
    (out / "labels" / "a.txt").write_text("corrected")
    with pytest.raises(GerundError, match=r"a\.txt.*never replaces"):
        export_results(results, "yolo", out, overwrite=True)
    assert (out / "labels" / "a.txt").read_text() == "corrected"
