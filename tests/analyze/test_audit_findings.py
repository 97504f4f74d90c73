"""An audit's findings: that they follow from its tables, whatever the order of things, and that openings are theirs."""

import re
import shlex
from functools import cache

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable
from synthetic import leaves

import tarazu
from tarazu.results.audit import OWN_GAPS

SEEDS = range(12)
COLUMNS = ("race", "sex", "age")
CALLS = {
    "rates": {"pred": "a"},
    "impact": {"pred": "a", "impact": True, "truth": None},
    "baseline": {"pred": "a", "impact": True, "baseline": {"race": "Rbravo"}},
    "control": {"pred": "a", "control": "dept"},
    "bands": {"pred": "a", "control": "income", "bins": {"income": [0]}},
    "scores": {"pred": "s", "threshold": 5, "calibration": True, "sweep": True},
    "measure": {"pred": "s", "metric": "auc", "weight": "w"},
    "two": {"a": "a", "b": "b", "impact": True},
    "classes": {"pred": "a", "each_class": True},
}
every_call = pytest.mark.parametrize("call", CALLS)


@pytest.fixture(autouse=True)
def wide_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "5000")


@cache
def people(seed):
    """Synthetic rows in which any group may differ in any way, or none does. One race is tiny."""
    rng = np.random.default_rng(seed)
    n, strength = rng.choice([150, 1000, 4000]), rng.choice([0, 0.4, 1.0])
    codes = {
        "race": rng.choice(4, n, p=[0.5, 0.3, 0.19, 0.01]),
        "sex": rng.integers(2, size=n),
        "age": rng.integers(2, size=n),
    }

    def effect():
        return strength * sum(rng.normal(size=4)[each] for each in codes.values())

    risk, income, dept = rng.normal(size=n) + effect() / 2, rng.normal(size=n) + effect(), rng.integers(3, size=n)
    noise = 3 * strength * codes["sex"] * rng.normal(size=n)
    words = np.array(["alpha", "bravo", "charlie", "delta"])
    return pl.DataFrame(
        {name: np.char.add(name[0].upper(), words[each]) for name, each in codes.items()}
        | {"y": risk + effect() / 2 > rng.logistic(size=n), "s": np.clip(np.round(5 + 1.5 * risk + noise), 1, 9)}
        | {"a": risk + effect() * (dept - 0.5) > rng.logistic(size=n), "b": risk + effect() > rng.logistic(size=n)}
        | {"dept": words[dept], "income": income, "w": rng.lognormal(0, 0.5, n), "row": np.arange(n)}
    )


def audit(data, call, **more):
    return tarazu.audit(data, **{"truth": "y", "by": COLUMNS[:2], **CALLS[call], **more})


@cache
def result(seed, call):
    return audit(people(seed), call)


def neutral(node, rename=str):
    """Without the order of the columns in `by` and in a group's key, or the last digits."""
    if isinstance(node, dict):
        return {name: neutral(each, rename) for name, each in node.items() if name != "message"}
    if isinstance(node, list):
        parts = [neutral(each, rename) for each in node]
        return sorted(parts) if all(isinstance(each, str) for each in parts) else parts
    return round(node, 6) if isinstance(node, float) else rename(node) if isinstance(node, str) else node


def findings(found, rename=str):
    return neutral(found.to_dict()["findings"], rename)


@every_call
def test_the_order_of_the_columns_changes_no_finding(call):
    for seed in SEEDS:
        by = COLUMNS if seed % 4 == 0 else COLUMNS[:2]
        first, second = (audit(people(seed), call, by=each) for each in (by, by[::-1]))
        assert findings(first) == findings(second)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_the_groups_changes_no_finding(seed):
    """Some groups have just the same counts, so that ties must be broken."""
    rng = np.random.default_rng(seed)
    kinds = [rng.multinomial(rng.choice([6, 200, 2000]), rng.dirichlet([8] * 4)).tolist() for _ in range(4)]
    groups = {name: dict(zip(("tp", "fp", "fn", "tn"), kinds[rng.integers(4)], strict=True)) for name in "ABCDEF"}
    for impact in (False, True):
        orders = (groups, {name: groups[name] for name in rng.permutation(list(groups)).tolist()})
        first, second = (tarazu.audit_counts(each, impact=impact) for each in orders)
        assert findings(first) == findings(second)


@pytest.mark.parametrize("call", ["rates", "control", "scores", "measure"])
def test_names_that_sort_otherwise_change_no_claim(call):
    def claims(found, rename=str):
        return [each for each in findings(found, rename) if "at_least" in each["details"]]

    for seed in SEEDS:
        renamed = people(seed).with_columns(pl.col("race").replace({"Ralpha": "Rzulu"}))
        assert claims(audit(renamed, call), lambda name: name.replace("Rzulu", "Ralpha")) == claims(result(seed, call))


