"""Finds phone numbers in a lower-case text, without knowing the writer's country.

Nearly any row of digits is a phone number somewhere. So a number needs a cue such as "call me on", or must be written
as phone numbers are.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from model.text.spans import Span

# Where national numbers start with 0, and where they do not.
MARKETS_WITH_ZERO = "DE", "GB", "FR", "IT", "NL", "BE", "CH", "AU", "JP", "KR", "ID", "IN", "CN", "TR", "VN", "TH", "PH"
OTHER_MARKETS = "US", "ES", "IT", "PT", "PL", "BR", "MX", "RU", "IN", "CN", "AU"
LEAST_DIGITS, LEAST_FULL_DIGITS, MOST_NATIONAL_DIGITS, MOST_DIGITS = 7, 9, 13, 15
MOST_GROUPS = 12
# Where the nearest cue stands. One that is next to a number leads straight up to it.
FAR, NEAR, NEXT = range(3)

GAP = r"(?: ?[-./ー·] ?| ?\) ?-? ?| ?-?\(|  ?)"
# It may open with "+", "(+" or "(". Python skips quickly to a pattern that starts with a set of characters.
ROW = re.compile(rf"[(+\d](?:(?<=\d)\d*+|(?:(?<=\()\+|(?<=\+)) ?\(?\d++|(?<=\()\d++)(?:{GAP}\d++)*+")
# A number may have others beside it, as in "202-555-0142 24/7".
PIECE = re.compile(r"[^ /]+")
GLUED_BEFORE = re.compile(r"(?:[a-z_$€£₽₹¥=]|(?:\d[a-z]*|\b[a-z]{1,3})-|\d[,:/]|[$€£₽₹¥] |\b(?:rp|rs)\.? ?)\Z")
GLUED_AFTER = re.compile(
    r"[a-wyz_%]|x(?!\d{1,5}\b)|-[a-z]\d|[,:]\d\d?(?!\d)|/10+\b"
    r"| ?(?:[$€£₽₹円元원]|(?:euros?|usd|dollars|руб\w*|points|punkte|очков|mah|[kmg]?hz|[kmg]b|bytes|km|rpm)\b)"
)
NO_PHONE = re.compile(
    r"(?:^|[ (])(?:\d\d?([-./]) ?\d\d?\1 ?(?:19|20)\d\d|(?:19|20)\d\d([-./]) ?\d\d?\2 ?\d\d?"
    r"|[0-3]?\d([-./])[01]?\d\3\d\d)(?:$|[ )])"  # a date
    r"|^\(?(?:(?:19|20)\d\d\D*)+$"  # years
    r"|^\(?(?:[12]?\d?\d\.){3}[12]?\d?\d$"  # an IP address or a version
    r"|^(?:[012]?\d\.[0-5]\d ?[- ] ?)+[012]?\d\.[0-5]\d$|^(?:[012]\d[0-5][05][ -]*){2,}$"  # times
    r"|^\+?\d+\.\d+$|^[01]{8}(?: [01]{8})*$|^\d+/(?:5|10+)$"  # a fraction, binary or a score
)
CUE_WORDS = (
    r"call(?:ed|ing|s)?|ring|rang|dial(?:l?ed)?|text|sms|(?:tele)?phoned?|tel|ph|mob(?:ile)?|cell|fax|contact\w*|reach"
    r"|whats ?app|wa|viber|telegram|wechat|hotline|helpline|toll.free|customer (?:service|care|support)"
    r"|(?:my|our|their) (?:old |new )?number"
    r"|tele?fo+n\w*|handy(?:nummer)?|rufnummer|ruft?|anrufen|erreich\w+|kontakt\w*|meine nummer"
    r"|tél\w*|appel\w+|joindre|joignable|portable|mon numéro"
    r"|teléfono|tlf|tfno|ll[aá]m\w+|m[oó]vil|cel(?:ular)?|mi número|lig(?:ue|ar|a)|contato|zap|meu número"
    r"|chiam\w+|cellulare|contatt\w+|mio numero|bel|mijn nummer|zadzwoń|hubungi|hub|telp|telepon|hp"
    r"|тел|телефон\w*|\w{0,3}звон\w+|мой номер|ватсап\w*|вайбер\w*"
)
CUE = re.compile(
    rf"(?<![a-zа-я])(?:{CUE_WORDS})(?![a-zа-я])|전화|연락|문의|센터|電話|連絡|携帯|电话|手机|联系|微信|热线"
)
# What may stand between a cue and a short number.
AFTER_CUE = re.compile(
    r"(?:\b(?:me|us|them|him|her|on|at|is|was|back|number|no|nr|directly|mich|mir|uns|sie|an|unter|ist|moi|nous|au|le|est"
    r"|al|el|es|para|é|il|è|mij|op|saya|di|ke|мне|по|на|номеру?)\b|번호|番号|号码|[처는은は是我\W])*+"
)
# These cues also name goods: "HP 1234567", "cell 18650 3400".
THING = re.compile(r"(?:hp|cell|ring|text|mobile|portable|handy) (?:is )?|phone is ")
CODE_CUE = re.compile(
    r"(?:(?<![a-zа-я])(?:model+o?|modèle|parts?|p/?n|item|sku|isbn(?:-1[03])?|ean|upc|gtin|asin|barcode|serial|s/n|imei|ndc"
    r"|zip|lot|batch|version|build|firmware|driver|error|seed|(?:high)?score|art(?:ikel)?|(?:ersatz)?teile?|serien|réf(?:érence)?"
    r"|ref|artículo|pièce|модель|артикул)|型番|品番|型号|모델명?|품번)"
    r"(?:number|nummer|num[eé]ro|code|no|nr|is|was|of|ist|[ .:#(°º№は-]){0,6}\Z"
)
CUE_CHARACTERS = 60
NORTH_AMERICAN = re.compile(
    r"(?:1[ .-]{0,3})?(?:\([2-9]\d\d\)[ -]{0,2}\d{3}[ .-]?|[2-9]\d\d ?[-./ ] ?\d{3} ?[-.] ?)\d{4}"
)
# "555-0142", but not a range such as "720-1080".
LOCAL = re.compile(r"[2-9]\d\d-(?:0\d{3}|\d{3}[1-46-9](?<!99))")
# Such as "010-10361-00", "099-0123-000" and "0-306-40615-2".
PART_NUMBER = re.compile(
    r"[\d-]*-\d{4,}-\d\d?|0\d\d[ -]\d{4}[ -]\d{3}|.*\D\d|0[ ./-](?!8).*|.* -\d.*|\d{1,3}(?:\.\d{3})+"
)
# Such as "1000000000" and "9999999999".
ROUND = re.compile(r"\D*\d{1,3}[0\D]*|\D*\d?(\d)\1*")
WITH_ZERO = re.compile(r"\(?0[1-9]\d{0,3}(?:\D{1,3}\d{2,8}){1,4}")
# The sizes of the groups in which people write a mobile number that has no 0 before it.
MOBILE_GROUPS = "55", "333", "3222", "37", "13322", "1334", "137", "434"
# Ten digits from 00 to 03 are more often an ISBN.
BARE_MOBILE = re.compile(r"0[4-9]\d{8}|0\d{10,12}|1[3-9]\d{9}|[78]9\d{9}|18\d{9}|(?:628|91[6-9])\d{8,10}")
# "1-800-FLOWERS"
TOLL_FREE = re.compile(r"8\d\d[.-]")  # quicker to look for
IN_WORDS = re.compile(r"(?<![\w-])1[ .-]?8(?:00|88|77|66|55|44|33)[.-](?=[\d-]{0,6}[a-z])(?:[a-z0-9]-?){6,9}[a-z0-9]\b")
TRACE = r"(?:\p{Nd}[\p{Zs}\p{Cf}\p{Pd}−ー·./()．／（）]{0,4}){6}\p{Nd}|1[ .-]?\(?8\d\d[).\p{Pd} ]"


def phone_numbers_in(text: str) -> Iterator[Span]:
    done = 0
    in_words = [found.span() for found in IN_WORDS.finditer(text)] if TOLL_FREE.search(text) else []
    for start, end in sorted([*in_words, *_numbers_in(text)]):
        if start >= done:
            yield start, end
            done = end


def _numbers_in(text: str) -> Iterator[Span]:
    last_end = 0
    for row in ROW.finditer(text):
        if len(row[0]) < LEAST_DIGITS:
            continue
        pieces = [piece.span() for piece in PIECE.finditer(text, *row.span())]
        for place, (start, piece_end) in enumerate(pieces):
            is_amid_digits = place > 1 and text[start:piece_end].isdigit() and not _follows(start, last_end)
            if start < last_end or is_amid_digits:
                continue
            if sum(map(str.isdigit, text[start : pieces[place : place + MOST_GROUPS][-1][1]])) < LEAST_DIGITS:
                continue
            ends = [end for _, end in pieces[place : place + MOST_GROUPS]]
            if span := _number_at(text, start, ends, row.span(), last_end):
                last_end = span[1]
                yield span


def _number_at(text: str, start: int, ends: list[int], row: Span, last_end: int) -> Span | None:
    """Returns the phone number that starts here, and has one of these ends."""
    if text[start] in "-.)" or CODE_CUE.search(text, max(0, start - CUE_CHARACTERS // 2), start):
        return None
    nearness = _nearness_of_cue(text, start, row[1], last_end)
    if nearness < NEXT and text[start] not in "+(" and GLUED_BEFORE.search(text, max(0, start - 8), start):
        return None
    is_first = start == row[0] or _follows(start, last_end)
    possible = []
    for end in reversed(ends):
        written = text[start:end].rstrip(")")
        if written.startswith("(") and ")" not in written:
            written = written[1:]
        if not written[-1:].isdigit() or GLUED_AFTER.match(text, end) or len(written) > 3 * MOST_DIGITS:
            continue
        first = text.index(written, start)
        is_whole = is_first and end == row[1]
        if certainty := _certainty(written, nearness if is_first else FAR, is_whole):
            possible.append((certainty, (first, first + len(written))))
    return max(possible)[1] if possible else None


def _follows(start: int, last_end: int) -> bool:
    return last_end > 0 and start - last_end <= len(" oder ")


def _nearness_of_cue(text: str, start: int, end: int, last_end: int) -> int:
    if _follows(start, last_end):
        return NEXT
    cues = list(CUE.finditer(text, max(0, start - CUE_CHARACTERS), start))
    if cues and AFTER_CUE.fullmatch(text, cues[-1].end(), start) and "|" not in text[cues[-1].end() : start]:
        return NEAR if THING.fullmatch(text, cues[-1].start(), start) else NEXT
    return NEAR if cues or CUE.search(text, end, end + CUE_CHARACTERS // 3) else FAR


@lru_cache(maxsize=2**12)
def _certainty(written: str, nearness: int, is_whole: bool) -> int:
    """Returns 2 for a number that is written as its country does, 1 for another phone number, and else 0.

    A number is whole if no other digits stand beside it.
    """
    groups = re.findall(r"\d+", written)
    digits = "".join(groups)
    if not LEAST_DIGITS <= len(digits) <= MOST_DIGITS:
        return 0
    is_round = bool(ROUND.fullmatch(written)) or (len(groups) > 1 and all(map(_is_like_a_measure, groups)))
    if written.lstrip("(").startswith(("+", "00")) and (number := _looked_up("+" + digits.lstrip("0"), None)):
        if number.is_valid and not (is_round and len(groups) == 1):
            return 2
        return len(digits) > LEAST_FULL_DIGITS and (nearness > FAR or not (is_round or written[0] == "0"))
    if NO_PHONE.search(written):
        return 0
    if NORTH_AMERICAN.fullmatch(written):
        return 2 * (nearness > FAR or not is_round or written.startswith(("(", "1")))
    if len(digits) < LEAST_FULL_DIGITS:
        return nearness >= (NEAR if LOCAL.fullmatch(written) else NEXT) and not is_round
    if is_round and len(groups) == 2 and written[0] != "0":  # a range
        return 0
    if nearness < NEXT and (is_round or PART_NUMBER.fullmatch(written)):
        return 0
    if not (is_whole or nearness > FAR or WITH_ZERO.fullmatch(written)):
        return 0
    return _national_certainty(groups, nearness)


def _is_like_a_measure(group: str) -> bool:
    """Such as the parts of "800-900-1000", "256/512/1024" and "12999-13999"."""
    return group[0] != "0" and (group.endswith(("0", "99")) or int(group) % 32 == 0)


def _national_certainty(groups: list[str], nearness: int) -> int:
    digits = "".join(groups)
    has_zero = digits.startswith("0")
    readings = (_looked_up(digits, market) for market in (MARKETS_WITH_ZERO if has_zero else OTHER_MARKETS))
    valid = [number for number in readings if number and number.is_valid]
    if len(groups) > 1 and any(groups in (number.groups, number.groups[1:]) for number in valid):
        return 2
    if nearness == NEXT:
        return len(digits) <= MOST_NATIONAL_DIGITS
    if nearness == NEAR or (has_zero and len(groups) > 1):
        return bool(valid)
    sizes = "".join(str(len(group)) for group in groups)
    is_usual = sizes in MOBILE_GROUPS if len(groups) > 1 else bool(BARE_MOBILE.fullmatch(digits))
    return is_usual and any(number.is_mobile_or_free for number in valid)


class Number(NamedTuple):
    is_valid: bool  # in a range that its country has given out
    is_mobile_or_free: bool
    groups: list[str]  # as its country writes them


def _looked_up(digits: str, market: str | None) -> Number | None:
    """Returns None if the market has no numbers of this length."""
    import phonenumbers  # Most nights never need it.

    try:
        number = phonenumbers.parse(digits, market)
    except phonenumbers.NumberParseException:
        return None
    if not phonenumbers.is_possible_number(number):
        return None
    kind, kinds = phonenumbers.number_type(number), phonenumbers.PhoneNumberType
    usual = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    return Number(kind != kinds.UNKNOWN, kind in (kinds.MOBILE, kinds.TOLL_FREE), re.findall(r"\d+", usual))
