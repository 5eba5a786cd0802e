"""A photo's date, wherever its owner's programs put it."""

import json
import os
import struct
import zlib
from datetime import datetime

import imagecodecs
import numpy as np
import pytest
from media.footage import scene, shots, write_video
from media.pictures import SCENE, dated, dng, encoded, put
from PIL import PngImagePlugin

import gerund
from gerund.library.store import Library

NOON = datetime(2016, 6, 15, 12).timestamp()
EXIF, WRONG = dated("2016:06:15 12:00:00"), dated("2020:01:01 00:00:00")
PLAIN = encoded(SCENE)
TAKEOUT = json.dumps({"photoTakenTime": {"timestamp": str(int(NOON))}})
LONG = "a photograph with a rather long name.jpg"


def xmp(attributes="", inner=""):
    return (
        f"<x:xmpmeta><rdf:Description {attributes}>{inner}</rdf:Description></x:xmpmeta>".encode()
    )


def with_iptc(jpeg):
    fields = b"\x1c\2\x37\0\x0820160615" + b"\x1c\2\x3c\0\x0b120000+0200"
    block = b"Photoshop 3.0\08BIM\4\4\0\0" + struct.pack(">I", len(fields)) + fields + b"\0"
    return jpeg[:2] + b"\xff\xed" + struct.pack(">H", len(block) + 2) + block + jpeg[2:]


def png(text=None, late_exif=None):
    chunks = PngImagePlugin.PngInfo()
    if text:
        chunks.add_itxt(*text)
    content = encoded(SCENE, "PNG", pnginfo=chunks)
    if late_exif:
        chunk = b"eXIf" + late_exif[6:]
        chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        content = content[:-12] + chunk + content[-12:]
    return content


def jxl(name, content):
    stream = imagecodecs.jpegxl_encode(np.asarray(SCENE), effort=1, usecontainer=True)
    return stream + struct.pack(">I4s", len(content) + 8, name) + content


ORIGINAL = xmp('exif:DateTimeOriginal="2016-06-15T12:00:00+02:00"')
CASES = {
    **{
        kind: {"a.jpg": encoded(SCENE, kind, exif=EXIF)}
        for kind in "JPEG PNG WEBP HEIF AVIF".split()
    },
    "raw": {"a.dng": dng(SCENE)},
    "JPEG XL": {"a.jxl": jxl(b"Exif", bytes(4) + EXIF[6:])},
    "packed JPEG XL": {"a.jxl": imagecodecs.jpegxl_encode_jpeg(encoded(SCENE, exif=EXIF))},
    "CreateDate": {"a.jpg": encoded(SCENE, exif=dated("2016:06:15 12:00:00", 0x9004))},
    "dashes": {"a.jpg": encoded(SCENE, exif=dated("2016-06-15 12:00:00"))},
    "XMP": {"a.jpg": encoded(SCENE, xmp=ORIGINAL)},
    "XMP past zeros": {"a.jpg": encoded(SCENE, xmp=ORIGINAL, exif=dated("0000:00:00 00:00:00"))},
    "IPTC": {"a.jpg": with_iptc(PLAIN)},
    "PNG's XMP": {"a.png": png(("XML:com.adobe.xmp", ORIGINAL.decode()))},
    "PNG's text": {"a.png": png(("Creation Time", "Wed, 15 Jun 2016 12:00:00 GMT"))},
    "PNG's late EXIF": {"a.png": png(late_exif=EXIF)},
    "sidecar": {"a.jpg": PLAIN, "a.jpg.xmp": ORIGINAL},
    "corrected in a sidecar": {
        "A.JPG": encoded(SCENE, exif=WRONG),
        "A.XMP": xmp(inner="<ps:DateCreated>2016-06-15T12:00</ps:DateCreated>"),
    },
    "another file's sidecar": {
        "a.jpg": encoded(SCENE, exif=EXIF),
        "a.xmp": xmp('ps:SidecarForExtension="MOV" ps:DateCreated="2020-01-01"'),
    },
    "Takeout": {"a.jpg": PLAIN, "a.jpg.supplemental-metadata.json": TAKEOUT},
    "older Takeout": {"a.jpg": PLAIN, "a.jpg.json": TAKEOUT},
    "Takeout's copy": {"a(1).jpg": PLAIN, "a.jpg.supplemental-metadata(1).json": TAKEOUT},
    "Takeout's edit": {"a-edited.jpg": PLAIN, "a.jpg.json": TAKEOUT},
    "Takeout's cut name": {LONG: PLAIN, f"{LONG}.suppl.json": TAKEOUT},
    "other JSON": {"a.jpg": encoded(SCENE, exif=EXIF), "a.json": "[" * 9999, "a.jpg.json": "[1]"},
    "a phone's name": {"PXL_20160615_120000123.jpg": PLAIN},
    "a screenshot's name": {"Screenshot 2016-06-15 at 12.00.00.png": png()},
    "a name that differs": {"IMG-20200101-WA0001.jpg": encoded(SCENE, exif=EXIF)},
}


def stored_dates():
    with Library() as library:
        return [taken for (taken,) in library.query("SELECT taken FROM files")]


@pytest.mark.parametrize("case", CASES)
def test_the_date_is_found(tmp_path, fake_encoder, case):
    for name, content in CASES[case].items():
        put(tmp_path / name, content)
    gerund.index(tmp_path, encoder=fake_encoder)
    assert stored_dates() == [NOON]


@pytest.mark.parametrize("name", ["a.jpg", "2016061512_5af3.jpg", "20991231.jpg", "x20160615f.jpg"])
def test_without_a_date_the_modified_time_counts(tmp_path, fake_encoder, name):
    os.utime(put(tmp_path / name, PLAIN), (1e9, 1e9))
    gerund.index(tmp_path, encoder=fake_encoder)
    assert stored_dates() == [1e9]


def test_a_video_takes_its_date_from_a_sidecar(tmp_path, fake_encoder):
    write_video(tmp_path / "a.mp4", shots([scene(0)], [0, 0.5]))
    put(tmp_path / "a.mp4.json", TAKEOUT)
    put(tmp_path / "a.xmp", xmp('exif:DateTimeOriginal="2020-01-01"'))  # Perhaps a photo's.
    gerund.index(tmp_path, encoder=fake_encoder)
    assert stored_dates() == [NOON]


def test_known_files_are_dated_again_without_being_encoded(tmp_path, fake_encoder):
    def in_2016():
        return len(gerund.search("red", tmp_path, since=2016, until=2016, encoder=fake_encoder))

    put(tmp_path / "a.jpg", encoded(SCENE, xmp=ORIGINAL))
    put(tmp_path / "b.jpg", PLAIN)
    assert in_2016() == 1
    with Library() as library:  # As 0.2.0 left it.
        library.query("UPDATE files SET taken = modified / 1e9, dated = 0")
    assert in_2016() == 1
    sidecar = put(tmp_path / "b.jpg.json", TAKEOUT)
    assert in_2016() == 2
    sidecar.unlink()
    assert in_2016() == 1
    assert fake_encoder.photos_seen == 2
