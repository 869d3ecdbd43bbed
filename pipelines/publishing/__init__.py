"""From scores to a published ranking."""
