"""What the first paragraph of each report says, against figures worked out by hand."""

import re

import gallery
import numpy as np
import polars as pl
import pytest
from synthetic import audit_rows

import tarazu

pytestmark = pytest.mark.usefixtures("wide_terminal")


@pytest.fixture
def wide_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")


def opening(result, lang="en"):
    return result.render("text", lang).split("\n\n")[0]


def headline(result):
    return opening(result).splitlines()[0]


def tone(result):
    return re.search(r'class="opening (\w+)"', result.render("html"))[1]


def kind(name):
    return gallery.KINDS[name](gallery.SHORT)


def audit(impact=False, **groups):
    """Each group is its true positives, false positives, false negatives and true negatives."""
    cells = {name: dict(zip(("tp", "fp", "fn", "tn"), counts, strict=True)) for name, counts in groups.items()}
    return tarazu.audit_counts(cells, impact=impact)


def selected(**groups):
    """Each group is its selected rows and all its rows."""
    pred = [int(row < chosen) for chosen, size in groups.values() for row in range(size)]
    return tarazu.audit(pred=pred, by=[name for name, (_, size) in groups.items() for _ in range(size)], impact=True)


def test_an_audit_speaks_in_the_tables_own_names():
    rows = [("urban", "defaulted", "refer")] * 300 + [("urban", "repaid", "refer")] * 450
    rows += [("urban", "repaid", "accept")] * 550 + [("rural", "defaulted", "refer")] * 300
    rows += [("rural", "repaid", "refer")] * 230 + [("rural", "repaid", "accept")] * 770
    table = pl.DataFrame(rows, schema=["area", "loan", "advice"], orient="row")
    result = tarazu.audit(table, truth="loan", pred="advice", by="area", positive=["defaulted", "refer"])
    assert headline(result) == (
        "By area: where loan is repaid, advice is refer for 45 in 100 of the urban group, "
        "against 23 in 100 of the rural group."
    )
    assert "false positive rate: 450 of 1,000 against 230 of 1,000, a gap of 22.0 points" in opening(result)
    assert "Base rates" not in opening(result)


def test_the_firmest_pair_leads_and_its_limit_is_its_own():
    result = audit(big=(3000, 3000, 2000, 2000), other=(2500, 2500, 2500, 2500), all=(6, 6, 0, 0), none=(0, 0, 6, 6))
    assert "60 in 100 of the big group, against 50 in 100 of the other group" in headline(result)
    size, least = map(float, re.search(r"a gap of ([\d.]+) points, and at least (\d+\.\d)", opening(result)).groups())
    assert (size, 7.5 < least < 8.7) == (10.0, True)  # a standard error of 0.7, and six pairs
    assert "too small to say closely by how much, by group: all (12 rows), none (12 rows)" in opening(result)


def test_a_wider_established_gap_is_not_hidden_by_a_firmer_small_one():
    result = audit(a=(255_000, 255_000, 245_000, 245_000), b=(250_000,) * 4, c=(20, 20, 80, 80))
    assert "51 in 100" not in headline(result)
    assert "510 in 1,000 of the a group, against 500 in 1,000 of the b group" in headline(result)
    assert "a and c are further apart still: 31.0 points" in opening(result)


def test_a_rare_event_is_not_rounded_to_none():
    result = audit(a=(200, 200, 49_800, 49_800), b=(50, 50, 49_950, 49_950))
    assert "4 in 1,000 of the a group, against 1 in 1,000 of the b group" in headline(result)


def test_equal_groups_open_with_what_was_ruled_out():
    result = audit(a=(2500,) * 4, b=(2500,) * 4)
    # 1.96 standard errors of the difference of two halves of 10,000
    assert "no difference is shown in selection rate or error rates. Any gap is at most 1.4 points" in headline(result)
    assert "too few" not in opening(result)
    assert "too few" in opening(audit(a=(5,) * 4, b=(5,) * 4))


def test_a_certain_gap_in_precision_is_the_headline():
    result = audit(A=(480, 20, 480, 20), B=(20, 480, 20, 480))
    assert "96 in 100 of the A group, against 4 in 100 of the B group" in headline(result)
    for part in ("92.0 points", "at most 4.4 points in selection rate", "pull apart"):
        assert part in opening(result)
    assert "Inconclusive" not in str(result)
    assert re.search(r"Positive predictive value.*\n.*\n +A +96.0%.* 96.0%", str(result))


