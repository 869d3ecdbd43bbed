"""Reads the shop's own columns of its reviews, for an export. They come from the sources, and are never stored."""

import pyarrow as pa

from pipelines.catalogue.last_ingest import Earlier
from pipelines.catalogue.ledgers import read_reviews
from pipelines.catalogue.snapshots import Catalogues
from pipelines.catalogue.staging import copy_tables, open_sources, staging_database
from pipelines.catalogue.verdicts import judge_rows
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace


def own_columns(workspace: Workspace, settings: SourceSettings, names: list[str], password: str | None) -> pa.Table:
    """Returns each review's product_id and review_id, and as `cells` the texts of the named columns, in order."""
    earlier = Catalogues(workspace.shard_folder).last_read()
    settings = settings.model_copy(update={"changed_at": None})
    with workspace.scratch() as scratch, staging_database(scratch) as staging:
        sources = open_sources(settings, earlier, workspace.root, scratch, kept=tuple(names))
        copy_tables({sources.reviews: scratch}, workspace.root, password)
        no_digests = [""] * len(sources.reviews.places)
        reviews = read_reviews(staging, sources, no_digests, Earlier(), "ingest/add_own_cells")
        judge_rows(staging, reviews, Earlier(), have_products_changed=False)
        return staging.sql(sql("ingest/own_cells")).to_arrow_table()
