"""Concepts from captions, and names for groups of them."""

import runpy
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest
from conftest import ROOT

from gerund.concepts import extraction_workers, parsing
from gerund.concepts.extraction import Concept, extract
from gerund.concepts.extraction_workers import extract_all
from gerund.concepts.matching import action_concept
from gerund.concepts.naming import common_name, names
from gerund.errors import GerundError
from gerund.lexicon import senses, wordnet
from gerund.model.actions import Action

pytestmark = pytest.mark.usefixtures("language")


@pytest.mark.parametrize(
    ("caption", "concepts"),
    [
        ("a man riding a bike", "ride bike"),
        ("A man in a red shirt riding a horse.", "ride horse"),
        ("A woman holds a cup and reads a book.", "hold cup; read book"),
        ("A boy carries a bat and a ball.", "carry bat; carry ball"),
        ("A girl picks up a shell.", "pick up shell"),
        ("A child is eating ice cream.", "eat ice cream"),
        ("A horse is being ridden by a woman.", "ride horse"),
        ("A man is chased by a dog.", ""),
        ("The man is not wearing a helmet.", ""),
        ("A man does not eat or drink.", ""),
        ("A man is not running but holds a flag.", "hold flag"),
        ("Nobody is riding the bike.", ""),
        ("Two people sit on a bench.", "sit on bench"),
        ("A girl swims.", "swim"),
        ("A dog catches a frisbee.", ""),
        ("A woman watches a dog chasing a ball.", "watch dog"),
        ("A group of children playing soccer", "play soccer"),
        ("A boy tries to catch a fish.", "catch fish"),
        ("a couple kisses on a busy sidewalk .", "kiss on sidewalk"),
        ("Several men in front of a white building .", ""),
        ("A MAN IS RIDING A BIKE", "ride bike"),
        ("Sunset. A woman paints a fence.", "paint fence"),
        ("Anna reading a book", "read book"),
        ("Anna swimming in the lake", "swim in lake"),
        ("Me climbing a wall", "climb wall"),
        ("Feeding the ducks", "feed duck"),
        ("Building on fire", ""),
        ("Flying birds over a lake", ""),
        ("Kayak crossing the river", ""),
        ("Two BMX bikers jumping dirt ramps .", "jump ramp"),
        ("", ""),
        ("-", ""),
    ],
)
def test_a_caption_gives_what_its_people_do(caption, concepts):
    assert "; ".join(each.concept.name for each in extract([caption])[0]) == concepts


def test_extraction_is_precise_on_captions_that_it_was_not_tuned_on(shared_data):
    precision, recall = runpy.run_path(ROOT / "benchmarks/extraction.py")["measure"](shared_data)
    assert precision >= 0.9
    assert recall >= 0.8


@pytest.mark.parametrize(
    ("group", "name"),
    [
        ("hold dish, hold pan", "hold container"),
        ("ride motorcycle, ride bicycle, ride bike", "ride wheeled vehicle"),
        ("catch frisbee, hold frisbee, play frisbee, throw frisbee", "interact with frisbee"),
        ("hold banana, eat apple", "interact with edible fruit"),
        ("do trick, perform trick", "do or perform trick"),
        ("hold umbrella, hold dog", "hold umbrella or dog"),
        ("throw rock, feed horse", "throw rock or feed horse"),
    ],
)
def test_a_group_gets_a_specific_name(group, name):
    pairs = (each.split() for each in group.split(", "))
    assert next(names([Concept(verb, "", noun) for verb, noun in pairs])) == name


def test_the_captions_words_choose_a_sense():
    assert common_name(["bass", "trout"], {"bass": {"fish", "freshwater"}}).endswith("fish")
    assert "fish" not in common_name(["bass", "guitar"], {"bass": {"instrument"}})


@pytest.mark.parametrize(
    ("name", "concept"),
    [
        ("riding_a_bike", "ride bike"),
        ("RockClimbing", "climb rock"),
        ("sitting on the benches", "sit on bench"),
        ("eat ice cream", "eat ice cream"),
        ("the", "the"),
    ],
)
def test_an_action_name_is_read_as_a_concept(name, concept):
    assert action_concept(Action(name)).name == concept


@pytest.mark.parametrize("arrives", [True, False])
def test_a_missing_parser_is_downloaded_or_its_command_is_given(monkeypatch, arrives):
    calls, package = [], SimpleNamespace(origin="en_core_web_sm/__init__.py")
    monkeypatch.setattr(subprocess, "run", lambda command, **_: calls.append(command))
    monkeypatch.setattr(parsing, "find_spec", lambda _: arrives and calls and package)
    if arrives:
        assert parsing.parser_folder().name == "en_core_web_sm"
    else:
        with pytest.raises(GerundError, match="-m spacy download en_core_web_sm"):
            parsing.parser_folder()
    assert [command[1:] for command in calls] == [["-m", "spacy", "download", "en_core_web_sm"]]


