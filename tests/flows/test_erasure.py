"""After `premise clean`, no file of the workspace holds anything of a removed review."""

import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from flows.reports.pages.study_quotes import ERASED
from flows.settings.study_plan import StudyPlan
from pipelines.registry.models import Models
from tests.files import read_csv
from tests.planted_reviews import write_planted

WORD = "zyxwvut"


def decoded(file):
    """A file's bytes, and the values that its format hides by compression."""
    text = file.read_bytes().decode("latin-1")
    if file.suffix == ".parquet":
        return text + str(pq.read_table(file).to_pylist())
    if file.suffix == ".duckdb":
        with duckdb.connect(file, read_only=True) as database:
            tables = database.execute("SELECT table_name FROM duckdb_tables()").fetchall()
            return text + str([database.table(name).fetchall() for (name,) in tables])
    if file.suffix == ".db":
        with closing(sqlite3.connect(file)) as database:
            return text + "".join(database.iterdump())
    return text


def parts_with(word, folder):
    """The names at the top of the folder under which some file holds the word."""
    files = [file for file in Path(folder).rglob("*") if file.is_file()]
    return {file.relative_to(folder).parts[0] for file in files if word in decoded(file).lower()}


def test_only_a_models_vocabulary_stays_and_a_new_model_removes_it(shop, with_server, tiny_encoders):
    shop.set({"ranker": "premise", "export.to": "pages", "report.nightly": True, "warehouse.explained_reviews": 20})
    shop.set({"export.top": "all"})
    text = f"The {WORD} lid leaks. My {WORD} handle is hot. Write to {WORD}@example.com for a {WORD} discount."
    cells = dict.fromkeys(["title", "reply", "rating", "posted_at", "votes"], f'"{WORD}"\nstars')
    shop.export([*shop.rows, shop.rows[0] | cells | {"review_id": "gone", "text": text, "photos": f"{WORD}.jpg"}])
    # Only vectors that are trained without the encoders have a vocabulary.
    shop.command("train")
    shop.set(tiny_encoders)
    assert WORD in shop.command("rank", "--as-of", "2025-03-01").stderr
    (shop.workspace.checkpoints / "unfinished").mkdir(parents=True)
    (shop.root / f".report.html.{'0' * 32}").write_text(text)
    assert parts_with(WORD, shop.root) >= {"models", "pages", "shards", "vectors", "warehouse.duckdb"}

    shop.export(shop.rows[:-1])
    shop.night("2025-03-02")
    shop.clean()
    assert parts_with(WORD, shop.root) == {"models"}
    assert not shop.workspace.checkpoints.exists()
    assert parts_with("could not be read and are null", shop.environment["PREFECT_HOME"])
    assert not parts_with(WORD, shop.environment["PREFECT_HOME"])

    shop.workspace.models.rename(shop.root.with_name("old models"))
    shop.night("2025-03-03")
    shop.clean()
    assert Models(shop.workspace).current().card.ranker == "premise"
    assert not parts_with(WORD, shop.root)


def test_cleaning_erases_a_review_and_a_description_that_have_left_the_sources(shop):
    shop.set({"ranker": "length", "shards.buckets": 1})
    shop.products += [shop.products[0] | {"product_id": f"more{number}"} for number in range(20)]
    products = shop.products
    shop.products = [products[0] | {"description": WORD}, *products[1:]]
    shop.export([*shop.rows, shop.rows[0] | {"review_id": "gone", "text": WORD}])
    shop.night("2025-03-01")
    shop.products = products
    shop.export(shop.rows[:-1])
    shop.night("2025-03-02")
    shop.clean()
    assert not parts_with(WORD, shop.root)
    counts = shop.night("2025-03-03").counts
    assert (counts["reviews_ranked"], counts["reviews_scored"]) == (len(shop.rows), 0)


def test_a_studys_page_loses_the_quotes_of_removed_and_rewritten_reviews_only(shop):
    write_planted(shop.reviews_file)
    shop.set({"sources.products": None, "sources.synthetic": True})
    shop.flow("study", plan=StudyPlan(without=["bert", "han"])).result()
    (page,) = shop.workspace.studies.iterdir()
    rows, before = read_csv(shop.reviews_file), page.read_text()
    removed, rewritten, kept = (row for row in rows if f">{row['product_id']}, {row['review_id']}<" in before)
    rewritten["text"] = rewritten["text"].partition(" ")[2]
    shop.export([row for row in rows if row is not removed])
    shop.flow("ingest").result()
    shop.clean()
    after = page.read_text()
    assert (after.count(ERASED), after.count("card specimen")) == (2, 1)
    assert f">{kept['product_id']}, {kept['review_id']}<" in after
