import csv
import io
import json
from datetime import date
from decimal import Decimal

from flows.cli.printing import print_csv, print_json, print_table
from flows.runtime.summary import Summary


def test_printed_csv_cannot_steer_a_terminal_or_split_its_row(capsys):
    print_csv(["product_id", "text"], [("a\rb", "Lid\x1b]0;TITLE\x07\0leaks")])
    assert capsys.readouterr().out == 'product_id,text\n"a\rb",Lid ]0;TITLE  leaks\n'


def test_nothing_printed_reverses_the_text_or_uncovers_a_formula(capsys):
    print_csv(["text"], [("a\u202eb\u2066c",), ("\u202e=1+1",)])
    assert capsys.readouterr().out == "text\na b c\n' =1+1\n"
    print_json(["text"], [("a\u202eb\x9b",)])
    assert capsys.readouterr().out.isascii()


def test_csv_keeps_formulas_as_text_and_ids_and_numbers_as_they_are(capsys):
    print_csv(["review_id", "text", "score"], [("-4Bx_q", "=1+1", -2.5), ("=A1", '- a,\n"b"', None)])
    rows = list(csv.reader(io.StringIO(capsys.readouterr().out)))
    assert rows[1:] == [["-4Bx_q", "'=1+1", "-2.5"], ["'=A1", '\'- a,\n"b"', ""]]


def test_json_is_exact_and_valid(capsys):
    print_json(["a", "a", "day", "n", "nan"], [("=1", "007", date(2024, 1, 2), Decimal("1.5"), float("nan"))])
    assert json.loads(capsys.readouterr().out) == [
        {"a": "=1", "a_2": "007", "day": "2024-01-02", "n": 1.5, "nan": None}
    ]


def test_a_table_shows_markup_and_escapes_as_text(capsys):
    print_table(["[b]text"], [("[red]hi[/oops] :smile: \x1b[2J",)])
    shown = capsys.readouterr().out
    assert "[b]text" in shown
    assert "[red]hi[/oops] :smile:  [2J" in shown


def test_a_users_value_is_no_markup_on_the_runs_page():
    page = Summary(synthetic=False, warnings=["![x](y) <img>"]).markdown()
    assert page == r"Warning: \!\[x\](y) \<img\>"