def test_missing_wordnet_is_asked_for_and_a_failure_gives_nltks_reason(monkeypatch, tmp_path):
    calls = []
    monkeypatch.setenv("GERUND_CACHE", str(tmp_path))

    def download(name, print_error_to, **_):
        calls.append(name)
        print_error_to.write("[nltk_data] Error loading wordnet: 407 Proxy\n[nltk_data]   Required")

    monkeypatch.setattr("nltk.download", download)
    monkeypatch.setattr(wordnet, "installed_data", lambda: None)
    with pytest.raises(GerundError, match="407 Proxy Required"):
        wordnet.wordnet_place.__wrapped__()
    assert calls == ["wordnet"]


def test_wordnet_is_read_from_the_archive_that_nltk_downloads(monkeypatch, tmp_path):
    archive = tmp_path / "corpora" / "wordnet.zip"
    archive.parent.mkdir()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("wordnet/lexnames", "00 adj.all 3")
    monkeypatch.setenv("GERUND_CACHE", str(tmp_path))
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    monkeypatch.setattr(wordnet, "wordnet_place", wordnet.wordnet_place.__wrapped__)
    assert wordnet.wordnet_file("lexnames") == b"00 adj.all 3"
    archive.write_bytes(archive.read_bytes()[:40])
    with pytest.raises(GerundError, match="Delete it"):
        wordnet.wordnet_file("lexnames")
    assert wordnet.installed_data() is None


@pytest.fixture(scope="module")
def reader():
    from nltk.corpus.reader import WordNetCorpusReader

    class English(WordNetCorpusReader):
        def map_wn(self, version="wordnet"):
            """Only other languages need this, and it is most of the loading time."""

    return English(wordnet.installed_data(), object())


@pytest.mark.parametrize("pos", "nvar")
def test_senses_are_those_that_nltk_reads(reader, pos):
    for word in [
        "",
        "zzz",
        *"glasses|men|ice cream|paris|earth|lay|staring|inhibit|'hood|fast|larger|go".split("|"),
    ]:
        assert senses.lemmas(word, pos) == reader._morphy(word, pos)
        ours, theirs = senses.counted_senses(word, pos), reader.lemmas(word.replace(" ", "_"), pos)
        for (sense, count), lemma in zip(ours, theirs, strict=True):
            synset = lemma.synset()
            assert (count, sense.category, sense.definition, [*sense.counts]) == (
                *(lemma.count(), synset.lexname()),
                *(synset.definition(), synset.lemma_names()),
            )
            assert pos == "a" or sense.name == synset.name()  # NLTK numbers satellites apart
            assert pos != "n" or sense.depth == synset.min_depth()
            assert sense.frames(lemma.name()) == lemma.frame_ids()
            for symbol, linked in (("@", synset.hypernyms()), ("~", synset.hyponyms())):
                assert {x.name for x in sense.related(symbol)} == {x.name() for x in linked}


CAPTIONS = [
    "A man rides a bike.",
    "A dog runs.",
    "Zoë is sitting in a café.",
    "A man rides a bike.",
]


@pytest.fixture
def in_workers(monkeypatch, tmp_path):
    monkeypatch.setenv("GERUND_CACHE", str(tmp_path))
    monkeypatch.setattr(extraction_workers, "wordnet_place", wordnet.wordnet_place.__wrapped__)
    monkeypatch.setattr(extraction_workers, "_BATCH", 1)
    monkeypatch.setattr(extraction_workers, "_WORTH_A_WORKER", 1)
    monkeypatch.setattr(extraction_workers, "usable_cores", lambda: 2)


def test_workers_agree_with_this_process_and_nothing_is_parsed_twice(in_workers, monkeypatch):
    monkeypatch.setattr(extraction_workers, "extract", None)
    assert extract_all(CAPTIONS) == extract(CAPTIONS)
    monkeypatch.setattr(subprocess, "Popen", None)
    assert extract_all(CAPTIONS[::-1]) == extract(CAPTIONS[::-1])


def test_dead_workers_and_a_damaged_cache_change_no_answer(in_workers, monkeypatch, tmp_path):
    start = subprocess.Popen
    quits = [sys.executable, "-S", "-c", ""]
    monkeypatch.setattr(subprocess, "Popen", lambda _, **options: start(quits, **options))
    assert extract_all(CAPTIONS) == extract(CAPTIONS)
    (cache,) = tmp_path.glob("*.sqlite")
    assert b'"bike"' in cache.read_bytes()
    for damaged in (cache.read_bytes().replace(b'"bike"', b'"pike"'), b"not a database" * 99):
        cache.write_bytes(damaged)
        assert extract_all(CAPTIONS) == extract(CAPTIONS)
