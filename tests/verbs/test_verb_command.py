import csv
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gerund
from gerund.verbs.dataset import read_verbs
from gerund.verbs.schema import GROUPS, accuracies, most_likely
from gerund.verbs.shipped import predict_attributes, read_phrase


def chance(phrase, group, value, definition=None):
    return gerund.verb(phrase, definition)[0].attributes[group]["probabilities"][value]


@pytest.mark.parametrize(
    ("phrase", "template", "others"),
    [
        ("ran", "run", ()),
        ("To Run!", "run", ()),
        ("singing", "sing", ()),
        ("hoping", "hope", ()),
        ("hopping", "hop", ()),
        ("carries", "carry", ()),
        ("lying down", "lie down", ()),
        ("fell", "fall", ()),
        ("sawing wood", "saw", ("wood",)),
        ("sautéing onions", "saute", ("onion",)),
        ("picks the boxes up", "pick up", ("box",)),
        ("putting on a coat", "put on", ("coat",)),
        ("jump on the bed", "jump", ("bed",)),
        ("a man is riding a horse", "ride", ("horse",)),
        ("man rides horse", "ride", ("horse",)),
        ("paint a building", "paint", ("building",)),
        ("water the plants", "water", ("plant",)),
        ("RockClimbing", "climb", ("rock",)),
        ("push_ups", "push up", ()),
        ("doomscrolling", "scroll", ()),
        ("archery", None, ("archery",)),
        ("", None, ()),
    ],
)
def test_a_phrase_is_read_as_its_verb_and_other_words(phrase, template, others):
    reading = read_phrase(phrase)
    assert (reading.template, reading.others) == (template, others)


@pytest.mark.parametrize(
    ("more", "less", "group", "value"),
    [
        ("sprinting", "dozing", "motion", "high"),
        ("kicking", "typing", "body", "legs"),
        ("chatting", "napping", "social", "social"),
        ("blinking", "hiking", "duration", "seconds"),
        ("working out", "working", "body", "legs"),
        ("taking a nap", "taking a photo", "social", "likely solitary"),
        ("playing guitar", "playing football", "body", "arms"),
    ],
)
def test_attributes_follow_the_verb_its_particle_and_its_object(more, less, group, value):
    assert chance(more, group, value) > chance(less, group, value) + 0.1


def test_a_definition_picks_the_sense_or_explains_a_new_word():
    managing = chance("run", "motion", "high", "to manage or direct a business")
    assert managing < chance("run", "motion", "high") - 0.2
    throwing = chance("xqzt", "motion", "high", "to throw something hard and fast")
    assert throwing > 0.5 > chance("xqzt", "motion", "high", "to sleep lightly")


@pytest.mark.parametrize(
    ("phrase", "warning"),
    [
        ("跑步", "base rates"),
        ("doomscrolling", "by its ending"),
        ("kick the xqzt", "left out: xqzt"),
        ("not running", "negation"),
    ],
)
def test_every_fallback_is_stated(phrase, warning):
    assert warning in gerund.verb(phrase)[0].warning


@pytest.mark.parametrize(
    ("phrases", "definition", "message"),
    [
        (" ", None, "empty"),
        ([None], None, "not text"),
        ("run " * 3000, None, "Shorten"),
        (["run", "walk"], "to go", "one phrase"),
        ("run", "xqzt", "no known word"),
    ],
    ids=range(5),
)
def test_a_wrong_call_is_explained(phrases, definition, message):
    with pytest.raises(gerund.GerundError, match=message):
        gerund.verb(phrases, definition)


def test_no_phrases_give_no_results():
    assert gerund.verb([]) == []


@given(st.lists(st.sampled_from(["ran", "up", "s", "the", "ing", "is", "box"]) | st.text()))
def test_any_text_gets_probabilities_that_ignore_the_other_phrases(words):
    phrase = " ".join(words)
    (alone,) = predict_attributes([phrase])
    assert ((alone > 0) & (alone < 1)).all()
    assert np.allclose(predict_attributes(["swim", phrase])[1], alone)


def test_the_command_prints_each_group_under_the_phrase_as_written(gerund_cli):
    sprint, unknown = gerund_cli("verb", "Sprinting", "xqzt", "--format", "jsonl").records
    assert (sprint["phrase"], tuple(sprint["attributes"])) == ("Sprinting", GROUPS)
    assert sprint["attributes"]["motion"]["value"] == "high"
    assert 0.5 < sprint["attributes"]["motion"]["probability"] < 1
    assert "warning" in unknown and "warning" not in sprint


def test_phrases_come_from_a_file_and_stay_text_in_csv(gerund_cli, tmp_path):
    (tmp_path / "actions.txt").write_text("kicking a ball\n")
    run = gerund_cli("verb", "=run()", "--actions-file", tmp_path / "actions.txt", "--format=csv")
    rows = list(csv.DictReader(run.stdout.splitlines()))
    assert [row["action"] for row in rows] == ["run"] * 7 + ["kick"] * 7
    assert not rows[0]["phrase"].startswith("=")
    assert "Give a phrase" in gerund_cli("verb", status=2).stderr


def test_the_command_loads_no_model_and_no_extra():
    command = [sys.executable, "-X", "importtime", "-m", "gerund", "verb", "sat down"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "sit down" in run.stdout and "numpy" in loaded
    assert not loaded & {"torch", "nltk", "spacy", "scipy", "openvino", "huggingface_hub"}


def test_the_shipped_model_has_not_memorised_the_test_verbs(shared_data):
    verbs = read_verbs(shared_data / "verbs" / "attributes")
    seen, unseen = (
        accuracies(most_likely(predict_attributes(part.templates)), part.codes)["macro"]
        for part in (verbs.split("train", "val"), verbs.split("test"))
    )
    assert 68.43 < unseen < seen - 5
