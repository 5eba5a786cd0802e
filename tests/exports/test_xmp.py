"""Sidecars, read back with exiftool and with exiv2, which digiKam and darktable use."""

import os
from dataclasses import replace
from pathlib import Path

import pytest
from exports.samples import (
    AWKWARD,
    grouped,
    photo,
    picture,
    run,
    said,
    shot,
    study,
    timed,
    two_people,
    video,
    xmp_tags,
)
from PIL import Image, ImageOps

from gerund.api.exporting import export_results
from gerund.errors import GerundError
from gerund.model.result import Result

LIGHTROOM_SIDECAR = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
 <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"/>
 <rdf:Description rdf:about="" xmlns:d="http://purl.org/dc/elements/1.1/">
  <d:subject><rdf:Bag><rdf:li>Zoë</rdf:li><rdf:li>running</rdf:li></rdf:Bag></d:subject>
 </rdf:Description>
</rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""


def test_a_sidecar_that_is_already_right_is_not_touched(tmp_path):
    (sidecar := tmp_path / "a.xmp").write_text(LIGHTROOM_SIDECAR, "utf-8")
    results = [photo(tmp_path / "a.jpg", "jumping")]
    export_results(results, "xmp", tmp_path)
    os.utime(sidecar, (1e9, 1e9))
    export_results(results, "xmp", tmp_path)
    assert sidecar.stat().st_mtime == 1e9


def test_exiftool_reads_the_keywords(tmp_path):
    parts = [(n, n + 1, name) for n, name in enumerate([*AWKWARD, "z"])]
    export_results([video(tmp_path / "a & b.mp4", *parts)], "xmp", tmp_path / "out")
    tags = xmp_tags(tmp_path / "out" / "a & b.mp4.xmp")
    assert tags["Subject"] == [*AWKWARD, "z"]
    assert "Gerund|läuft 走る" in tags["HierarchicalSubject"]
    assert all(tag.count("/") == 1 for tag in tags["TagsList"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_merge_keeps_the_users_metadata_and_replaces_only_its_own(encoding, tmp_path):
    sidecar = tmp_path / "a.xmp"
    sidecar.write_text(LIGHTROOM_SIDECAR, encoding)
    export_results([photo(tmp_path / "a.jpg", "running", present=("waving",))], "xmp", tmp_path)
    export_results([photo(tmp_path / "a.jpg", "jumping")], "xmp", tmp_path)
    tags = xmp_tags(sidecar)
    assert (tags["Rating"], tags["Subject"]) == (4, ["Zoë", "running", "jumping"])
    assert tags["HierarchicalSubject"] == ["Zoë", "running", "Gerund|jumping"]
    assert not (tmp_path / "a.jpg.xmp").exists()


def test_a_sidecar_that_exiftool_wrote_is_carried_into_another_folder(tmp_path):
    result = photo(tmp_path / "in" / "a.jpg", "running")
    original = tmp_path / "in" / "a.xmp"
    run("exiftool", "-Subject=Anna", "-Title=Race", "-HierarchicalSubject=People|Anna", original)
    before = original.read_bytes()
    export_results([result], "lightroom", tmp_path / "out")
    tags = xmp_tags(tmp_path / "out" / "a.xmp")
    assert (tags["Title"], tags["Subject"]) == ("Race", ["Anna", "running"])
    assert tags["HierarchicalSubject"] == ["People|Anna", "Gerund|running"]
    assert original.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LIGHTROOM_SIDECAR[:200], "line"),
        ("<html/>", "not an XMP file"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE"),
        ("<a>" * 5000 + "</a>" * 5000, "too deeply"),
    ],
    ids=["cut off", "other XML", "entities", "deep"],
)
def test_a_bad_sidecar_stops_the_export_before_anything_is_written(text, cause, tmp_path):
    results = [photo(tmp_path / "a.jpg", "running"), photo(tmp_path / "b.jpg", "running")]
    (tmp_path / "b.xmp").write_text(text, "utf-8")
    with pytest.raises(GerundError, match=rf"b\.xmp.*{cause}"):
        export_results(results, "xmp", tmp_path)
    assert [path.read_text("utf-8") for path in tmp_path.glob("*.xmp")] == [text]


