"""Runs the cascade of junk checks and encoder matches over a catalogue's reviews."""
