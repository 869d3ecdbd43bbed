"""The `premise` command. Heavy libraries are imported by the commands that use them."""

import itertools
import logging
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from flows import arguments, printing
from flows.arguments import (
    AsOfOption,
    ForceOption,
    ModelOption,
    SetOption,
    Sources,
    WorkspaceOption,
    with_source_options,
)
from model.errors import StageError, UserError
from model.progress import log
from pipelines.workspace import Workspace

HERE = Path("workspace")
STAGES = "One stage alone"
TABLE_ROWS = 1000

app = typer.Typer(
    help="Rank each product's reviews by helpfulness, from their text and photos.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _run(
    flow: str,
    folder: Path,
    settings: list[str] | None,
    sources: dict[str, Any] | None = None,
    model: Path | None = None,
    **parameters: Any,
) -> None:
    from flows.launch import launch, remember

    workspace, overrides = Workspace(folder), arguments.overrides_of(settings)
    if sources or model:
        remember(workspace, sources or {}, model, overrides)
    printing.print_summary(launch(flow, workspace, overrides, **parameters))


@app.command()
def demo(workspace: WorkspaceOption = HERE, settings: SetOption = None) -> None:
    """Generate a small synthetic catalogue with photos, rank it and show the result."""
    from flows.demo import run_demo

    run_demo(Workspace(workspace), arguments.overrides_of(settings))


@app.command()
@with_source_options
def rank(
    sources: Sources,
    as_of: AsOfOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Run the nightly ranking here and now. Trains first if the workspace has no model."""
    _run("nightly-rank", workspace, settings, sources, model, as_of=arguments.date_of(as_of))


@app.command()
@with_source_options
def inspect(
    sources: Sources,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Show how files would be read: the mapping, some rows, counts and votes. Saves and trains nothing."""
    from flows.inspection import inspect

    inspect(Workspace(workspace), sources, arguments.overrides_of(settings))


@app.command()
@with_source_options
def compare(
    sources: Sources,
    ranker: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A ranker to train. Repeatable.")] = None,
    ablate: Annotated[bool, typer.Option("--ablate", help="Also train them without each of their parts.")] = False,
    sweep: Annotated[
        list[str] | None, typer.Option(metavar="KEY=V1,V2", help="Also train with each value. Repeatable.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many times to train each.")] = 1,
    folds: Annotated[int | None, typer.Option(min=2, max=20, help="Cross-validate, for a small catalogue.")] = None,
    sample: Annotated[float, typer.Option(min=0, max=1, metavar="SHARE", help="Use a share of the products.")] = 1,
    split: Annotated[Literal["dev", "test"], typer.Option(help="Choose on dev, report on test.")] = "test",
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="In the warehouse's tables.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For the table and the plots.")] = None,
    force: ForceOption = False,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Train and judge several rankers, ablations or settings on one split. It resumes, and changes no model."""
    from flows.plan import checked_plan

    sweeps = arguments.sweeps_of(sweep)
    wishes = {"ablate": ablate, "seeds": seeds, "folds": folds, "sample": sample, "split": split, "name": name}
    plan = checked_plan(Workspace(workspace), arguments.overrides_of(settings), ranker, sweeps=sweeps, **wishes)
    _run("compare", workspace, settings, sources, plan=plan, out=out and str(out.absolute()), force=force)


@app.command()
def models(
    rollback: Annotated[bool, typer.Option("--rollback", help="Go back to the model that was current before.")] = False,
    use: Annotated[str | None, typer.Option(metavar="ID", help="Make this model the current one.")] = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """List the workspace's models, or go back to one. It then stays until `premise train`."""
    from flows.model_list import manage_models

    manage_models(Workspace(workspace), arguments.overrides_of(settings), rollback, use)


