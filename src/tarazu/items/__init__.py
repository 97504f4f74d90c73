"""Roles, pairing, labels, numbers, missing values and the ledger: from lazy tables to one clean row for each item."""
