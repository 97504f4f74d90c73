"""Every family of designs, under its heading."""

from calibration import controls, findings, gaps, measures, planning, public, ranks, real_scores, resampled, suites

FAMILIES = {
    "accuracy": ("Right or wrong", measures.accuracy),
    "clusters": ("Right or wrong, in clusters", measures.clusters),
    "scores": ("Numeric scores, pass@K, pass^K", measures.scores),
    "failures": ("Rare severe failures", measures.failures),
    "labels": ("F1s, precision, recall, MCC, κ", measures.labels),
    "rankings": ("AUC, average precision", measures.rankings),
    "losses": ("Brier, log loss, MAE, RMSE, WER, CER", measures.losses),
    "resampled": ("A user's functions, the median, p95", resampled.designs),
    "public": ("Resampled from public data", public.designs),
    "real": ("Real scores of translations, answers and transcripts", real_scores.verdicts),
    "published": ("Those models as they are", real_scores.as_published),
    "gates": ("Gates on those scores, with failures put in", real_scores.gates),
    "tasks": ("Tasks", suites.tasks),
    "seeds": ("Training seeds", suites.seeds),
    "folds": ("Folds", suites.folds),
    "judges": ("Judges corrected by people", suites.judges),
    "ranks": ("Rank ranges", ranks.ranges),
    "gaps": ("Gaps in rates", gaps.of_rates),
    "measure-gaps": ("Gaps in other measures", gaps.of_measures),
    "controls": ("Controlled gaps", controls.designs),
    "changes": ("Changes in a gap", gaps.changes),
    "findings": ("An audit's findings", findings.designs),
    "power": ("Promised and achieved power", planning.promises),
}
