"""Converts HTML to plain text, where most angle brackets are not HTML: "1 < 2", "<3", "<evil laugh>"."""

import html
import re

import pyarrow as pa
import pyarrow.compute as pc
from selectolax.lexbor import LexborHTMLParser

BLOCKS = (
    "address|article|aside|blockquote|br|caption|center|dd|details|div|dl|dt|figcaption|figure|footer|"
    "h[1-6]|header|hr|li|main|nav|ol|p|pre|section|summary|table|tbody|td|tfoot|th|thead|tr|ul"
)
INLINE = (
    "a|abbr|audio|b|big|body|button|cite|code|col|colgroup|del|em|font|head|html|i|img|input|ins|kbd|label|link|"
    "mark|meta|picture|q|s|small|source|span|strike|strong|sub|sup|time|tt|u|video|wbr|o:p"
)
# A bare word is no attribute, or "a<b and c>d" would lose its middle.
ATTRIBUTE = (
    r"""(?:[\w:.-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++)"""
    r"|data-[\w-]++|(?:alt|autoplay|controls|hidden|loop|muted|noshade|nowrap|open|playsinline)\b)"
)
MARKUP = re.compile(
    r"(?P<unseen><!--.{0,20000}?-->|<!doctype[^<>]*+>|<(script|style|iframe|svg)\b[^<>]*+>.{0,200000}?</\2\s*>)"
    rf"|</?(?:(?P<block>{BLOCKS})|{INLINE})(?:\s++{ATTRIBUTE}(?:\s*+{ATTRIBUTE})*+)?\s*+/?>"
    r"|(?P<entity>&#?\w++;)"
    r"|(?P<literal>[<&])",
    re.IGNORECASE | re.DOTALL,
)
ODD_SPACE = re.compile(r"[^\S\n]{2,}+|[^\S\n ]")
BREAK = re.compile(r"\n\s*+")


def plain_text(text: str) -> str:
    """Removes known tags and decodes entities. Block tags become line breaks, and other angle brackets stay."""
    has_tags = False

    def rewrite(match: re.Match[str]) -> str:
        nonlocal has_tags
        if match["entity"]:
            return match["entity"]
        if match["literal"]:
            return html.escape(match["literal"])
        has_tags = True
        return "\n" if match["block"] else ""

    body = LexborHTMLParser(MARKUP.sub(rewrite, text)).body
    plain = body.text() if body else ""
    if not has_tags:
        return plain
    # White space around tags is the page's layout, not the writer's.
    plain = ODD_SPACE.sub(" ", plain).replace(" \n", "\n")
    return BREAK.sub("\n", plain)


def plain_texts(texts: pa.Array) -> pa.Array:
    """Applies `plain_text` to a column, unifies line ends and trims. A text that ends up empty becomes null."""
    texts = pc.replace_substring_regex(texts, r"\r\n?", "\n")
    suspect = pc.match_substring_regex(texts, r"<[A-Za-z/!]|&#?\w+;").fill_null(False)
    cleaned = pa.array([plain_text(text) for text in texts.filter(suspect).to_pylist()], pa.string())
    texts = pc.utf8_trim_whitespace(pc.replace_with_mask(texts, suspect, cleaned))
    return pc.if_else(pc.equal(texts, ""), None, texts)
