"""Takes out what the reviewer did not write: a title that the review app made from the text, and the shop's reply."""

import re

from model.junk.words import words_of

# A reply that the review app has labelled, in a few languages.
REPLY_LABEL = re.compile(
    r"""^\W*(?:
        (?:seller|shop|store|owner|brand|company|manufacturer|vendor|merchant|developer)(?:'s|’s)?
            \ (?:reply|replied|response|responded|answer)
        |(?:reply|response|answer)\ from\b[^:\n]{0,40}
        |respuesta\ del?\b[^:\n]{0,30}|resposta\ d[oa]\b[^:\n]{0,30}|réponse\ d[eu]\b[^:\n]{0,30}
        |antwort\ (?:des|vom|von)\b[^:\n]{0,30}|balasan\ (?:penjual|toko)|respon\ penjual
        |ответ\ (?:продавца|магазина|производителя)|판매자\ ?답변|[商卖]家回复|ショップからの(?:返信|コメント)
    )\ ?[:：\n]""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
# The things that customer service says. They are known in English only. A reply without a label needs two kinds.
SERVICE_PHRASES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:thanks?|thank you|appreciate)\b[^.!\n]{0,30}\b"
        r"(?:your (?:review|feedback|inquiry|comments?|loyalty)|reaching out|writing|sharing|letting us know)",
        r"\bwe(?:['’]re| are| were)?(?: \w+)? (?:sorry|glad|happy|thrilled|delighted|disappointed|apologi[sz]e)\b",
        r"\b(?:contact|e-?mail|call|message|write to|reach out to|get in touch with) (?:us|our)\b",
        r"\bour (?:customer|consumer|support|care|service)s?\b|\bassist you\b|\byour (?:experience|expectations)\b",
    )
]
# A reply opens by thanking or apologising. Those are the first two kinds of phrase.
OPENING_PHRASES = SERVICE_PHRASES[:2]
OPENING_CHARACTERS = 100
FIRST_PERSON_PLURAL = re.compile(r"\b(?:[Ww]e|us|[Oo]ur)\b")
FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y)\b")


def own_words(document: str) -> str:
    """Returns what the reviewer wrote. The document is a title, a line break and a text, or a text alone."""
    if "\n" not in document:
        return document
    return _without_echoing_title(_without_reply(document))


def _without_echoing_title(document: str) -> str:
    title, _, text = document.partition("\n")
    opening = "".join(words_of(title))
    # A title that was cut from the text may end in the middle of a word.
    is_echo = opening and "".join(words_of(text[: 2 * len(title) + 20])).startswith(opening)
    return text if is_echo else document


def _without_reply(document: str) -> str:
    second_line = document.index("\n") + 1
    if label := REPLY_LABEL.search(document, second_line):
        return document[: label.start()].rstrip()
    if not FIRST_PERSON_PLURAL.search(document, second_line):
        return document
    # A shop never says "I", so its reply starts after the last line that does.
    last_own_word = max((found.end() for found in FIRST_PERSON.finditer(document)), default=0)
    for line_break in re.compile("\n+").finditer(document, last_own_word):
        rest = document[line_break.end() :]
        opening = rest.partition("\n")[0][:OPENING_CHARACTERS]
        if any(phrase.search(opening) for phrase in OPENING_PHRASES):
            kinds = sum(bool(phrase.search(rest)) for phrase in SERVICE_PHRASES)
            if kinds >= 2:
                return document[: line_break.start()]
    return document
