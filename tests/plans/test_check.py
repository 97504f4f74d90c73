"""Plan files."""

import hashlib
import json
import tomllib

import gallery
import jsonschema
import polars as pl
import pytest
from synthetic import audit_rows, paired_rows

import tarazu
from tarazu.schemas import plan_schema

COMPARE = '[[compare]]\nname = "rule"\ndata = "pairs.csv"\nscored = true\na = "a"\nb = "b"\n'
AUDIT = '[[audit]]\nname = "rule"\ndata = "groups.csv"\ntruth = "truth"\npred = "pred"\nby = ["by"]\n'


@pytest.fixture
def plan(write):
    def plan(rules, table=(10, 1, 7, 2), groups=None):
        write("pairs.csv", pl.DataFrame(paired_rows(table)).write_csv())
        write(
            "groups.csv",
            pl.DataFrame(audit_rows(**groups or {"A": (400, 200, 100, 300), "B": (160, 320, 40, 480)})).write_csv(),
        )
        return write("plan.toml", f"schema = 1\n{rules}")

    return plan


@pytest.mark.parametrize(
    ("table", "demand", "outcome"),
    [
        ((10, 1, 30, 2), 'require = "better"', "pass"),
        ((10, 1, 7, 2), 'require = "better"', "inconclusive"),
        ((10, 1, 7, 2), 'require = "better"\nalternative = "b-better"', "pass"),
        ((10, 30, 1, 2), 'require = "better"', "fail"),
        ((10, 30, 1, 2), 'require = "better"\nlower_is_better = true', "pass"),
        ((10, 1, 7, 2), 'require = "not-worse"\nmargin = 0.05', "pass"),
        ((10, 1, 7, 2), 'require = "not-worse"\nmargin = 0.01', "inconclusive"),
        ((10, 1, 30, 2), 'require = "not-worse"\nmargin = 0.05\nlower_is_better = true', "fail"),
        ((900, 10, 10, 80), 'require = "equivalent"\nmargin = 0.02', "pass"),
        ((900, 10, 10, 80), 'require = "equivalent"\nmargin = 0.002', "inconclusive"),
        ((10, 1, 30, 2), 'require = "equivalent"\nmargin = 0.02', "fail"),
    ],
)
def test_comparison_rules(plan, run, table, demand, outcome):
    ran = run("check", plan(COMPARE + demand, table), "--format", "json")
    assert (json.loads(ran.out)["outcome"], ran.status) == (outcome, {"pass": 0, "fail": 1, "inconclusive": 3}[outcome])


@pytest.mark.parametrize(
    ("demand", "outcome"),
    [
        ("max_gap = { equalized_odds = 0.1 }", "pass"),
        ("max_gap = { demographic_parity = 0.13 }", "inconclusive"),
        ("max_gap = { equalized_odds = 0.1, demographic_parity = 0.05 }", "fail"),
        ("min_ratio = { demographic_parity = 0.7 }", "pass"),
        ("min_ratio = { demographic_parity = 0.8 }", "inconclusive"),
        ("min_ratio = { demographic_parity = 0.9 }", "fail"),
    ],
)
def test_audit_rules(plan, demand, outcome):
    result = tarazu.check(plan(AUDIT + demand))
    assert result.outcome == outcome
    assert all(result.render(format, "fa") for format in ("text", "markdown", "html", "csv"))


def test_undefined_never_passes_but_what_is_defined_can_fail(plan):
    groups = {"A": (400, 400, 100, 100), "B": (0, 100, 0, 400)}
    assert tarazu.check(plan(AUDIT + "max_gap = { equalized_odds = 1 }", groups=groups)).outcome == "inconclusive"
    assert tarazu.check(plan(AUDIT + "max_gap = { equalized_odds = 0.1 }", groups=groups)).outcome == "fail"


def test_one_failure_outweighs_the_rest_and_the_plans_level_holds(plan):
    better = COMPARE + 'require = "better"\n'
    assert tarazu.check(plan("alpha = 0.1\n" + better)).outcome == "pass"
    result = tarazu.check(plan(better + AUDIT + "max_gap = { demographic_parity = 0.01 }"))
    assert ([rule.outcome for rule in result.rules], result.outcome) == (["inconclusive", "fail"], "fail")


