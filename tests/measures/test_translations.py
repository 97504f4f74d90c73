"""BLEU and chrF, against sacrebleu."""

import json
import sys

import numpy as np
import polars as pl
import pytest
import sacrebleu

import tarazu
from tarazu.errors import InputError

PEERS = {"bleu": sacrebleu.corpus_bleu, "chrf": sacrebleu.corpus_chrf}
WORDS = ["The", "the", "cat,", "sat.", "3.5", "&amp;", "كتاب", "well-known", "[1]", "NA", "on\nit"]
each_metric = pytest.mark.parametrize("metric", PEERS)


def translated(seed, n=60, longest=14):
    rng = np.random.default_rng(seed)
    said = [rng.choice(WORDS, rng.integers(1, longest)).tolist() for _ in range(n)]

    def version(errors):
        return [" ".join(word * rng.choice(3, p=[errors, 1 - 2 * errors, errors]) for word in each) for each in said]

    return {"y": version(0), "a": version(0.2), "b": version(0.05), "g": [at % 2 for at in range(n)]}


def theirs(metric, outputs, *references):
    return pytest.approx(PEERS[metric](outputs, references).score, abs=1e-9)


@each_metric
def test_the_total_and_each_slice_agree(metric):
    rows = translated(0, n=1100)
    result = tarazu.compare(
        rows | {"c": np.arange(1100) // 5}, truth="y", a="a", b="b", metric=metric, by="g", cluster="c"
    )
    assert (result.a.score.value, result.verdict) == (theirs(metric, rows["a"], rows["y"]), "b_better")
    assert result.slices[1].b.value == theirs(metric, rows["b"][1::2], rows["y"][1::2])


@each_metric
def test_tiny_samples_are_smoothed_alike(metric):
    rows = translated(1, n=80, longest=7) | {"g": range(80)}
    for each in tarazu.score(rows, truth="y", pred="a", metric=metric, by="g").slices:
        at = int(each.key[0])
        assert each.scores[0].value == theirs(metric, [rows["a"][at]], [rows["y"][at]])


@each_metric
def test_weights_ranks_and_audits(metric):
    rows, asked = translated(2), {"truth": "y", "metric": metric}
    weighted = tarazu.score(rows | {"w": [1 + each for each in rows["g"]]}, pred="a", weight="w", **asked)
    assert weighted.scores[0].value == theirs(metric, *(rows[name] + rows[name][1::2] for name in "ay"))
    assert tarazu.rank(rows, model=["a", "b"], **asked).models[0].name == "b"
    first = tarazu.audit(rows, pred="a", by="g", **asked).tables[0].groups[0]
    assert first.score.value == theirs(metric, rows["a"][::2], rows["y"][::2])


@each_metric
def test_a_list_holds_several_references(metric):
    rows = translated(3)
    second = [text if at % 3 and text.strip() else None for at, text in enumerate(rows["b"])]
    both = [[first, other] if other else [first] for first, other in zip(rows["y"], second, strict=True)]
    ours = tarazu.score({"y": both, "a": rows["a"]}, truth="y", pred="a", metric=metric)
    assert ours.scores[0].value == theirs(metric, rows["a"], rows["y"], second)


def test_lists_of_words_stop_unless_they_are_references():
    rows = {"y": [["big", "large"]], "a": ["large"]}
    with pytest.raises(InputError, match="single words"):
        tarazu.score(rows, truth="y", pred="a", metric="chrf")
    assert tarazu.score(rows, truth="y", pred="a", metric="chrf", lists="any").scores[0].value == 100


def test_an_empty_output_counts_and_an_empty_reference_is_missing(write):
    result = tarazu.score(write("t.csv", "y,a\nthe cat,the cat\na dog,\n,bird\n"), truth="y", pred="a", metric="chrf")
    assert result.scores[0].value == theirs("chrf", ["the cat", ""], ["the cat", "a dog"])
    assert dict(result.rows.left_out) == {"missing_reference": 1}


def test_bleu_says_so_where_words_have_no_spaces():
    result = tarazu.score(truth=["我喜欢猫。"] * 3, pred=["我喜欢狗。"] * 3, metric="bleu")
    assert "too_short_for_bleu" in [each.code for each in result.notes]


@each_metric
def test_flips_go_by_each_segments_score(metric, tmp_path):
    rows = {"y": ["a cat", "one two three"], "a": ["a dog", "one two three"], "b": ["a cat", "one two"]}
    tarazu.compare(rows, truth="y", a="a", b="b", metric=metric, flips=tmp_path / "flips.csv")
    assert pl.read_csv(tmp_path / "flips.csv")["flip"].to_list() == ["fixed", "broke"]


def test_without_the_extra_one_line_says_what_to_install(run, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "sacrebleu", None)
    ran = run("score", write("t.csv", "y,a\nthe cat,a cat\n"), "--truth", "y", "--pred", "a", "--metric", "bleu")
    assert (ran.status, len(ran.err.splitlines()), "pip install sacrebleu" in ran.err) == (2, 1, True)


def logged(write, model, rows, metric, total):
    """A translation task, and one of right and wrong beside it."""
    tasks = {"wmt": (metric, list(zip(rows["y"], rows[model], strict=True))), "quiz": ("acc", [1.0, 0.0, 1.0, 1.0])}
    for task, (name, values) in tasks.items():
        lines = ({"doc_id": at, "resps": [], "metrics": [name], name: each} for at, each in enumerate(values))
        write(f"{model}/samples_{task}_2026-01-01T00-00-00.jsonl", "\n".join(map(json.dumps, lines)))
    results = {"results": {"wmt": {f"{metric},none": total}, "quiz": {"acc,none": 0.75}}, "configs": {}}
    return write(f"{model}/results_2026-01-01T00-00-00.json", json.dumps(results)).parent


@each_metric
def test_lm_eval_logs_give_the_harnesss_totals(metric, write):
    rows = translated(4)
    totals = {model: PEERS[metric](rows[model], [rows["y"]]).score for model in "ab"}
    folders = [logged(write, model, rows, metric, total) for model, total in totals.items()]
    alone = tarazu.compare(folders, pred=metric)
    assert [alone.a.score.value, alone.b.score.value] == pytest.approx(list(totals.values()))
    assert {each.name: each.a.value for each in tarazu.compare(folders).tasks} == pytest.approx(
        {"quiz": 0.75, "wmt": totals["a"]}
    )
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.score(logged(write, "a", rows, metric, totals["a"] + 1))
