"""What values mean: one label or two, positive or negative, missing or a name."""

import pytest

import tarazu
from tarazu import InputError


def right(truth, answers, **options):
    """How many of the answers are right."""
    return tarazu.compare(truth=truth, a=truth, b=answers, **options).table.both_right


def cells(truth, pred, **options):
    counts = tarazu.audit(truth=truth, pred=pred, by=["all"] * len(pred), **options).overall.counts
    return counts.tp, counts.fp, counts.fn, counts.tn


def sizes(*by, **options):
    table = tarazu.audit(pred=[1] * len(by[0]), by=list(by), **options).tables[-1]
    return {tuple(group.key): group.n for group in table.groups}, table.missing_group


def note(result, code):
    (found,) = (each.details for each in result.notes if each.code == code)
    return found


@pytest.mark.parametrize(
    ("label", "answer"),
    [
        ("caf\u00e9", "cafe\u0301"),
        ("cat", " CAT\u00a0"),
        ("12", "۱۲"),
        ("1.5", "١٫٥"),
        ("3", 3.0),
        (3, "3.00"),
        ("یک", "يك"),
        ("می\u200cشود", "می شود"),
        ("cat", "\u200fcat"),
    ],
)
def test_one_meaning_is_one_label(label, answer):
    assert right([label, "other"], [answer, "other"]) == 2


@pytest.mark.parametrize(
    ("label", "answer"), [("102", "10²"), ("007", "7"), ("1", "1,000"), ("no", "false"), (10**30, 10**30 + 1)]
)
def test_other_differences_stay(label, answer):
    assert right([label, "other"], [answer, "other"]) == 1


@pytest.mark.parametrize("twins", [["a", "A"], ["1.1", "1.10"], ["cat", "cat."]])
def test_two_spellings_in_the_reference_need_a_choice(twins):
    with pytest.raises(InputError, match="labels="):
        right(twins, twins)
    assert right(twins, twins[::-1], labels="fold") == 2
    assert right(twins, twins[::-1], labels="exact") == 0


PAIRS = "1/0 1/−1 True/FALSE yes/no Y/N pass/fail correct/incorrect بله/خير درست/غلط"


@pytest.mark.parametrize(("yes", "no"), [pair.split("/") for pair in PAIRS.split()])
def test_the_first_of_a_pair_is_positive(yes, no):
    assert cells([yes, no, no, no], [True, True, True, False]) == (1, 2, 0, 1)
    assert cells([no, no], [no, no]) == (0, 0, 0, 2)
    assert right([1, 0], [yes, no]) == 2


def test_another_answer_to_a_yes_no_question_is_wrong_and_noted():
    result = tarazu.compare(truth=["yes", "no", "No"], a=[1, 0, 0], b=["True", "I can't say", "n"])
    assert (result.table.both_right, result.table.only_a_right) == (2, 1)
    assert note(result, "other_answers").count == 1


def test_positive_values():
    assert cells(["good", "bad", "bad"], ["high", "mid", "low"], positive=["good", "high", "mid"]) == (1, 1, 0, 1)
    assert cells(["good", "bad", "bad"], [1, 1, 0], positive="good") == (1, 1, 0, 1)
    assert cells([1, 0, 0], ["yes", "no", "yes"], positive=0) == (1, 0, 1, 1)


def test_thresholds():
    truth, scores = [0, 0, 1, 1, 1], [1, 2, 3, 4, 5]
    assert cells(truth, scores, threshold=3) == (3, 0, 0, 2)
    assert cells(truth, scores, threshold="median") == (2, 0, 1, 2)
    assert cells(truth, scores, threshold=3, lower_is_better=True) == (0, 2, 3, 0)


@pytest.mark.parametrize(
    ("truth", "pred", "positive", "message"),
    [
        (["good", "bad"], ["good", "bad"], (), "positive="),
        ([1, 0], [0.9, 0.2], (), "threshold="),
        (["good", "bad"], ["good", "bad"], "god", "occurs nowhere.*'good'"),
        (["good", "bad"], ["high", "low"], "good", "another positive="),
    ],
)
def test_an_audit_never_guesses_what_is_positive(truth, pred, positive, message):
    with pytest.raises(InputError, match=message):
        cells(truth, pred, positive=positive)


