"""tests/integration/test_default_encoders.py has the reports that need a real encoder."""

import csv
from importlib.resources import files

import pyarrow as pa
import pytest

from model.alerts.harm_words import INNOCENT, NONE, PHRASE, PLAIN, harm_grades, hazard_names
from model.alerts.safety import HARMLESS
from tests.discussed import Discussed, reviews


@pytest.mark.parametrize(
    ("text", "grade"),
    [
        ("It CAUGHT FIRE.", PHRASE),
        ("Es kam Rauch heraus.", PLAIN),
        ("Пошёл дым.", PLAIN),
        ("充电时起火了", PLAIN),
        ("I burn discs with it.", INNOCENT),
        ("It is nice to search the archive.", NONE),
        ("Ich brauche es täglich.", NONE),
    ],
)
def test_a_word_for_a_harm_counts_only_where_a_word_begins(text, grade):
    assert harm_grades(pa.array([text]), "fire").tolist() == [grade]


@pytest.mark.parametrize(
    ("others", "text", "is_alert"),
    [
        (reviews("This game has a fine plot.", 5), "My ship caught fire.", False),
        (reviews("This game has a fine plot.", 5), "The camera made me motion sick.", True),
        (reviews("This game has a fine plot.", 5), "My son choked on a die.", True),
        (reviews("Great game.", 5), "My 3 yo choked on a marble.", True),
        (reviews("We love the characters on this night light.", 5), "It caught fire.", True),
        (reviews("El juego de sartenes es muy bueno.", 5), "La tapa de vidrio explotó.", True),
        (reviews("В игре мышь ведёт себя отлично.", 5), "Она загорелась.", True),
        (reviews("This game has a fine plot.", 2), "It caught fire.", True),
        (reviews("The graphics are smooth in the game that I play.", 5), "It caught fire.", True),
        (reviews("This game has a fine plot.", 5, product_id="other"), "It caught fire.", True),
    ],
)
def test_what_happens_inside_a_game_is_no_alert(others, text, is_alert):
    report = {"text": text, "hazards": [{"passage": 0, "hazard": 0, "score": 1}]}
    assert Discussed([*others, report]).rows("safety", "quote") == [text] * is_alert


def test_every_hazard_has_both_words_and_examples():
    rows = csv.DictReader((files("model.alerts") / "hazards.csv").read_text(encoding="utf-8").splitlines())
    assert {row["hazard"] for row in rows} - {HARMLESS} == set(hazard_names())


@pytest.mark.parametrize(
    ("columns", "score", "is_alert"),
    [
        ({}, 1, True),
        ({}, 0, False),
        ({"rating": 5}, 1.5, True),
        ({"is_held_back": True}, 1, True),
        ({"category": None}, 1, True),
        ({"is_hidden": True}, 1, False),
    ],
)
def test_one_clear_report_is_an_alert_unless_its_review_is_hidden(columns, score, is_alert):
    report = {"passage": 1, "hazard": hazard_names().index("fire"), "score": score}
    rows = [{"text": "Fine. Good."}, {"text": "I love the lid. Then it caught fire.", "hazards": [report]}]
    found = Discussed([row | columns for row in rows]).rows("safety", "review_id", "label", "quote")
    assert found == [("1", "fire", "Then it caught fire.")] * is_alert
