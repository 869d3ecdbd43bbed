"""The `premise` command."""

import logging
import sys

import typer

from flows.cli import printing
from flows.cli.commands import explaining, operating, reading, running, steering, studying
from model.progress import log

app = typer.Typer(
    help="Rank each product's reviews by helpfulness, from their text and photos.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (running, reading, steering, explaining, studying, operating):
    app.add_typer(commands.app)


class _LogLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        mark = "Warning: " if record.levelno >= logging.WARNING else ""
        return f"{self.formatTime(record, '%H:%M:%S')} {mark}{printing.printable(record.getMessage())}"


def main() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_LogLine())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except Exception as error:
        from pipelines.workspace.faults import explained

        if (known := explained(error)) is None:
            raise
        sys.exit("\n".join(map(printing.printable, f"Error: {known}".splitlines())))
