import shutil
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, datetime
from uuid import uuid4

import duckdb
import pytest

from model.display.settings import DisplaySettings
from model.errors import StageError, UserError
from model.labels import split_of
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.publishing.publish import RunFacts, publish
from pipelines.publishing.rules import Rules
from pipelines.registry.models import Models
from pipelines.stages.features import Features
from pipelines.stages.score import score
from pipelines.warehouse.query import answer, example
from pipelines.warehouse.replacing import replacing
from pipelines.warehouse.settings import WarehouseSettings
from pipelines.workspace.queries import sql_folder
from pipelines.workspace.workspace import Workspace
from tests.files import ingested, write_csv
from tests.processes import query

GOOD, POOR = [product for product in (f"{n:03}" for n in range(99)) if split_of(product) == "test"][:2]
FIELDS = ("product_id", "review_id", "text", "votes", "posted_at", "rating")
ROWS = [
    (GOOD, "a", "a" * 30, 16, "2024-01-01", 5),
    (GOOD, "b", "b" * 20, 1, "2024-01-02", 1),
    (GOOD, "c", "'; DROP TABLE runs; -- " + "x" * 20, 0, "2024-02-01 23:59:59", 4.6),
    (POOR, "a", "a" * 10, 4, "2024-01-01", ""),
    (POOR, "b", "b" * 20, 2, "2024-01-01", 3),
    (POOR, "empty", "", 0, "", ""),
]
HOLDER = """
import duckdb, sys
held = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "read")
for line in sys.stdin:
    print(held.execute(line).fetchall(), flush=True)
"""


def rank(workspace, as_of, synthetic=False, rows=ROWS, balanced=True, **settings):
    source = write_csv(workspace.root / "r.csv", [dict(zip(FIELDS, row, strict=True)) for row in rows])
    features, model = Features(ingested(workspace, source)), Models(workspace).untrained("length")
    scores = score(Engine(workspace, EngineSettings()), features, model, date.fromisoformat(as_of))
    facts = RunFacts(str(uuid4()), datetime(2024, 6, 1), "named", synthetic)
    rules = Rules(display=DisplaySettings(balanced=balanced), warehouse=WarehouseSettings(**settings))
    return publish(Engine(workspace, EngineSettings()), scores, facts, rules)


@pytest.fixture(scope="module")
def two_nights(tmp_path_factory):
    """The pages are sorted by score and votes alone, so that display_rank differs from rank."""
    workspace = Workspace(tmp_path_factory.mktemp("two-nights"))
    rank(workspace, "2024-01-31", balanced=False)
    rank(workspace, "2024-02-01", balanced=False)
    return workspace


@pytest.fixture
def ranked(two_nights, tmp_path):
    return Workspace(shutil.copytree(two_nights.root, tmp_path / "o'brien's lock"))


@contextmanager
def held(workspace, mode):
    command = [sys.executable, "-c", HOLDER, workspace.warehouse, mode]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:

        def ask(statement):
            print(statement, file=holder.stdin, flush=True)
            return holder.stdout.readline().strip()

        assert ask("SELECT 1") == "[(1,)]"
        yield holder, ask


def dates(workspace, table):
    return [str(day) for (day,) in query(workspace.root, f"SELECT DISTINCT as_of FROM {table} ORDER BY 1")]


def test_the_tables(two_nights):
    root = two_nights.root
    counts = "rows_read, rows_rejected, rows_after_as_of, reviews_ranked, reviews_scored"
    assert query(root, f"SELECT {counts} FROM runs ORDER BY as_of") == [(6, 1, 1, 4, 4), (6, 1, 0, 5, 1)]
    assert query(root, "SELECT product_id, review_id, rank, display_rank FROM top_reviews") == [
        (GOOD, "a", 2, 1),
        (GOOD, "c", 1, 2),
        (GOOD, "b", 3, 3),
        (POOR, "b", 1, 1),
        (POOR, "a", 2, 2),
    ]
    assert query(root, "SELECT text, label FROM reviews ORDER BY product_id, review_id") == [
        (row[2], label) for row, label in zip(ROWS[:5], [4, 0, None, 2, 1], strict=True)
    ]
    assert query(root, "SELECT DISTINCT row_number, reason FROM rejects") == [(7, "no text, title or photo")]
    figures = "SELECT DISTINCT ranker, split, value, products FROM metrics WHERE metric = 'map' ORDER BY 1"
    assert query(root, figures) == [("length", "test", 0.75, 2), ("random", "test", 0.75, 2)]