def test_swapping_the_models_mirrors_the_findings():
    mirror = {"gap_grew": "gap_shrank", "gap_shrank": "gap_grew", "gap_change_not_shown": "gap_change_not_shown"}

    def changes(found, sign):
        return {
            (mirror[each.code] if sign < 0 else each.code, each.details.by, each.details.gap): approx(
                sorted(sign * end for end in (each.details.change.low, each.details.change.high))
            )
            for each in found.findings
            if each.code in mirror
        }

    def of_models(found):
        kept = (each for each in found.findings if each.subject != "change" and each.code != "good_outcome")
        return sorted(each.message for each in kept)

    for seed in SEEDS:
        forth, back = result(seed, "two"), audit(people(seed), "two", a="b", b="a")
        assert {key: each.expected for key, each in changes(forth, 1).items()} == changes(back, -1)
        assert of_models(forth) == of_models(back)


@every_call
def test_an_opening_is_its_findings_and_has_only_their_groups_and_numbers(call):
    for found in (result(seed, call) for seed in SEEDS):
        opening = re.sub(r"\n(  - )?", " ", found.render().split("\n\n")[0])
        messages = [each.message for each in found.findings]
        assert sorted(opening.split()) == sorted(" ".join(messages).split())
        for each in found.to_dict()["findings"]:
            values = [value for _, value in leaves(each["details"])]
            assert set(re.findall(r"\b[RS](?:alpha|bravo|charlie|delta)\b", each["message"])) <= set(values)
            numbers = [abs(value) for value in values if isinstance(value, int | float)]
            text = re.sub(r"in 10[0,]+|95%|and \d+ more|--positive \S+|is [01]\b", "", each["message"])
            for figure in re.findall(r"\d[\d,]*(?:\.\d+)?", text):
                shown, rounding = float(figure.replace(",", "")), 0.501 / 10 ** len(figure.partition(".")[2])
                assert any(abs(number * 10**power - shown) <= rounding for number in numbers for power in range(5)), (
                    figure + each["message"]
                )


def table_of(found, details):
    own = found
    if "model" in details:
        own = found.a if found.a.name == details.model else found.b
    return next(table for table in own.tables if table.by == details.by)


def check_gap(gaps, details):
    gap = gaps[OWN_GAPS[details.rate]]
    assert gap.established
    assert (*details.groups, details.at_least) in [(e.higher, e.lower, e.at_least) for e in gap.as_measured.apart]
    assert 0 < details.at_least < details.difference <= gap.as_measured.value + 1e-12


def check_not_shown(gaps, details):
    assert all(not gaps[name].established and gaps[name].high == gap.high for name, gap in details.gaps.items())


def check_impact(table, details, code):
    groups = {group.key: group for group in table.groups}
    for each in details.groups:
        impact = groups[each.key].impact.against_highest if details.baseline else groups[each.key].impact
        rates = [groups[key].rates.selection_rate.value for key in (each.key, details.against)]
        assert (each.ratio, impact.standing, each.ratio.value) == (impact.ratio, code, approx(rates[0] / rates[1]))
        assert (each.ratio.high == 1) >= (code == "under_by_chance" and not details.is_baseline)
    if not details.is_baseline:
        assert rates[1] == max(group.rates.selection_rate.value or 0 for group in table.groups)
    assert table.gaps.demographic_parity.established or code != "under_four_fifths"


def check(found, finding):
    details, code = finding.details, finding.code
    table = table_of(found, details)
    if code in ("gap_shown", "wider_gap"):
        check_gap(table.gaps, details)
    elif code in ("no_gap_shown", "gap_bounded"):
        check_not_shown(table.gaps, details)
    elif code in ("controlled_gap", "controlled_gap_reverses"):
        check_gap(table.controlled.gaps, details)
    elif code == "no_controlled_gap":
        check_not_shown(table.controlled.gaps, details)
    elif finding.subject == "impact":
        check_impact(table, details, code)
    elif code in ("calibration_differs", "no_calibration_gap"):
        assert table.calibration_gap.established == (code == "calibration_differs")
    elif code == "base_rates_differ":
        assert table.base_rate_gap.established


