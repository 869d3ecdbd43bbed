"""Rankers, features and metrics: tensors and Arrow, with no orchestration."""
