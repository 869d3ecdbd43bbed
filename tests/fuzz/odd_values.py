"""Cells, column names and JSON values that a reader may not expect."""

from random import Random
from typing import Any

# Enough for a parser with quadratic time to pass the cap, and too little for a linear one.
LONG = 200_000
NUMBERS = "0|-1|4,5|1e999|1e-999|nan|-inf|9/0|0 of 0|9E+09|٣|²|1,345|1.2k|[3, 5]|80%|★★☆|9223372036854775808"
DATES = (
    "0000-00-00|9999-12-31 23:59:59-23:00|294247-01-10|2024-02-30|2024-03-01T25|2024-03-01 1:00 Mars/Base|13/02/2024|"
    "99999999|9999999999999|31 février 2024|1 мая 0000|3. März 9999 23:59|Mon Jan 01 00:00:00 +2300 0001|"
    "Fri Dec 31 23:59:59 -2300 9999|2024年13月1日|2024.1.1 99:99|59999.99999|infinity|1 thg 99 2024|Jan, 2021"
)
STRUCTURES = (
    "[]|{}|[[]]|[null]|['a', 1]|[1e999]|{1: 2}|{(1, 2): {3}}|{{}}|[...]|[b'\\xff']|[1j]|['\\ud83d']|{'\\ud83d': 1}|"
    '{"url": {"url": []}}|[{"url": 5}]|[[{"size": null}]]|{"a": {"A": 1, "a": 2}}|{"": {"": ""}}|["\\u0000"]'
)
MARKUP = (
    "<br>|<!--|-->|<script>|</script>|<ſcript>|<İframe>|<a href='|<b x=1 |<p>|<svg>|<table>|<frameset>|<!doctype|"
    "&#0;|&#xd800;|&#99999999999;|&amp|&|<|>"
)
ADDRESSES = "a.jpg|a.jpg,|http://|//|https://[|../..|/|~|//m.media-amazon.com/a._SY88.jpg|._A|file:///|C:\\a.png"
CHARACTERS = " \t\r\n\0\x1b\x85\xa0\u2028\ufeff\uffff\ud83d\udc80\U0001f600\u0301İßé好\"'\\,;|.:-+*/%()[]{}019aA_"
PIECES = [
    *"|".join([NUMBERS, DATES, STRUCTURES, MARKUP, ADDRESSES]).split("|"),
    *CHARACTERS,
    "",
    "\\N",
    '","',
    'a","b\n',
    "not ",
]
NESTINGS = [
    *(("[", "]"), ('{"url":', "}"), ("{'a':", "}"), ('[{"reviews":', "}]"), ("(", ",)")),
    *(("-", ""), ("1+", ""), ("<div>", "</div>"), ('["', '"]')),
]
NAMES = (
    "product_id|text|Text|text (2)|title|rating|date|votes|photos|images/0|images/1|Images/*|review_id|id|pros|cons|"
    "pros + cons|product|review|reviews|data|parent.id|features|label|language|status|hidden|row_number|0|1||*|"
    "text.label|.label|__index_level_0__|mrhp_label|mrhp_split|asin|description|category"
)


def odd_text(random: Random) -> str:
    piece = random.choice(PIECES)
    match random.randrange(12):
        case 0:
            piece = random.choice([piece, random.choice(CHARACTERS)]) or " "
            return random.choice(PIECES) + piece * (LONG // len(piece)) + random.choice(PIECES)
        case 1:
            opener, closer = random.choice(NESTINGS)
            depth = random.choice([3, 63, 190, 400, 900, 20_000])
            return random.choice(["{}", "[{}]", "{{'a': {}}}"]).format(opener * depth + "1" + closer * depth)
        case 2:
            digits = random.choice(["", "0x", "0."]) + "9" * random.choice([19, 40, 400, 5000])
            return random.choice(["{}", "[{}]", "{{'url': {}}}", "{}%", "1 of {}", "&#{};", "[1, {}+1j]"]).format(
                digits
            )
        case 3 | 4 | 5:
            return "".join(random.choices(PIECES, k=random.randint(2, 5)))
    return piece


def odd_name(random: Random) -> str:
    name = random.choice(NAMES.split("|"))
    return random.choice([name, name, name + odd_text(random), name + ".label" * 2000, odd_text(random)])


def odd_value(random: Random, depth: int = 0) -> Any:
    match random.randrange(8 if depth < 3 else 5):
        case 0 | 1:
            return random.choice([None, True, 0, -1, 2**64, 10**400, 1e308, float("nan"), float("inf"), [], {}])
        case 5:
            return [odd_value(random, depth + 1) for _ in range(random.randint(1, 3))]
        case 6:
            return {odd_name(random): odd_value(random, depth + 1) for _ in range(random.randint(1, 3))}
        case 7 if random.random() < 0.1:
            return {str(key): {"0": 1} for key in range(5000)}
        case 7:
            value = odd_value(random, 3)
            key = random.choice([None, "url", "data", "reviews"])
            for _ in range(random.choice([1, 8, 70, 150])):
                value = {key: value} if key else [value]
            return value
    return odd_text(random)
