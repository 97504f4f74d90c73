"""What every stage shares: lazy tables, spellings, notes, limits, and safe writing."""
