"""Finds card numbers and IBANs in a lower-case text. Both carry a check sum."""

import re
from collections.abc import Iterator

from model.text.spans import Span

CARD = re.compile(
    r"(?<![a-z0-9])(?<!\d[.,-])(?=(\d{14,19}|\d{4}([ .-]|  | - )(?:\d{4}\2\d{4}\2\d{4}|\d{6}\2\d{4,5}))(?![a-z0-9]))"
)
# Visa, Mastercard and Mir, American Express, Diners, JCB, and Discover, UnionPay, Maestro and RuPay.
# Old cards of 13 digits are left out, since they cannot be told from an EAN.
ISSUED = re.compile(r"4\d{15}(?:\d{3})?|(?:5[0-8]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|6\d{15,18}")
IBAN = re.compile(r"(?<![a-z0-9])(?=([a-z]{2}\d\d(?:[ -]?[a-z0-9]{4}){2,7}(?:[ -]?[a-z0-9]{1,3})?)(?![a-z0-9]))")
IBAN_CHARACTERS = range(15, 35)
LEAST_IBAN_DIGITS = 12
SIGN_OF_CARD = r"\d{4}\D{0,3}\d{4}"
SIGN_OF_IBAN = r"[a-z]{2}\d\d"
TRACE = r"\p{Nd}{4}[\p{Zs}\p{Pd}.]{0,3}\p{Nd}{4}"


def card_numbers_in(text: str) -> Iterator[Span]:
    done = 0
    for found in CARD.finditer(text):
        digits = re.sub(r"\D", "", found[1])
        if found.start() >= done and ISSUED.fullmatch(digits) and _passes_luhn(digits) and len(digits.rstrip("0")) > 2:
            done = found.end(1)
            yield found.start(), done


def _passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1])) % 10 == 0


def ibans_in(text: str) -> Iterator[Span]:
    done = 0
    for found in IBAN.finditer(text):
        # Short words after the number look like more of its groups.
        ends = [group.end() for group in re.finditer(r"\w+", found[1])]
        end = next((end for end in reversed(ends) if _is_iban(re.sub(r"\W", "", found[1][:end]))), None)
        if end and found.start() >= done:
            done = found.start() + end
            yield found.start(), done


def _is_iban(code: str) -> bool:
    if len(code) not in IBAN_CHARACTERS or sum(map(str.isdigit, code)) < LEAST_IBAN_DIGITS:
        return False
    return int("".join(str(int(character, 36)) for character in code[4:] + code[:4])) % 97 == 1
