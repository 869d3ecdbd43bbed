"""Writes a study into the warehouse."""

from collections.abc import Sequence
from datetime import UTC, datetime

import pyarrow as pa

from model.study.analysis import TABLES, Analysis
from pipelines.warehouse.replacing import replacing
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace


def store_study(workspace: Workspace, name: str, analyses: Sequence[Analysis], wait_seconds: float) -> None:
    now = datetime.now(UTC).replace(tzinfo=None)
    with replacing(workspace, wait_seconds) as warehouse:
        for table in TABLES:
            facts: dict[str, object] = {"study": name}
            if table == "domains":
                facts["finished_at"] = now
            rows = []
            for analysis in analyses:
                rows += [facts | {"domain": analysis.name} | row for row in analysis.tables[table]]
            if rows:
                warehouse.register(f"new_{table}", pa.Table.from_pylist(rows))
            else:
                warehouse.register(f"new_{table}", warehouse.table(f"study_{table}").limit(0).to_arrow_table())
        warehouse.execute(sql("study/replace"))
