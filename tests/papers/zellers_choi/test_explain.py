import shutil

import numpy as np
import pytest
from conftest import EXAMPLES
from PIL import Image

import gerund
from gerund.errors import GerundError
from gerund.recognizers.attributes.photos import contrasts
from gerund.verbs.schema import VALUES

ACTIONS = "Aiming a Camera on a Tripod, swimming, sleeping"


def test_the_command_explains_the_answer_that_tag_gives(gerund_cli, tmp_path):
    photo, out = EXAMPLES / "photographer.jpg", tmp_path / "why.png"
    options = ("--actions", ACTIONS, "--grid", 3, "--out", out)
    [record] = gerund_cli("explain", photo, *options, "--format", "jsonl").records
    assert record["actions"] == gerund.tag(photo, ACTIONS)[0].to_dict()["actions"]
    found = record["explanation"]
    assert record["action"] == found["winner"] == "Aiming a Camera on a Tripod"
    assert found["action_attributes"]["swimming"]["motion"]["value"] in ("medium", "high")
    assert record["attributes"]["motion"]["value"] != "high"
    assert np.sum(found["attention"]) == pytest.approx(1, abs=0.02)
    assert Image.open(out).width > 3 * 320

    shown = gerund_cli("explain", photo, *options).stdout  # Its own picture may be replaced.
    assert "(read from the photo)" in shown and f'as likely as "{found["runner_up"]}"' in shown


def test_covering_finds_the_part_that_decides(fake_encoder):
    pixels = np.full((32, 32, 3), 100, np.uint8)
    pixels[:16, 16:], pixels[16:, :16] = (160, 100, 100), (100, 100, 140)
    found = gerund.explain(pixels, ["blue", "red"], grid=4, encoder=fake_encoder).explanation
    assert (found["winner"], found["runner_up"]) == ("red", "blue")
    assert found["occlusion"]["box"] == [0.5, 0, 1, 0.5]
    assert found["occlusion"]["cells"][0][3] > 0 > found["occlusion"]["cells"][3][0]
    assert "attention" not in found


def test_a_contrast_can_side_with_the_runner_up_or_with_neither():
    photo, winner, runner_up = np.zeros((3, 40))
    legs, arms, takes = map(
        VALUES.index, [("body", "legs"), ("body", "arms"), ("transitivity", "takes a person")]
    )
    winner[[legs, arms, takes]] = 0.9, 0.8, 1.0
    photo[[legs, arms]] = 0.1, 0.4
    found = contrasts(photo, winner, runner_up)
    assert [(x["value"], x["nearer"]) for x in found] == [("legs", "runner_up"), ("arms", None)]


def test_one_action_has_no_runner_up(fake_encoder):
    found = gerund.explain(Image.new("RGB", (9, 9), "red"), ["red"], encoder=fake_encoder)
    assert list(found.explanation) == ["action_attributes"]


def test_a_users_file_is_never_drawn_over(tmp_path, fake_encoder):
    Image.new("RGB", (9, 9), "red").save(photo := tmp_path / "photo.png")
    before = photo.read_bytes()
    with pytest.raises(GerundError, match="not from `gerund explain`"):
        gerund.explain(photo, ["red", "blue"], picture=photo, encoder=fake_encoder)
    assert photo.read_bytes() == before


def test_a_folder_is_refused_and_a_broken_photo_is_reported(tmp_path, fake_encoder):
    shutil.copy(__file__, broken := tmp_path / "broken.jpg")
    with pytest.raises(GerundError, match="is a folder"):
        gerund.explain(tmp_path, ["red", "blue"], encoder=fake_encoder)
    result = gerund.explain(broken, ["red", "blue"], encoder=fake_encoder)
    assert result.error and result.explanation is None
