"""Free text is folded mostly in the engine, and must come out as it does when Python reads every value."""

import random

import pytest

import tarazu
from tarazu.tally import free_text

SPELLINGS = [
    ["Paris", "paris", " PARIS\n", "Paris.", "Ｐａｒｉｓ"],
    ["2.5", "2.50", "+2.5", "2,5", "2.5e0", "۲٫۵", "25e-1"],
    ["0", "-0", "0.0", "00"],
    ["1000", "1,000", "1e+3", "1e3"],
    ["می‌شود", "مي شود", "میشود"],
    ["Straße", "STRASSE"],
    ["skip", "SKIP", "NA", "null", "None", "", " ", None],
]


def answers(seed):
    rng, rows = random.Random(seed), []
    for item in range(6000):
        spellings = rng.choice(SPELLINGS) if item % 4 == 0 else [f"Answer {item}", f"answer {item} ", f"answer {item}."]
        rows.append({"y": spellings[0], "a": rng.choice(spellings), "b": rng.choice(spellings), "g": item % 3})
    return rows


@pytest.mark.parametrize(
    "options",
    [
        {"missing": "wrong"},
        {"missing": "drop", "by": "g", "na": ["skip", "2.5"]},
        {"missing": "drop", "labels": "exact"},
        {"missing": "wrong", "labels": "fold"},
    ],
)
def test_the_same_answer_as_reading_every_value(monkeypatch, options):
    rows, marked = answers(0), []
    monkeypatch.setattr(free_text, "values", lambda *given, read=free_text.values: marked.append(1) or read(*given))
    quick = tarazu.compare(rows, truth="y", a="a", b="b", **options)
    monkeypatch.setattr(free_text, "is_free_text", lambda *_: False)
    assert quick == tarazu.compare(rows, truth="y", a="a", b="b", **options)
    assert marked == [1]


@pytest.mark.parametrize("twin", ["answer 5001", "Answer 5001.", "2.50"])
def test_two_spellings_far_down_the_reference_still_stop_the_run(twin):
    rows = [*answers(1), {"y": twin, "a": "x", "b": "x"}]
    with pytest.raises(tarazu.InputError, match="--labels"):
        tarazu.compare(rows, truth="y", a="a", b="b", missing="wrong")


def test_a_model_whose_only_right_answer_comes_last_is_scored():
    y = [f"answer {item}" for item in range(5000)]
    result = tarazu.compare(truth=y, a=y, b=["no idea"] * 4999 + ["ANSWER 4999"])
    assert result.table.both_right == 1


def test_tens_of_thousands_of_special_values():
    y = [f"پاسخ {item}" for item in range(15_000)]
    result = tarazu.compare(truth=y, a=[each.replace("1", "۱") for each in y], b=y[:1] * 15_000)
    assert (result.a.score.value, result.table.both_right) == (1, 1)
