"""The commands of `premise`. Heavy libraries are imported by the commands that use them."""
