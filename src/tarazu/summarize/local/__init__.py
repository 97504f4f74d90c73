"""Rows on this machine, summed with NumPy a block at a time."""

from tarazu.summarize.local.blocks import local_rows

__all__ = ["local_rows"]