def test_votes_move_the_page_and_its_star_mix_but_neither_rank_nor_metrics(ranked):
    rows = [(GOOD, f"r{n}", f"{n}" * (20 - n), 0, "2024-01-01", 5) for n in range(7)]
    rows += [(GOOD, "critic", "Bad", 900, "2024-01-01", 2), (GOOD, "copy", "0" * 19 + "!!", 1, "2024-01-01", 5)]
    report = rank(ranked, "2024-03-01", rows=rows, balanced=False)
    order = query(ranked.root, "SELECT review_id, rank FROM top_reviews")
    assert (order[:2], order[-1]) == ([("critic", 9), ("copy", 1)], ("r0", 2))
    mix = "SELECT stars, reviews, share, top_five, top_five_share FROM star_mix WHERE as_of = '2024-03-01'"
    assert sorted(query(ranked.root, mix)) == [(2, 1, 1 / 9, 1, 0.2), (5, 8, 8 / 9, 4, 0.8)]
    assert report.critical == (1 / 9, 0.2)
    assert query(ranked.root, "SELECT value FROM product_metrics WHERE as_of = '2024-03-01' AND metric = 'map'") == [
        (0.5,)
    ]


def test_rows_that_differ_in_two_characters_are_neither_duplicates_nor_unchanged(ranked):
    for turn in (0, 1):
        rows = [
            (GOOD, f"r{a}{b}", f"1234567{(a + turn) % 10}1234567{b}", 1, "", "") for a in range(10) for b in range(10)
        ]
        rank(ranked, "2024-03-01", rows=rows)
        assert query(ranked.root, "SELECT review_id, text FROM reviews ORDER BY 1") == [row[1:3] for row in rows]


def test_every_table_and_column_has_a_comment(two_nights):
    bare = """
        SELECT table_name, column_name
        FROM duckdb_columns() AS c
        JOIN (SELECT table_name, comment FROM duckdb_tables() UNION SELECT view_name, comment FROM duckdb_views()) AS t
            USING (table_name)
        WHERE NOT internal AND table_name <> 'top_reviews' AND (c.comment IS NULL OR t.comment IS NULL)"""
    assert query(two_nights.root, bare) == []


def test_the_file_is_in_the_format_of_duckdb_1_0(two_nights):
    assert int.from_bytes(two_nights.warehouse.read_bytes()[12:20], "little") == 64


SHOWN = [(1, "a", 30), (2, "c", 43), (3, "b", 20)]
EXAMPLES = {
    "buried_critics": (slice(None), [(GOOD, None, 1, 0.33, 0.33)]),
    "changed_pages": (slice(0, 5), [(GOOD, "came", 2, GOOD, "c")]),
    "new_flags": (slice(None), []),
    "top_reviews": (slice(2, 4), [(1, "a"), (2, "c"), (3, "b")]),
    "why_on_top": (slice(2, 6), [(rank, review, "length", f"{size} characters") for rank, review, size in SHOWN]),
    "biggest_movers": (slice(1, 5), [("a", 1, 2, -1), ("b", 2, 3, -1)]),
    "worst_products": (slice(None), [(POOR, None, "test", 0.631), (GOOD, None, "test", 1.0)]),
    "metrics_over_time": (slice(2, 4), [("map", 0.75), ("ndcg@3", 0.815), ("ndcg@5", 0.815)] * 2),
    # Longest first has no topics. tests/flows/test_topics.py checks what these show where there are some.
    **dict.fromkeys(["pros_and_cons", "rising_complaints", "topic_across_category"], (slice(None), [])),
}


@pytest.mark.parametrize("file", sorted((sql_folder() / "examples").glob("*.sql")), ids=lambda file: file.stem)
def test_example_queries(two_nights, file):
    columns, expected = EXAMPLES[file.stem]
    rows = [row[columns] for row in query(two_nights.root, file.read_text()) if "neighbour_accuracy" not in row]
    assert rows == expected


def test_a_variable_chooses_the_product(two_nights):
    with answer(two_nights.warehouse, example("top_reviews"), {"product_id": POOR}) as result:
        assert [row[0] for row in result.fetchall()] == [POOR, POOR]


