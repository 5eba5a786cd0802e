"""Caption files, embedded captions, photo lookup and tree files."""

import io
import json
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gerund.errors import GerundError
from gerund.model.trees import Node
from gerund.readers.actions import to_actions
from gerund.readers.captions import read_captions
from gerund.readers.captions_embedded import photo_captions
from gerund.readers.photo_finder import PhotoFinder
from gerund.readers.trees import read_tree, write_tree

TEXT = "A man, in a café, reads."
COCO = {
    "images": [{"id": 7, "file_name": "a.jpg"}],
    "annotations": [{"image_id": 7, "caption": TEXT}],
}


@pytest.mark.parametrize(
    ("name", "content", "photo"),
    [
        ("a.token", f"a.jpg#0\t{TEXT}\r\n\r\n", "a.jpg"),
        ("a.token", f'Flickr captions\n\n"a.jpg#0"\t"{TEXT}"\n\t\n', "a.jpg"),
        ("a.token", f'a.jpg#0,"{TEXT}",\n', "a.jpg"),
        ("a.token", f"a.jpg#0; {TEXT}\n", "a.jpg"),
        ("a.token", f"my a.jpg#0 {TEXT}\n", "my a.jpg"),
        ("a.token", f"image\tcaption\na.jpg#0\t{TEXT}\n", "a.jpg"),
        ("a.csv", f"image;caption\nshot#1;{TEXT}\n", "shot#1"),
        ("a.csv", f'image,caption\na.jpg,"{TEXT}"\n', "a.jpg"),
        ("a.csv", f"\ufeffCaption;File name\n{TEXT};a.jpg\n", "a.jpg"),
        ("a.csv", f"image_name| comment_number| comment\na.jpg| 0| {TEXT}\n", "a.jpg"),
        ("a.jsonl", json.dumps({"file_name": "a.jpg", "text": TEXT}) + "\n\n", "a.jpg"),
        ("a.json", json.dumps([{"path": "a.jpg", "captions": [TEXT]}], indent=2), "a.jpg"),
        ("a.json", json.dumps(COCO), "a.jpg"),
        ("a.json", json.dumps([{"id": 7, "regions": [{"region_id": 1, "phrase": TEXT}]}]), "7"),
    ],
)
def test_every_layout_gives_the_same_caption(tmp_path, name, content, photo):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert [(x.photo, x.text.strip()) for x in read_captions(tmp_path / name)] == [(photo, TEXT)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.jpg#0\tA man.\nstray\n", "line 2"),
        ('{"path": "a.jpg", "caption": "A"}\n{"path": "b.jpg"}', "line 2"),
        ('{"path": "a.jpg", "caption": 3}', "not text"),
        ('{"path": ', "not valid JSON"),
        ("[" * 100_000, "nests too deeply"),
        ('{"images": [], "annotations": [{"image_id": 1}]}', "instances"),
        ("", "header"),
        ("a.jpg\tA man.\nb.jpg#0\tA woman.\n", "no known layout"),
        ("a.jpg,Player #5 runs\n", "no known layout"),
    ],
    ids=range(9),
)
def test_a_bad_caption_file_names_its_fault(tmp_path, content, message):
    (tmp_path / "captions.txt").write_text(content)
    with pytest.raises(GerundError, match=message):
        read_captions(tmp_path / "captions.txt")