def test_the_advised_sample_settles_an_inconclusive_rule(plan):
    rule, table = COMPARE + 'require = "better"', (300, 40, 50, 10)
    advice = tarazu.check(plan(rule, table)).rules[0].conditions[0].advice
    assert advice.code == "settle_pass_items"
    assert tarazu.check(plan(rule, [count * advice.details.needed // 400 for count in table])).outcome == "pass"


def test_the_advised_sample_settles_a_gap_whose_interval_reaches_zero(plan):
    rule, groups = AUDIT + "max_gap = { demographic_parity = 0.05 }", {"A": (56, 0, 44, 0), "B": (48, 0, 52, 0)}
    needed = tarazu.check(plan(rule, groups=groups)).rules[0].conditions[0].advice.details.needed
    larger = {name: [count * needed // 200 for count in counts] for name, counts in groups.items()}
    assert tarazu.check(plan(rule, groups=larger)).outcome == "fail"


def test_a_one_sided_rule_is_not_told_that_more_data_would_fail_it(plan):
    result = tarazu.check(plan(COMPARE + 'require = "better"\nalternative = "b-better"', (10, 30, 1, 2)))
    assert result.rules[0].conditions[0].advice.code == "settle_one_sided"


def test_a_failed_assertion_says_why(plan):
    with pytest.raises(AssertionError, match=r"“rule”. The difference \(b minus a\) is \+30.0 \[-2.1, "):
        assert tarazu.check(plan(COMPARE + 'require = "better"'))


def test_the_example_passes_and_records_its_hashes():
    result, path = gallery.result("check"), gallery.EXAMPLES / "plan.toml"
    assert result
    hashes = [hashlib.sha256(each.read_bytes()).hexdigest() for each in (path, gallery.CHATS, gallery.LOANS)]
    assert [result.plan.sha256, *(each.sha256 for each in result.plan.inputs)] == hashes
    assert all(part in str(result) for part in (*hashes, "Synthetic support chats"))
    jsonschema.validate(tomllib.loads(path.read_text()), plan_schema())


@pytest.mark.parametrize(
    ("rules", "message", "breaks_schema"),
    [
        ("", "no rule", True),
        ("alhpa = 0.1", "Did you mean 'alpha'", True),
        ("alpha = 2", "alpha must be", True),
        (COMPARE, "require", True),
        (COMPARE + 'require = "better"\nclustre = "x"', "Did you mean 'cluster'", True),
        (COMPARE + 'require = "best"', "must be one of", True),
        (COMPARE + 'require = "not-worse"', "needs a margin", False),
        (COMPARE.replace("pairs", "absent") + 'require = "better"', "does not exist", False),
        (COMPARE.replace("[[compare]]", "[compare]") + 'require = "better"', "two pairs of brackets", True),
        (AUDIT, "Set a limit", True),
        (AUDIT + "max_gap = { equalised_odds = 0.1 }", "Did you mean 'equalized_odds'", True),
        (AUDIT + "max_gap = { equalized_odds = 10 }", "from 0 to 1", True),
        (AUDIT.replace('truth = "truth"', "") + "max_gap = { equalized_odds = 0.1 }", "needs the reference", False),
    ],
)
def test_bad_plans(plan, run, rules, message, breaks_schema):
    path = plan(rules)
    ran = run("check", path)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert jsonschema.Draft202012Validator(plan_schema()).is_valid(tomllib.loads(path.read_text())) != breaks_schema


@pytest.mark.parametrize("second", [AUDIT + "max_gap = 3", COMPARE.replace("scored = true", "") + 'require = "better"'])
def test_the_whole_plan_is_validated_before_any_data_is_read(plan, write, second):
    path = plan(COMPARE + 'require = "better"\n' + second)
    write("pairs.csv", "")
    with pytest.raises(tarazu.OptionError, match=r"max_gap|scored = true"):
        tarazu.check(path)


def test_the_command_line_cannot_override_a_plan_or_write_over_its_data(plan, run):
    path = plan(COMPARE + 'require = "better"')
    assert "does not take '--alpha'" in run("check", path, "--alpha", "0.1").err
    assert "is an input" in run("check", path, "-o", path.with_name("pairs.csv")).err


def sliced_plan(write, demand, **tables):
    rows = [pl.DataFrame(paired_rows(table)).select("a", "b", lang=pl.lit(name)) for name, table in tables.items()]
    write("pairs.csv", pl.concat(rows).write_csv())
    return write("plan.toml", f'schema = 1\n{COMPARE}by = ["lang"]\n{demand}')


NOT_WORSE = 'require = "not-worse"\nmargin = 0.02\n'


@pytest.mark.parametrize(
    ("demand", "small", "outcome"),
    [
        (NOT_WORSE, (15, 25, 0, 0), "fail"),
        (NOT_WORSE + 'alternative = "b-better"', (15, 25, 0, 0), "fail"),
        ('require = "better"', (15, 10, 0, 0), "fail"),
        ('require = "better"\nmargin = 0.5', (15, 10, 0, 0), "pass"),
        (NOT_WORSE, (15, 3, 1, 0), "pass"),
        (NOT_WORSE + "every_slice = true", (15, 3, 1, 0), "inconclusive"),
        (NOT_WORSE + "every_slice = true", (15, 0, 20, 0), "pass"),
    ],
)
def test_a_slice_that_is_shown_to_be_worse_fails_the_rule(write, demand, small, outcome):
    result = tarazu.check(sliced_plan(write, demand, en=(800, 0, 90, 0), fa=small))
    assert result.outcome == outcome
    assert ("in fa" in result.rules[0].reason) == (outcome != "pass")


@pytest.mark.parametrize(
    ("limits", "outcome"),
    [
        ("min = { accuracy = 0.6 }", "pass"),
        ("min = { accuracy = 0.67 }", "inconclusive"),
        ("min = { accuracy = 0.6 }\nmax = { recall = 0.5 }", "fail"),
    ],
)
def test_score_rules(plan, limits, outcome):
    rule = '[[score]]\ndata = "groups.csv"\ntruth = "truth"\npred = "pred"\n'
    assert tarazu.check(plan(rule + limits)).outcome == outcome
    with pytest.raises(tarazu.OptionError, match=r"0\.9, not 90"):
        tarazu.check(plan(rule + "min = { accuracy = 90 }"))


@pytest.mark.parametrize(("hidden", "outcome"), [(50, "pass"), (1000, "inconclusive")])
def test_a_controlled_limit_does_not_pass_on_some_of_the_rows(plan, write, hidden, outcome):
    """One stratum has only A, so it shows no gap of its own."""
    alike = "".join(f"{group},y,{decision},1000\n" for group in "ABC" for decision in (0, 1))
    write("strata.csv", f"g,s,p,n\n{alike}A,x,1,{hidden}\nA,x,0,{hidden}\n")
    rule = '[[audit]]\ndata = "strata.csv"\npred = "p"\nby = "g"\ncontrol = "s"\nfrequency = "n"\n'
    result = tarazu.check(plan(rule + "max_gap = { demographic_parity = 0.1 }"))
    assert result.outcome == outcome
    assert ("leaves out 25% of the rows" in result.rules[0].reason) == (outcome == "inconclusive")


@pytest.mark.parametrize(
    "limit",
    [
        "max_gap = { demographic_parity = 0.06 }",
        "max_gap = { equalized_odds = 0.06 }",
        "min_ratio = { demographic_parity = 0.9 }",
        'metric = "recall"\nmax_gap = { score = 0.06 }',
    ],
)
@pytest.mark.parametrize(("in_last", "outcome"), [(2900, "pass"), (2000, "fail")])
def test_a_controlled_limit_fails_if_one_stratum_breaks_it(plan, write, limit, in_last, outcome):
    cells = {(month, group): 3000 for month in range(1, 13) for group in "AB"} | {(12, "B"): in_last}
    rows = "".join(f"{m},{g},{y},1,{k}\n{m},{g},{y},0,{5000 - k}\n" for (m, g), k in cells.items() for y in (0, 1))
    write("months.csv", f"month,g,y,p,n\n{rows}")
    rule = '[[audit]]\ndata = "months.csv"\ntruth = "y"\npred = "p"\nby = "g"\ncontrol = "month"\nfrequency = "n"\n'
    result = tarazu.check(plan(f'{rule}positive = "1"\n{limit}'))
    assert result.outcome == outcome
    assert ("where month is 12" in str(result)) == (outcome == "fail")


def test_limits_on_a_measure_and_on_controlled_figures(plan, write):
    assert tarazu.check(plan(AUDIT + 'metric = "f1"\nmax_gap = { score = 0.1 }')).outcome == "fail"
    by_need = {"A": (900, 100), "B": (100, 900)}  # every row in need is selected, and no other
    rows = "".join(
        f"{group},{need},{need}\n" * count
        for group, counts in by_need.items()
        for need, count in zip((1, 0), counts, strict=True)
    )
    write("need.csv", f"g,need,p\n{rows}")
    rule = '[[audit]]\ndata = "need.csv"\npred = "p"\nby = "g"\nmax_gap = { demographic_parity = 0.2 }\n'
    assert [tarazu.check(plan(rule + more)).outcome for more in ("", 'control = "need"')] == ["fail", "pass"]
