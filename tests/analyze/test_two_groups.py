"""The limits of a gap between groups, in any measure."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from synthetic import applicants, audit_rows, limits

import tarazu


def gap_and_ratio(**given):
    (table,) = tarazu.audit(**given).tables
    return table.gaps.score, table.ratios.score


def mirrored(rng, mean, deviation, size):
    """Scores without skew."""
    half = rng.normal(0, deviation, size // 2)
    return mean + np.concatenate([half, -half])


@pytest.mark.parametrize("seed", range(3))
def test_two_means_have_welchs_interval_and_fiellers_ratio(seed):
    rng = np.random.default_rng(seed)
    lower, higher = mirrored(rng, 20, 3, 60), mirrored(rng, 22, 2, 140)
    gap, ratio = gap_and_ratio(pred=[*lower, *higher], by=[0] * 60 + [1] * 140, scored=True, range=(10, 30))
    welch = stats.ttest_ind(higher, lower, equal_var=False)
    assert limits(gap) == approx(welch.confidence_interval())
    for limit in limits(ratio):
        assert abs(stats.ttest_ind(lower, limit * higher, equal_var=False).statistic) == approx(
            stats.t.ppf(0.975, welch.df)
        )


@pytest.mark.parametrize("design", [{}, {"cluster": "c"}, {"weight": "w"}, {"control": "dept"}], ids=str)
@pytest.mark.parametrize(("metric", "column"), [("f1", "a"), ("auc", "s"), ("mae", "s"), ("brier", "s")])
def test_a_gap_and_its_ratio_agree_at_any_level(metric, column, design):
    data, shown = applicants(7, 300), set()
    for alpha in (0.01, 0.2, 0.45):
        for by in ("g", "b"):
            (table,) = tarazu.audit(data, truth="y", pred=column, by=by, metric=metric, alpha=alpha, **design).tables
            gap, ratio = (each.score for each in ((table.controlled or table).gaps, (table.controlled or table).ratios))
            assert gap.low <= gap.value <= gap.high
            assert ratio.low <= ratio.value <= ratio.high
            assert (gap.low > 0) == (ratio.high < 1)
            shown.add(gap.low > 0)
    assert False in shown


@pytest.mark.parametrize("counts", [(3, 3, 3), (1, 4, 5), (10, 0, 0), (0, 3, 3), (60, 20, 20)])
def test_a_groups_f1_has_about_the_exact_limits_of_the_share_behind_it(counts):
    (group,) = tarazu.audit(**audit_rows(only=(*counts, 20)), metric="f1").tables[0].groups
    low, high = (2 * share / (1 + share) for share in stats.binomtest(counts[0], sum(counts)).proportion_ci())
    assert group.score.low <= low + 1e-9 and high - 1e-9 <= group.score.high
    assert group.score.high - group.score.low < 1.15 * (high - low)


def test_groups_that_share_every_cluster_have_about_the_paired_interval():
    """As when each prompt is put once in each of two dialects."""
    rng, prompts = np.random.default_rng(0), 5000
    first = rng.normal(50, 10, prompts)
    second = first + 0.25 + rng.normal(0, 4, prompts)
    given = {"pred": [*first, *second], "by": np.repeat([0, 1], prompts), "scored": True}
    paired, _ = gap_and_ratio(**given, cluster=np.tile(np.arange(prompts), 2))
    low, high = stats.ttest_rel(second, first).confidence_interval()
    assert 0 < paired.low < low and high < paired.high
    assert paired.high - paired.low < 1.15 * (high - low)
    assert gap_and_ratio(**given)[0].low == 0


@pytest.mark.parametrize("parted", [0, 1, 2, 5, 20])
def test_pairs_that_hardly_ever_part_leave_room_for_those_unseen(parted):
    """The upper limit is no lower than the exact one-sided limit for the share of pairs that part."""
    pairs = 200
    first = np.arange(pairs) % 2 == 0
    second = first | (np.arange(pairs) < 2 * parted)
    result = tarazu.audit(pred=[*first, *second], by=np.repeat([0, 1], pairs), cluster=np.tile(np.arange(pairs), 2))
    exact = stats.binomtest(parted, pairs, alternative="less").proportion_ci().high
    assert 0.97 * exact <= result.tables[0].gaps.demographic_parity.high < 2 * exact


@pytest.mark.parametrize("control", [None, "stratum"])
def test_a_gap_in_scores_does_not_depend_on_their_distance_from_zero(control):
    rng = np.random.default_rng(0)
    group, stratum = rng.random(400) < 0.1, rng.integers(3, size=400)
    scores = 0.3 * group + rng.normal(0, 0.3, 400)

    def gap(origin):
        table = {"score": origin + scores, "group": group, "stratum": stratum}
        (found,) = tarazu.audit(table, pred="score", scored=True, by="group", control=control).tables
        return (found.controlled if control else found).gaps.score

    near, far = gap(0), gap(1500)
    assert far.established
    assert (far.low, far.high) == pytest.approx((near.low, near.high), rel=1e-4)
