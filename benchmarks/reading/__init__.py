"""How well and how fast every passage is read."""
