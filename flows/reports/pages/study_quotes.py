"""Takes removed reviews off the pages of studies, which quote a few reviews of each domain in full."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from selectolax.lexbor import LexborHTMLParser

from model.study.texts import Texts
from pipelines.catalogue.catalogue import Catalogue
from pipelines.workspace import atomic

# As templates/study.html writes it. Users' text is escaped, so it cannot end the element.
QUOTE = re.compile(r'<details class="card specimen".*?</details>', re.DOTALL)
ERASED = '<p class="faint">The review that stood here is not in the sources any more.</p>'


def erase_quotes(page: Path, catalogue: Catalogue) -> None:
    """A quote stays only if the catalogue has its review, and that review still begins with the quoted tokens."""
    before = page.read_text(encoding="utf-8", errors="replace")
    after = QUOTE.sub(lambda quote: quote[0] if _still_stands(quote[0], catalogue) else ERASED, before)
    if after != before:
        atomic.write_text(page, after)


def _still_stands(quote: str, catalogue: Catalogue) -> bool:
    tree = LexborHTMLParser(quote)
    ids = "".join(node.text() for node in tree.css("summary span"))
    # The same tokens stand there once for each model.
    quoted = {tuple(token.text() for token in line.css("span")) for line in tree.css("div")}
    for part in catalogue.contents.reviews:
        names = catalogue.read(part, ["product_id", "review_id"])
        row = pc.index(pc.binary_join_element_wise(*names.columns, pa.scalar(", ")), ids).as_py()
        if row >= 0:
            tokens = tuple(Texts.of(catalogue.read(part, ["title", "text"]).slice(row, 1)).tokens.to_pylist())
            return all(tokens[: len(line)] == line for line in quoted)
    return False