def test_ranking_a_date_again_replaces_it(ranked):
    tables = ("runs", "ranked_reviews", "metrics", "comparisons", "product_metrics", "rejects", "reviews", "products")
    tables += ("star_mix",)
    before = [query(ranked.root, f"SELECT count(*) FROM {table}") for table in tables]
    old_runs = set(query(ranked.root, "SELECT run_id FROM runs"))
    rank(ranked, "2024-02-01")
    assert [query(ranked.root, f"SELECT count(*) FROM {table}") for table in tables] == before
    assert len(old_runs - set(query(ranked.root, "SELECT run_id FROM runs"))) == 1


def test_a_ranking_that_stays_the_same_is_stored_once_and_goes_with_its_last_date(ranked):
    def stored():
        return dict(query(ranked.root, "SELECT product_id, count(*) FROM stored_ranks GROUP BY ALL"))

    rank(ranked, "2024-04-01", balanced=False)  # By then no review is new.
    before = stored()
    assert rank(ranked, "2024-04-02", balanced=False).counts["products_reranked"] == 0
    assert stored() == before
    assert query(ranked.root, "SELECT count(*) FROM ranked_reviews WHERE as_of = '2024-04-02'") == [(5,)]
    rank(ranked, "2024-04-03", balanced=False, keep_dates=1)
    assert stored() == {GOOD: 3, POOR: 2}


def test_a_backfills_version_is_not_used_by_a_night_that_needs_its_reasons(workspace):
    workspace.root.mkdir()
    rank(workspace, "2024-05-01", rows=ROWS[:2])
    rank(workspace, "2024-04-01")
    assert query(workspace.root, "SELECT DISTINCT product_id FROM reasons") == [(GOOD,)]
    assert rank(workspace, "2024-04-02").counts["products_reranked"] == 0
    rank(workspace, "2024-05-02")
    assert query(workspace.root, "SELECT count(DISTINCT (product_id, review_id)) FROM reasons") == [(5,)]


def test_a_version_that_another_run_removes_meanwhile_is_not_missed_in_silence(ranked, monkeypatch):
    def after_another_run(workspace, wait_seconds):
        with replacing(workspace, wait_seconds) as warehouse:
            warehouse.execute("UPDATE stored_versions SET basis = NULL")
        return replacing(workspace, wait_seconds)

    monkeypatch.setattr("pipelines.publishing.publish.replacing", after_another_run)
    with pytest.raises(StageError, match="meanwhile"):
        rank(ranked, "2024-02-02", balanced=False)


def test_reviews_are_stored_whole_across_row_groups(workspace, monkeypatch):
    monkeypatch.setattr("pipelines.warehouse.appending.ROW_GROUP", 3)
    monkeypatch.setattr("pipelines.publishing.current_tables.ROWS_AT_ONCE", 1)
    workspace.root.mkdir()
    rank(workspace, "2024-02-01", rows=[(f"p{n % 4}", str(n), "Fine", n, "", "") for n in range(17)])
    assert query(workspace.root, "SELECT votes FROM reviews ORDER BY 1") == [(n,) for n in range(17)]


def test_a_users_unique_index_lets_a_review_change_and_a_stray_row_goes(ranked):
    with duckdb.connect(ranked.warehouse) as warehouse:
        warehouse.execute("CREATE UNIQUE INDEX mine ON reviews (product_id, review_id)")
        warehouse.execute("INSERT INTO reviews (product_id, review_id) VALUES ('stray', 'a')")
    rank(ranked, "2024-02-02", rows=[(*ROWS[0][:3], 17, *ROWS[0][4:]), *ROWS[1:]])
    assert query(ranked.root, "SELECT votes FROM reviews WHERE review_id = 'a' ORDER BY 1") == [(4,), (17,)]


def test_a_review_that_came_while_the_export_had_no_votes_gets_its_first_record_later(workspace):
    workspace.root.mkdir()
    for day, votes in enumerate(({GOOD: 3}, {GOOD: "", POOR: ""}, {GOOD: 3, POOR: ""}), 1):
        rank(workspace, f"2024-05-0{day}", rows=[(product, "a", "Fine", n, "", "") for product, n in votes.items()])
    history = query(workspace.root, f"SELECT day(as_of), votes FROM vote_history WHERE product_id = '{POOR}'")
    assert history == [(3, None)]


def test_old_nights_expire_but_backfills_and_metrics_stay(ranked):
    rank(ranked, "2024-01-01")
    rank(ranked, "2024-02-02", keep_dates=2)
    assert dates(ranked, "ranked_reviews") == ["2024-01-01", "2024-02-01", "2024-02-02"]
    assert dates(ranked, "star_mix") == dates(ranked, "ranked_reviews")
    assert dates(ranked, "metrics") == ["2024-01-01", "2024-01-31", "2024-02-01", "2024-02-02"]
    assert dates(ranked, "runs WHERE is_backfill") == ["2024-01-01"]
    assert dates(ranked, "top_reviews") == ["2024-02-02"]


