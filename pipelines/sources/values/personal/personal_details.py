"""Masks e-mail addresses, and phone, card, account, order and tracking numbers."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from model.junk import masks
from pipelines.sources.values.personal import email_addresses, order_numbers, payment_numbers, phone_numbers

# Those that are surest of what they find come first: an order number may also be a possible phone number.
# Last stands a pattern without which the finder finds nothing in a text's plain form.
FINDERS = (
    (masks.EMAIL_ADDRESS, "an e-mail address", email_addresses.addresses_in, email_addresses.SIGN_OF_ADDRESS),
    (masks.ACCOUNT_NUMBER, "an account number", payment_numbers.ibans_in, payment_numbers.SIGN_OF_IBAN),
    (masks.TRACKING_NUMBER, "a tracking number", order_numbers.tracking_numbers_in, order_numbers.SIGN_OF_TRACKING),
    (masks.ORDER_NUMBER, "an order number", order_numbers.order_numbers_in, order_numbers.SIGN_OF_ORDER),
    (masks.CARD_NUMBER, "a card number", payment_numbers.card_numbers_in, payment_numbers.SIGN_OF_CARD),
    (masks.PHONE_NUMBER, "a phone number", phone_numbers.phone_numbers_in, ""),
)
# Every text with a detail matches this, and Arrow searches far faster than Python.
TRACE = "|".join(module.TRACE for module in (email_addresses, order_numbers, payment_numbers, phone_numbers))
# A link to a chat is a phone number and nothing else.
LINK = re.compile(
    r"(?<![a-z0-9.-])(?!(?:https?://)?+(?:wa\.me|api\.whatsapp\.com)/)"
    r"(?:https?://|www\.|(?:[a-z0-9-]++\.)++[a-z]{2,6}/)[!#-;=?-Z\\^-~]*+"
)
# A mask can uncover a detail that was glued to the one that it hides.
MOST_PASSES = 4


class _PlainForms(dict[int, str]):
    """A table for `str.translate` that gives each character one plain form in lower case, so that places stay."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Nd":
            plain = str(unicodedata.digit(character))
        elif category == "Pd" or character == "−":
            plain = "-"
        elif category == "Cf":  # unseen, such as a space without width
            plain = " "
        elif category == "No" or character in "º№":
            plain = character
        else:
            plain = unicodedata.normalize("NFKC", character).lower()
        self[code] = plain if len(plain) == 1 else character
        return self[code]


_PLAIN_FORMS = _PlainForms()


def masked(texts: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Returns the texts with their personal details masked, and for each a phrase that names their kinds, or null."""
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    no_kinds = pa.nulls(len(texts), pa.string())
    if texts.null_count == len(texts):
        return texts, no_kinds
    is_suspect = pc.match_substring_regex(texts, TRACE, ignore_case=True).fill_null(False)
    suspects = texts.filter(is_suspect).to_pylist()
    plain = [text.translate(_PLAIN_FORMS) for text in suspects]
    searched = pa.array(plain, pa.string())
    signs = zip(*(pc.match_substring_regex(searched, sign).to_pylist() for *_, sign in FINDERS), strict=True)
    results = list(map(_masked, suspects, plain, signs))
    return (
        pc.replace_with_mask(texts, is_suspect, pa.array([text for text, _ in results], texts.type)),
        pc.replace_with_mask(no_kinds, is_suspect, pa.array([kinds for _, kinds in results], pa.string())),
    )


def _masked(text: str, plain: str, has_signs: tuple[bool, ...]) -> tuple[str, str | None]:
    found = set()
    for _ in range(MOST_PASSES):
        before = text
        unlinked = _unlinked(plain)
        for (mask, kind, finder, _), has_sign in zip(FINDERS, has_signs, strict=True):
            if has_sign and (spans := list(finder(plain if mask == masks.EMAIL_ADDRESS else unlinked))):
                found.add(kind)
                text, plain = _replaced(text, spans, mask), _replaced(plain, spans, mask)
                unlinked = _unlinked(plain)
        if text == before:
            break
    if not found:
        return text, None
    *others, last = (kind for _, kind, *_ in FINDERS if kind in found)
    return text, f"{', '.join(others)} and {last}" if others else last


def _unlinked(plain: str) -> str:
    """Blanks out links and masks. The words of a mask must be no cue for the number after it."""
    if "/" in plain or "www." in plain:
        plain = LINK.sub(lambda link: "|" * len(link[0]), plain)
    return masks.MASK.sub(lambda mask: "|" * len(mask[0]), plain)


def _replaced(text: str, spans: list[tuple[int, int]], mask: str) -> str:
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    return mask.join(text[start:end] for start, end in zip(starts, ends, strict=True))
