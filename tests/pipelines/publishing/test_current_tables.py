"""The table photos follows the sources and the statuses."""

import pyarrow as pa

from pipelines.photos.statuses import STATUSES
from pipelines.publishing.current_tables import follow_sources
from pipelines.warehouse.replacing import replacing
from tests.files import ingested, write_csv


def test_a_status_reaches_an_unchanged_product_and_a_photo_goes_with_its_review(workspace, tmp_path):
    def photos(products, **statuses):
        rows = [{"product_id": name, "review_id": "r", "text": "Fine.", "photos": f"{name}.jpg"} for name in products]
        catalogue = ingested(workspace, write_csv(tmp_path / "r.csv", rows))
        known = [(str(tmp_path / f"{name}.jpg"), *status) for name, status in statuses.items()]
        with replacing(workspace, 0) as warehouse:
            follow_sources(warehouse, catalogue, pa.table(list(zip(*known, strict=True)), schema=STATUSES))
            return warehouse.execute("SELECT product_id, position, status, regions FROM photos ORDER BY 1").fetchall()

    assert photos("ab", a=("ok", 3)) == [("a", 1, "ok", 3), ("b", 1, "not read", None)]
    assert photos("ab", b=("missing", None)) == [("a", 1, "not read", None), ("b", 1, "missing", None)]
    assert photos("bc", b=("ok", 2), c=("ok", 1)) == [("b", 1, "ok", 2), ("c", 1, "ok", 1)]
