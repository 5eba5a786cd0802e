from importlib.util import find_spec

import pytest
from conftest import need

from gerund.errors import GerundError
from gerund.papers.zellers_choi.attributes import PAPER, Table1
from gerund.papers.zellers_choi.attributes_sources import Sources


def test_the_baseline_is_exactly_the_papers_and_the_shipped_model_beats_its_best(
    gerund_cli, shared_data
):
    methods = ["--method", "most-frequent-class", "--method", "shipped"]
    run = gerund_cli("reproduce", "attributes", "--data", shared_data, *methods, "--format=jsonl")
    baseline, shipped = run.records
    assert (round(baseline["macro"], 2), round(baseline["micro"], 2)) == (61.33, 75.45)
    assert {name: round(baseline[name], 2) for name in baseline["paper"]} == baseline["paper"]
    assert shipped["method"] == "shipped" and shipped["macro"] > 68.43


def test_a_retrofitted_row_is_near_the_papers_and_states_its_coverage(shared_data, tmp_path):
    need(find_spec("torch") and find_spec("nltk"), "needs the torch and captions extras")
    (tmp_path / "words.csv").write_text("word,definition\nrun,to move fast\n")
    table = Table1(Sources(shared_data, dictionary_table=tmp_path / "words.csv"))
    (row,) = (row.to_dict() for row in table.rows(["GloVe + ppdb"]))
    assert row["macro"] == pytest.approx(row["paper"]["macro"], abs=2)
    assert 50 < row["coverage"] < 100 and "glove.300d" in row["note"]


def test_every_row_of_the_paper_has_a_method_and_a_wrong_name_lists_them(shared_data):
    table = Table1(Sources(shared_data))
    assert len(PAPER) == 13 and set(PAPER) < set(table.methods)
    with pytest.raises(GerundError, match="CAAP-learned"):
        list(table.rows(["LSTM"]))


def test_participles_are_spelled_as_english_has_them():
    need(find_spec("nltk"), "needs the captions extra")
    from gerund.verbs.views import participle

    spelled = [participle(verb) for verb in ("sit down", "ride", "tie", "see", "walk")]
    assert spelled == ["sitting down", "riding", "tying", "seeing", "walking"]
