"""Connections to a shop's databases, which are read as sources and written as destinations."""
