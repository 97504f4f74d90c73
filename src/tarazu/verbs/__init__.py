"""Each verb: from its options, through the stages, to its result."""
