"""Makes a case, which is a few damaged files, from a seed and a number alone."""

import csv
import gzip
import io
import json
import re
import zipfile
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from tests.fuzz import samples
from tests.fuzz.mutations import encoded, mutated_bytes, mutated_grid, mutated_tree
from tests.fuzz.odd_values import odd_text
from tests.fuzz.typed_columns import parquet_file

Files = dict[str, bytes]
# Whole ingest costs ten times as much as reading and mapping.
SHARE_INGESTED = 0.08
XML_VALUE = re.compile(rb'(?<=>)[^<>]+(?=</)|(?<==")[^"]*(?=")')
XML_VALUES = "0 -1 900000000 99999999999 1e308 A0 XFD1048576 xfd1048576 AAAA1048576 J1048576000 A1:XFD1048576 Z9:A1 e d"


class Case(NamedTuple):
    kind: str
    files: Files
    is_ingested: bool


def case_of(seed: int, number: int) -> Case:
    random = Random(f"{seed}/{number}")
    kind = list(KINDS)[number % len(KINDS)]
    # Dates, ratings and votes are parsed in SQL, which only ingest reaches.
    is_ingested = random.random() < (0.5 if kind == "cells" else SHARE_INGESTED)
    return Case(kind, KINDS[kind](random), is_ingested)


def _sometimes_mutated(content: bytes, random: Random) -> bytes:
    return mutated_bytes(content, random) if random.random() < 0.3 else content


