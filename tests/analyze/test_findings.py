"""The findings of score, compare, rank, power and check. All data is synthetic unless it is named."""

import re

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import tarazu

SEEDS = pytest.mark.parametrize("seed", range(12))


def codes(result):
    return [each.code for each in result.findings]


def finding(result, code):
    return next(each for each in result.findings if each.code == code)


def opening(result):
    return " ".join(str(result).split("\n\n")[0].replace("\n  - ", " ").split())


def models(seed):
    """Three models whose leads differ from slice to slice, some of which are tiny."""
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([40, 400, 1500]))
    g, h = rng.choice(["x", "y", "z"], rows, p=[0.6, 0.38, 0.02]), rng.choice(["u", "v"], rows)
    leads = rng.normal(0, 0.5, (3, 1)) + rng.normal(0, 0.8, (3, 1)) * (g == "y") * (h == "u")
    scores = stats.norm.cdf(rng.normal(size=(3, rows)) + leads)
    scores = np.round(scores) if seed % 2 else scores
    return pl.DataFrame({"g": g, "h": h, "c": np.arange(rows) // 4, **dict(zip("abm", scores, strict=True))})


def results(seed, by=("g", "h"), order="abm"):
    data, options = models(seed), {"scored": True, "by": list(by), "cluster": "c" if seed % 3 == 0 else None}
    return [
        tarazu.compare(data, a="a", b="b", margin=0.05 if seed % 4 == 0 else None, **options),
        tarazu.rank(data.select("g", "h", "c", *order), model=list(order), **options),
        tarazu.score(data, pred="a", **options),
    ]


@SEEDS
def test_an_opening_is_its_findings_and_nothing_else(seed):
    for result in [*results(seed), tarazu.power(n=100 + seed, disagreement=0.3, design_effect=1 + seed / 10)]:
        assert opening(result) == " ".join(each.message for each in result.findings)


@SEEDS
def test_findings_do_not_depend_on_the_order_of_columns_or_models(seed):
    def words(result):
        return [(each.code, sorted(re.findall(r"[\w.+-]*\w", each.message))) for each in result.findings]

    for one, other in zip(results(seed), results(seed, by=("h", "g"), order="mba"), strict=True):
        assert words(one) == words(other)


@SEEDS
def test_no_finding_contradicts_a_table(seed):
    compared, ranked, scored = results(seed)
    assert codes(compared)[0] == compared.verdict
    assert ("not_robust" in codes(compared)) == (compared.verdict != "inconclusive" and not compared.robust)
    worse = {each.key: each.difference for each in compared.slices if each.verdict == "a_better"}
    said = finding(compared, "worse_in_parts").details.parts if "worse_in_parts" in codes(compared) else ()
    assert {part.key: part.difference for part in said} == worse
    assert not (worse and "no_part_worse" in codes(compared))
    assert not any(each.out_of_reach and each.verdict != "inconclusive" for each in compared.slices)
    first = tuple(model.name for model in ranked.models if model.rank_low == 1)
    assert ranked.findings[0].details.get("names", first) == first
    assert (codes(ranked)[0] == "all_tied") == (len(first) == 3)
    assert finding(scored, "weakest").details.score.value == min(each.scores[0].value for each in scored.slices)


@SEEDS
def test_swapping_the_models_turns_the_findings_round(seed):
    forth, back = (tarazu.compare(models(seed), a=a, b=b, scored=True) for a, b in ("ab", "ba"))
    turned = {"a_better": "b_better", "b_better": "a_better"}
    assert [turned.get(code, code) for code in codes(forth)] == codes(back)
    assert [each.message for each in forth.findings[1:]] == [each.message for each in back.findings[1:]]


def steady_gain(rows, **options):
    a = np.resize(np.linspace(0.7, 0.9, 25), rows)
    return tarazu.compare(
        a=a, b=a + np.resize([0.01, 0.03, 0.05, 0.03, 0.03], rows), scored=True, range=(0, 1), **options
    )


def test_a_verdict_that_is_not_robust_says_what_would_cancel_it_and_how_many_items_rule_that_out():
    result = steady_gain(50)
    share, needed = result.fragility.share, result.fragility.items_needed
    assert (1 - share) * 0.03 - share * 1 == approx(0, abs=1e-12)
    assert "on 1 more item in 34, b scored 0 where a scored 1; 50 items cannot" in opening(result)
    assert steady_gain(needed).robust and not steady_gain(needed - 25).robust
    assert "a scored 1 where b scored 0" in opening(steady_gain(50, lower_is_better=True))


def test_an_inconclusive_comparison_rules_out_only_what_the_cautious_interval_does():
    a = np.linspace(0.5, 0.9, 40)
    result = tarazu.compare(a=a, b=a + np.resize([0.001, -0.001], 40), scored=True, margin=0.01)
    assert result.findings[0].details.difference == result.cautious
    assert result.cautious.low < -0.05 < -0.001 < result.difference.low
    assert codes(result) == ["inconclusive", "margin_undecided"]


@pytest.mark.parametrize(("clusters", "alternative", "needed"), [(5, "two-sided", 6), (4, "b-better", 5)])
def test_too_few_clusters_are_said_to_be_the_cause(clusters, alternative, needed):
    def compared(count):
        cluster = np.arange(count * 30) // 30
        marks = np.arange(count * 30) % 30 < 20 + cluster % 2
        return tarazu.compare(a=0 * cluster, b=marks, scored=True, cluster=cluster, alternative=alternative)

    assert finding(compared(clusters), "too_few_clusters").details.needed == needed
    assert compared(needed).verdict == "b_better"


def test_a_ranking_that_no_scores_could_decide_calls_no_model_first(public_data):
    table = pl.read_csv(public_data / "swebench_verified.csv")
    ranking = tarazu.rank(table, scored=True, id="instance_id", cluster="repo")
    details = finding(ranking, "too_few_clusters").details
    assert (details["count"], details.needed, details.most_models) == (12, 14, 14)  # 2/2¹² is under 0.05/91, not /105
    assert "ied for first" not in str(ranking)


@pytest.mark.parametrize("verb", ["score", "compare", "rank", "audit"])
def test_outputs_that_run_away_are_counted(verb):
    truth = ["one two three"] * 40
    table = {"y": truth, "loops": ["one two " * 20] * 2 + ["one two"] * 38, "steady": ["one too three"] * 40}
    which = {
        "score": {"pred": "loops"},
        "compare": {"a": "steady", "b": "loops"},
        "rank": {"model": ["steady", "loops"]},
    }
    options = which.get(verb, {"pred": "loops", "by": "g"})
    result = getattr(tarazu, verb)(table | {"g": [0, 1] * 20}, truth="y", metric="wer", **options)
    (runaways,) = (each.details for each in result.findings if each.code == "runaway_outputs")
    assert (runaways.model, runaways["count"], runaways.share) == ("loops", 2, round(76 / (76 + 38), 2))


def test_an_average_over_classes_says_which_classes_it_is_for():
    truth = np.repeat(list("pqrs"), [30, 5, 4, 1])
    (note,) = tarazu.score(truth=truth, pred=truth[::-1], weight=1 + np.arange(40) % 2, metric="macro-f1").notes[1:]
    assert (note.code, note.details.classes, note.details.rare) == ("classes_in_sample", 4, 2)


def checked(tmp_path, table, rule):
    pl.DataFrame(table).write_csv(tmp_path / "rows.csv")
    head = 'schema = 1\n[[compare]]\nname = "gate"\ndata = "rows.csv"\nscored = true\na = "a"\nb = "b"\n'
    (tmp_path / "plan.toml").write_text(head + rule)
    result = tarazu.check(tmp_path / "plan.toml")
    assert opening(result) == " ".join(each.message for each in result.findings)
    return result


def test_a_rule_that_has_failed_promises_no_pass_and_names_its_widened_interval(tmp_path):
    b = np.repeat([0, 1, 1, 1], [40, 160, 155, 45])
    table = {
        "a": np.repeat([1, 0], [355, 45]),
        "b": b,
        "g": np.repeat(["p", "q"], 200),
        "session_id": np.arange(400) // 2,
    }
    result = checked(tmp_path, table, 'by = ["g"]\nrequire = "not-worse"\nmargin = 0.01\n')
    assert codes(result) == ["fail", "reason_fail", "note_on_rule"]
    assert [each.outcome for each in result.rules[0].conditions] == ["inconclusive", "fail"]
    assert "would probably pass" not in str(result)
    assert "The corrected interval for the difference (b minus a) in p is" in result.rules[0].reason
    assert 'cluster = "none"' in opening(result)
    assert "--cluster" not in result.render("markdown")


def test_doubt_that_comes_from_training_asks_for_more_runs(tmp_path):
    item, run = np.tile(np.arange(500), 3), np.repeat(np.arange(3), 500)
    table = {"a": item < 350, "b": item < np.take([345, 375, 405], run), "item": item, "seed": run}
    result = checked(tmp_path, table, 'id = "item"\nrun = "seed"\nrequire = "better"\n')
    advice = result.rules[0].conditions[0].advice
    assert (advice.code, advice.details.runs) == ("settle_pass_runs", 3)
    assert advice.details.runs_needed / 3 == approx(advice.details.needed / 500, rel=0.1)


def test_a_slice_that_is_worse_but_not_robustly_neither_passes_nor_fails(tmp_path):
    a = np.resize(np.linspace(0.5, 0.9, 7), 1030)
    gain = np.where(np.arange(1030) < 30, -0.03, 0.05) + np.resize([0.005, -0.005], 1030)
    table = {"a": a, "b": a + gain, "g": np.arange(1030) < 30}
    for rule in ('require = "better"', 'require = "not-worse"\nmargin = 0.01'):
        assert checked(tmp_path, table, f'by = ["g"]\n{rule}\n').outcome == "inconclusive"


@pytest.mark.parametrize("cluster", [None, np.arange(100) // 2])
def test_a_measure_that_counts_few_of_one_models_items_is_not_out_of_reach(cluster):
    truth = np.arange(100) < 3
    result = tarazu.compare(truth=truth, a=truth, b=np.arange(100) < 40, metric="f1", cluster=cluster)
    assert not result.out_of_reach
    assert not [code for code in codes(result) if code.startswith("too_few")]
