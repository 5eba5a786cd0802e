import gzip

import numpy as np
import pytest

from gerund.errors import GerundError
from gerund.lexicon.dictionary import Entry, gcide_entries, table_entries
from gerund.lexicon.retrofitting import read_neighbours, retrofit
from gerund.lexicon.vectors import WordVectors, read_glove

GLOVE = "put 1 0\nup 0 3\n"


@pytest.mark.parametrize(
    "text",
    [GLOVE, "2 2\n" + GLOVE, "\ufeffput\t1\t0\r\n\r\nup  0 3e0 \r\n", GLOVE + ". . . 5 5\nup 9 9"],
)
@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz"])
def test_a_phrase_is_the_mean_of_its_known_words_and_never_a_guess(tmp_path, text, name):
    content = text.encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    vectors, phrases = read_glove(tmp_path / name), ["put up", "put off", "hop"]
    assert vectors.embed(phrases).tolist() == [[0.5, 1.5], [1, 0], [0, 0]]
    assert vectors.covers(phrases).tolist() == [True, False, False]


@pytest.mark.parametrize("line", ["hop 1", "hop 1 x", "hop nan 1", "hop 0.5 1 2", "hop"])
def test_a_bad_line_of_vectors_is_named(tmp_path, line):
    (tmp_path / "v.txt").write_text(GLOVE + line)
    with pytest.raises(GerundError, match="line 3: expected a word and 2 numbers"):
        read_glove(tmp_path / "v.txt")


@pytest.mark.parametrize("reader", [read_glove, read_neighbours])
def test_a_cut_off_download_is_an_error(tmp_path, reader):
    (tmp_path / "v.gz").write_bytes(gzip.compress(GLOVE.encode())[:-9])
    with pytest.raises(GerundError, match="Cannot read"):
        reader(tmp_path / "v.gz")


def test_retrofitting_reaches_its_fixed_point_and_leaves_other_words_at_unit_length():
    vectors = WordVectors({"run": 0, "jog": 1, "sit": 2}, 2 * np.eye(3, dtype=np.float32))
    moved = retrofit(vectors, {"run": ["jog", "absent"], "jog": ["run"], "sit": ["absent"]})
    assert np.allclose(3 * moved.matrix, [[2, 1, 0], [1, 2, 0], [0, 0, 3]], atol=1e-4)
    assert vectors["run"].tolist() == [2, 0, 0]


def test_gcide_gives_senses_without_etymologies_or_quotations(tmp_path):
    entry = (
        "Hop \\Hop\\, v. i. [imp. {Hopped}.] [OE. hoppen; akin to\n   D. h[imac]ppen.]\n"
        "   1. To move by successive\n      leaps. --Dryden.\n\n"
        "            Birds hopping from spray to spray.   --Dryden.\n\n"
        "   2. (Naut.) To walk lame; to limp.\n      [1913 Webster]\n\n"
        "Hop scotch \\Hop scotch\\, n.\n   A game that children play.\n"
    )
    (tmp_path / "gcide.dz").write_bytes(gzip.compress(entry.encode()))
    assert list(gcide_entries(tmp_path / "gcide.dz")) == [
        Entry("hop", "To move by successive leaps"),
        Entry("hop", "To walk lame; to limp"),
    ]


def test_any_table_of_words_and_definitions_is_a_dictionary(tmp_path):
    (tmp_path / "d.csv").write_text("Definition;Word\nto jump, lightly;Hop\n")
    assert list(table_entries(tmp_path / "d.csv")) == [Entry("hop", "to jump, lightly")]
