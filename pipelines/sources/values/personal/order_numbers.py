"""Finds the numbers of orders, invoices, claims and parcels in a lower-case text, by their form or by a cue."""

import re
from collections.abc import Iterator

from model.text.spans import Span

ORDER_WORDS = (
    "order|invoice|receipt|confirmation|booking|transaction|rma"
    "|bestell(?:ung)?|auftrags?|rechnungs?|kunden|commande|facture|pedido|orden|factura|encomenda|fatura|nota fiscal"
    "|ordine|fattura|bestel(?:ling)?|factuur|zamówieni[ae]|faktury|sipariş|pesanan|faktur|đơn hàng"
    "|заказ[аеу]?|замовлення|주문|注文|請求書|订单|訂單|发票"
)
# These mean something else unless a word for "number" follows: "this case fits the 12345678".
CLAIM_WORDS = "case|claim|ticket|purchase|customer|account|vorgangs|dossier|сч[её]та?"
TRACKING_WORDS = (
    "tracking|shipment|parcel|consignment|waybill|awb|sendungs?(?:verfolgungs)?|paket|suivi|colis|seguimiento|rastreo"
    "|rastre(?:io|amento)|tracciamento|spedizione|track (?:&|and|en) trace|przesyłki|takip|resi|vận đơn"
    "|трек|отслеживания|посылки|отправления|송장|追跡|伝票|快递单?|运单|物流单?"
)
NUMBER_WORDS = (
    r"(?:number|nummer|numarası|num[eé]ro|número|nomor|номер|code|código|kode|ref(?:erence)?|num|nr|no|id|n[°º.]|[#№]"
    r"|번호|番号|[编編]?[号號]码?)"
)
LINKING_WORDS = r"(?:is|was|ist|war|lautet|est|es|é|è|saya|adalah|nya|[은는가は是为])"
OF = r"(?:de|do|da|del|di|d['’]|of|der|la|mi|ma|meu|mio|meiner|моего)"
GAP = r"[ .:=(\"'-]"
# Groups of digits may stand apart, as in a parcel's number.
CODE = r"(?P<code>[a-z0-9]{1,30}+(?:[-/_.](?=[a-z/-]{0,12}\d)[a-z0-9]{1,30}+){0,6}+(?: \d{3,7}+(?!\w|[.,/:-]\d)){0,6}+)"
DATE = re.compile(r"\d{1,4}([-/.])(?:\d\d?|[a-z]{3,9})\1\d{1,4}|(?:19|20)\d\d[-/]\d{2,4}|\d\d?[-/.](?:19|20)\d\d")
# "Order 100000", "order 1500-2000", "order 1299.99", "tracking 16000dpi"
AMOUNT = re.compile(
    r"(?:rp|rs|inr|usd|eur)?(?:\d{1,3}0{3,}|\d+0-\d+0|\d+\.\d\d|\d{1,3}(?:\.\d{3})+)|[\d.x/-]+[a-z]{1,5}"
)
MEASURE = re.compile(r"\d{3,4}[a-z]{1,3}")
UNIT = re.compile(r" ?(?:[$€£₽₹%円元원個个개]|(?:руб|eur|usd|dollars|rupiah|pcs|pieces|units|stück|шт|times|dpi))")
LEAST_NAMED_DIGITS = 4
LEAST_BARE_DIGITS = 6

# Amazon, Flipkart and Tokopedia
ORDER_FORM = r"[\dd]\d\d(?P<gap>[- ])\d{7}(?P=gap)\d{7}|od\d{15,21}|inv/\d{8}(?:/[a-z]{1,5}){1,2}/\d{5,}"
# UPS, the Universal Postal Union, Amazon and USPS
TRACKING_FORM = (
    r"1z ?[a-z0-9]{3} ?[a-z0-9]{3}(?: ?\d){10}|[ceulrv][a-z]\d{9}[a-z]{2}|tb[acm]\d{12}|9[2-5]\d\d(?: ?\d{4}){4} ?\d\d"
)
SIGN_OF_FORM = r"(?:\d ?){7}\d|\d{7}"
UP_TO_A_DIGIT = rf"(?:[^a-zа-я]|{NUMBER_WORDS}|{LINKING_WORDS})*[a-z/_-]*\p{{Nd}}"
SIGN_OF_ORDER = f"(?:{ORDER_WORDS}|{CLAIM_WORDS}){UP_TO_A_DIGIT}|{SIGN_OF_FORM}"
SIGN_OF_TRACKING = f"(?:{TRACKING_WORDS}){UP_TO_A_DIGIT}|{SIGN_OF_FORM}"
TRACE = rf"(?:{ORDER_WORDS}|{CLAIM_WORDS}|{TRACKING_WORDS}){UP_TO_A_DIGIT}[^ ]*\p{{Nd}}"


def _pattern(words: str, form: str, weak_words: str = "(?!)") -> re.Pattern[str]:
    before = rf"(?P<before>{NUMBER_WORDS}{GAP}{{0,2}}(?:{OF} ?){{0,2}})?"
    after = rf"(?P<after>(?:{GAP}{{0,2}}{NUMBER_WORDS}){{1,3}})?"
    cue = rf"{before}(?:{words}|(?P<weak>{weak_words})){after}(?:{GAP}{{0,2}}{LINKING_WORDS})?{GAP}{{0,4}}\n?#? ?"
    code = rf"(?=[a-z/_-]{{0,12}}\d)(?<![a-z](?=[a-z])){CODE}"
    return re.compile(rf"(?<![a-z0-9])(?P<form>{form})(?![a-z0-9])|(?<![a-zа-я]){cue}{code}")


ORDER = _pattern(ORDER_WORDS, ORDER_FORM, CLAIM_WORDS)
TRACKING = _pattern(TRACKING_WORDS, TRACKING_FORM)


def order_numbers_in(text: str) -> Iterator[Span]:
    return _numbers_in(text, ORDER)


def tracking_numbers_in(text: str) -> Iterator[Span]:
    return _numbers_in(text, TRACKING)


def _numbers_in(text: str, pattern: re.Pattern[str]) -> Iterator[Span]:
    for found in pattern.finditer(text):
        if found["form"]:
            yield found.span()
        elif _is_number(found):
            yield found.span("code")


def _is_number(found: re.Match[str]) -> bool:
    code = found["code"]
    digits = sum(map(str.isdigit, code))
    if (DATE.match(code) and digits <= len("yyyymmdd")) or MEASURE.fullmatch(code):
        return False
    if found["before"] or found["after"]:
        return digits >= (LEAST_BARE_DIGITS if found["weak"] else LEAST_NAMED_DIGITS)
    if found["weak"] or AMOUNT.fullmatch(code) or UNIT.match(found.string, found.end()):
        return False
    # "Order WB27X10017" names a part.
    return digits >= LEAST_BARE_DIGITS and bool(re.search(r"\d{6}|^[\d -]{10}", code))
