"""From the addresses that the sources name to photo files: finding, downloading, and what became of each."""
