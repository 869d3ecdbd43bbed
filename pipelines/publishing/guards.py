"""Checks a night against the last one. Broken sources stop it from publishing; a drop in NDCG only flags it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import filterfalse
from pathlib import Path

import pyarrow as pa
from pydantic import Field

from model.errors import UserError
from pipelines.catalogue.catalogue import Catalogue
from pipelines.connections.urls import is_object_store
from pipelines.sources.s3_objects import modified_at
from pipelines.warehouse.history import EXPECTED_REJECTS, PastRun
from pipelines.workspace.section import Section


class GuardSettings(Section):
    enabled: bool = True
    max_shrink: float = Field(default=0.25, ge=0, le=1)
    max_reject_rise: float = Field(default=0.1, ge=0, le=1)
    least_rows: int = Field(default=20, ge=1)
    stale_days: float = Field(default=7, ge=0)  # 0: never
    max_ndcg_drop: float = Field(default=0.03, ge=0, le=1)


def written_at(catalogue: Catalogue) -> datetime | None:
    """Returns when a review file was last written, in UTC. It uses ctime, since copying tools restore mtime."""
    origins = {file.origin or file.path for file in catalogue.contents.review_files if not file.is_database}
    moments = list(filter(None, map(modified_at, filter(is_object_store, origins))))
    for path in filterfalse(is_object_store, origins):
        with suppress(OSError):
            moments.append(datetime.fromtimestamp(Path(path).stat().st_ctime, UTC))
    return max(moments).astimezone(UTC).replace(tzinfo=None) if moments else None


def changed_at(catalogue: Catalogue, last: PastRun | None, now: datetime) -> datetime:
    """Returns when the review files last changed or were rewritten.

    Old files count as new for the first run that sees them, so an archive can be ranked.
    A database always counts as new: no export lies between it and us that could have stopped.
    """
    if any(file.is_database for file in catalogue.contents.review_files):
        return now
    if last is None or last.review_files_id != catalogue.review_files_id or last.sources_changed_at is None:
        return now
    written = min(now, written_at(catalogue) or datetime.min)
    return max(last.sources_changed_at, written)


def guard(catalogue: Catalogue, last: PastRun | None, settings: GuardSettings, now: datetime) -> list[str]:
    """Raises UserError if the sources look broken. With the guards off, returns the objections as flags instead."""
    if last is None:
        return []
    found = [*losses(catalogue, last, settings), *_staleness(catalogue, last, settings, now)]
    if found and settings.enabled:
        raise UserError(
            f"Nothing was published, and the ranking of {last.as_of} stays: {'; '.join(found)}. Mend the sources and "
            "run again. If they are right as they are, run with --skip-guards (in Prefect: -p skip_guards=true)."
        )
    return [f"guard skipped: {objection}" for objection in found]


def losses(catalogue: Catalogue, last: PastRun, settings: GuardSettings) -> Iterator[str]:
    """Yields an objection if the reviews shrank, or the rejects rose, by more than the settings allow."""
    contents = catalogue.contents
    reviews = sum(part.rows for part in contents.reviews)
    before = last.rows_read - last.rows_rejected
    if before - reviews >= settings.least_rows and 1 - reviews / before > settings.max_shrink:
        yield (
            f"the sources shrank from {before:,} reviews to {reviews:,}, by {1 - reviews / before:.0%}, "
            f"and guards.max_shrink is {settings.max_shrink:.0%}"
        )

    rejects = {reason: rows for reason, rows in contents.rejects.items() if reason not in EXPECTED_REJECTS}
    bad = sum(rejects.values())
    bad_before = last.rows_rejected - (last.expected_rejects or 0)
    share = bad / (bad + reviews)
    share_before = bad_before / (bad_before + before)
    if bad - bad_before >= settings.least_rows and share - share_before > settings.max_reject_rise:
        yield (
            f"rejects rose from {bad_before:,} ({share_before:.0%} of the rows) to {bad:,} ({share:.0%}), mostly as "
            f"{max(rejects, key=rejects.__getitem__)!r}, and guards.max_reject_rise is {settings.max_reject_rise:.0%}"
        )


def _staleness(catalogue: Catalogue, last: PastRun, settings: GuardSettings, now: datetime) -> Iterator[str]:
    since = changed_at(catalogue, last, now)
    days = (now - since) / timedelta(days=1)
    if 0 < settings.stale_days < days:
        yield (
            f"the sources are stale: they were last written or changed on {since:%Y-%m-%d}, {days:.0f} days ago, "
            f"and guards.stale_days is {settings.stale_days:g}"
        )


def ndcg_drop(metrics: pa.Table, ranker: str, last: PastRun | None, settings: GuardSettings) -> list[str]:
    """Returns a flag if NDCG@5 dropped or vanished, on the split furthest from training that both nights have."""
    if last is None:
        return []
    rows = [row for row in metrics.to_pylist() if (row["ranker"], row["metric"]) == (ranker, "ndcg@5")]
    now = {row["split"]: row["value"] for row in rows}
    before = last.ndcg
    split = next((name for name in ("test", "dev", "train") if name in now and name in before), None)
    if before and not now:
        return [f"NDCG@5 is gone: no product's votes tell its reviews apart, as they did on {last.as_of}"]
    if split and before[split] - now[split] > settings.max_ndcg_drop:
        return [f"NDCG@5 on {split} dropped from {100 * before[split]:.1f} ({last.as_of}) to {100 * now[split]:.1f}"]
    return []
