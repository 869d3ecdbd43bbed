"""topics.csv, in which the shop adds, renames, merges and blocks topics, and blocks quotes."""

import re
from collections.abc import Iterator
from pathlib import Path

from model.topics.edits import ACTIONS, ADD, BLOCK, FULL_STOPS, MERGE, MOST_WORDS_OF_TERM, RENAME, Edit
from pipelines.publishing.shop_file import bad_line, lines_of
from pipelines.stages.topics import Topics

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


def mistakes_in(topics: Topics) -> Iterator[str]:
    """Yields a warning for each product, category or topic that the edits name, and that the shop seems to lack."""
    edits, catalogue = topics.edits, topics.catalogue
    if products := {edit.product_id for edit in edits} - {""}:
        for product in sorted(products.difference(catalogue.index["product_id"].to_pylist())):
            yield f"topics.csv names the product {product!r}, which is not in the sources."
    if categories := {edit.category for edit in edits} - {""}:
        columns = (catalogue.products(bucket, ["category"])["category"] for bucket in catalogue.buckets)
        known = {name.lower() for column in columns for name in column.unique().drop_null().to_pylist()}
        for category in sorted(name for name in categories if name.lower() not in known):
            yield f"topics.csv names the category {category!r}, which no product has. Quote a text that has a comma."
    # A product's own complaint is in no vocabulary.
    if names := {edit.topic for edit in edits if edit.action != ADD and not edit.product_id} - {""}:
        known = {term for model in topics.sent.load().sets.values() if model for term in model.vocabulary.terms}
        known |= {(edit.topic if edit.action == ADD else edit.text).lower() for edit in edits}
        for name in sorted(name for name in names if name.lower() not in known):
            yield f"topics.csv names the topic {name!r}, which no category has. Check it, or give its product_id."


def _problem_of(edit: Edit) -> str | None:
    if edit.action not in ACTIONS:
        return f"the action {edit.action!r} is not add, rename, merge or block"
    if edit.action == BLOCK and edit.text and edit.topic:
        return "it has both a topic and a text. To block a topic, leave the text empty. To block a quote, the topic"
    if edit.action == BLOCK and edit.text:
        is_long = sum(len(letter.encode()) for letter in edit.text if letter.isalnum()) >= LEAST_LETTERS_OF_QUOTE
        return None if is_long else "its text is too short for a quote. A topic belongs in the column topic"
    if not edit.topic:
        return "it needs a topic"
    return f"its text must be {NEEDS[edit.action]}" if edit.action in NEEDS and not edit.text else None


def _each_term(edit: Edit) -> Iterator[Edit]:
    """An added topic's name is its first term, and semicolons part the others. So do commas, in a list of terms."""
    if edit.action != ADD:
        yield edit
        return
    texts = [edit.topic]
    for text in map(str.strip, re.split("[;；]", edit.text)):
        terms = [term.strip() for term in re.split("[,，、]", text)]
        is_list = not text.endswith(FULL_STOPS) and all(len(term.split()) <= MOST_WORDS_OF_TERM for term in terms)
        texts += terms if is_list else [text]
    yield from (edit._replace(text=text) for text in dict.fromkeys(filter(None, texts)))