@app.command()
def doctor(
    photo: Annotated[Path | None, typer.Argument(help="A photo to run the detector on.", show_default=False)] = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Check this machine: its device, the shards, the model, and the detector with its weights."""
    from flows.doctor import doctor

    doctor(Workspace(workspace), arguments.overrides_of(settings), photo)


# A query that opens with a `--` comment is not an option.
@app.command(context_settings={"ignore_unknown_options": True})
def sql(
    query: Annotated[str | None, typer.Argument(help="SQL, or - to read it from stdin.", show_default=False)] = None,
    format: Annotated[Literal["table", "csv", "json"], typer.Option(help="How to print the rows.")] = "table",
    example: Annotated[str | None, typer.Option(metavar="NAME", help="Run an example query instead.")] = None,
    var: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Text for getvariable().")] = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Query the warehouse, read-only."""
    from pipelines.warehouse import query as warehouse

    if settings:
        from flows import settings_file

        settings_file.load(Workspace(workspace), arguments.overrides_of(settings))
    if (query is None) == (example is None):
        raise UserError('Give a query or --example, as in: premise sql "FROM top_reviews LIMIT 10"')
    text = warehouse.example(example) if example is not None else sys.stdin.read() if query == "-" else str(query)
    with warehouse.answer(Workspace(workspace).warehouse, text, arguments.pairs("--var", var)) as result:
        header = [column[0] for column in result.description]
        rows = iter(result.fetchone, None)
        if format == "table":
            printing.print_table(header, itertools.islice(rows, TABLE_ROWS))
            if next(rows, None) is not None:
                log.warning("Only the first %d rows are shown. --format csv or json prints all.", TABLE_ROWS)
        else:
            (printing.print_csv if format == "csv" else printing.print_json)(header, rows)


@app.command()
def up(
    port: Annotated[int, typer.Option(min=1, max=65535, envvar="PREFECT_SERVER_API_PORT", help="The server's.")] = 4200,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Start a Prefect server (or use PREFECT_API_URL), the work pools, the deployments and a worker."""
    from flows.up import up

    with _until_stopped():
        up(Workspace(workspace), port, arguments.overrides_of(settings))


@app.command()
def worker(
    pool: Annotated[str, typer.Option(metavar="NAME", help="The work pool, such as gpu.")] = "premise",
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Run a work pool's flows on this machine, for the server at PREFECT_API_URL."""
    from flows.up import work

    if settings:
        raise UserError("A worker's runs bring their own settings. Give --set to `premise up`, or edit premise.toml.")
    with _until_stopped():
        work(Workspace(workspace), pool)


def _until_stopped() -> suppress:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return suppress(KeyboardInterrupt)


@app.command(rich_help_panel=STAGES)
@with_source_options
def ingest(
    sources: Sources,
    force: ForceOption = False,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Read the review and product files into shards."""
    _run("ingest", workspace, settings, sources, force=force)


def _add_stage(name: str, purpose: str, dated: bool = False) -> None:
    def plain(force: ForceOption = False, workspace: WorkspaceOption = HERE, settings: SetOption = None) -> None:
        _run(name, workspace, settings, force=force)

    def for_a_date(
        as_of: AsOfOption = None,
        force: ForceOption = False,
        workspace: WorkspaceOption = HERE,
        settings: SetOption = None,
    ) -> None:
        _run(name, workspace, settings, force=force, as_of=arguments.date_of(as_of))

    app.command(name, help=purpose, rich_help_panel=STAGES)(for_a_date if dated else plain)


_add_stage("tokenize", "Split new texts into sentences and tokens.")
_add_stage("embed", "Give new words their vectors.")
_add_stage("regions", "Detect the regions of new photos.")
_add_stage("train", "Train on today's votes. Under ranker=auto, dev decides whether the result becomes current.")
_add_stage("score", "Score the reviews that the current model has not scored.", dated=True)
_add_stage("publish", "Write a date's ranking and metrics into the warehouse.", dated=True)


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
    except (UserError, StageError, OSError) as error:
        sys.exit("\n".join(map(printing.printable, f"Error: {error}".splitlines())))
