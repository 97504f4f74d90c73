"""From rows to counts, inside the engine that holds the rows.

roles and pairing give one row for each item. survey finds the few distinct values, which labels, numbers and groups
interpret in Python. scores (for compare and rank) and decisions (for audit) apply those readings and count.
"""
