"""scikit-learn's function for each measure, and the sign-flip test by brute force."""

from functools import partial
from itertools import product

import numpy as np
from sklearn import metrics

OF_TWO_CLASSES = {"precision": metrics.precision_score, "recall": metrics.recall_score, "f1": metrics.f1_score}
OF_CLASSES = {
    "accuracy": metrics.accuracy_score,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "macro-f1": partial(metrics.f1_score, average="macro"),
    "weighted-f1": partial(metrics.f1_score, average="weighted"),
    "micro-f1": partial(metrics.f1_score, average="micro"),
    "mcc": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
}
OF_SCORES = {
    "auc": metrics.roc_auc_score,
    "average-precision": metrics.average_precision_score,
    "brier": metrics.brier_score_loss,
    "log-loss": metrics.log_loss,
}
OF_NUMBERS = {"mae": metrics.mean_absolute_error, "rmse": metrics.root_mean_squared_error}
SKLEARN = OF_TWO_CLASSES | OF_CLASSES | OF_SCORES | OF_NUMBERS


def every_sign(count):
    return np.array(list(product([1, -1], repeat=count)))


def counted_tail(parts):
    return np.mean(every_sign(len(parts)) @ parts >= parts.sum() - 1e-9 * np.abs(parts).sum())
