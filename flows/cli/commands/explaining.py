"""The commands that say why."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from flows.cli import arguments
from flows.cli.arguments import HERE, SetOption, WorkspaceOption
from pipelines.workspace.workspace import Workspace

if TYPE_CHECKING:
    from flows.settings.settings import Settings

ProductArgument = Annotated[str, typer.Argument(metavar="PRODUCT_ID", show_default=False)]
PageOption = Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Also write it all as an HTML page.")]

app = typer.Typer()


@app.command()
def page(
    product_id: ProductArgument,
    out: PageOption = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many places to show.")] = 10,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Put this language first, such as en.")] = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Show a product's page as a shopper would get it, with each review's reason for its place."""
    opened, loaded = _opened(workspace, settings, out)
    from flows.cli.storefront import page

    page(opened, loaded, arguments.utf8(product_id, "The product's id"), top, language, out)


@app.command()
def versus(
    sort: Annotated[Literal["votes", "newest", "longest"], typer.Argument(help="The shop's present sort.")],
    product_id: Annotated[str | None, typer.Argument(metavar="[PRODUCT_ID]", help="Default: every product.")] = None,
    out: PageOption = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Put our first five reviews beside those of the shop's sort, and say which are better."""
    opened, _ = _opened(workspace, settings, out)
    from flows.cli.storefront import versus

    versus(opened, sort, product_id and arguments.utf8(product_id, "The product's id"), out)


def _opened(folder: Path, settings: list[str] | None, out: Path | None) -> tuple[Workspace, "Settings"]:
    from flows.settings import settings_file

    opened = settings_file.opened(folder, arguments.overrides_of(settings))
    arguments.check_out(out, folder, settings)
    return opened


@app.command()
def explain(
    product_id: ProductArgument,
    review_id: Annotated[str | None, typer.Argument(metavar="[REVIEW_ID]", help="Default: the first three.")] = None,
    out: PageOption = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Say why a review has its place, and take its score apart."""
    arguments.check_out(out, workspace, settings)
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
    """Say how an unpublished review could be more helpful, and where it would rank."""
    arguments.check_out(out, workspace, settings)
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
    outcomes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An outcome for each product, to compare the arms by."),
    ] = None,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Write one HTML page that says whether the ranking is healthy, and how it does against the simple sorts."""
    from flows.cli.report import report

    overrides = {"control.outcomes": str(outcomes.resolve())} if outcomes else {}
    arguments.check_out(out, workspace, settings, overrides)
    report(workspace, arguments.overrides_of(settings) | overrides, out)
