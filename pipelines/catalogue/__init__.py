"""Snapshots of the sources."""
