"""Finds what reviewers discuss, and the quotes that sum a product up."""
