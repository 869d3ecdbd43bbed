"""Frozen word vectors and where they come from."""