def test_equal_base_rates_are_seldom_said_to_differ_among_many_groups():
    random = np.random.default_rng(0)
    results = [audit(**{f"g{at}": random.multinomial(200, [0.25] * 4).tolist() for at in range(60)}) for _ in range(20)]
    assert sum("Base rates differ" in opening(result) for result in results) <= 2


def test_a_score_that_means_something_else_in_one_group_is_remarked_on():
    rows = gallery.risks(gallery.SHORT)
    assert "is not shown to change its meaning" in opening(kind("calibration"))
    shifted = rows.with_columns(old=pl.col("old") + 2 * (pl.col("region") == "South"))
    result = tarazu.audit(shifted, truth="outcome", pred="old", by="region", calibration=True)
    assert "does not mean the same" in opening(result)


def test_the_opening_agrees_with_the_verdict():
    random, verdicts = np.random.default_rng(0), set()
    for _ in range(60):
        chances = [random.dirichlet([60] * 4) for _ in range(random.integers(2, 5))]
        result = audit(**{f"g{at}": random.multinomial(300, each).tolist() for at, each in enumerate(chances)})
        any_established = any(gap["established"] for gap in result.to_dict()["tables"][0]["gaps"].values() if gap)
        assert ("in 100" in headline(result)) == any_established
        if result.groups_differ:
            assert re.search(r"That is the (selection|\w+ positive) rate", opening(result).splitlines()[1])
        verdicts.add(result.groups_differ)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("groups", "expected_tone", "says"),
    [
        ({"N": (800, 1000), "S": (400, 1000)}, "bad", r"S \(ratio 0.50 .* under four-fifths .* of N, even allowing"),
        ({"N": (16, 20), "S": (12, 20)}, "unsure", r"S \(ratio 0.75 .* may be chance"),
        ({"N": (16, 20), "S": (15, 20)}, "unsure", "No group is under four-fifths .* does not rule it out"),
        ({"N": (800, 1000), "S": (780, 1000)}, "plain", "Every group compared reaches four-fifths"),
    ],
)
def test_adverse_impact_says_who_and_how_sure(groups, expected_tone, says):
    result = selected(**groups)
    assert re.search(says, headline(result))
    assert tone(result) == expected_tone


def two_models(b, truth=True):
    """A selects 80 of the 100 in one group and 20 in the other."""
    rows = audit_rows(x=(30, 50, 0, 20), y=(20, 0, 10, 70))
    given = {"truth": rows["truth"]} if truth else {}
    return tarazu.audit(a=rows["pred"], b=b(rows), by=rows["by"], **given)


def test_rejecting_everyone_earns_no_tick_even_if_accuracy_holds():
    result = two_models(lambda rows: [0] * 200)
    assert "shrinks from 60.0 to 0.0 points" in headline(result)
    assert "accuracy is shown: from 70.0% to 70.0%" in headline(result)
    assert "selects nobody" in opening(result)
    assert tone(result) == "unsure"


def test_a_cost_that_may_be_large_earns_no_tick():
    def evenly(rows):
        return [truth if place % 10 > 2 else 1 - truth for place, truth in enumerate(rows["truth"])]

    result = two_models(evenly)
    assert "shrinks" in headline(result)
    assert "No change in accuracy is shown" in headline(result)
    assert tone(result) == "unsure"


def test_a_smaller_gap_earns_a_tick_only_with_a_known_cost():
    assert tone(two_models(lambda rows: rows["truth"])) == "good"
    unknown = two_models(lambda rows: rows["truth"], truth=False)
    assert (tone(unknown), "accuracy is unknown" in headline(unknown)) == ("unsure", True)


@pytest.mark.parametrize(
    ("name", "part"),
    [("slices", "where region is East"), ("suite", "on the task East"), ("each_class", "at finding the class North")],
)
def test_a_part_that_got_worse_is_in_the_headline(name, part):
    result = kind(name)
    assert f"But new is worse {part} (-" in headline(result)
    assert tone(result) != "good"


def test_tasks_without_a_total_open_with_the_tasks():
    result = kind("unlike_tasks")
    assert "Of 2 tasks, new is shown to be better than old on 1 and worse on 1." in headline(result)
    assert re.search(r"worse on the task prose \(\+[\d.]+\)", opening(result))
    assert re.search(r"better on the task quiz \(\+[\d.]+ points\)", opening(result))
    assert "On prose, old is best" in opening(kind("unlike_boards"))
    assert "The perplexity of new on prose is" in opening(kind("unlike_scores"))


