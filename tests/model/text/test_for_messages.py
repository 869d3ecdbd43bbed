import pytest

from model.text.for_messages import shortened


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The lid\n leaks.", "The lid leaks."),
        ("The lid leaks, unfortunately", "The lid leaks…"),
        ("The lid leaks a lot of water", "The lid leaks a lot…"),
        ("A " + "蓋" * 30, "A " + "蓋" * 17 + "…"),
    ],
)
def test_a_text_is_cut_between_words_where_it_has_them(text, expected):
    assert shortened(text, 20) == expected
