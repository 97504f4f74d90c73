"""Frozen results. Their attributes are the fields of the JSON."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tarazu.results.base import Estimate, Finding, PValue, Result

if TYPE_CHECKING:
    from tarazu.results.audit import Audit, AuditByClass, AuditComparison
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
    "Finding",
    "PValue",
    "Power",
    "Ranking",
    "Result",
    "Score",
]


def __getattr__(name: str) -> Any:
    """Each kind loads on first use: making all of their dataclasses would add a tenth to a small command's time."""
    if name not in __all__:
        raise AttributeError(f"module 'tarazu.results' has no attribute {name!r}")
    module = "audit" if name.startswith("Audit") else name.lower()
    return getattr(import_module(f"tarazu.results.{module}"), name)


def __dir__() -> list[str]:
    return __all__
