"""Takes out a title that the review app made from the text, which the reviewer did not write twice."""

from model.junk.words import words_of


def own_words(document: str) -> str:
    """The document is a title, a line break and a text, or a text alone."""
    title, _, text = document.partition("\n")
    opening = "".join(words_of(title)) if text else ""
    # A title that was cut from the text may end in the middle of a word.
    is_echo = opening and "".join(words_of(text[: 2 * len(title) + 20])).startswith(opening)
    return text if is_echo else document