def test_a_text_file_beats_xmp_which_beats_iptc(tmp_path):
    xmp = (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description>'
        '<dc:description xmlns:dc="http://purl.org/dc/elements/1.1/"><rdf:Alt>'
        '<rdf:li xml:lang="de">Deutsch</rdf:li><rdf:li xml:lang="en-GB">From XMP</rdf:li>'
        "</rdf:Alt></dc:description></rdf:Description></rdf:RDF>"
    )
    record = b"\x1c\x01\x5a\0\x03\x1b%G\x1c\x02\x78" + struct.pack(">H", 25) + TEXT.encode()
    block = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(record)) + record
    iptc = b"\xff\xed" + struct.pack(">H", len(block) + 2) + block
    photo = tmp_path / "a.jpg"

    def captions(**metadata):
        Image.new("RGB", (8, 8)).save(jpeg := io.BytesIO(), "JPEG", **metadata)
        photo.write_bytes(jpeg.getvalue()[:2] + iptc + jpeg.getvalue()[2:])
        return photo_captions(photo)

    assert captions() == [TEXT]
    assert captions(xmp=xmp.encode()) == ["From XMP"]
    assert captions(xmp=b'<!DOCTYPE a [<!ENTITY b "c">]>' + xmp.encode()) == [TEXT]
    (tmp_path / "a.txt").write_text("\n")
    assert captions() == [TEXT]
    (tmp_path / "a.txt").write_text("One\nTwo\n")
    assert captions(xmp=xmp.encode()) == ["One", "Two"]


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("only.jpg", "2019/only.jpg"),
        ("ONLY", "2019/only.jpg"),
        ("C:\\old\\2020\\twin.jpg", "2020/twin.jpg"),
        ("twin.jpg", None),
        ("2020/only.jpg", None),
        ("../outside.jpg", None),
        ("./2019/twin.jpg", "2019/twin.jpg"),
        ("top.jpg", "top.jpg"),
        ("b/top.jpg", "a/b/top.jpg"),
        ("elsewhere/top.jpg", "top.jpg"),
    ],
)
def test_a_caption_finds_its_one_photo_inside_the_folder(tmp_path, written, found):
    inside = ("2019/only.jpg", "2019/twin.jpg", "2020/twin.jpg", "top.jpg", "a/b/top.jpg")
    for name in (*(f"in/{each}" for each in inside), "outside.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert PhotoFinder(tmp_path / "in").find(written) == found


names = st.text(min_size=1).filter(str.strip)
trees = st.recursive(
    st.builds(Node, names, st.lists(names, max_size=3).map(tuple)),
    lambda below: st.builds(Node, names, children=st.lists(below, max_size=3).map(tuple)),
    max_leaves=8,
)


@given(trees)
def test_a_tree_survives_its_file(tmp_path, tree):
    write_tree(tree, tmp_path / "tree.json")
    assert read_tree(tmp_path / "tree.json") == tree


def test_a_file_name_that_is_not_unicode_survives_in_a_tree(tmp_path):
    write_tree(Node("swim", ("caf\udce9.jpg",)), tmp_path / "tree.json")
    assert read_tree(tmp_path / "tree.json").images == ("caf\udce9.jpg",)


def test_a_tree_is_an_action_list_of_its_leaves(tmp_path):
    group = Node("ride wheeled vehicle", children=(Node("ride bike"), Node("ride scooter")))
    write_tree(Node("all", children=(group, Node("swim"))), tmp_path / "tree.json")
    listed = [action.name for action in to_actions(tmp_path / "tree.json")]
    assert listed == ["ride bike", "ride scooter", "swim"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"version": 2, "name": "a"}', "version 2"),
        ('{"name": "a", "children": [' * 70 + "]}" * 70, "levels deep"),
        ('{"name": "a", "children": [3]}', "node 2"),
        ("[]", "not a concept tree"),
    ],
    ids=range(4),
)
def test_a_bad_tree_is_refused(tmp_path, content, message):
    (tmp_path / "tree.json").write_text(content)
    with pytest.raises(GerundError, match=message):
        read_tree(tmp_path / "tree.json")


def test_a_third_column_in_a_token_file_is_not_read_as_caption(tmp_path):
    (tmp_path / "a.token").write_text("a.jpg#0\tA man rides .\t\na.jpg#1\tA man sits .\tchecked\n")
    with pytest.raises(GerundError, match=r"line 2: .*third column"):
        read_captions(tmp_path / "a.token")


def test_a_token_file_keeps_its_bare_quotation_marks(tmp_path):
    texts = ['" Stop " says a sign .', 'A man holds a 12 " record .', "A girl sits ."]
    (tmp_path / "a.token").write_text("".join(f"a.jpg#0\t{text}\n" for text in texts))
    assert [caption.text for caption in read_captions(tmp_path / "a.token")] == texts
