"""Plan files: the level, the method and the limits, fixed before the result is seen."""
