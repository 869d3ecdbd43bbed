"""Takes removed reviews off the pages of studies, which quote a few reviews of each domain in full."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from selectolax.lexbor import LexborHTMLParser

from pipelines.catalogue.catalogue import Catalogue
from pipelines.workspace import atomic

# As templates/study.html writes it. Users' text is escaped, so it cannot end the element.
QUOTE = re.compile(r'<details class="card specimen".*?</details>', re.DOTALL)
ERASED = '<p class="faint">The review that stood here is not in the sources any more.</p>'


def erase_quotes(page: Path, catalogue: Catalogue) -> None:
    """A quote stays only if the catalogue has its review, and that review still has every quoted word."""
    before = page.read_text(encoding="utf-8", errors="replace")
    after = QUOTE.sub(lambda quote: quote[0] if _still_stands(quote[0], catalogue) else ERASED, before)
    if after != before:
        atomic.write_text(page, after)


def _still_stands(quote: str, catalogue: Catalogue) -> bool:
    tree = LexborHTMLParser(quote)
    ids = "".join(node.text() for node in tree.css("summary span"))
    words = {word for node in tree.css("div span") for word in re.findall(r"[^\W\d]+", node.text().casefold())}
    for part in catalogue.contents.reviews:
        names = catalogue.read(part, ["product_id", "review_id"])
        row = pc.index(pc.binary_join_element_wise(*names.columns, pa.scalar(", ")), ids).as_py()
        if row >= 0:
            (review,) = catalogue.read(part, ["title", "text"]).slice(row, 1).to_pylist()
            text = f"{review['title']} {review['text']}".casefold()
            return all(word in text for word in words)
    return False
