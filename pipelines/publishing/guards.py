"""What stops a night from replacing the last one, and what only flags it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
from pydantic import Field

from model.errors import UserError
from pipelines.catalogue.catalogue import Catalogue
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
    """When the newest of its review files was, in UTC. By ctime, since copying tools restore mtime."""
    moments = []
    for file in catalogue.contents.review_files:
        with suppress(OSError):
            moments.append(datetime.fromtimestamp(Path(file.path).stat().st_ctime, UTC).replace(tzinfo=None))
    return max(moments, default=None)


def changed_at(catalogue: Catalogue, last: PastRun | None, now: datetime) -> datetime:
    """Old files are new to the first run that sees them, so an archive can be ranked."""
    if last is None or last.review_files_id != catalogue.review_files_id or last.sources_changed_at is None:
        return now
    return max(last.sources_changed_at, min(now, written_at(catalogue) or datetime.min))


def guard(catalogue: Catalogue, last: PastRun | None, settings: GuardSettings, now: datetime) -> list[str]:
    """An error if the sources look broken. With the guards off, flags instead."""
    found = [*losses(catalogue, last, settings), *_staleness(catalogue, last, settings, now)] if last else []
    if found and last and settings.enabled:
        raise UserError(
            f"Nothing was published, and the ranking of {last.as_of} stays: {'; '.join(found)}. Mend the sources and "
            "run again. If they are right as they are, run with --skip-guards (in Prefect: -p skip_guards=true)."
        )
    return [f"guard skipped: {objection}" for objection in found]


def losses(catalogue: Catalogue, last: PastRun, settings: GuardSettings) -> Iterator[str]:
    contents = catalogue.contents
    reviews, before = sum(part.rows for part in contents.reviews), last.rows_read - last.rows_rejected
    if before - reviews >= settings.least_rows and 1 - reviews / before > settings.max_shrink:
        yield (
            f"the sources shrank from {before:,} reviews to {reviews:,}, by {1 - reviews / before:.0%}, "
            f"and guards.max_shrink is {settings.max_shrink:.0%}"
        )

    rejects = {reason: rows for reason, rows in contents.rejects.items() if reason not in EXPECTED_REJECTS}
    bad, bad_before = sum(rejects.values()), last.rows_rejected - (last.expected_rejects or 0)
    share, share_before = bad / (bad + reviews), bad_before / (bad_before + before)
    if bad - bad_before >= settings.least_rows and share - share_before > settings.max_reject_rise:
        yield (
            f"rejects rose from {bad_before:,} ({share_before:.0%} of the rows) to {bad:,} ({share:.0%}), mostly as "
            f"{max(rejects, key=rejects.__getitem__)!r}, and guards.max_reject_rise is {settings.max_reject_rise:.0%}"
        )


def _staleness(catalogue: Catalogue, last: PastRun, settings: GuardSettings, now: datetime) -> Iterator[str]:
    since = changed_at(catalogue, last, now)
    if 0 < settings.stale_days < (days := (now - since) / timedelta(days=1)):
        yield (
            f"the sources are stale: they were last written or changed on {since:%Y-%m-%d}, {days:.0f} days ago, "
            f"and guards.stale_days is {settings.stale_days:g}"
        )


def ndcg_drop(metrics: pa.Table, ranker: str, last: PastRun | None, settings: GuardSettings) -> list[str]:
    """Judged on the split furthest from training that both nights have."""
    rows = [row for row in metrics.to_pylist() if (row["ranker"], row["metric"]) == (ranker, "ndcg@5")]
    now, before = {row["split"]: row["value"] for row in rows}, last.ndcg if last else {}
    split = next((name for name in ("test", "dev", "train") if name in now and name in before), None)
    if last and before and not now:
        return [f"NDCG@5 is gone: no product's votes tell its reviews apart, as they did on {last.as_of}"]
    if last and split and before[split] - now[split] > settings.max_ndcg_drop:
        return [f"NDCG@5 on {split} dropped from {100 * before[split]:.1f} ({last.as_of}) to {100 * now[split]:.1f}"]
    return []
