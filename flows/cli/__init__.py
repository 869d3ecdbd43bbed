"""The `premise` command: it parses arguments, launches flows and prints results."""

from flows.cli.app import main

__all__ = ["main"]