def test_a_measure_keeps_its_unit_and_direction():
    # 30 × 3 and 5 × 3 wrong words of 440
    assert (
        headline(kind("wer")) == "new is better than old, with fewer word errors: word error rate 3.4% against 20.5%."
    )
    assert not re.search(r"\d points|in points|\d% against", str(kind("rmse")))


@pytest.mark.parametrize(
    ("name", "says"),
    [("seeds", "training recipe"), ("folds", "learning method"), ("judge", "what people would say")],
)
def test_the_opening_says_what_the_claim_is_about(name, says):
    result = kind(name)
    assert says in opening(result)
    assert "xact" not in str(result)


def test_a_clustered_test_is_not_called_mcnemars():
    assert "Exact McNemar" in str(gallery.result("inconclusive"))
    assert "McNemar" not in str(gallery.result("comparison")) + str(gallery.result("ranking"))


def test_a_found_cluster_is_named_once():
    result = tarazu.compare(gallery.CHATS, truth="intent", a="old", b="new")
    assert str(result).count("--cluster none") == 1


def test_a_bounded_test_states_its_range():
    scores = {"a": [1, 2, 5, 3.5], "b": [2, 2, 4, 4.5], "scored": True}
    assert "between 0 and 5. Nothing worse than the worst seen" in str(tarazu.compare(**scores))
    assert "between 0 and 10." in str(tarazu.compare(**scores, range=(0, 10)))


def test_a_score_opens_with_its_interval():
    result = tarazu.score(pred=[1] * 17 + [0] * 3, scored=True)
    assert "is 85.0%. With 95% confidence it is between 62.1% and 96.8%." in headline(result)  # R's binom.test
    assert "17 of 20" in str(result)


def test_a_control_shows_both_figures_and_judges_nothing():
    # Within each department women do ten points better, but most of them apply to the harder one.
    cells = {("m", "easy"): (560, 800), ("m", "hard"): (40, 200), ("f", "easy"): (160, 200), ("f", "hard"): (240, 800)}
    rows = [(*key, int(row < chosen)) for key, (chosen, size) in cells.items() for row in range(size)]
    table = pl.DataFrame(rows, schema=["sex", "dept", "admitted"], orient="row")
    result = tarazu.audit(table, pred="admitted", by="sex", control="dept")
    assert "60 in 100 of the m group, against 40 in 100 of the f group" in headline(result)
    assert "turns round: admitted is 1 for 55 in 100 of the f group, against 45 in 100 of the m" in opening(result)
    assert re.search(r"\n +f +40.0% \[.*\] +55.0% \[", str(result))
    assert "Mantel–Haenszel" in str(result)
    assert "legitimate" not in str(result)


def test_a_gap_that_turns_round_is_not_passed_off_as_unchanged():
    group, luck = np.arange(1000) % 2, np.arange(1000) // 2 % 10
    a, b = luck < 7 - 4 * group, luck < 3 + 4 * group
    said = opening(tarazu.audit(a=a, b=b, by=np.array(["north", "south"])[group]))
    assert "turns round: the selection rate is higher for north than for south with a, and lower with b" in said
    assert "turns round" not in opening(tarazu.audit(a=a, b=a, by=group))


def test_a_sweep_asks_for_new_data_and_shows_no_rates_without_decisions():
    result = kind("sweep")
    assert "Test it on new data" in opening(result)
    assert "AUC" in opening(result)
    assert "undefined" not in str(result).lower()


@pytest.mark.parametrize("metric", [{}, {"metric": "auc"}])
def test_both_sides_of_the_compas_dispute_are_seen_to_have_their_numbers(public_data, metric):
    result = tarazu.audit(
        public_data / "compas.csv",
        truth="two_year_recid",
        pred="decile_score",
        threshold=5,
        calibration=True,
        by="race",
        where=["race=African-American", "race=Caucasian"],
        **metric,
    )
    # ProPublica's false positive rates of 45% and 23%, and Northpointe's predictive values of 63% and 59%.
    for figures in ((45, 23), (63, 59), (51, 39)):
        assert "{} in 100 of the African-American group, against {} in 100".format(*figures) in opening(result)
    assert "score levels" in opening(result)
    assert "cannot all be equal" in opening(result)


