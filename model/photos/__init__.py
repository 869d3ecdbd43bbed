"""From a photo's bytes to its regions."""
