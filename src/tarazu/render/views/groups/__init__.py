"""Pieces of the reports of audits."""
