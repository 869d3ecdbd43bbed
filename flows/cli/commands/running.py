"""The commands that run a flow."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from flows.cli import arguments, printing
from flows.cli.arguments import (
    HERE,
    AsOfOption,
    ForceOption,
    ModelOption,
    SetOption,
    SkipGuardsOption,
    Sources,
    WorkspaceOption,
    with_source_options,
)
from flows.settings.date_range import require_range
from model.errors import UserError
from pipelines.workspace.workspace import Workspace

STAGES = "One stage alone"

app = typer.Typer()


def run_flow(
    flow: str,
    folder: Path,
    settings: list[str] | None,
    sources: dict[str, Any] | None = None,
    borrowed: Path | None = None,
    **parameters: Any,
) -> None:
    from flows.cli.launch import checked_sources, launch

    workspace = Workspace(folder)
    overrides = arguments.overrides_of(settings)
    if sources or borrowed:
        parameters["save"] = checked_sources(workspace, sources or {}, borrowed, overrides)
    printing.print_summary(launch(flow, workspace, overrides, **parameters))


@app.command()
def demo(workspace: WorkspaceOption = HERE, settings: SetOption = None) -> None:
    """Generate a small synthetic catalogue with photos, rank it and show the result."""
    from flows.cli.demo import run_demo

    run_demo(Workspace(workspace), arguments.overrides_of(settings))


@app.command()
@with_source_options
def rank(
    sources: Sources,
    as_of: AsOfOption = None,
    model: ModelOption = None,
    skip_guards: SkipGuardsOption = False,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Run the nightly ranking here and now. Trains first if the workspace has no model."""
    run_flow(
        "nightly-rank", workspace, settings, sources, model, as_of=arguments.date_of(as_of), skip_guards=skip_guards
    )


@app.command()
def backfill(
    first: Annotated[str, typer.Option("--from", metavar="DATE", help="The first date.")],
    last: Annotated[str, typer.Option("--to", metavar="DATE", help="The last date, which is ranked too.")],
    model: Annotated[str | None, typer.Option(metavar="ID", help="One of `premise models`. Default: today's.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Also replace the dates that are published.")] = False,
    skip_guards: SkipGuardsOption = False,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Rank each date of a range, with today's votes. It resumes."""
    dates: dict[str, Any] = {
        "from_date": arguments.date_of(first, "--from"),
        "to_date": arguments.date_of(last, "--to"),
    }
    require_range(dates["from_date"], dates["to_date"], datetime.now(UTC).date())
    run_flow("backfill", workspace, settings, model=model, force=force, skip_guards=skip_guards, **dates)


@app.command()
@with_source_options
def compare(
    sources: Sources,
    ranker: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A ranker to train. Repeatable.")] = None,
    paper: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Rerun the paper's tables 3 and 4 on the MRHP files in DIR.")
    ] = None,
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
    """Train and evaluate several rankers, ablations or settings on one split. It resumes, and changes no model."""
    from flows.cli.paper import RANKERS, compare_as_the_paper
    from flows.settings.plan import checked_plan

    arguments.check_out(out and out / "results.md", workspace, settings, sources)
    sweeps, overrides = arguments.sweeps_of(sweep), arguments.overrides_of(settings)
    wishes = {"ablate": ablate, "seeds": seeds, "folds": folds, "sample": sample, "split": split, "name": name}
    rankers = ranker or (RANKERS if paper else None)
    plan = checked_plan(Workspace(workspace), overrides, rankers, sweeps=sweeps, **wishes)
    if paper is None:
        run_flow("compare", workspace, settings, sources, plan=plan, out=out and str(out.absolute()), force=force)
    elif sources:
        raise UserError("--paper finds its own files. Leave out the other files and their options.")
    else:
        printing.print_summary(compare_as_the_paper(paper, Workspace(workspace), plan, overrides, out, force))


@app.command(rich_help_panel=STAGES)
@with_source_options
def ingest(
    sources: Sources,
    force: ForceOption = False,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Read the review and product files into shards."""
    run_flow("ingest", workspace, settings, sources, force=force)


def _add_stage(name: str, purpose: str) -> None:
    def stage(force: ForceOption = False, workspace: WorkspaceOption = HERE, settings: SetOption = None) -> None:
        run_flow(name, workspace, settings, force=force)

    app.command(name, help=purpose, rich_help_panel=STAGES)(stage)


_add_stage("tokenize", "Split new texts into sentences and tokens.")
_add_stage("embed", "Give new words their vectors.")
_add_stage("regions", "Detect the regions of new photos.")
_add_stage("train", "Train on today's votes. Under ranker=auto, dev decides whether the result becomes current.")


@app.command(rich_help_panel=STAGES)
def score(
    as_of: AsOfOption = None, force: ForceOption = False, workspace: WorkspaceOption = HERE, settings: SetOption = None
) -> None:
    """Score the reviews that the current model has not scored."""
    run_flow("score", workspace, settings, force=force, as_of=arguments.date_of(as_of))


@app.command(rich_help_panel=STAGES)
def publish(
    as_of: AsOfOption = None,
    force: ForceOption = False,
    skip_guards: SkipGuardsOption = False,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Write a date's ranking and metrics into the warehouse, and deliver the pages if export.to is set."""
    run_flow("publish", workspace, settings, force=force, as_of=arguments.date_of(as_of), skip_guards=skip_guards)


@app.command(rich_help_panel=STAGES)
def deliver(
    take_over: Annotated[
        bool, typer.Option("--take-over", help="Replace the pages that another workspace has delivered there.")
    ] = False,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Deliver the latest published pages to export.to, without ranking."""
    run_flow("deliver", workspace, settings, take_over=take_over)
