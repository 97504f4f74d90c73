"""promptfoo: a synthetic results file for each trap."""

import json
import random

import pytest
from logs import lines, scores

import tarazu
from tarazu import InputError, TarazuError


def call(provider, index, success, variables=None, prompt="Answer {{q}}", case=None, **fields):
    variables = {"q": index} if variables is None else variables
    return {
        "provider": {"id": provider},
        "prompt": {"label": prompt},
        "promptIdx": int(provider == "new"),
        "testIdx": index,
        "testCase": {"vars": variables, "assert": [{"type": "equals", "value": "yes"}], **(case or {})},
        "vars": variables,
        "success": success,
        "score": 0.5,
        **({} if success else {"error": "Expected another answer", "gradingResult": {"pass": False}}),
        **fields,
    }


@pytest.fixture
def promptfoo(write):
    def promptfoo(*calls, name="results.json", repeat=None, sums=()):
        body = {"version": 3, "results": calls, "prompts": [{"metrics": each} for each in sums]}
        return write(name, json.dumps({"results": body, "runtimeOptions": {"repeat": repeat}}, indent=2))

    return promptfoo


CALLS = [call("old", 0, True), call("new", 1, True), call("old", 1, False), call("new", 0, True)]


def test_a_file_holds_every_provider(promptfoo, write):
    for path in (promptfoo(*CALLS), write("results.jsonl", lines(CALLS))):
        assert scores(tarazu.compare(path)) == {"old": 0.5, "new": 1}
        assert scores(tarazu.compare(path, pred="score")) == {"old": 0.5, "new": 0.5}


def test_a_table_with_a_provider_and_a_success_is_no_log(write):
    path = write("calls.jsonl", lines([{"provider": "x", "success": True, "retry": at > 0} for at in range(4)]))
    assert tarazu.compare(path, scored=True, a="success", b="retry").table.only_a_right == 1


FAILED_GRADER = {"componentResults": [{"componentResults": [{"metadata": {"graderError": True}}]}]}


@pytest.mark.parametrize("outage", [{"failureReason": 2}, {"failureReason": 1, "gradingResult": FAILED_GRADER}])
def test_outages_and_failed_graders_are_missing_and_failed_assertions_are_wrong(promptfoo, outage):
    failures = call("new", 0, False, failureReason=1), call("new", 1, False, **outage)
    sums = [{"testPassCount": 2}, {"testPassCount": 0, "testFailCount": 2}]
    path = promptfoo(call("old", 0, True), call("old", 1, True), *failures, sums=sums)
    with pytest.raises(InputError, match="missing="):
        tarazu.compare(path)
    result = tarazu.compare(path, missing="drop")
    assert (result.n, result.table.only_a_right) == (1, 1)


def test_the_pass_rate_must_be_promptfoos_own(promptfoo):
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.compare(promptfoo(*CALLS, sums=[{"testPassCount": 2}, {"testPassCount": 2}]))


@pytest.mark.parametrize(
    ("fields", "repeat", "tests"),
    [
        (lambda at: {"variables": {}, "repeatGroupId": f"test-{at // 3}"}, 3, 2),
        (lambda at: {"variables": {}}, 3, 2),
        (lambda at: {"variables": {"q": at % 2}}, None, 2),
        (lambda at: {"variables": {"q": at % 2}}, 1, 6),
        (lambda at: {"variables": {}}, None, 6),
        (lambda at: {"variables": {"q": "same"}}, None, 6),
        (lambda at: {"variables": {"q": at % 2, "key": "[REDACTED]"}}, None, 6),
        (lambda at: {"variables": {"q": at % 2}, "case": {"options": {"suffix": str(at)}}}, None, 6),
    ],
)
def test_what_counts_as_one_test(promptfoo, fields, repeat, tests):
    result = tarazu.score(promptfoo(*(call("old", at, at < 2, **fields(at)) for at in range(6)), repeat=repeat))
    assert (result.n, result.scores[0].value) == (tests, pytest.approx(1 / 3))


