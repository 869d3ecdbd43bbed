"""HTML pages: single files that need no network."""
