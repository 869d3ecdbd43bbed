"""Slips on the command line, and unusual surroundings."""

from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

from tests.files import write_csv
from tests.processes import run

ASCII = {"LC_ALL": "C", "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_no_command_writes_over_a_source(shop):
    before = shop.reviews_file.read_bytes()
    commands = ["export"], ["page", "A"], ["versus", "votes"], ["explain", "A"], ["draft", "A", "Text"], ["report"]
    for command in (*commands, ["study"]):
        assert "one of the sources" in shop.command(*command, "--out", shop.reviews_file, status=1).stderr
    assert "must not be replaced" in shop.command("compare", "--out", shop.workspace.models, status=1).stderr
    assert "one of the sources" in shop.flow("study", out=str(shop.reviews_file)).message
    assert shop.reviews_file.read_bytes() == before


def test_an_export_removes_the_draft_of_a_killed_one_and_deliver_takes_over(shop, tmp_path):
    shop.night()
    out = write_csv(tmp_path / "top.csv", [{"product_id": "theirs", "display_rank": 1}])
    assert "--take-over" in shop.command("deliver", "--set", f"export.to={out}", status=1).stderr
    assert "12 written" in shop.command("deliver", "--set", f"export.to={out}", "--take-over").stdout
    (draft := tmp_path / f".top.csv.{uuid4().hex}").touch()
    shop.command("export", "--out", out)
    assert not draft.exists()


def test_a_date_well_ahead_is_refused_and_one_that_is_stored_gives_way(shop):
    today = datetime.now(UTC).date()
    assert "in the future" in shop.command("rank", "--as-of", today + timedelta(days=365), status=1).stderr
    for flow in ("nightly-rank", "score", "publish"):
        assert "in the future" in shop.flow(flow, as_of=date(2962, 1, 1)).message
    assert not shop.workspace.warehouse.exists()

    shop.night(str(today + timedelta(days=30)))
    shop.change("UPDATE runs SET as_of = '2962-01-01'")
    assert "lies in the future" in shop.command("status", status=1).stderr
    shop.export([*shop.rows, shop.rows[0] | {"product_id": "new"}])
    shop.night(str(today))
    assert shop.query("SELECT as_of, count(DISTINCT product_id) FROM top_reviews GROUP BY ALL") == [(today, 13)]
    assert "on time" in shop.command("status").stdout


def test_a_workspace_may_have_odd_characters_in_its_path(premise, tmp_path):
    source = write_csv(tmp_path / "r.csv", [{"product_id": "A", "text": "Boils fast"}])
    folder = tmp_path / "why? #1 [a*] 100%41 {b} 'é\"" / "w"
    premise("rank", source, "--set", "ranker=length", workspace=folder)
    (folder / "warehouse.duckdb").chmod(0o660)
    premise("clean", workspace=folder)
    assert "Boils fast" in premise("export", workspace=folder).stdout
    assert (folder / "warehouse.duckdb").stat().st_mode & 0o777 == 0o660


def test_an_ascii_locale_prints_and_opens_any_text(tmp_path):
    source = write_csv(tmp_path / "café.csv", [{"product_id": "A", "text": "Café crème"}])
    assert "Café crème" in run("premise", "inspect", source, environment=ASCII, cwd=tmp_path).stdout
