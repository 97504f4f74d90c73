"""The stated limits. Past one, a run is refused at once."""

MOST_GROUPS = 1000
MOST_MODELS = 1000
MOST_CLASSES = 1000
MOST_CELLS = 100_000  # groups times the strata of a control, or times the classes in an audit of each
MOST_STRATA = MOST_CELLS // 2
MOST_SUMS = 10_000_000  # over all slices and parts: one for each model and pair, or three for each model's class
TEXTS_AT_A_TIME = 1024
"""Rows whose texts are compared together, so that their references' n-grams can be kept for each model in turn."""
