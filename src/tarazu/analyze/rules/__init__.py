"""Holding intervals against the limits that a plan sets."""
