"""Storing models, and selecting the one that ranks."""