@pytest.mark.parametrize("call", [call for call in CALLS if call not in ("two", "classes")])
def test_no_finding_contradicts_a_table(call):
    verdicts = set()
    for found in (result(seed, call) for seed in SEEDS):
        for finding in found.findings:
            if "by" in finding.details:
                check(found, finding)
        codes = {finding.code for finding in found.findings}
        gaps = [table.gaps[name] for table in found.tables for name in found.scope.gaps]
        assert ("gap_shown" in codes) == any(gap.established for gap in gaps) != ("no_gap_shown" in codes)
        assert all(gap.established == bool(gap.as_measured.apart) for gap in gaps if gap.rate not in ("tpr", "fpr"))
        for table in found.tables:
            odds, rates = table.gaps.equalized_odds, (table.gaps.equal_opportunity, table.gaps.predictive_equality)
            assert odds.established == any(gap.established for gap in rates)
        small = [each for each in found.findings if each.code in ("too_small", "small_but_differs")]
        named = {group.key for each in small for group in each.details.groups}
        assert named == {group.key for table in found.tables for group in table.groups if group.too_small}
        verdicts.add("gap_shown" in codes)
    assert verdicts == {True, False}


def test_no_finding_on_two_models_contradicts_a_table():
    for found in (result(seed, "two") for seed in SEEDS):
        said = {
            (each.details.by, each.details.gap) for each in found.findings if each.code in ("gap_grew", "gap_shrank")
        }
        gaps = ("demographic_parity", "equalized_odds")
        assert said == {(table.by, name) for table in found.changes for name in gaps if table.gaps[name].established}
        of_impact = [each for each in found.findings if each.subject == "impact"]
        assert {each.details.model for each in of_impact} == {"a", "b"}
        for finding in of_impact:
            if "by" in finding.details:
                check(found, finding)


def assert_alike(first, second):
    ignored = {"settings", "notes", "message", "cluster_count", "clusters"}
    one, other = ({at: v for at, v in leaves(each.to_dict()) if ignored.isdisjoint(at)} for each in (first, second))
    assert one.keys() == other.keys()
    differing = {at: (value, other[at]) for at, value in one.items() if value != other[at]}
    assert {at: pair for at, pair in differing.items() if pair[0] != approx(pair[1], rel=1e-6, abs=1e-9)} == {}


@every_call
@pytest.mark.parametrize("weight", [None, "w"])
def test_clusters_of_one_row_change_nothing(call, weight):
    for data in map(people, SEEDS[:3]):
        plain, clustered = (audit(data, call, weight=weight, cluster=each) for each in (None, "row"))
        assert_alike(plain, clustered)


@every_call
def test_the_unit_of_the_weights_changes_nothing(call):
    for data, unit in zip(map(people, SEEDS), (1234.5, 3e-7, 7), strict=False):
        first, second = (audit(each, call, weight="w") for each in (data, data.with_columns(pl.col("w") * unit)))
        assert_alike(first, second)


def selections(**groups):
    """Each group is its selected rows and all its rows."""
    rows = [(name, pred, count) for name, (k, n) in groups.items() for pred, count in ((1, k), (0, n - k))]
    return pl.DataFrame(rows, schema=["g", "p", "n"], orient="row")


def impact(data, **more):
    return tarazu.audit(data, pred="p", by="g", frequency="n", impact=True, **more)


def test_a_baseline_is_named_and_so_is_a_higher_group():
    found = impact(selections(mid=(600, 1000), low=(500, 1000), top=(800, 1000)), baseline="mid")
    first, low = found.findings[0], found.tables[0].groups[0].impact
    assert (first.code, first.details.against, first.details.baseline) == ("under_four_fifths", ("top",), ("mid",))
    assert (low.ratio.value, low.against_highest.ratio.value) == approx((5 / 6, 5 / 8))


def test_a_tiny_group_on_top_hides_nothing():
    without = impact(selections(big=(1000, 2000), low=(200, 1000)), alpha=0.05 / 3).tables[0].groups[1].impact
    found = impact(selections(big=(1000, 2000), low=(200, 1000), tiny=(2, 3)))
    assert found.tables[0].groups[1].impact.ratio.high == approx(without.ratio.high)
    assert "under four-fifths of the rate of big, even allowing for chance" in found.findings[0].message


def test_a_tiny_group_on_top_gets_no_all_clear():
    assert impact(selections(big=(9500, 10000), tiny=(3, 3))).findings[0].code == "none_under_in_sample"


def test_chance_is_said_only_of_a_difference_that_could_be_zero():
    sure, unsure = selections(a=(235, 2435), b=(157, 2435)), selections(a=(16, 20), b=(12, 20))
    assert [impact(each).findings[0].code for each in (sure, unsure)] == ["four_fifths_in_doubt", "under_by_chance"]


