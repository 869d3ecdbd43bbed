"""The stages. Each computes only the keys that its store lacks."""
