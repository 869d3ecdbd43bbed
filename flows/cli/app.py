"""The `premise` command."""

import gc
import io
import logging
import os
import re
import sys

import typer

from flows.cli import printing
from flows.cli.commands import explaining, operating, reading, running, steering, studying
from model.progress import log
from model.spared_imports import collect_seldom, spare_arrow_pandas

USAGE_ERROR = 2
COMMANDS_WITH_IDS = ("pin", "hide", "allow", "explain", "draft", "page", "versus")

app = typer.Typer(
    help="Rank each product's reviews by helpfulness, from their text and photos.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (running, reading, steering, explaining, studying, operating):
    app.add_typer(commands.app)


@app.callback()
def _before(context: typer.Context) -> None:
    if context.invoked_subcommand != "sql":  # It does without Arrow.
        spare_arrow_pandas()


class _LogLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        mark = "Warning: " if record.levelno >= logging.WARNING else ""
        return f"{self.formatTime(record, '%H:%M:%S')} {mark}{printing.printable(record.getMessage())}"


def _has_id_like_an_option(arguments: list[str]) -> bool:
    takes_ids = bool(arguments) and arguments[0] in COMMANDS_WITH_IDS
    return takes_ids and "--" not in arguments and any(re.match(r"-[^-]", argument) for argument in arguments)


def _use_unicode() -> None:
    """Under an ASCII locale, as cron may have, Python could neither print a review nor open a path with an accent."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal knows only its own encoding. What is piped is data, which must lose no character.
        keeps_own = sys.stdout.isatty() or os.environ.get("PYTHONIOENCODING")
        sys.stdout.reconfigure(encoding=None if keeps_own else "utf-8", errors="backslashreplace")


def main() -> None:
    _use_unicode()
    collect_seldom()
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_LogLine())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except SystemExit as stop:
        if stop.code == USAGE_ERROR and _has_id_like_an_option(sys.argv[1:]):
            print(
                f"An id that starts with a dash must follow --, as in: premise {sys.argv[1]} -- -4Bx_q", file=sys.stderr
            )
        raise
    except Exception as error:
        from pipelines.workspace.faults import explained

        if (known := explained(error)) is None:
            raise
        sys.exit("\n".join(map(printing.printable, f"Error: {known}".splitlines())))
    finally:
        gc.freeze()  # Or Python would search all objects for garbage again while it exits.
