"""Reads the shop's own columns of its reviews, for an export. They come from the sources, and are never stored."""

import pyarrow as pa

from pipelines.catalogue.catalogue import Catalogues
from pipelines.catalogue.staging import copy_tables, judge_rows, open_sources, stage_rows, staging_database
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace


def own_columns(workspace: Workspace, settings: SourceSettings, names: list[str], password: str | None) -> pa.Table:
    """Returns each review's product_id and review_id, and as `cells` the texts of the named columns, in order."""
    earlier = Catalogues(workspace.shard_folder).last_contents()
    settings = settings.model_copy(update={"changed_at": None})
    with workspace.scratch() as scratch, staging_database(scratch) as staging:
        sources = open_sources(settings, earlier, workspace.root, scratch, tuple(names))
        copy_tables({sources.reviews: scratch}, workspace.root, password)
        stage_rows(staging, sources.reviews, "ingest/add_reviews", "ingest/add_own_cells")
        judge_rows(staging, sources)
        return staging.sql(sql("ingest/own_cells")).to_arrow_table()