def test_a_date_in_the_future_gives_way_to_the_next_night_but_not_to_an_old_date(ranked):
    rank(ranked, "2962-01-01")
    assert rank(ranked, "2024-01-15").greatest_date == date(2962, 1, 1)
    assert rank(ranked, "2024-06-01").greatest_date == date(2024, 6, 1)
    assert dates(ranked, "top_reviews") == ["2024-06-01"]
    assert dates(ranked, "metrics") == dates(ranked, "runs") == ["2024-01-15", "2024-01-31", "2024-02-01", "2024-06-01"]
    assert dates(ranked, "runs WHERE is_backfill") == ["2024-01-15"]


def test_a_clock_that_is_behind_erases_no_night(ranked):
    rank(ranked, "2962-01-01")
    with duckdb.connect(ranked.warehouse) as warehouse:
        warehouse.execute("UPDATE runs SET started_at = as_of WHERE as_of = '2962-01-01'")
    assert rank(ranked, "2024-06-01").greatest_date == date(2962, 1, 1)


def test_a_dropped_table_is_one_clear_error(ranked):
    with duckdb.connect(ranked.warehouse) as warehouse:
        warehouse.execute("DROP TABLE rejects")
    with pytest.raises(UserError, match=r"unchanged.*rejects"):
        rank(ranked, "2024-02-02")


def test_real_data_replaces_a_demo(ranked):
    rank(ranked, "2024-03-01", synthetic=True)
    rank(ranked, "2024-02-02")
    assert dates(ranked, "metrics") == ["2024-01-31", "2024-02-01", "2024-02-02"]


def test_a_failure_leaves_the_file_untouched(ranked):
    before = ranked.warehouse.read_bytes()
    with pytest.raises(UserError, match="posted after 2000-01-01"):
        rank(ranked, "2000-01-01")
    assert ranked.warehouse.read_bytes() == before
    assert list(ranked.root.glob(".next*")) == []


def test_a_reader_does_not_block_publishing_and_keeps_its_whole_night(ranked):
    with held(ranked, "read") as (_, ask):
        rank(ranked, "2024-02-02", wait_seconds=0)
        assert ask("SELECT count(*) FROM runs") == "[(2,)]"
    assert dates(ranked, "top_reviews") == ["2024-02-02"]


def test_a_writer_is_named_and_loses_nothing_even_if_killed(ranked):
    with held(ranked, "write") as (holder, ask):
        ask("CREATE TABLE notes AS SELECT 'mine' AS note; CREATE VIEW best AS FROM top_reviews WHERE rank = 1")
        with pytest.raises(UserError, match=f"PID {holder.pid}.*premise publish"):
            rank(ranked, "2024-02-02", wait_seconds=0.1)
        holder.kill()
    assert (ranked.root / "warehouse.duckdb.wal").exists()
    rank(ranked, "2024-02-02")
    assert query(ranked.root, "FROM notes") == [("mine",)]
    assert dates(ranked, "best") == ["2024-02-02"]


def test_no_writer_gets_in_between_the_copy_and_the_rename(ranked):
    with replacing(ranked, wait_seconds=0):
        command = [sys.executable, "-c", HOLDER, ranked.warehouse, "write"]
        writer = subprocess.run(command, input="", capture_output=True, text=True)
    assert "Conflicting lock" in writer.stderr


def test_a_newer_warehouse_is_refused(ranked):
    with duckdb.connect(ranked.warehouse) as warehouse:
        warehouse.execute("INSERT INTO schema_migrations VALUES (999, now())")
    with pytest.raises(UserError, match="format version 999"):
        rank(ranked, "2024-02-02")


def test_a_figure_from_two_products_has_no_interval(two_nights):
    for table in ("metrics", "comparisons"):
        assert query(two_nights.root, f"SELECT DISTINCT products <= 2, ci_low, ci_high FROM {table}") == [
            (True, None, None)
        ]


def test_a_damaged_warehouse_is_left_alone(ranked):
    ranked.warehouse.write_text("not a database")
    with pytest.raises(UserError, match="move it away"):
        rank(ranked, "2024-02-02")
    assert ranked.warehouse.read_text() == "not a database"
