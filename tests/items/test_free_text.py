"""Free text is folded in the engine, and must come out as it does when Python reads every value."""

import random
import sys
import unicodedata

import polars as pl
import pytest
from prepared import FOLDINGS, hard_texts, outcome, prepared

from tarazu import InputError
from tarazu.items.cells import read, vocabularies
from tarazu.items.rows import HeldRowSet

SPELLINGS = [
    ["Paris", "paris", " PARIS\n", "Paris.", "Ｐａｒｉｓ"],
    ["2.5", "2.50", "+2.5", "2,5", "2.5e0", "۲٫۵", "25e-1"],
    ["0", "-0", "0.0", "00"],
    ["1000", "1,000", "1e+3", "1e3"],
    ["می‌شود", "مي شود", "میشود", "می  شود"],
    ["Straße", "STRASSE"],
    ["café", "cafe\u0301"],
    ["skip", "SKIP", "NA", "null", "None", "", " ", None],
]


def answers(seed, distinct=True):
    draw, rows = random.Random(seed), []
    for item in range(600):
        own = [f"Answer {item}", f"answer {item} ", f"answer {item}."]
        spellings = draw.choice(SPELLINGS) if item % 4 == 0 else own
        truth = spellings[0] if distinct or item % 4 == 0 else "Paris"
        rows.append({"y": truth, "a": draw.choice(spellings), "b": draw.choice(spellings), "g": item % 3})
    return rows


@pytest.fixture
def in_the_engine(monkeypatch):
    def switch():
        monkeypatch.setattr(read, "MANY_VALUES", 50)
        monkeypatch.setattr(vocabularies, "MANY_VALUES", 50)

    return switch


@pytest.mark.parametrize("folding", FOLDINGS)
def test_the_engine_folds_as_python_does(folding):
    in_engine, in_python = FOLDINGS[folding]
    assigned = [
        chr(code) for code in range(sys.maxunicode) if unicodedata.category(chr(code)) not in ("Cn", "Co", "Cs")
    ]
    changeable = [char for char in assigned if unicodedata.category(char) != "Lo" or unicodedata.decomposition(char)]
    decomposed = [unicodedata.normalize("NFD", char) for char in changeable]
    plain = [text for text in hard_texts(1, 20_000) if text.isascii()]
    for texts in ([*changeable, *decomposed, *hard_texts(0, 20_000)], plain):
        folded = in_engine(HeldRowSet(pl.DataFrame({"text": texts})), "text", "folded").table
        assert [(text, each) for text, each in folded.rows() if each != in_python(text)] == []


@pytest.mark.parametrize("distinct", [True, False])
@pytest.mark.parametrize(
    "options",
    [
        {"missing": "wrong"},
        {"missing": "drop", "by": ("g",), "na": ("skip", "2.5")},
        {"missing": "drop", "labels": "exact"},
        {"missing": "wrong", "labels": "fold"},
        {"missing": "wrong", "positive": ("paris",), "reads": "DECISIONS"},
    ],
)
def test_the_same_answer_as_reading_every_value(in_the_engine, options, distinct):
    def summary():
        found = outcome(answers(0, distinct), truth="y", **options)
        counts = {key: note.details.count for key, note in found.pop("notes").items() if "count" in note.details}
        # Other answers are noted only for a reference of few classes.
        strays = ("other_answers", "strays_select_nothing")
        return found, {key: count for key, count in counts.items() if not distinct or key[0] not in strays}

    want = summary()
    in_the_engine()
    assert summary() == want


@pytest.mark.parametrize("twin", ["answer 501", "Answer 501.", "2.50"])
def test_two_spellings_far_down_the_reference_still_stop_the_run(in_the_engine, twin):
    in_the_engine()
    with pytest.raises(InputError, match="one label or two"):
        prepared([*answers(1), {"y": twin, "a": "x", "b": "x"}], truth="y", missing="wrong")


def test_a_model_whose_only_right_answer_comes_last_is_scored():
    y = [f"پاسخ {item}" for item in range(15_000)]
    data = {"y": y, "a": [each.replace("1", "۱") for each in y], "b": ["no idea"] * 14_999 + y[-1:]}
    assert outcome(data, truth="y")["rows"] == {(True, False): 14_999, (True, True): 1}


@pytest.mark.parametrize(
    ("truth", "answer", "message"),
    [
        (lambda item: item / 7, lambda item: item / 7, "quantities"),
        (lambda item: item, lambda item: item + 0.25, "threshold"),
        (lambda item: item % 2, lambda item: 1 / (item + 1), "threshold"),
        (lambda item: f"city {item}", lambda item: item, "same names"),
    ],
)
@pytest.mark.parametrize("size", [100, 12_000])
def test_the_same_stops_at_any_size(truth, answer, message, size):
    data = [{"y": truth(item), "a": truth(item), "b": answer(item)} for item in range(size)]
    with pytest.raises(InputError, match=message):
        prepared(data, truth="y")
