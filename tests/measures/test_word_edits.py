"""Substitutions, deletions and insertions, against jiwer."""

import jiwer
import numpy as np
import pytest

import tarazu


@pytest.mark.parametrize("seed", range(4))
def test_word_errors_are_split_as_jiwer_splits_them(seed):
    rng = np.random.default_rng(seed)
    said, heard = (
        [" ".join(rng.choice(["a", "to", "the", "cat"], rng.integers(least, 4 + 30 * seed))) for _ in range(300)]
        for least in (1, 0)
    )
    (ours,) = (each for each in tarazu.score(truth=said, pred=heard, metric="wer").notes if each.code == "word_edits")
    theirs = jiwer.process_words(said, heard)
    for kind in ("substitutions", "deletions", "insertions"):
        assert ours.details[kind] == getattr(theirs, kind)
