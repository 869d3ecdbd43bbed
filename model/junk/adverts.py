"""Finds plain adverts: a way to reach the advertiser, together with sales talk.

A link alone is no advert, since reviewers link to their videos and to fixes. Nor is "follow my blog", with which many
good reviews end, unless it promises a gift. The sentence encoder finds adverts in other words or languages than these.
"""

import re

from model.junk.flags import ADVERT, Flag, quoted
from model.junk.masks import EMAIL_ADDRESS, PHONE_NUMBER

# A call to the writer's own channel, and not "I had to visit my profile". Python and Arrow both read it.
PLATFORMS = "youtube|twitch|instagram|tiktok|twitter|discord|steam|facebook"
OWN_CHANNEL = (
    r"(?:^\W*|[.!?,\n] *|\b(?:please|(?:free|sure|forget) to|consider) )"
    r"(?:(?:visit|check out|follow(?:ing)?|join|(?:sub|subscribe) to) (?:my|our) (?:[\w'-]+ ){0,2}"
    rf"(?:channel|curat\w+|blog|stream|page|profile|group|(?:web)?site|{PLATFORMS})"
    rf"|(?:follow|add) (?:me|us) on (?:{PLATFORMS}))\b"
)
LURE = (
    r"\b(?:for|get|win|want) (?:[\w',&]+ ){0,3}(?:giveaways?|(?:promo|coupon|discount) codes?"
    r"|free (?:\w+ )?(?:keys?|games|skins|codes?|gifts?|samples|stuff|money|coins|followers))\b"
)
WORDS_OF_LURE = "giveaway", "free ", " code"
BAIT = re.compile(rf"(?:{OWN_CHANNEL})[^.!?\n]{{1,40}}{LURE}|{LURE}[^.\n]{{0,40}}(?:{OWN_CHANNEL})", re.IGNORECASE)
DOMAINS = "com|net|org|biz|info|shop|store|xyz|top|io|ly|me|ru|example"
CONTACT = re.compile(
    rf"https?://\S+|www\.\S+|\b[\w-]+\.(?:{DOMAINS})\b\S*"
    r"|(?<!\w)@\w{4,}|\+\d[\d -]{8,}\d|\b0\d[\d -]{7,}\d|\b(?:whatsapp|telegram|wechat)\b"
    rf"|{re.escape(EMAIL_ADDRESS)}|{re.escape(PHONE_NUMBER)}",
    re.IGNORECASE,
)
# Every match of CONTACT holds one of these, and they are much quicker to look for.
TRACES_OF_CONTACT = [re.compile(trace) for trace in (rf"\.(?:{DOMAINS})", r"\+\d", r"0\d[\d -]{8}")]
WORDS_OF_CONTACT = "://", "@", "www", "whatsapp", "telegram", "wechat", EMAIL_ADDRESS, PHONE_NUMBER
SALES_TALK = re.compile(
    r"""\b(?:
        (?:promo|coupon|discount|referral|bonus)\ code|use\ (?:my\ |the\ )?code|\d+\ ?%\ off|limited\ (?:time|offer)
        |(?:buy|order|call|join|act|apply|register)\ (?:now|today)|click\ (?:here|the\ link|on\ the\ link)|sign\ up
        |visit\ (?:our|us)|(?:dm|message|text|contact|follow)\ (?:me|us)
        |work(?:ing)?\ from\ home|earn\ (?:up\ to\ )?\W?\d+
        |free\ (?:gift|shipping|spins|followers|trial)|(?:lowest|best|cheapest)\ prices|wholesale|guaranteed
        |casino|bitcoin|crypto|forex|loans?|viagra
        |промокод\w*|скидк\w+|заработ\w+|rabattcode|gutschein\w*|jetzt\ (?:kaufen|bestellen)
        |descuentos?|cup[oó]n|compra\ ya|code\ promo|kode\ promo|diskon|hubungi|kunjungi|gacor
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
# A long review may mention a sale and a link far apart, so there must be this much sales talk for its length.
LEAST_PHRASES = 2
CHARACTERS_FOR_A_PHRASE = 400


def advert_in(text: str) -> Flag | None:
    lowered = text.lower()
    if any(map(lowered.__contains__, WORDS_OF_LURE)) and (bait := BAIT.search(text)):
        return Flag(ADVERT, f"It lures readers to its writer's channel: {quoted(bait[0].lstrip('.!?, '))}.")
    has_trace = any(map(lowered.__contains__, WORDS_OF_CONTACT)) or any(
        one.search(lowered) for one in TRACES_OF_CONTACT
    )
    contact = CONTACT.search(text) if has_trace else None
    if contact is None:
        return None
    phrases = list(dict.fromkeys(phrase.lower() for phrase in SALES_TALK.findall(text)))
    if len(phrases) < max(LEAST_PHRASES, len(text) / CHARACTERS_FOR_A_PHRASE):
        return None
    return Flag(ADVERT, f"It points to {quoted(contact[0])}, with sales talk: {', '.join(map(quoted, phrases[:3]))}.")
