"""`premise demo`: the whole path, on a synthetic catalogue."""

import shlex
from typing import Any

from flows.cli.launch import launch
from flows.cli.printing import print_summary, print_table
from flows.settings import settings_file
from flows.settings.new_sources import DEMO_PRESET
from model.errors import UserError
from model.progress import log
from pipelines.sources.synthetic import write_catalogue
from pipelines.warehouse.query import answer
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace


def run_demo(workspace: Workspace, overrides: dict[str, Any]) -> None:
    settings = settings_file.load(workspace, overrides)
    if settings.sources.reviews and not settings.sources.synthetic:
        raise UserError(f"{workspace.root} holds your own reviews. Run the demo elsewhere: --workspace demo")
    settings_file.create(workspace)
    log.info("Generating a synthetic catalogue")
    write_catalogue(workspace.root / "synthetic")
    sources = {"reviews": ["synthetic/reviews.csv"], "products": "synthetic/products.csv", "synthetic": True}
    changes = {f"sources.{key}": value for key, value in sources.items()}
    settings_file.save(workspace, changes | {"preset": settings.preset or DEMO_PRESET})

    print_summary(launch("nightly-rank", workspace, overrides))
    with answer(workspace.warehouse, sql("demo"), {}) as result:
        print("\nThe best and worst synthetic reviews of one test product")
        print_table([column[0] for column in result.description], result.fetchall())
    print(f'\nNext: premise sql "FROM top_reviews LIMIT 10" --workspace {shlex.quote(str(workspace.root))}')
