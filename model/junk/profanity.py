"""Tells the texts that swear. It decides only what may be quoted, and never where a review is ranked."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.junk.swear_words import DISGUISED, IN_ANY_LANGUAGE, IN_ITS_OWN_LANGUAGE, INNOCENT, UNSPACED

# Arrow searches far faster than Python, but knows the ends of words only in ASCII.
LETTERS = "a-zß-öø-ɏа-яё"
START, END = f"(?:^|[^{LETTERS}0-9])", f"(?:$|[^{LETTERS}0-9])"
LOOK_ALIKES = {"a": "4", "e": "3", "i": "1", "o": "0", "s": "5$", "u": "v", "у": "y", "х": "x", "а": "a", "о": "o0"}
BLANKED_OUT = (
    # Not the end of "**so**", nor the "A***" that praises a seller.
    rf"(?:^|[^{LETTERS}0-9*])(?:[fsbcdpбхпс]|fu|sh|bi|sch|bull|mother|бл|ху|пи)\*{{2,}}",
    # Stars inside any short word, but not "L*W*H" or "length*width".
    rf"(?:^|[^{LETTERS}0-9*])(?:[a-z]{{2,5}}\*+|[a-z]\*+[a-z*]|[а-яё]+\*+)[{LETTERS}]+(?:$|[^{LETTERS}0-9*])",
    rf"(?:sh|f)\*+(?:t|c?k)s?{END}",
    rf"{START}a(?:\*\*|\$\$|s\*|\*s)(?:holes?)?(?:$|[^{LETTERS}0-9*])",
    rf"{START}(?:@(?:ss|\$\$)|f['’*-]+(?:ing|in|ed|n|k)|f-(?:word|bomb)s?){END}",
    r"[@#$%&*!]*(?:@#[$%&*!]|#[$@][%&*!@#]|\$[%#][&*!@#]|%[$#&][#@*!$])",
    # Steam puts a heart for each letter. Up to three at the end of a sentence are more often love.
    rf"♥{{4}}|♥{{3}} ?[{LETTERS}]",
)


def _either(words: str) -> str:
    return "|".join(words.split()).replace("~", f"[{LETTERS}]*").replace("_", "[ -]")


def _whole(words: str) -> str:
    return f"{START}(?:{_either(words)}){END}"


def _disguises(word: str) -> str:
    """Matches the word spaced out, with look-alikes, or with signs for letters."""
    letters = [f"[{letter}{LOOK_ALIKES.get(letter, '')}]" for letter in word]
    # With signs, the ends must tell the word, or "$$$$" and "5****" would pass for one.
    inner = "".join(f"(?:{letter}|[*#@$%!])" for letter in letters[1:-1])
    return f"{'[ ._*-]'.join(word)}|{''.join(letters)}|{word[0]}{inner}[{word[-1]}*]"


IN_ANY_TEXT = "|".join(
    [
        _whole(" ".join(IN_ANY_LANGUAGE.values())),
        _either(UNSPACED),
        f"{START}(?:{'|'.join(map(_disguises, DISGUISED.split()))}){END}",
        *BLANKED_OUT,
    ]
)


def has_profanity(texts: pa.Array, languages: pa.Array | None = None) -> np.ndarray:
    """`languages` holds ISO 639-1 codes. Where one is null, a word counts only if it is ordinary in no language."""
    texts = pc.utf8_lower(texts.cast(pa.string())).fill_null("")
    found = _matches(texts, IN_ANY_TEXT)
    if languages is not None:
        for language in IN_ITS_OWN_LANGUAGE.keys() & pc.unique(languages).to_pylist():
            rows = np.flatnonzero(pc.equal(languages, language).fill_null(False))
            found[rows] |= _matches(texts.take(rows), _whole(IN_ITS_OWN_LANGUAGE[language]))
    return found


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    found = np.array(pc.match_substring_regex(texts, pattern), bool)
    rest = pc.replace_substring_regex(texts.filter(found), _either(INNOCENT), " ")
    found[found] = np.array(pc.match_substring_regex(rest, pattern), bool)
    return found
