"""Frozen results. Their attributes are the fields of the JSON."""

from tarazu.results.audit import Audit, AuditByClass, AuditComparison
from tarazu.results.base import Estimate, PValue, Result
from tarazu.results.check import Check
from tarazu.results.comparison import Comparison
from tarazu.results.power import Power
from tarazu.results.ranking import Ranking
from tarazu.results.score import Score

__all__ = [
    "Audit",
    "AuditByClass",
    "AuditComparison",
    "Check",
    "Comparison",
    "Estimate",
    "PValue",
    "Power",
    "Ranking",
    "Result",
    "Score",
]
