"""What users stored with version 0.1.0 opens whole: its plans run, and its results keep their fields and fractions."""

import json
import shlex
import tomllib

import jsonschema
import pytest
from conftest import ROOT
from synthetic import leaves

import tarazu
from tarazu.schemas import plan_schema, result_schema

STORED = ROOT / "tests/stored"
COMMANDS = tomllib.loads((STORED / "commands.toml").read_text())
EVERY_KIND = pytest.mark.parametrize("kind", COMMANDS)


@EVERY_KIND
def test_a_stored_result_follows_todays_schema(kind):
    stored = json.loads((STORED / f"{kind}.json").read_text())
    jsonschema.validate(stored, result_schema())
    assert stored["kind"] == kind


@EVERY_KIND
def test_the_same_command_still_gives_every_field_count_and_fraction(kind, run, monkeypatch):
    monkeypatch.chdir(STORED)
    stored = dict(leaves(json.loads((STORED / f"{kind}.json").read_text())))
    today = dict(leaves(json.loads(run(*shlex.split(COMMANDS[kind]), "--format", "json").out)))
    fields = {path: value for path, value in stored.items() if "notes" not in path}
    assert not fields.keys() - today.keys()
    kept = [path for path, value in fields.items() if type(value) is int or (path[-1] == "exact" and value)]
    assert len(kept) > 10
    assert {path: today[path] for path in kept} == {path: stored[path] for path in kept}


def test_a_stored_plan_is_valid_and_passes():
    jsonschema.validate(tomllib.loads((STORED / "plan.toml").read_text()), plan_schema())
    assert [rule.outcome for rule in tarazu.check(STORED / "plan.toml").rules] == ["pass"] * 3


def test_a_stored_comparison_serves_as_a_pilot():
    assert tarazu.power(difference=0.05, pilot=STORED / "pilot.json").disagreement == 150 / 826
