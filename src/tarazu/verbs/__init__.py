"""Each verb's steps. Options stop here: they become the few small values that each stage takes."""
