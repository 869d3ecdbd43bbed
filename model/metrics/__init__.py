"""Ranking metrics, per product and over a catalogue."""
