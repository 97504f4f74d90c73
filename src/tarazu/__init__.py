"""Exact model comparison and fairness audits from a model's predictions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tarazu.errors import InputError, LimitError, OptionError, TarazuError

if TYPE_CHECKING:
    from tarazu import metrics, results
    from tarazu.api import audit, audit_counts, compare, compare_counts, power, rank
    from tarazu.plan import check

__version__ = "0.1.0"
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
]


def __getattr__(name: str) -> Any:
    """The verbs load on first use, so that `tarazu --help` does not wait for Polars and SciPy."""
    if name in ("metrics", "results"):
        return import_module(f"tarazu.{name}")
    if name not in __all__:
        raise AttributeError(f"module 'tarazu' has no attribute {name!r}")
    globals()[name] = getattr(import_module("tarazu.plan" if name == "check" else "tarazu.api"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
