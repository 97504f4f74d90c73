"""From tables of any shape to one row for each item, before any cell is interpreted."""
