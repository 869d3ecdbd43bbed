"""Explanations of published scores."""