FACE = (
    "-RegionInfo={AppliedToDimensions={W=200,H=100,Unit=pixel},"
    "RegionList=[{Name=Ada,Type=Face,Area={X=0.2,Y=0.3,W=0.1,H=0.1,Unit=normalized}}]}"
)
FIRST_VERSION = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="">
<dc:subject xmlns:dc="http://purl.org/dc/elements/1.1/">
<rdf:Bag><rdf:li>begging</rdf:li></rdf:Bag></dc:subject>
<gerund:Added xmlns:gerund="urn:gerund:xmp:1/">
<rdf:Bag><rdf:li>begging</rdf:li></rdf:Bag></gerund:Added>
<lr:hierarchicalSubject xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
<rdf:Bag><rdf:li>Gerund|begging</rdf:li></rdf:Bag></lr:hierarchicalSubject>
<digiKam:TagsList xmlns:digiKam="http://www.digikam.org/ns/1.0/">
<rdf:Seq><rdf:li>Gerund/begging</rdf:li></rdf:Seq></digiKam:TagsList>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def edit(path, *changes):
    run("exiftool", "-q", "-m", "-overwrite_original", *changes, path)


def exiv2(path) -> dict[str, str]:
    lines = run("exiv2", "-PXkv", path).splitlines()
    return {key: value.strip() for key, _, value in (line.partition(" ") for line in lines)}


def beside(result: Result, kind="xmp", **options) -> Path:
    return export_results([result], kind, Path(result.path).parent, **options).files[0]


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp", "heic"])
def test_a_new_sidecar_repeats_the_photos_keywords_faces_and_rating(ending, tmp_path):
    result = picture(tmp_path / f"a.{ending}")
    edit(result.path, "-Subject=Ada", "-HierarchicalSubject=People|Ada", "-XMP:Rating=4", FACE)
    edit(result.path, "-IPTC:Keywords=fête", "-XPKeywords=走る;lake", "-EXIF:Artist=Zoë")
    before, found = Path(result.path).read_bytes(), exiv2(beside(result))
    older = ["fête"] * (ending in ("jpg", "png", "tif")) + ["走る", "lake"]
    assert found["Xmp.dc.subject"].split(", ") == ["Ada", *older, "cooking"]
    assert found["Xmp.digiKam.TagsList"].split(", ") == ["People/Ada", *older, "Gerund/cooking"]
    assert found["Xmp.mwg-rs.Regions/mwg-rs:RegionList[1]/mwg-rs:Name"] == "Ada"
    assert (found["Xmp.xmp.Rating"], found["Xmp.dc.creator"]) == ("4", "Zoë")
    assert Path(result.path).read_bytes() == before


def test_iptc_and_exif_reach_the_sidecar(tmp_path):
    result = picture(tmp_path / "a.jpg")
    iptc = ["-IPTC:Caption-Abstract=At home", "-IPTC:City=Köln", "-IPTC:By-line=Ada"]
    exif = ["Rating=2", "DateTimeOriginal=2016:05:04 03:02:01", "OffsetTimeOriginal=+02:00"]
    exif += ["GPSLatitude=33.5", "GPSLatitudeRef=S", "ImageDescription=CAMERA", "UserComment=né"]
    edit(result.path, *iptc, *(f"-EXIF:{each}" for each in exif))
    tags = xmp_tags(beside(result))
    assert (tags["Description"], tags["City"], tags["Creator"]) == ("At home", "Köln", ["Ada"])
    assert (tags["Rating"], tags["DateTimeOriginal"]) == (2, "2016:05:04 03:02:01+02:00")
    assert (tags["GPSLatitude"], tags["UserComment"]) == ("33 deg 30' 0.00\" S", "né")


def test_a_videos_own_keywords_reach_its_sidecar(tmp_path):
    result = replace(timed((0, 4, "cooking")), path=study(tmp_path / "a.mp4").path)
    edit(result.path, "-XMP:Subject=holiday", "-Keys:Keywords=lake")
    assert xmp_tags(beside(result))["Subject"] == ["holiday", "lake", "cooking"]


