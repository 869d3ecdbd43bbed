"""topics.csv, in which the shop adds, renames, merges and blocks topics, and blocks quotes."""

from collections.abc import Iterator
from pathlib import Path

from model.topics.edits import ACTIONS, ADD, BLOCK, MERGE, RENAME, Edit
from pipelines.publishing.shop_file import bad_line, lines_of

COLUMNS = ("action", "topic", "text", "category", "product_id")
MOST_LINES = 2000
# Fewer would block quotes that nobody meant.
LEAST_LETTERS_OF_QUOTE = 8
NEEDS = {RENAME: "the new label", MERGE: "the topic to merge it into"}


def read_edits(path: Path) -> list[Edit]:
    """Raises UserError for a row that cannot be used, since skipping it could show what is to be blocked."""
    edits: list[Edit] = []
    for count, (line, cells) in enumerate(lines_of(path, COLUMNS, required=COLUMNS[:3]) or (), 1):
        topic, text, category = (" ".join(cells.get(name, "").split()) for name in COLUMNS[1:4])
        edit = Edit(cells["action"].lower(), topic, text, category, cells.get("product_id", ""))
        if problem := f"the file may have {MOST_LINES:,} rows at most" if count > MOST_LINES else _problem_of(edit):
            raise bad_line(path, line, problem)
        edits += _each_term(edit)
    return edits


def _problem_of(edit: Edit) -> str | None:
    if edit.action not in ACTIONS:
        return f"the action {edit.action!r} is not add, rename, merge or block"
    if edit.action == BLOCK and edit.text:
        is_long = sum(len(letter.encode()) for letter in edit.text if letter.isalnum()) >= LEAST_LETTERS_OF_QUOTE
        return None if is_long else "its text is too short for a quote. To block a topic, leave the text empty"
    if not edit.topic:
        return "it needs a topic"
    return f"its text must be {NEEDS[edit.action]}" if edit.action in NEEDS and not edit.text else None


def _each_term(edit: Edit) -> Iterator[Edit]:
    """An added topic's name is its first term, and semicolons part the others."""
    if edit.action != ADD:
        yield edit
        return
    for text in dict.fromkeys(filter(None, map(str.strip, [edit.topic, *edit.text.split(";")]))):
        yield edit._replace(text=text)
