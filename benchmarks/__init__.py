"""Measurements of speed, memory and quality. They are not installed."""
