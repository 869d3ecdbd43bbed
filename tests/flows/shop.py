"""A small synthetic shop with its workspace."""

from datetime import date

import duckdb
from prefect.states import Completed, Failed

from flows.cli.clean import clean
from flows.cli.deployments import FLOWS
from flows.runtime.direct_runs import run_directly
from flows.runtime.served_runs import flagged
from flows.settings import settings_file
from model.errors import UserError
from pipelines.demo.synthetic import write_catalogue
from pipelines.explanation.published import Published
from pipelines.workspace.workspace import Workspace
from tests.files import read_csv, write_csv
from tests.processes import query

SETTINGS = {
    "ranker": "length",
    "preset": "tiny",
    "sources.reviews": ["../files/reviews.csv"],
    "sources.products": "../files/products.csv",
    "photos.detector": "none",
    "encoders.enabled": False,
    "training.max_steps": 4,
    "shards.buckets": 2,
    "retry.seconds": 0,
    "report.nightly": False,
}


class Shop:
    def __init__(self, folder, premise, products=12):
        self.reviews_file, self.products_file = folder / "files" / "reviews.csv", folder / "files" / "products.csv"
        self.stock(products, photos=False)
        self.workspace = Workspace(folder / "workspace")
        self.premise = premise
        self.root = self.workspace.root
        self.set(SETTINGS)

    @property
    def environment(self):
        """It names the Prefect server, if the shop has one."""
        return self.premise.environment

    def stock(self, products, photos):
        write_catalogue(self.reviews_file.parent, products=products, reviews=12, photos=photos)
        self.rows, self.products = read_csv(self.reviews_file), read_csv(self.products_file)

    def add_photos(self):
        self.stock(len(self.products), photos=True)
        self.set({"photos.detector": "detr"})

    def set(self, changes):
        settings_file.save(self.workspace, changes)

    def export(self, rows=None):
        self.rows = self.rows if rows is None else rows
        write_csv(self.reviews_file, self.rows)
        write_csv(self.products_file, self.products)

    def flow(self, name, **parameters):
        """The flow run's final state."""
        parameters = {"workspace": str(self.root)} | parameters
        if self.environment:
            return FLOWS[name](**parameters, return_state=True)
        try:
            summary = run_directly(name, parameters)
        except UserError as error:
            return Failed(message=str(error))
        return flagged(summary) if summary.flags else Completed(data=summary)

    def night(self, as_of=None, **parameters):
        """The summary of a night that must succeed."""
        return self.flow("nightly-rank", as_of=as_of and date.fromisoformat(as_of), **parameters).result()

    def clean(self, drop_backfills=False):
        clean(self.root, {}, drop_backfills)

    def command(self, *arguments, **options):
        return self.premise(*arguments, workspace=self.root, **options)

    def query(self, text):
        return query(self.root, text)

    def scores(self):
        rows = self.query("SELECT product_id, review_id, score FROM top_reviews")
        return {(product, review): score for product, review, score in rows}

    def stages(self):
        """The folders among the shards."""
        return set(self.workspace.shard_folder.folders())

    def published(self, product_id):
        settings = settings_file.load(self.workspace)
        return Published.read(self.workspace, product_id, settings.photos, settings.encoders)

    def change(self, statements):
        with duckdb.connect(self.workspace.warehouse) as warehouse:
            warehouse.execute(statements)

    def last(self, columns):
        return self.query(f"SELECT {columns} FROM runs ORDER BY finished_at DESC")[0]
