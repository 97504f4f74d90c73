"""Every family of designs, under its heading."""

from calibration import accuracy, audits, classes, numeric, planning, ranks

FAMILIES = {
    "accuracy": ("Right or wrong, independent rows", [accuracy.independent]),
    "clusters": ("Right or wrong, in clusters", [accuracy.clustered]),
    "scores": ("Numeric scores", [numeric.scores]),
    "severe": ("Rare severe failures", [accuracy.severe, numeric.severe]),
    "binary": ("Metrics of two classes", [classes.binary]),
    "multiclass": ("Metrics of many classes", [classes.multiclass]),
    "ranks": ("Rank ranges", [ranks.ranges]),
    "gaps": ("Groups, independent rows", [audits.independent]),
    "surveys": ("Groups, with weights or clusters", [audits.dependent]),
    "changes": ("Changes in a gap", [audits.changes]),
    "power": ("Promised and achieved power", [planning.promises]),
}