def test_a_check_names_its_failed_rules_and_draws_the_band_in_text():
    result = kind("rules")
    assert re.search(
        r"Fail: “large”\. The equalized odds gap by region is .* requires at most 5 points", opening(result)
    )
    assert "“band”" not in opening(result)
    lines = str(result).splitlines()
    band = next(place for place, line in enumerate(lines) if "allowed: at most 5 points" in line)
    assert lines[band].rindex("=") < lines[band - 1].index("[") < lines[band - 1].index("o")
    assert "In outcome, positive: 1" in str(result)


@pytest.mark.parametrize("name", gallery.KINDS)
def test_a_persian_opening_has_no_english_words_of_ours(name):
    ours = re.sub("[\u2066\u2068].*?\u2069", "", opening(kind(name), "fa"))
    assert not re.search("[a-z]{2}|(?<!F)[0-9]", ours)


@pytest.mark.parametrize(
    ("verb", "options", "backing"),
    [
        (tarazu.compare, {"a": "old", "b": "new"}, ["The difference"]),
        (tarazu.compare, {"a": "old", "b": "new", "margin": 0.01}, ["The difference", "In practice"]),
        (tarazu.score, {"pred": "old", "metric": ["accuracy", "macro-f1"], "by": "language"}, ["The macro F1"]),
        (tarazu.rank, {"model": ["old", "new"]}, ["The accuracy of new"]),
        (tarazu.audit, {"pred": "old", "metric": "accuracy", "by": "language"}, ["Those limits"]),
    ],
)
def test_a_found_cluster_follows_the_findings_own_figures(verb, options, backing):
    bullets = opening(verb(gallery.CHATS, truth="intent", **options)).split("\n  - ")[1:]
    starts = [*backing, "Rows that share a value of conversation_id"]
    assert [bullet[: len(start)] for bullet, start in zip(bullets, starts, strict=False)] == starts


def test_a_group_that_an_option_sets_aside_is_not_called_too_small():
    sizes = {"large": 2000, "larger": 3000, "middling": 400}
    groups = [name for name, size in sizes.items() for _ in range(size)]
    said = opening(tarazu.audit(pred=np.arange(len(groups)) % 2, by=groups, min_size=500))
    assert "Set aside for their size, by group: middling (400 rows)" in said
    assert "Too small" not in said


def test_a_judge_of_ratings_is_described_by_correlation():
    judge = np.arange(60.0) % 5
    people = np.where(np.arange(60) % 2, judge + 0.5, np.nan)
    said = opening(tarazu.score({"judge": judge, "people": people}, scored=True, pred="judge", gold="people"))
    assert "scores and theirs is 1." in said
    assert "matched" not in said


def test_a_range_is_only_suggested_where_it_is_taken():
    table = {"y": [1.5, 2.5, 7.0], "guess": [1.0, 4.0, 3.0]}
    assert "give --range" in str(tarazu.score(table, scored=True, pred="guess"))
    assert "--range" not in str(tarazu.score(table, truth="y", pred="guess", metric="mae"))


def test_the_sweeps_gaps_come_with_their_limits():
    rows = {"y": [1, 0, 1, 0] * 10, "score": [0.9, 0.1, 0.8, 0.2] * 10, "g": list("aabb") * 10}
    said = opening(tarazu.audit(rows, truth="y", pred="score", by="g", sweep=True))
    assert re.search(r"in points, are 0\.0 \[0\.0, \d+\.\d\] in selection rate", said)
    assert "the groups differ" not in said


def test_a_sweep_says_that_groups_differ_at_most_thresholds_though_their_auc_is_equal():
    y = np.arange(800) % 2
    is_high = np.arange(800) >= 400
    rows = {"y": y, "score": y + 2 * is_high, "g": np.where(is_high, "high", "low")}
    said = opening(tarazu.audit(rows, truth="y", pred="score", by="g", sweep=True))
    assert "no difference is shown in AUC" in said
    assert "the groups differ in selection rate at 3 of the 4 thresholds" in said


def test_a_sweep_without_a_reference_needs_a_threshold():
    given = {"pred": "score", "by": "region", "sweep": True}
    with pytest.raises(tarazu.OptionError, match="needs a threshold"):
        tarazu.audit(gallery.LOANS, **given)
    assert "the groups differ in selection rate at" in opening(tarazu.audit(gallery.LOANS, threshold=0.5, **given))
