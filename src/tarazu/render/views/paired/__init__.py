"""Pieces of the report of a comparison."""
