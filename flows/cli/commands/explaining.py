"""The commands that say why."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from flows.cli import arguments
from flows.cli.arguments import HERE, SetOption, WorkspaceOption
from pipelines.workspace.workspace import Workspace

ProductArgument = Annotated[str, typer.Argument(metavar="PRODUCT_ID", show_default=False)]
PageOption = Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Also write it all as an HTML page.")]

app = typer.Typer()


@app.command()
def explain(
    product_id: ProductArgument,
    review_id: Annotated[str | None, typer.Argument(metavar="[REVIEW_ID]", help="Default: the first three.")] = None,
    out: PageOption = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Say why a review scores as it does: by reason, by sentence and photo, and what matched."""
    Workspace(workspace).require_replaceable(out)
    from flows.cli.explain import explain

    explain(workspace, arguments.overrides_of(settings), product_id, review_id, out)


@app.command()
def draft(
    product_id: ProductArgument,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Or - to read it from stdin.", show_default=False)],
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Its title.")] = None,
    rating: Annotated[float | None, typer.Option(min=1, max=5, metavar="STARS", help="Default: the mean.")] = None,
    out: PageOption = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Say where an unpublished review would rank, and which points of the description it leaves untouched."""
    Workspace(workspace).require_replaceable(out)
    text = arguments.utf8(sys.stdin.buffer.read() if text == "-" else text, "The draft")
    from flows.cli.explain import draft

    draft(
        workspace,
        arguments.overrides_of(settings),
        product_id,
        title and arguments.utf8(title, "--title"),
        text,
        rating,
        out,
    )


@app.command()
def report(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: report.html in the workspace.")] = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Write the latest ranking's quality, history, data health and reviews as one HTML page."""
    from flows.reports.pages.report import write_report
    from flows.settings import settings_file

    opened = settings_file.opened(workspace, arguments.overrides_of(settings))[0]
    opened.require_replaceable(out)
    write_report(opened.warehouse, out or opened.report)
    print(out or opened.report)
