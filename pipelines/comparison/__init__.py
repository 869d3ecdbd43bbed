"""`premise compare`: trials of rankers on one split, and their results."""
