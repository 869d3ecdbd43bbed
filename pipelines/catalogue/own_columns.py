"""Reads the shop's own columns of its reviews, for an export. They come from the sources, and are never stored."""

import pyarrow as pa

from pipelines.catalogue.bucketed import runs_of
from pipelines.catalogue.entering import enter_rows
from pipelines.catalogue.last_ingest import Earlier
from pipelines.catalogue.links import find_links
from pipelines.catalogue.reading import read_sources
from pipelines.catalogue.settings import ShardSettings
from pipelines.catalogue.snapshots import Catalogues
from pipelines.catalogue.sources import copy_tables, open_sources
from pipelines.catalogue.staging import SECONDS_OF_AN_ITEM, Staging
from pipelines.catalogue.verdicts import Judging
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.shards.folder import ShardFolder
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace


def own_columns(workspace: Workspace, settings: SourceSettings, names: list[str], password: str | None) -> pa.Table:
    """Returns each review's product_id and review_id, and as `cells` the texts of the named columns, in order."""
    earlier = Catalogues(workspace.shard_folder).last_read()
    settings = settings.model_copy(update={"changed_at": None})
    engine = Engine(workspace, EngineSettings())
    with workspace.scratch() as scratch:
        folder = ShardFolder.at(scratch)
        staging = Staging(Earlier(), ShardSettings().buckets, folder, folder, scratch)
        sources = open_sources(settings, earlier, workspace.root, scratch, kept=tuple(names)).without_products()
        copy_tables({sources.reviews: scratch}, workspace.root, password)
        read = read_sources(engine, staging, sources, [[""] * len(sources.reviews.places), []])
        ledgers, entered = enter_rows(engine, staging, read)
        links = find_links(engine, staging, ledgers, entered)
        judging = Judging(staging, ledgers, [item.contents for item in entered], links)
        tables = []
        for buckets in runs_of(judging.seconds, SECONDS_OF_AN_ITEM):
            with staging.database() as database:
                judging.give_verdicts(database, buckets)
                tables.append(database.sql(sql("ingest/own_cells")).to_arrow_table())
        return pa.concat_tables(tables)
