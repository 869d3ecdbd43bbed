from unittest.mock import patch

from hypothesis import example, given
from hypothesis import strategies as st

from model.junk.repeats import STRETCH, without_repeats


@given(st.text("ab好", max_size=3), st.text("xy!é好😀", min_size=1, max_size=6), st.text("ab好", max_size=3))
@example("", "abcdef", "")
def test_the_quick_look_misses_no_stretch(before, unit, after):
    text = before + 4 * unit + after
    assert STRETCH.search(text)
    assert len(without_repeats(text)) < len(text)


@given(st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=14), st.lists(st.sampled_from("axyz"), max_size=3))
@example(list("abcdefgh"), list("xyz"))
def test_the_quick_look_misses_no_repeated_words(run, between):
    text = " ".join(run + between + run)
    with patch("model.junk.repeats._may_repeat_words", return_value=True):
        expected = without_repeats(text)
    assert without_repeats(text) == expected
