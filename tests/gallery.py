"""A result of every kind, with the awkward cases in it."""

from functools import cache
from pathlib import Path

from synthetic import audit_rows, predictions

import tarazu

EXAMPLES = Path(__file__).parent.parent / "examples"
CHATS, LOANS = EXAMPLES / "chats.csv", EXAMPLES / "loans.csv"
HOSTILE = [
    "<script>alert(1)</script>",
    "=cmd|' /C calc'!A0",
    "\x1b[31mred\x07",
    "a|b\n# [x](http://x.test) @team `c`",
    "\u202eevil",
    "{n}",
]
_MODELS = {"truth": "intent", "a": "old", "b": "new"}
_WITH_GAPS = {"truth": [1, None, 0, 1, 0, 0], "pred": [1, 1, None, 0, 0, 0], "by": ["A", "a", "B", "B", None, "C"]}

RECIPES = {
    "comparison": lambda: tarazu.compare(
        CHATS, cluster="conversation_id", margin=0.01, by="language", explain=True, **_MODELS
    ),
    "inconclusive": lambda: tarazu.compare_counts(10, 1, 7, 2, explain=True, margin=0.01),
    "identical": lambda: tarazu.compare_counts(12, 0, 0, 8, explain=True, alternative="a-better"),
    "huge": lambda: tarazu.compare_counts(10**9, 400, 590, 10**8, explain=True, method="mid-p"),
    "underflow": lambda: tarazu.compare_counts(0, 0, 20_000, 0, explain=True, method="score"),
    "macro_f1": lambda: tarazu.compare(CHATS, metric="macro-f1", explain=True, **_MODELS),
    "loss": lambda: tarazu.compare(
        a=[310.5, 280, 4e3], b=[300, 285.5, 3e3], scored=True, lower_is_better=True, explain=True
    ),
    "audit": lambda: tarazu.audit(
        LOANS,
        truth="repaid",
        pred="score",
        threshold=0.5,
        by=["region", "sex"],
        impact=True,
        explain=True,
        min_size=15,
        baseline="region=South",
    ),
    "undefined": lambda: tarazu.audit(impact=True, explain=True, missing="drop", **_WITH_GAPS),
    "one_group": lambda: tarazu.audit(pred=[0, 0], by=["A", "A"], impact=True, explain=True),
    "no_group": lambda: tarazu.audit(a=[0, 1], b=[1, 1], by=[None, None], impact=True, explain=True),
    "weighted": lambda: tarazu.audit(
        predictions(0), truth="y", pred="a", by="g", weight="w", cluster="c", impact=True, explain=True
    ),
    "classes": lambda: tarazu.audit(CHATS, truth="intent", pred="old", by="language", each_class=True),
    "change": lambda: tarazu.audit(LOANS, truth="repaid", a="approved", b="approved_new", by="region"),
    "ranking": lambda: tarazu.rank(CHATS, truth="intent", id="id", cluster="conversation_id", ignore="language"),
    "power": lambda: tarazu.power(difference=0.02, disagreement=0.1, design_effect=1.5, cluster_size=10),
    "check": lambda: tarazu.check(EXAMPLES / "plan.toml"),
    "hostile_groups": lambda: tarazu.audit(impact=True, **audit_rows(**dict.fromkeys(HOSTILE, (3, 2, 1, 4)))),
    "hostile_models": lambda: tarazu.rank({name: [1, 0, 1] for name in [*HOSTILE, "long" * 40]}, scored=True),
}


@cache
def result(name):
    return RECIPES[name]()
