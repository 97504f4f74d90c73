"""Real harnesses run synthetic tasks on mock models, so that a change in their formats gets noticed."""
