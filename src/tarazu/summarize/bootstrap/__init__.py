"""From rows to a summary, for a measure that is no function of sums: by resampling the independent units."""

from tarazu.summarize.bootstrap.moments import summarize_by_resampling

__all__ = ["summarize_by_resampling"]
