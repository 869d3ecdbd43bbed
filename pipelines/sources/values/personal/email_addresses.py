"""Finds e-mail addresses in a lower-case text, also disguised ones: "name at gmail dot com"."""

import re
from collections.abc import Iterator

from model.text.spans import Span

# Not Chinese, Japanese or Korean, whose words touch an address without a space.
LETTERS = "a-zß-öø-ɏа-яё"
AT_WORDS = "at|ät|arroba|arobase|chiocciola|apenstaartje|собака|собачка|골뱅이"
DOT_WORDS = "dot|punkt|punto|ponto|punt|titik|точка"
PROVIDERS = (
    "gmail|googlemail|hotmail|outlook|yahoo|ymail|icloud|aol|gmx|protonmail|t-online|yandex|naver|hanmail|rediffmail"
)
# These are mail services only with their ending.
SMALL_PROVIDERS = r"(?:web\.de|mail\.ru|bk\.ru|qq\.com|163\.com|live\.com|proton\.me|libero\.it|orange\.fr|free\.fr)"
USUAL_ENDING = re.compile(
    "com|net|org|edu|gov|info|biz|example|io|co|uk|de|fr|es|it|nl|ch|at|pl|ru|рф|br|pt|mx|ca|au|nz|in|id|jp|kr|cn|eu"
    "|se|dk|no|fi|cz|tr|ua|be|ie|us|me"
)
# A sentence often starts with one of these, and a hasty writer leaves out the space before it.
WORD = re.compile("it|at|in|no|be|us|me|so|is|to|my|do|as|am|an|if|he|we")

OPEN, CLOSE = r" ?[(\[{<] ?", r" ?[)\]}>] ?"
# A French dot needs one of these after it, because of "at some point in the game".
SURE_ENDING = r"(?:com|net|org|de|fr|ru)\b"
DOT = (
    rf"(?:{OPEN}(?:{DOT_WORDS}|point|\.){CLOSE}|[ _-](?:{DOT_WORDS})[ _-]| \. ?|\."
    rf"|(?:[.,] ?| point )(?={SURE_ENDING}))"
)
NAME_PART = rf"[{LETTERS}0-9_]++"
NAME_JOINT = rf"(?:[.+%'-]|{OPEN}(?:{DOT_WORDS}){CLOSE}| (?:{DOT_WORDS}|underscore) )"
ADDRESS = re.compile(
    rf"(?<![{LETTERS}0-9_])"
    rf"(?P<name>{NAME_PART}(?:{NAME_JOINT}{NAME_PART}){{0,6}}?)"
    rf"(?:(?P<sign>@)|(?P<bracketed>{OPEN}(?:{AT_WORDS}|@){CLOSE}|\(a\))| ?@ ?|(?P<word> (?:{AT_WORDS}) |-at-))"
    rf"(?P<domain>(?:[{LETTERS}0-9][{LETTERS}0-9-]{{0,62}}?{DOT}){{1,5}}(?:[a-z]{{2,24}}+|рф)"
    rf"|(?:{PROVIDERS})(?: com)?)(?![{LETTERS}0-9])"
)
SIGN_OF_ADDRESS = (
    rf"@|\(a\)|{OPEN}(?:{AT_WORDS}){CLOSE}"
    rf"|[ -](?:{AT_WORDS})[ -](?:{PROVIDERS}|[{LETTERS}0-9-]+{DOT.replace('(?=', '(?:')})"
)
LABEL_END = re.compile(DOT)
PROVIDER = re.compile(rf"(?:{PROVIDERS}|{SMALL_PROVIDERS})(?![a-z])")
# "Cheaper at amazon dot com" and "I found it at example.com" name a site.
SHOP = re.compile(r"(?:www|amazon|ebay|walmart|target|newegg|bestbuy|etsy|aliexpress|flipkart|steam\w*|google)\b")
NO_NAME = re.compile(
    r"it|them|this|that|these|those|one|me|us|him|her|you|out|up|is|are|was|were|or|and|but|here|there|online|more"
    r"|(?:.*\.)?(?:look(?:ed|ing)?|available|cheaper|bought|found|ordered|purchased|sold)"
    r"|less|sale|get|buy|shop|work(?:s|ed|ing)?"
    r"|(?:web)?site|reviews?|accounts?|e-?mail|address|directly|people|folks|guys|company|service|team|\d{1,4}"
    r"|mine|some|search|articles?|news|information"
)
MAIL_CUE = re.compile(
    r"(?:mail|write|(?:contact|reach|kontakt)(?! $)|schreib\w*|correo|écri\w+|почт\w+|пишите)"
    r"(?: (?:me|us|to|at|on|is|address|mir|an|unter|moi|à|es|на)\b|[ :,-]){1,6}$"
)
CUE_CHARACTERS = 40

TRACE = (
    rf"[@＠﹫]|\w\(a\)\w|[(\[{{<（] ?(?:{AT_WORDS}) ?[)\]}}>）]"
    rf"|[ -](?:{AT_WORDS})[ -](?:{PROVIDERS}|[^ ]+(?:[.．][a-zр]|(?:[.,] ?| point ){SURE_ENDING}| \."
    rf"| ?[(\[{{<] ?(?:{DOT_WORDS}|point|\.)|[ _-](?:{DOT_WORDS})[ _-]))"
)


def addresses_in(text: str) -> Iterator[Span]:
    done = 0
    while found := ADDRESS.search(text, done):
        end = _end_of_domain(found)
        labels = LABEL_END.split(text[found.start("domain") : end])
        if _is_address(found, labels):
            yield found.start(), end
            done = end
        else:  # What passed for a domain may be a name: "write to us at first.last at example dot com".
            done = found.start("domain")


def _end_of_domain(found: re.Match[str]) -> int:
    """Leaves out the next sentence's first word, as in "name@example.com.Thanks"."""
    *_, before, last = "", *LABEL_END.split(found["domain"])
    if before in ("com", "net", "org") and (len(last) > 2 or WORD.fullmatch(last)):
        *_, dot = LABEL_END.finditer(found.string, *found.span("domain"))
        return dot.start()
    return found.end()


def _is_address(found: re.Match[str], labels: list[str]) -> bool:
    name, domain, ending = found["name"], ".".join(labels), labels[-1]
    is_provider = bool(PROVIDER.match(domain))
    is_usual = bool(USUAL_ENDING.fullmatch(ending))
    is_sure_ending = is_usual and not WORD.fullmatch(ending)
    if (found["bracketed"] and is_usual) or (is_provider and (found["bracketed"] or found["sign"])):
        return True
    if found["sign"] and " " not in found["domain"]:
        # Not "sh@t.It broke" or "4k@60fps.Wow".
        return is_sure_ending or not (len(labels[0]) <= 2 or labels[0][0].isdigit() or len(name + labels[0]) <= 6)
    if NO_NAME.fullmatch(name) or found.string.startswith("/", found.end()) or not (is_provider or is_usual):
        return False
    if MAIL_CUE.search(found.string, max(0, found.start() - CUE_CHARACTERS), found.start()):
        return True
    if is_provider:
        return len(labels) > 1 or not found["word"] or not name.isalpha()
    is_spelt_out = any(character.isalpha() for dot in LABEL_END.findall(found["domain"]) for character in dot)
    is_like_a_name = not found["word"] or bool(re.search(r"[a-z][._][a-z]", name))
    return is_sure_ending and (is_spelt_out or is_like_a_name) and not SHOP.match(domain)
