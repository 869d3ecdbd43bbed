"""Reads every passage of every review: what it is about, its side, how much it tells, and its kind."""
