"""Matches a catalogue's reviews with their products, from what the stages have stored."""
