"""The command `premise study`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from flows.cli import arguments
from flows.cli.arguments import HERE, ForceOption, SetOption, Sources, WorkspaceOption, with_source_options
from flows.cli.commands.running import run_flow
from model.errors import UserError

app = typer.Typer()


def _option(metavar: str, purpose: str) -> Any:
    return typer.Option(metavar=metavar, help=purpose, rich_help_panel="The study")


@app.command()
@with_source_options
def study(
    sources: Sources,
    data: Annotated[list[str] | None, _option("NAME=PATH", "A workspace or review files. Repeatable.")] = None,
    category: Annotated[list[str] | None, _option("TEXT", "Also study this one alone. Repeatable.")] = None,
    largest_categories: Annotated[int | None, _option("N", "Default: 3, if nothing else is compared.")] = None,
    label: Annotated[
        list[str] | None, _option("[NAME=]KIND", "ratio, useful-share, threshold or log-votes. Repeatable.")
    ] = None,
    least_votes: Annotated[int | None, _option("N", "That a ratio or share needs. Default: 3.")] = None,
    threshold: Annotated[int | None, _option("N", "The votes that count as helpful.")] = None,
    helpful_above: Annotated[float | None, _option("SHARE", "The ratio or share that counts as helpful.")] = None,
    without: Annotated[list[str] | None, _option("MODEL", "Leave out bert or han. Repeatable.")] = None,
    encoder: Annotated[str | None, _option("MODEL", "A Hugging Face name or a folder, for BERT.")] = None,
    bert_reviews: Annotated[int | None, _option("N", "That BERT learns from. Default: 4000.")] = None,
    most_reviews: Annotated[int | None, _option("N", "Of each domain. Default: 40000.")] = None,
    lexicon: Annotated[list[str] | None, _option("KIND=FILE", "inquirer, nrc or mpqa. Repeatable.")] = None,
    name: Annotated[str | None, _option("TEXT", "In the warehouse's tables. Default: study.")] = None,
    out: Annotated[Path | None, _option("FILE", "Default: studies/NAME.html in the workspace.")] = None,
    force: ForceOption = False,
    workspace: WorkspaceOption = HERE,
    settings: SetOption = None,
) -> None:
    """Find what makes reviews helpful, in each category or data set. It resumes, and changes no model."""
    from flows.settings.study_plan import checked_plan

    others = [*_paths("--data", data).values(), *_paths("--lexicon", lexicon).values()]
    arguments.check_out(out, workspace, settings, sources, {"sources.reviews": others})
    plan = checked_plan(
        label or [],
        name=name,
        data=_paths("--data", data),
        categories=category,
        largest=largest_categories,
        least_votes=least_votes,
        threshold=threshold,
        helpful_above=helpful_above,
        without=without,
        encoder=encoder,
        bert_reviews=bert_reviews,
        most_reviews=most_reviews,
        lexicons=_paths("--lexicon", lexicon),
    )
    if sources and plan.data and workspace.resolve() not in (Path(path).resolve() for path in plan.data.values()):
        raise UserError(
            "Files and their options are this workspace's sources, which --data leaves out of the study. "
            "Give them to `premise ingest --workspace NEW`, then study that with --data NAME=NEW."
        )
    page = out and str(out.absolute())
    run_flow("study", workspace, settings, sources, needs_sources=not data, plan=plan, out=page, force=force)


def _paths(option: str, given: list[str] | None) -> dict[str, str]:
    return {name: arguments.absolute(path) for name, path in arguments.pairs(option, given).items()}
