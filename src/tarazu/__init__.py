"""Model comparison and fairness audits from a model's predictions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tarazu import results
from tarazu.api import audit, audit_counts, compare, compare_counts, power, rank, score
from tarazu.errors import InputError, LimitError, OptionError, TarazuError

if TYPE_CHECKING:
    from tarazu import metrics
    from tarazu.plans.checking import check

__version__ = "0.3.0"
__all__ = [
    "InputError",
    "LimitError",
    "OptionError",
    "TarazuError",
    "audit",
    "audit_counts",
    "check",
    "compare",
    "compare_counts",
    "metrics",
    "power",
    "rank",
    "results",
    "score",
]


def __getattr__(name: str) -> Any:
    """These two load on first use, so that `tarazu --help` does not wait for NumPy."""
    if name == "metrics":
        return import_module("tarazu.metrics")
    if name == "check":
        return import_module("tarazu.plans.checking").check
    raise AttributeError(f"module 'tarazu' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