def test_later_edits_of_the_photo_show_and_those_of_the_sidecar_win(tmp_path):
    result = picture(tmp_path / "a.jpg")
    edit(result.path, "-Subject=lake", "-XMP:Rating=1", "-XMP:Title=Old", "-XMP:Label=Red")
    sidecar = beside(result)
    edit(sidecar, "-Title=Mine", "-Label=")
    edit(result.path, "-Subject+=boat", "-XMP:Rating=5")
    tags = xmp_tags(beside(replace(result, action="rowing")))
    assert (tags["Rating"], tags["Title"], tags.get("Label")) == (5, "Mine", None)
    assert tags["TagsList"] == ["lake", "boat", "Gerund/rowing"]
    edit(sidecar, "-Subject-=lake")
    assert xmp_tags(beside(result))["TagsList"] == ["boat", "Gerund/cooking"]


def test_keywords_that_were_copied_into_the_photo_are_still_replaced(tmp_path):
    result = picture(tmp_path / "a.jpg")
    edit(result.path, "-Subject=lake")
    edit(result.path, "-tagsfromfile", beside(result))
    assert xmp_tags(Path(result.path))["Subject"] == ["lake", "cooking"]
    assert xmp_tags(beside(replace(result, action="rowing")))["Subject"] == ["lake", "rowing"]


def test_a_sidecar_of_the_first_version_stops_hiding_the_photos_own(tmp_path):
    result = picture(tmp_path / "a.jpg")
    edit(result.path, "-Subject=lake", "-XMP:Rating=3")
    (tmp_path / "a.jpg.xmp").write_text(FIRST_VERSION)
    tags = xmp_tags(beside(result))
    assert (tags["Rating"], tags["HierarchicalSubject"]) == (3, ["lake", "Gerund|cooking"])


def test_the_users_sidecar_without_keywords_gains_the_photos(tmp_path):
    result = picture(tmp_path / "a.jpg")
    edit(result.path, "-IPTC:Keywords=lake", "-XMP:Rating=3")
    edit(tmp_path / "a.xmp", "-Rating=1")
    tags = xmp_tags(beside(result))
    assert (tags["Rating"], tags["Subject"]) == (1, ["lake", "cooking"])


@pytest.mark.parametrize("own", ["-HierarchicalSubject=People|Ada", "-TagsList=People/Ada"])
def test_either_tree_of_keywords_gives_the_other(own, tmp_path):
    edit(tmp_path / "a.xmp", own, "-Subject=People", "-Subject=Ada", "-Subject=lake")
    found = exiv2(beside(picture(tmp_path / "a.jpg")))
    both = {found["Xmp.digiKam.TagsList"], found["Xmp.lr.hierarchicalSubject"].replace("|", "/")}
    assert both == {"People/Ada, Gerund/cooking", "People/Ada, lake, Gerund/cooking"}


def test_a_keyword_that_the_user_filed_under_gerund_stays(tmp_path):
    result = picture(tmp_path / "a.jpg")
    edit(beside(result), "-TagsList+=Gerund/waving", "-Subject+=waving")
    tags = xmp_tags(beside(replace(result, action="rowing")))
    assert tags["TagsList"] == ["Gerund/waving", "Gerund/rowing"]


@pytest.mark.parametrize("kind", ["xmp", "lightroom"])
@pytest.mark.parametrize("stated", ["JPG", "MOV", ""])
def test_a_sidecar_that_namesakes_could_share_is_one_files(kind, stated, tmp_path):
    results = [picture(tmp_path / "a.JPG"), video(tmp_path / "a.MOV", (0, 1, "diving"))]
    edit(tmp_path / "a.xmp", "-Rating=4", f"-SidecarForExtension={stated}")
    export_results(results, kind, tmp_path)
    found = {x.name: exiv2(x)["Xmp.dc.subject"] for x in tmp_path.glob("*.xmp")}
    if stated == "MOV":
        assert found == {"a.xmp": "diving", "a.JPG.xmp": "cooking"}
    else:
        assert found == {"a.xmp": "cooking", "a.MOV.xmp": "diving"}


def test_a_jpegs_keywords_go_to_the_sidecar_of_its_raw_file(tmp_path):
    result, raw = picture(tmp_path / "a.jpg"), picture(tmp_path / "a.tif")
    edit(raw.path, "-XMP:Rating=5", "-IPTC:Keywords=lake")
    os.rename(raw.path, tmp_path / "a.nef")
    tags = xmp_tags(beside(result, "lightroom"))
    assert (tags["FileName"], tags["Rating"], tags["Subject"]) == ("a.xmp", 5, ["lake", "cooking"])


