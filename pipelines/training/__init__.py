"""Fitting a ranker and evaluating it."""
