"""Warns a shop of hazards, and of complaints that are new or growing."""