def test_each_file_of_a_shot_gets_its_keywords(tmp_path):
    made = export_results([shot(tmp_path / "a.jpg")], "xmp", tmp_path).files
    found = {path.name: exiv2(path)["Xmp.dc.subject"] for path in made}
    assert found == {"a.jpg.xmp": "cooking", "a.nef.xmp": "cooking"}


def test_a_sidecar_keeps_its_permissions_and_stays_a_link(tmp_path):
    result, real = picture(tmp_path / "in" / "a.jpg"), tmp_path / "kept.xmp"
    real.write_text(LIGHTROOM_SIDECAR, "utf-8")
    real.chmod(0o600)
    (link := tmp_path / "in" / "a.jpg.xmp").symlink_to(real)
    beside(result)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert xmp_tags(real)["Subject"] == ["Zoë", "running", "cooking"]
    (copy,) = export_results([result], "xmp", tmp_path / "out").files
    assert copy.stat().st_mode & 0o777 == 0o600


def test_photos_in_another_programs_library_get_no_sidecar_there(tmp_path, caplog):
    inside = picture(tmp_path / "Photos Library.photoslibrary" / "originals" / "a.jpg")
    results = [inside, picture(tmp_path / "b.jpg")]
    done = export_results(results, "xmp", tmp_path)
    assert list(tmp_path.rglob("*.xmp")) == [tmp_path / "b.jpg.xmp"]
    assert done.items == 1 and "Photos Library.photoslibrary" in caplog.text
    elsewhere = export_results(results, "xmp", tmp_path / "out").files[0]
    assert elsewhere == tmp_path / "out" / "Photos Library_photoslibrary/originals/a.jpg.xmp"


def test_keywords_are_probably_true_and_carry_their_group_and_lineage(tmp_path):
    activity = said("playing golf", lineage=("playing", "playing a sport"))
    result = picture(tmp_path / "a.jpg", grouped(said("begging", 0.18), activity))
    found = exiv2(beside(result))
    assert found["Xmp.dc.subject"] == "playing golf"
    assert found["Xmp.digiKam.TagsList"] == "Gerund/activity/playing/playing a sport/playing golf"
    assert exiv2(beside(result, strictness=0))["Xmp.dc.subject"] == "begging, playing golf"


@pytest.mark.parametrize("face_in", ["a.jpg", "a.jpg.xmp"])
def test_peoples_regions_follow_the_users_faces_and_are_replaced(face_in, tmp_path):
    result = two_people(tmp_path / "a.jpg")
    edit(tmp_path / face_in, FACE)
    regions = xmp_tags(sidecar := beside(result))["RegionInfo"]["RegionList"]
    assert [x.get("Name") for x in regions] == ["Ada", None, None]
    assert [x.get("Description") for x in regions] == [None, "sitting, reading", "none of these"]
    assert regions[1]["Area"] == {"X": 0.25, "Y": 0.55, "W": 0.3, "H": 0.7, "Unit": "normalized"}
    run("exiv2", "-M", "set Xmp.xmp.Rating 2", sidecar)  # which writes all of it in another form
    found = exiv2(beside(replace(result, people=result.people[:1])))
    texts = [text for key, text in found.items() if key.endswith((":Name", ":Description"))]
    assert texts == ["Ada", "sitting, reading"]


@pytest.mark.parametrize("ending", ["jpg", "tif", "heic"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_region_lies_on_the_stored_pixels(orientation, ending, tmp_path):
    (exif := Image.Exif())[0x0112] = orientation
    (stored := Image.new("L", (200, 100))).paste(255, (20, 10, 60, 40))
    stored.info["exif"] = exif.tobytes()
    upright = ImageOps.exif_transpose(stored)
    box = tuple(side / size for side, size in zip(upright.getbbox(), upright.size * 2, strict=True))
    people = (said("sitting", person=1, box=box),)
    result = picture(tmp_path / f"a.{ending}", said(None, people=people), exif=exif.tobytes())
    found = {key.rpartition("/")[2]: value for key, value in exiv2(beside(result)).items()}
    assert [float(found[f"stArea:{side}"]) for side in "xywh"] == [0.2, 0.25, 0.2, 0.3]
    assert (found["stDim:w"], found["stDim:h"]) == ("200", "100")
