import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.text.split import MOST_CHARACTERS, split

PIECES = [*"aé好。.,!-*• \n\t\u00a0👍", "word " * 30, "1. ", "10/10", "x" * 300, "好" * 300]


def passages_of(text):
    documents = pa.array([text])
    return split(documents).texts(documents).to_pylist()


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        ("It boils fast.  The lid sticks!", ["It boils fast.", "The lid sticks!"]),
        ("很好用！电池不行。", ["很好用！", "电池不行。"]),
        ("Отлично 👍. Größe passt. बहुत अच्छा", ["Отлично 👍.", "Größe passt.", "बहुत अच्छा"]),
        ("Pros\n+ Boils quickly.\n2) The lid sticks\n• Cheap", ["Pros", "Boils quickly.", "The lid sticks", "Cheap"]),
        ("The lid sticks. Cheap. THE LID STICKS! the lid sticks", ["The lid sticks.", "Cheap."]),
        ("It boils fa\nIt boils fast. Cheap.", ["It boils fast.", "Cheap."]),
        ("Good kettle\nIt boils fast.", ["Good kettle", "It boils fast."]),
        ("*****\n10/10", ["10/10"]),
        ("", []),
        ("👍 !!! 42", []),
    ],
)
def test_passages_are_as_written_without_bullets_repeats_or_an_echo_in_the_title(text, passages):
    assert passages_of(text) == passages


def test_no_texts_have_no_passages():
    nothing = pa.array([], pa.string())
    assert split(nothing).texts(nothing).to_pylist() == []


def test_a_long_sentence_is_cut_between_its_clauses_and_keeps_every_word():
    text = ", ".join(f"then it boiled for the {number}th time" for number in range(30))
    passages = passages_of(text)
    assert " ".join(passages) == text
    assert {passage[-1] for passage in passages[:-1]} == {","}


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), max_size=5))
def test_a_span_is_short_and_gives_back_its_exact_text_whatever_stands_beside_it(texts):
    documents = pa.array(["Sliced off.", *texts])[1:]
    spans = split(documents)
    passages = spans.texts(documents).to_pylist()
    assert passages == [passage for text in texts for passage in passages_of(text)]
    for owner, start, size, passage in zip(*spans, passages, strict=True):
        assert texts[owner].encode()[start : start + size].decode() == passage
        assert 0 < len(passage) <= MOST_CHARACTERS
    rows = np.repeat(np.arange(len(passages))[::-1], 2)
    assert spans.take(rows).texts(documents).to_pylist() == [passages[row] for row in rows]
