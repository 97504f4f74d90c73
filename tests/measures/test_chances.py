"""Class probabilities, against scikit-learn."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax
from sklearn import metrics

import tarazu
from tarazu.errors import InputError, OptionError

CLASSES = np.array(["billing", "credit card", "refund"])


def of_likeliest(score):
    return lambda y, p, **more: score(y, CLASSES[p.argmax(axis=1)], **more)


PEERS = {
    "log-loss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
    "auc": partial(metrics.roc_auc_score, multi_class="ovr"),
    "average-precision": metrics.average_precision_score,
    "accuracy": of_likeliest(metrics.accuracy_score),
    "macro-f1": of_likeliest(partial(metrics.f1_score, average="macro")),
}


def sample(n=240, classes=3):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=n)
    a, b = (softmax(skill * np.eye(classes)[y] + rng.normal(size=(n, classes)), axis=1) for skill in (0.7, 2))
    return CLASSES[y], a, b


def columns(prefix, chances):
    """In another order and spelling than the reference's."""
    return {f"{prefix}Refund": chances[:, 2], f"{prefix}billing": chances[:, 0], f"{prefix}credit_card": chances[:, 1]}


def value(*data, **options):
    return tarazu.score(*data, **options).scores[0].value


@pytest.mark.parametrize("metric", PEERS)
def test_columns_agree_with_weights_clusters_and_slices(metric):
    y, a, b = sample()
    w, at = np.random.default_rng(1).random(240) + 0.2, np.arange(240)
    rows = {"y": y, **columns("a_", a), **columns("b_", b), "w": w, "g": at % 2, "c": at // 3}
    result = tarazu.compare(rows, truth="y", a="a_*", b="b_*", metric=metric, weight="w", cluster="c", by="g")
    assert (result.a.score.value, result.verdict) == (pytest.approx(PEERS[metric](y, a, sample_weight=w)), "b_better")
    assert result.slices[1].b.value == pytest.approx(PEERS[metric](y[1::2], b[1::2], sample_weight=w[1::2]))


@pytest.mark.parametrize("metric", PEERS)
def test_lists_agree_in_every_verb(metric):
    y, a, b = sample()
    rows = {"y": y, "a": a, "b": [str(each.tolist()) for each in b], "g": np.arange(240) % 2}
    assert value(truth=y, pred=a, metric=metric) == pytest.approx(PEERS[metric](y, a))
    assert tarazu.rank(rows, truth="y", model=["a", "b"], metric=metric).models[0].name == "b"
    first = tarazu.audit(rows, truth="y", pred="b", by="g", metric=metric).tables[0].groups[0]
    assert first.score.value == pytest.approx(PEERS[metric](y[::2], b[::2]))


def test_files_may_differ_in_their_columns_order_and_decimal_marks(tmp_path):
    y, a, b = sample()
    tables = [pl.DataFrame({"id": range(240), "y": y, **columns("p_", each)}) for each in (a, b)]
    for options, other in (({}, tables[1].columns[::-1]), ({"separator": ";", "decimal_comma": True}, pl.all())):
        tables[0].write_csv(tmp_path / "a.csv", **options)
        tables[1].select(other).reverse().write_csv(tmp_path / "b.csv", **options)
        result = tarazu.compare(
            [tmp_path / "a.csv", tmp_path / "b.csv"], id="id", truth="y", pred="p_*", metric="brier"
        )
        assert result.b.score.value == pytest.approx(PEERS["brier"](y, b))


@pytest.mark.parametrize("metric", ["auc", "brier", "log-loss"])
@pytest.mark.parametrize("names", [["no", "yes"], ["cat", "dog"], [False, True]])
def test_two_classes_give_the_result_of_one_probability(metric, names):
    y, a, _ = sample(classes=2)
    is_second = y == CLASSES[1]
    got = tarazu.score(truth=np.array(names)[is_second * 1], pred=a, metric=metric).scores[0]
    want = tarazu.score(truth=is_second, pred=a[:, 1], metric=metric).scores[0]
    assert (got.value, got.low) == (pytest.approx(want.value), pytest.approx(want.low, abs=0.01))


def test_a_positive_class_has_its_own_probability():
    y, a, _ = sample()
    asked = {"truth": y, "pred": a, "positive": "refund"}
    assert value(**asked, metric="auc") == pytest.approx(metrics.roc_auc_score(y == "refund", a[:, 2]))
    assert value(**asked, metric="f1", threshold=0.3) == pytest.approx(metrics.f1_score(y == "refund", a[:, 2] >= 0.3))
    with pytest.raises(OptionError, match="one class"):
        tarazu.audit(truth=y, pred=a, by=np.arange(240) % 2, calibration=True)


def test_a_class_that_the_reference_lacks_adds_no_auc():
    y, a, _ = sample()
    y, a = y[y != "refund"], a[y != "refund"]
    theirs = np.mean([metrics.roc_auc_score(y == CLASSES[code], a[:, code]) for code in (0, 1)])
    assert value({"y": y, **columns("p_", a)}, truth="y", pred="p_*", metric="auc") == pytest.approx(theirs)
    with pytest.raises(InputError, match="which number is for which"):
        value(truth=y, pred=a, metric="auc")


@pytest.mark.parametrize(("missing", "want"), [("drop", 0.375), ("wrong", (0.375 + 2) / 2)])
def test_one_missing_number_leaves_no_prediction(write, missing, want):
    path = write("p.csv", "y,p_x,p_y,p_z\nx,50%,0.25,0.25\ny,0.1,NA,0.2\n")
    assert value(path, truth="y", pred="p_*", metric="brier", missing=missing) == pytest.approx(want)


@pytest.mark.parametrize(
    ("text", "pred", "cause"),
    [
        ("y,p_a,p_b\na,0.5,0.5\nc,0.5,0.5\n", "p_*", "no column of their own: 'c'"),
        ("y,p_a,p_b\na,0.5,0.9\nb,0.5,0.5\n", "p_*", "add up to 1"),
        ('y,p\n0,"[0.5, 0.5]"\n1,"[0.2, 0.3, 0.5]"\n', "p", "one number for every class"),
        ('y,p\n0,"[0.5, 0.5]"\n1,0.5\n', "p", "one number for every class"),
    ],
)
def test_what_is_no_distribution_over_the_classes_stops(write, text, pred, cause):
    with pytest.raises(InputError, match=cause):
        value(write("p.csv", text), truth="y", pred=pred, metric="log-loss")


def test_flips_see_every_class(tmp_path):
    rows = {"y": [0, 1], "a": [[0.5, 0.4, 0.1], [0.1, 0.8, 0.1]], "b": [[0.5, 0.25, 0.25], [0.1, 0.8, 0.1]]}
    tarazu.compare(rows, truth="y", a="a", b="b", metric="brier", flips=tmp_path / "flips.csv")
    assert pl.read_csv(tmp_path / "flips.csv")["flip"].to_list() == ["fixed"]


def test_a_wildcard_stops_where_no_probabilities_are_read():
    with pytest.raises(OptionError, match="name one column"):
        value({"y": [1.5, 2], "p_a": [1, 2], "p_b": [2, 2]}, truth="y", pred="p_*", metric="mae")


def test_the_opening_gives_an_order_that_was_only_assumed():
    y, a, _ = sample()
    for truth, is_said in ((y, True), (np.searchsorted(CLASSES, y), False)):
        findings = tarazu.score(truth=truth, pred=a, metric="brier").findings
        assert ("order_of_classes" in [each.code for each in findings]) == is_said
