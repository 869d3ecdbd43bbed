"""Removing what the sources and the models no longer refer to."""