@pytest.mark.parametrize(
    ("truth", "answers", "exactly"),
    [
        (["cat", "dog"], [0, 1], 0),
        ([1, 0, 1], [0.9, 0.2, 1.0], 1),
        ([1, 2, 3, 1, 2, 3], [1.2, 2.1, 2.7, 0.8, 1.9, 3.0], 1),
    ],
)
def test_answers_of_another_kind_are_not_just_wrong(truth, answers, exactly):
    with pytest.raises(InputError, match='labels="exact"'):
        right(truth, answers)
    assert right(truth, answers, labels="exact") == exactly


def test_constant_and_free_text_answers():
    assert right(["cat", "dog", "cat"], ["cat"] * 3) == 2
    answers = [f"answer {number}" for number in range(3000)]
    assert right(answers, [each.upper() for each in answers[:1000]] + answers[:2000]) == 1000


@pytest.mark.parametrize("blank", [None, float("nan"), "", " ", "NA", "N/A", "#N/A", "#REF!", "null"])
def test_a_missing_prediction_needs_a_choice(blank):
    columns = {"truth": ["cat", "dog", "cat"], "a": ["cat", "dog", "dog"], "b": ["cat", blank, "cat"]}
    with pytest.raises(InputError, match="missing="):
        tarazu.compare(**columns)
    assert tarazu.compare(**columns, missing="wrong").table.only_a_right == 1
    rows = tarazu.compare(**columns, missing="drop").to_dict()["rows"]
    assert rows == {"read": 3, "used": 2, "left_out": {"missing_prediction": 1}}


def test_among_names_na_and_none_are_names():
    assert right(["NA", "EU", "None", "no"], ["NA", "NA", "None", "no"]) == 3
    assert sizes(["NA", "None", "EU", ""]) == ({("NA",): 1, ("None",): 1, ("EU",): 1}, 1)
    assert sizes(["a", "Declined", "declined"], na="Declined") == ({("a",): 1}, 2)


@pytest.mark.parametrize("blank", [None, "NA", "N/A", "NaN", "null", "None"])
def test_a_missing_reference(blank):
    truth, pred = ["1", "0", blank], [1, 0, 1]
    assert tarazu.compare(truth=truth, a=pred, b=pred).rows.left_out == {"missing_reference": 1}
    overall = tarazu.audit(truth=truth, pred=pred, by=["a"] * 3).overall
    assert (overall.counts.unlabelled, overall.rates.selection_rate.value) == (1, pytest.approx(2 / 3))


def test_no_rejected_applicant_has_an_outcome():
    rates = tarazu.audit(truth=[1, 0, None], pred=[1, 1, 0], by=["a"] * 3).overall.rates
    assert (rates.tpr.value, rates.ppv.value) == (None, 0.5)


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("id", None, "no id"),
        ("cluster", None, "no cluster"),
        ("weight", None, "missing"),
        ("weight", -1, "negative"),
        ("weight", float("inf"), "infinite"),
    ],
)
def test_ids_clusters_and_weights_must_be_there(option, value, message):
    with pytest.raises(InputError, match=message):
        cells([1, 0, 1], [1, 0, 0], **{option: [1, 2, value]})


def test_groups_fold_and_keep_their_commonest_spelling():
    groups = ["Female", "female ", "Female", "overall", "0", "<b>"]
    assert sizes(groups)[0] == {("Female",): 3, ("overall",): 1, ("0",): 1, ("<b>",): 1}
    assert note(tarazu.audit(pred=[1] * 6, by=groups), "merged_groups").spellings == ("female",)


def test_intersections_are_tuples():
    assert sizes(["a/b", "a"], ["c", "b/c"])[0] == {("a/b", "c"): 1, ("a", "b/c"): 1}
