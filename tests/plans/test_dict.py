"""A plan as a dict."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import tarazu

SECONDS = pd.DataFrame({"took": np.linspace(0.1, 2, 400), "due": 1.0})


def test_it_gives_what_the_file_gives(monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    of_file, of_dict = tarazu.check("plan.toml"), tarazu.check(tomllib.loads((ROOT / "examples/plan.toml").read_text()))
    assert (of_dict.rules, of_dict.plan.inputs) == (of_file.rules, of_file.plan.inputs)


@pytest.mark.parametrize(("limit", "outcome"), [(2.0, "pass"), (1.91, "inconclusive"), (1.5, "fail")])
@pytest.mark.parametrize("table", [SECONDS, SECONDS.to_dict("list"), SECONDS.to_dict("records")])
def test_it_holds_tables_and_limits_a_percentile(table, limit, outcome):
    result = tarazu.check({"score": [{"data": table, "scored": True, "pred": "took", "max": {"p95": limit}}]})
    assert result.outcome == outcome
    assert "p95" in result.render("html")


def lateness(truth, pred):
    return np.mean(pred - truth)


@pytest.mark.parametrize("limits", [{"max": {lateness: 0.2}}, {"metric": lateness, "max": {"lateness": 0.2}}])
def test_it_holds_functions(limits):
    (rule,) = tarazu.check({"score": {"data": SECONDS, "truth": "due", "pred": "took", **limits}}).rules
    assert (rule.outcome, rule.conditions[0].estimate.value) == ("pass", pytest.approx(0.05))


def test_it_is_checked_as_a_file_is():
    with pytest.raises(tarazu.OptionError, match="Unknown key 'mx'"):
        tarazu.check({"score": [{"data": SECONDS, "scored": True, "mx": {"p95": 1}}]})
