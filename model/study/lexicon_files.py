"""Readers of the lexicons whose licences keep them out of packages."""

import csv
import gzip
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from model.errors import UserError, first_line
from model.study.lexicons import Category, Group

Entries = Iterator[tuple[str, str]]  # word, category

NRC_EMOTIONS = "anger anticipation disgust fear joy sadness surprise trust"
INQUIRER_NOTES = ("Entry", "Source", "Othtags", "Defined")


def _inquirer(lines: list[str]) -> Entries:
    """Reads the General Inquirer. A word with several senses, such as ABOUT#2, counts in its first."""
    rows = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count), skipinitialspace=True)
    header = [name.strip() for name in next(rows)]
    if header[:1] != ["Entry"]:
        return
    for row in filter(None, rows):
        word, _, sense = row[0].strip().partition("#")
        if sense in ("", "1"):
            cells = zip(header, row, strict=False)
            yield from ((word, name) for name, cell in cells if cell.strip() and name not in INQUIRER_NOTES)


def _nrc(lines: list[str]) -> Entries:
    for line in lines:
        match line.strip().split("\t"):
            case [word, name, "1"] if name in (*NRC_EMOTIONS.split(), "positive", "negative"):
                yield word, name


def _mpqa(lines: list[str]) -> Entries:
    for line in lines:
        fields = dict(field.split("=", 1) for field in line.split() if "=" in field)
        if {"type", "word1", "priorpolarity"} <= fields.keys():
            yield from ((fields["word1"], fields[key]) for key in ("type", "priorpolarity"))


class Format(NamedTuple):
    read: Callable[[list[str]], Entries]
    looks: str
    groups: dict[Group, str]
    other_group: Group


FORMATS = {
    "inquirer": Format(
        _inquirer,
        "the General Inquirer's spreadsheet as CSV or tab-separated text, whose first column is Entry",
        {"sentiment": "Positiv Negativ", "emotion": "Pleasur Pain Feel Arousal EMOT Hostile"},
        "topic",
    ),
    "nrc": Format(
        _nrc,
        "NRC's word-level file, whose lines are a word, an emotion and 0 or 1, parted by tabs",
        {"emotion": NRC_EMOTIONS},
        "sentiment",
    ),
    "mpqa": Format(_mpqa, "MPQA's .tff file, whose lines hold type=, word1= and priorpolarity=", {}, "sentiment"),
}


def read_lexicon(kind: str, path: Path) -> list[Category]:
    form = FORMATS[kind]
    words = defaultdict(set)
    try:
        content = path.read_bytes()
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        for word, name in form.read(content.decode("utf-8-sig", "replace").splitlines() or [""]):
            words[name].add(word.lower())
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise UserError(f"Cannot read the lexicon {path} ({first_line(error)}). Name {form.looks}.") from error
    if not words:
        raise UserError(f"{path} holds no entry of the {kind} lexicon. Name {form.looks}.")
    groups = {name: group for group, names in form.groups.items() for name in names.split()}
    return [
        Category(f"{kind}:{name}", groups.get(name, form.other_group), frozenset(words[name])) for name in sorted(words)
    ]
