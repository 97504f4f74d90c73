"""What the usual methods conclude from the same draws. Arrays of scores run over [draw, row]."""

import numpy as np
from scipy import stats

from calibration.study import ALPHA

RESAMPLES = 500


def mcnemar_p(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Plain McNemar: χ² without continuity correction, blind to clusters."""
    return stats.chi2.sf((b - a).sum(axis=1) ** 2 / (a != b).sum(axis=1).clip(1), 1)


def paired_t_p(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The paired t test, blind to clusters."""
    d, n = b - a, a.shape[1]
    return 2 * stats.t.sf(np.abs(d.mean(axis=1)) * np.sqrt(n) / d.std(axis=1, ddof=1).clip(1e-100), n - 1)


def bootstrap_gaps(
    rng: np.random.Generator, counts: np.ndarray, weights: np.ndarray, resamples: int = RESAMPLES
) -> np.ndarray:
    """[resample, model]: gaps in selection rate, from `counts[group, weight, A's decision, B's]`.

    Fairlearn resamples rows, whatever their group or cluster. That is a multinomial draw of these counts.
    """
    drawn = rng.multinomial(counts.sum(), counts.ravel() / counts.sum(), resamples).reshape(-1, *counts.shape)
    cells = np.einsum("rgwab,w->abrg", drawn, weights)
    with np.errstate(invalid="ignore"):  # a group that a resample lacks is left out of its gap
        rates = np.array([cells[1].sum(axis=0), cells[:, 1].sum(axis=0)]) / cells.sum(axis=(0, 1))
    return (np.nanmax(rates, axis=2) - np.nanmin(rates, axis=2)).T


def percentile_covers(resampled: np.ndarray, truth: float) -> bool:
    low, high = np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2])
    return low - 1e-9 <= truth <= high + 1e-9