@pytest.mark.parametrize("seed", range(3))
def test_files_pair_whatever_the_order_of_their_tests(promptfoo, seed):
    rng = random.Random(seed)
    tests = [({"q": at // 2}, {"assert": [{"type": "contains", "value": at}]}, rng.random() < 0.5) for at in range(12)]
    paths = []
    for name in ("old", "new"):
        rng.shuffle(tests)
        calls = (call(name, at, passed, variables, case=case) for at, (variables, case, passed) in enumerate(tests))
        paths.append(promptfoo(*calls, name=f"{name}.json"))
    result = tarazu.compare(paths)
    assert (result.n, result.table.only_a_right, result.table.only_b_right) == (12, 0, 0)


def test_files_pair_only_if_their_assertions_agree(promptfoo):
    easier = promptfoo(call("new", 0, True, case={"assert": []}), name="new.json")
    with pytest.raises(InputError, match="input"):
        tarazu.compare([promptfoo(call("old", 0, False)), easier])


def test_named_scores_called_id_or_score(promptfoo):
    path = promptfoo(*(call("old", at, True, namedScores={"id": 0.25, "score": 0.75}) for at in range(3)))
    for pred, expected in {None: 1, "id": 0.25, "namedScores.score": 0.75, "test.score": 0.5}.items():
        result = tarazu.score(path, pred=pred)
        assert (result.n, result.scores[0].value) == (3, expected)
    with pytest.raises(InputError, match=r"'test\.score'.*'namedScores\.score'"):
        tarazu.score(path, pred="score")


def test_a_test_without_a_named_score_is_no_item_of_it(promptfoo):
    path = promptfoo(call("old", 0, True, namedScores={"tone": 1}), call("old", 1, False))
    assert tarazu.score(path, pred="tone").n == 1


def test_the_csv_export_is_refused_unless_a_column_is_named(write):
    path = write(
        "results.csv",
        "n,[old] Is {{n}} odd?,Status,Score,Named Scores,Metric: x,Grader Reason,Comment\n1,yes,PASS,1,,,,\n",
    )
    with pytest.raises(InputError, match="as JSON"):
        tarazu.compare(path)
    assert tarazu.score(path, scored=True, pred="Score").n == 1


def test_prompts_that_start_alike_stay_apart(promptfoo):
    start = "Think\nhard. " * 10
    result = tarazu.compare(
        promptfoo(call("one", 0, True, prompt=start + "A"), call("one", 0, False, prompt=start + "B"))
    )
    assert (result.table.only_a_right, result.b.name[:11], result.b.name[-4:]) == (1, "Think hard.", "… #2")


def test_a_wildcard_picks_one_model_among_long_names(promptfoo):
    path = promptfoo(*(call("one", 0, shots > 0, prompt=f"prompts/{shots}-shot.txt: Classify") for shots in (0, 1, 5)))
    assert tarazu.compare(path, a="*0-shot*", b="*5-shot*").table.only_b_right == 1
    with pytest.raises(InputError, match="no single model"):
        tarazu.compare(path, a="*0-shot*", b="*shot*")


def test_logs_do_not_mix_with_tables(promptfoo, write):
    with pytest.raises(TarazuError, match="logs alone"):
        tarazu.compare([promptfoo(call("old", 0, True)), write("new.csv", "id,success\n1,1\n")])


def test_a_real_file_of_version_2(public_data):
    ranking = tarazu.rank(public_data / "promptfoo/v2_two_providers.json")
    assert [model.score.value for model in ranking.models] == [0.5] * 8


def test_a_real_file_of_outages(public_data):
    with pytest.raises(InputError, match="missing="):
        tarazu.rank(public_data / "promptfoo/v3_all_errors.json")


def test_a_text_that_ends_in_half_an_emoji(promptfoo, tmp_path):
    cut = {"variables": {"q": "Hi \ud83d"}, "response": {"output": "Hello \ud83d"}}
    tarazu.compare(promptfoo(call("old", 0, True, **cut), call("new", 0, False, **cut)), flips=tmp_path / "flips.csv")
    assert r"Hello \ud83d" in (tmp_path / "flips.csv").read_text()


@pytest.mark.parametrize(("name", "summed"), [("latencyMs", "totalLatencyMs"), ("cost", "cost")])
def test_latency_and_cost_are_better_when_lower(promptfoo, name, summed):
    calls = [
        call(model, at, True, **{name: at + extra}) for model, extra in [("old", 50), ("new", 2)] for at in range(20)
    ]
    sums = [{"testPassCount": 20, summed: 1190}, {"testPassCount": 20, summed: 230}]
    result = tarazu.compare(promptfoo(*calls, sums=sums), pred=name)
    assert (result.verdict, scores(result)) == ("b_better", {"old": 59.5, "new": 11.5})
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.compare(promptfoo(*calls, sums=sums[::-1]), pred=name)


@pytest.mark.parametrize("name", ["latencyMs", "cost"])
def test_cached_and_failed_calls_are_neither_quick_nor_cheap(promptfoo, name):
    path = promptfoo(
        call("old", 0, True, **{name: 30}),
        call("old", 1, True, response={"cached": True, name: 50}, **{name: 50}),
        call("old", 2, True, response={"cached": True}, **{name: 2}),
        call("old", 3, False, failureReason=2, **{name: 2}),
    )
    with pytest.raises(InputError, match="missing="):
        tarazu.score(path, pred=name)
    assert tarazu.score(path, pred=name, missing="drop").scores[0].value == 40


def test_a_model_with_no_known_price_is_not_free(promptfoo):
    with pytest.raises(InputError, match="no score 'cost'"):
        tarazu.score(promptfoo(call("old", 0, True, cost=0)), pred="cost")
    with pytest.raises(InputError, match="missing="):
        tarazu.compare(promptfoo(call("old", 0, True, cost=0), call("new", 0, True, cost=0.2)), pred="cost")
