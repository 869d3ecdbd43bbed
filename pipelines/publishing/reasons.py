"""The reasons for the scores of each product's first reviews. Those that the warehouse has already are carried over."""

from contextlib import suppress
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather

from model.explanation.dispatch import reasons_for
from model.explanation.reasons import Reason, Scored
from model.keys import key_of
from model.progress import Progress
from pipelines.catalogue.catalogue import stars_among
from pipelines.publishing.rank import Ranking
from pipelines.shards.row_slice import row_slices
from pipelines.stages.features import WITH_TEXT
from pipelines.stages.score import Scores
from pipelines.workspace.database import connect
from pipelines.workspace.queries import sql

VERSION = 2
REASONS = pa.schema(
    {
        "basis": pa.string(),
        "position": pa.int32(),
        "reason": pa.string(),
        "contribution": pa.float64(),
        "evidence": pa.string(),
    }
)


def reasons(scores: Scores, ranking: Ranking, top: int, warehouse: Path) -> list[Path]:
    """Writes files beside the ranking's, with the columns REASONS and each review's key, and returns them."""
    catalogue = scores.features.catalogue
    files: list[Path] = []
    progress = Progress("publish: reasons", "buckets", len(ranking.files))
    for done, (bucket, file) in enumerate(ranking.files.items(), 1):
        ranked = feather.read_table(file)
        ranked = ranked.append_column("mean_stars", [stars_among(ranked)[:, 1]])
        first = ranked.filter(pc.field("display_rank") <= top).sort_by("row")
        for chosen in row_slices(catalogue.review_parts(bucket), first["row"].to_numpy()):
            reviews = chosen.read(catalogue.folder, [*WITH_TEXT, "review_id", "rating"])
            for name in ("mean_stars", "match_reasons"):
                reviews = reviews.append_column(name, first[name][: chosen.rows])
            first = first[chosen.rows :]
            files.append(file.with_name(f"reasons-{len(files)}.arrow"))
            feather.write_feather(_reasons_table(scores, bucket, reviews, warehouse), files[-1])
        progress.reach(done)
    return files


def _reasons_table(scores: Scores, bucket: int, reviews: pa.Table, warehouse: Path) -> pa.Table:
    ratings = reviews["rating"].to_numpy()
    means = reviews["mean_stars"].to_numpy()
    matched = [[Reason(**reason) for reason in reasons or []] for reasons in reviews["match_reasons"].to_pylist()]
    keys = scores.features.score_keys(bucket, reviews)
    is_rated = ~np.isnan(ratings)
    stars = np.column_stack([np.where(is_rated, ratings, means), means]).astype(np.float32)
    origin = f"{VERSION} {scores.store.folder.name}".encode()
    # A review's basis is a hash of all that its reasons depend on. While it stays the same, they are carried over.
    bases = [
        key_of(
            origin,
            key,
            own.tobytes() + rated.tobytes() if scores.model.spec.reads_stars else b"",
            *(repr(reason).encode() for reason in reasons),
        ).hex()
        for key, own, rated, reasons in zip(keys.to_pylist(), stars, is_rated, matched, strict=True)
    ]
    explained = reviews.select(["product_id", "review_id"]).append_column("basis", [bases])
    found = _published(warehouse, explained)
    known = set(found["basis"].to_pylist())
    if new := list({basis: row for row, basis in enumerate(bases) if basis not in known}.values()):
        examples = scores.features.examples({bucket: reviews.take(new)})
        scored = Scored(examples, scores.signals(bucket, keys.take(new)), stars[new], is_rated[new])
        new_reasons = reasons_for(scores.ranker, scored, [matched[row] for row in new])
        rows = [
            {"basis": bases[row], "position": position, **reason._asdict()}
            for row, its_reasons in zip(new, new_reasons, strict=True)
            for position, reason in enumerate(its_reasons)
        ]
        found = pa.concat_tables([found, pa.Table.from_pylist(rows, REASONS)])
    return explained.join(found, "basis")


def _published(path: Path, wanted: pa.Table) -> pa.Table:
    """Returns the published reasons with these bases. It returns none if the file cannot be read just now."""
    with suppress(duckdb.Error), connect(path, read_only=True) as warehouse:
        return warehouse.register("wanted", wanted).sql(sql("publish/known_reasons")).to_arrow_table().cast(REASONS)
    return REASONS.empty_table()