@pytest.mark.parametrize(
    "options",
    [
        "--pred denied",
        "--pred denied --truth defaulted",
        "--pred decision --positive refused",
        "--pred risk --threshold 0.5",
        "--pred risk --threshold 0.5 --truth defaulted",
    ],
)
def test_the_advice_to_turn_the_outcome_round_names_the_other_group(options, run, write):
    rows = {"north,1,refused,0.9,1": 100, "north,0,let in,0.1,0": 900}
    rows |= {"south,1,refused,0.9,1": 500, "south,0,let in,0.1,0": 500}
    path = write("x.csv", "g,denied,decision,risk,defaulted\n" + "".join(f"{row}\n" * n for row, n in rows.items()))
    said = run("audit", path, "--by", "g", "--impact", *options.split()).out.split("\n\n")[0]
    assert said.startswith("By g, north (ratio 0.20")
    advice = re.search(r"turn it round with (.*?)\. - ", " ".join(said.split()))[1]
    kept = options.replace("--positive refused", "").split()
    assert run("audit", path, "--by", "g", "--impact", *kept, *shlex.split(advice)).out.startswith(
        "By g, south (ratio 0.56"
    )


@pytest.mark.parametrize("seed", range(20))
def test_fishers_p_is_scipys(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([3, 40, 3000, 200_000], 2)
    selected = rng.binomial(sizes, rng.choice([0.02, 0.5]) * np.array([1, rng.choice([1, 1.03])])) + 1
    groups = impact(selections(a=(selected[0], sizes[0] + 1), b=(selected[1], sizes[1] + 1))).tables[0].groups
    peer = stats.fisher_exact([selected, sizes + 1 - selected]).pvalue
    assert min(group.impact.fisher_p.value for group in groups) == approx(peer, rel=1e-7)


def test_fishers_p_for_a_trillion_rows():
    """So large a table has the normal tail, and a wide difference takes no table of all its counts."""
    half = 250 * 10**9
    near = impact(selections(a=(half, 2 * half), b=(half - 10**6, 2 * half))).tables[0].groups[1].impact
    assert near.fisher_p.value == approx(2 * stats.norm.sf(abs(near.z)), rel=1e-4)
    far = impact(selections(a=(half, 2 * half), b=(half // 2, 2 * half))).tables[0].groups[1].impact
    g = stats.chi2_contingency([[half, half], [half / 2, 1.5 * half]], False, "log-likelihood").statistic
    assert far.fisher_p.log10 == approx(-g / 2 / np.log(10), rel=1e-8)


def calibrated(rates, sizes=(2000, 600)):
    """`rates` gives each group's outcome rate at each score."""
    rows = [
        (name, score, outcome, round(size * (rate if outcome else 1 - rate)))
        for (name, own), size in zip(rates.items(), sizes, strict=True)
        for score, rate in enumerate(own)
        for outcome in (0, 1)
    ]
    table = pl.DataFrame(rows, schema=["g", "s", "y", "n"], orient="row")
    return tarazu.audit(table, truth="y", pred="s", by="g", frequency="n", calibration=True)


def test_the_calibration_gap_is_statsmodels_pooled_risk_difference():
    data = people(1)
    gap = tarazu.audit(data, truth="y", pred="s", by="sex", calibration=True).tables[0].calibration_gap
    tables = [
        [
            [len(rows.filter(sex=group[0], y=outcome)) for outcome in (True, False)]
            for group in (gap.highest, gap.lowest)
        ]
        for rows in data.partition_by("s")
    ]
    # statsmodels' risk ratio has the same weights, and so the two pooled rates have that ratio.
    weights = [np.prod(np.sum(each, axis=1)) / np.sum(each) for each in tables]
    rates = np.average([[k / max(k + m, 1) for k, m in each] for each in tables], axis=0, weights=weights)
    assert rates[0] / rates[1] == approx(StratifiedTable(tables).riskratio_pooled)
    assert gap.value == approx(rates[0] - rates[1])


def test_differences_in_calibration_that_cancel_are_found():
    found = calibrated({"a": [0.2, 0.4, 0.6, 0.8], "b": [0.3, 0.45, 0.55, 0.7]})
    assert found.tables[0].calibration_gap.value == approx(0, abs=1e-12)
    assert "calibration_differs_in_range" in [each.code for each in found.findings]


def test_a_rare_group_hides_no_gap_in_calibration():
    found = calibrated({"a": [0.2, 0.4, 0.6], "b": [0.28, 0.48, 0.68], "rare": [0.5]}, sizes=(2000, 600, 2))
    firmest = found.tables[0].calibration_gap.firmest
    assert (firmest.higher, firmest.lower, firmest.value) == (("b",), ("a",), approx(0.08))


def test_a_calibrated_score_shows_no_gap_because_one_group_scores_higher():
    """Within each of ten bins the second group's scores are still higher, by more than so many rows' noise."""
    rng, n = np.random.default_rng(0), 600_000
    group = rng.integers(2, size=n)
    score = rng.normal(size=n) + 1.5 * group
    found = tarazu.audit(truth=2 * (score - 0.75) > rng.logistic(size=n), pred=score, by=group, calibration=True)
    assert "no_calibration_gap" in [each.code for each in found.findings]