def _separated(grid: list[list[str]], separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(grid)
    return encoded(text.getvalue())


def _lines(rows: Any, write: Callable[[Any], str] = json.dumps) -> bytes:
    return encoded("".join(f"{write(row)}\n" for row in (rows if isinstance(rows, list) else [rows])))


def _mutated_xml(content: bytes, random: Random) -> bytes:
    if random.random() < 0.4:
        return mutated_bytes(content, random)
    for _ in range(random.randint(1, 2)):
        value = random.choice(list(XML_VALUE.finditer(content)))
        odd = random.choice([random.choice(XML_VALUES.split()), escape(odd_text(random), {'"': "&quot;"})])
        content = content[: value.start()] + encoded(odd) + content[value.end() :]
    return content


def _csv(random: Random) -> Files:
    sample = random.choice(samples.layouts(".csv", ".tsv"))
    if random.random() < 0.4:
        return {sample.name: mutated_bytes(sample.read_bytes(), random)}
    text = io.StringIO(sample.read_bytes().decode(errors="replace").replace("\0", ""), newline="")
    grid = list(csv.reader(text, delimiter="\t" if sample.suffix == ".tsv" else ","))
    return {sample.name: _sometimes_mutated(_separated(mutated_grid(grid, random), random.choice(",,\t;|")), random)}


def _json(random: Random) -> Files:
    sample = random.choice(samples.layouts(".json"))
    if random.random() < 0.3:
        return {sample.name: mutated_bytes(sample.read_bytes(), random)}
    columns = {name: {str(n): row[name] for n, row in enumerate(samples.REVIEWS)} for name in samples.REVIEWS[0]}
    tree = json.loads(sample.read_bytes()) if random.random() < 0.7 else random.choice([columns, samples.REVIEWS])
    return {sample.name: encoded(json.dumps(mutated_tree(tree, random)))}


def _json_lines(random: Random) -> Files:
    rows = [json.loads(line) for line in random.choice(samples.layouts(".jsonl")).read_bytes().splitlines()]
    nested = [{"product_id": name, "reviews": [dict(row) for row in samples.REVIEWS[:2]]} for name in "pq"]
    rows = mutated_tree(random.choice([rows, samples.REVIEWS, nested]), random)
    return {"reviews.jsonl": _sometimes_mutated(_lines(rows), random)}


def _literals(random: Random) -> Files:
    """Text is put in without quotes too, which gives the literals that JSON lacks: sets, tuples and bytes."""
    content = _lines(mutated_tree(samples.REVIEWS, random), repr)
    content = content.replace(random.choice([b"'en'", b"'r1'", b"'language'"]), encoded(odd_text(random)), 1)
    return {"reviews.json": _sometimes_mutated(content, random)}


def _workbook(random: Random) -> Files:
    grid = samples.grid_of(samples.REVIEWS)
    parts = samples.workbook_parts(grid)
    if random.random() < 0.2:  # A cell need not say where it is.
        parts = {name: re.sub(rb'<c r="\w+"', b"<c", part) for name, part in parts.items()}
    match random.randrange(5):
        case 0:
            return {"reviews.xlsx": mutated_bytes(samples.zipped(parts), random)}
        case 1:
            parts = samples.workbook_parts(mutated_grid(grid, random))
        case _:
            name = random.choice([*parts, *["xl/worksheets/sheet1.xml"] * 4])
            parts[name] = _mutated_xml(parts[name], random)
    return {"reviews.xlsx": samples.zipped(parts)}


def _feed(random: Random) -> Files:
    return {"feed.xml": _mutated_xml(random.choice(samples.layouts(".xml")).read_bytes(), random)}


def _parquet(random: Random) -> Files:
    return {"reviews.parquet": _sometimes_mutated(parquet_file(random, random.randint(0, 2)), random)}


def _packed(random: Random) -> Files:
    ((name, content),) = random.choice([_csv, _json_lines, _parquet])(random).items()
    if random.random() < 0.3:
        return {f"{name}.gz": _sometimes_mutated(gzip.compress(content, mtime=0), random)}
    folder = random.choice(["", "", "../", "é/", odd_text(random)[:300].encode(errors="replace").decode()])
    packing = random.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
    archive = samples.zipped({folder + name: content}, packing)
    # The directory, at the end, is a small part of the bytes and most of the structure.
    start = random.choice([0, archive.rfind(b"PK\1\2"), len(archive)])
    return {"reviews.zip": archive[:start] + mutated_bytes(archive[start:], random)}


def _mrhp(random: Random) -> Files:
    tables = dict(samples.MRHP)
    part = random.choice(list(tables))
    tables[part] = mutated_tree(tables[part], random)
    files = {f"home.{part}.train": encoded(json.dumps(rows)) for part, rows in tables.items()}
    return files | {f"home.{part}.train": _sometimes_mutated(files[f"home.{part}.train"], random)}


def _products(random: Random) -> Files:
    match random.randrange(3):
        case 0:
            name, content = "products.csv", _separated(mutated_grid(samples.grid_of(samples.PRODUCTS), random))
        case 1:
            name, content = "products.json", _lines(mutated_tree({"catalogue": samples.PRODUCTS}, random))
        case _:
            name, content = "meta_home.json", _lines(mutated_tree(samples.PRODUCTS, random), repr)
    return {"reviews.jsonl": _lines(samples.REVIEWS), name: _sometimes_mutated(content, random)}


def _odd_cells(*fields: str) -> Callable[[Random], Files]:
    """Leaves the file whole and its first rows valid, so that the odd cells reach their field's parser."""

    def files(random: Random) -> Files:
        odd = [samples.REVIEWS[0] | {random.choice(fields): odd_text(random)} for _ in range(3 * len(fields))]
        return {"reviews.jsonl": _lines(samples.REVIEWS + odd)}

    return files


def _overrides(random: Random) -> Files:
    return {"overrides.csv": _sometimes_mutated(_separated(mutated_grid(samples.OVERRIDES, random)), random)}


def _vectors(random: Random) -> Files:
    name, content = random.choice(list(samples.vector_files().items()))
    if random.random() < 0.2:
        return {f"{name}.gz": _sometimes_mutated(gzip.compress(_sometimes_mutated(content, random), mtime=0), random)}
    if content.startswith(b"3 2") and random.random() < 0.3:
        return {name: b"%d %d" % tuple(random.choices([0, -1, 2, 3, 10**9, 10**30], k=2)) + content[3:]}
    return {name: mutated_bytes(content, random)}


def _lexicon(random: Random) -> Files:
    name, content = random.choice(list(samples.LEXICONS.items()))
    return {name: mutated_bytes(gzip.compress(content, mtime=0) if random.random() < 0.2 else content, random)}


KINDS: dict[str, Callable[[Random], Files]] = {
    "csv": _csv,
    "json": _json,
    "json lines": _json_lines,
    "literals": _literals,
    "workbook": _workbook,
    "feed": _feed,
    "parquet": _parquet,
    "packed": _packed,
    "mrhp": _mrhp,
    "products": _products,
    "markup": _odd_cells("text", "title"),
    "photos": _odd_cells("photos"),
    "cells": _odd_cells("date", "rating", "votes", "language", "status", "product_id", "review_id"),
    "overrides": _overrides,
    "vectors": _vectors,
    "lexicon": _lexicon,
}
