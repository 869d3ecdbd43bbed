"""The cheap checks, on invented reviews and synthetic junk."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.junk import KINDS, Material
from model.junk.masks import EMAIL_ADDRESS, MASKS, PHONE_NUMBER
from model.junk.screening import screen
from model.junk.statistics import Statistics
from model.text.sentences import sentences_in
from tests.invented_reviews import REVIEWS

TEXTS = [text for texts in REVIEWS.values() for text in texts]
NOTHING_KNOWN = Statistics.fit([])
TICKS = ["Soft fabric", "Neat stitching", "True to size", "Lovely colour", "Easy to wash", "Not see through"]


def flags_of(text, statistics=NOTHING_KNOWN):
    return [flag.flag for flag in screen(text, statistics).flags]


@pytest.mark.parametrize("text", TEXTS)
def test_a_sound_review_is_left_as_it_is(text):
    assert screen(text, Statistics.fit(TEXTS)) == (text, 0, [])


@pytest.mark.parametrize(("kind", "flag"), [("mash", "gibberish"), ("repeated", "repetition"), ("form", "form_tags")])
def test_each_kind_of_junk_gets_its_flag(kind, flag):
    for seed in range(20):
        assert flag in flags_of(KINDS[kind](Material(random.Random(seed), TEXTS, []))), seed


def test_random_letters_are_gibberish_even_with_many_vowels():
    draw = random.Random(0)
    assert flags_of(" ".join("".join(draw.choices("aeioulmnrst", k=7)) for _ in range(120))) == ["gibberish"]
    assert flags_of(" ".join(TEXTS)) == []


def test_scrambled_words_are_found_by_the_catalogues_word_order():
    draw = random.Random(0)
    sentences = [sentence.strip() for text in TEXTS for sentence in sentences_in(text)]
    *catalogue, unseen = (" ".join(draw.sample(sentences, 6)) for _ in range(200))
    statistics = Statistics.fit(catalogue)
    assert flags_of(unseen, statistics) == []
    assert flags_of(KINDS["scrambled"](Material(draw, TEXTS, [])), statistics) == ["scrambled"]


@pytest.mark.parametrize("separator", [" ", ". ", ", ", "\n"])
def test_phrases_that_many_customers_ticked_are_no_content(separator):
    draw = random.Random(0)
    statistics = Statistics.fit([*TEXTS, *(". ".join(draw.sample(TICKS, 3)) for _ in range(40))])
    ticked = separator.join(TICKS)
    assert flags_of(ticked, statistics) == ["form_tags"]
    assert flags_of(separator.join(TICKS[:3]), statistics) == []
    assert screen(f"{TEXTS[3]} {ticked}", statistics) == (TEXTS[3], 0, [])


@pytest.mark.parametrize(
    "shared", ["https://www.video.example/watch?list=7&v=a1", "Good\nAfter 30 days a part of the lid came loose."]
)
def test_a_link_or_a_sentence_that_many_reviews_share_is_no_tag(shared):
    assert flags_of(shared, Statistics.fit(f"{text[:40]}. {shared} {text[-9:]}" for text in TEXTS)) == []


def test_an_advert_needs_sales_talk_beside_its_link():
    assert flags_of("Buy now at deals.example and use code SAVE for 50% off!") == ["advert"]
    assert flags_of("The lid rattles. My video at https://video.example/lid shows how to mend it.") == []


@pytest.mark.parametrize(
    ("ending", "flags"),
    [
        ("Visit my channel for free keys and giveaways", ["advert"]),
        ("Want free skins? Join our Discord!", ["advert"]),
        ("Follow me on Instagram to get a discount code.", ["advert"]),
        ("Follow my curator page for more reviews.", []),
        ("I got a free key to review it on my channel.", []),
        ("I had to visit my profile to get the discount code, and it failed.", []),
        ('A card in the box said "visit our website to get a free gift" for five stars.', []),
        ("Check out my blog for gluten free recipes.", []),
    ],
)
def test_a_call_to_ones_own_channel_is_an_advert_only_with_a_lure(ending, flags):
    assert flags_of(f"{TEXTS[0]} {ending}") == flags


@pytest.mark.parametrize("mask", [EMAIL_ADDRESS, PHONE_NUMBER])
def test_an_advert_is_found_when_its_contact_is_masked(mask):
    assert flags_of(f"Lowest prices and free shipping, order now: {mask}") == ["advert"]
    assert flags_of(f"The lid rattles, and nobody answers at {mask}.") == []


def test_masks_are_no_junk():
    masked = [f"{text} See {MASKS[place % len(MASKS)]} or {PHONE_NUMBER}." for place, text in enumerate(TEXTS * 3)]
    statistics = Statistics.fit(masked)
    for text in (*masked, *MASKS, " ".join(MASKS)):
        assert screen(text, statistics) == (text, 0, [])


def test_an_echoing_title_is_no_content_and_no_padding():
    assert screen(f"{TEXTS[1]:.25}\n{TEXTS[1]}", NOTHING_KNOWN) == (TEXTS[1], 0, [])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(TEXTS), st.sampled_from([None, "blah", "la la", "good good"]), st.integers(3, 40))
def test_repeats_and_filler_add_no_content(text, filler, times):
    screened = screen(" ".join([text, *[filler or text] * times]), NOTHING_KNOWN)
    assert screened.content == text
    assert screened.padding > 0


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text())
def test_any_text_is_screened_and_never_grows(text):
    assert len(screen(text, NOTHING_KNOWN).content) <= len(text)


def test_the_clauses_of_common_sentences_are_not_ticked_phrases():
    said = ["It came loose, but was easy to fix.", "I like it, and so does my son.", "Be careful, it gets hot."]
    statistics = Statistics.fit([*TEXTS, *(f"{one} Mine is model x{number}." for one in said for number in range(9))])
    assert screen(" ".join(said), statistics) == (" ".join(said), 0, [])
