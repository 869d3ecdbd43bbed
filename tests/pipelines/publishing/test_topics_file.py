"""topics.csv, as people write it. test_overrides_file.py has more on how such a file may be saved."""

import pytest

from model.errors import UserError
from model.topics.edits import Edit
from pipelines.publishing.topics_file import MOST_LINES, read_edits
from tests.files import saved

HEADER = "action,topic,text,category,product_id\n"


def edits_in(folder, content):
    return read_edits(saved(folder, "topics.csv", content))


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}rename,price,Qualité,Mugs,007\nblock,lid,,,\n",
        f"{HEADER}rename,price,Qualité,Mugs,007\nblock,lid\n,,,,\n".replace(",", ";").encode("utf-8-sig"),
        "Note,Product ID,Category,Text,Topic,Action\r\nWhy not,007, Mugs ,Qualité,price,RENAME\r\n,,,,lid,Block",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert edits_in(tmp_path, content) == [Edit("rename", "price", "Qualité", "Mugs", "007"), Edit("block", "lid", "")]


def test_a_missing_or_blank_file_has_no_edits(tmp_path):
    assert read_edits(tmp_path / "topics.csv") == edits_in(tmp_path, "\n") == edits_in(tmp_path, HEADER) == []


@pytest.mark.parametrize(
    ("text", "terms", "examples"),
    [
        ("", [], []),
        ("zipper; zip fastener;; Zip", ["zipper", "zip fastener"], []),
        ("zipper, zip fastener、拉链", ["zipper", "zip fastener", "拉链"], []),
        ("zipper; Stuck, then broke.; it will not close", ["zipper"], ["Stuck, then broke.", "it will not close"]),
    ],
)
def test_an_added_topic_has_its_name_its_terms_and_its_examples(tmp_path, text, terms, examples):
    edits = edits_in(tmp_path, f'{HEADER}add,Zip,"{text}"\n')
    assert [edit.text for edit in edits if not edit.is_example] == ["Zip", *terms]
    assert [edit.text for edit in edits if edit.is_example] == examples


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("block,lid,\n", "first line must be action,topic,text"),
        (f"{HEADER}block,lid\nhide,lid\n", "Line 3 .* 'hide' is not add, rename, merge or block"),
        (f"{HEADER}add,,zip\n", "Line 2 .* needs a topic"),
        (f"{HEADER}block,,\n", "needs a topic"),
        (f"{HEADER}rename,lid,\n", "must be the new label"),
        (f"{HEADER}merge,lid,\n", "must be the topic to merge it into"),
        (f"{HEADER}block,,lid\n", "too short for a quote"),
        (f"{HEADER}block,lid,It is too vague\n", "both a topic and a text"),
        ("action,topic,text\nblock,,Fine at first, then not\n", "Line 2"),
        (f"{HEADER}rename,price,Qualité\n".encode("cp1252"), "Save it as CSV UTF-8"),
        pytest.param(HEADER + "block,lid\n" * (MOST_LINES + 1), "rows at most", id="too long"),
    ],
)
def test_a_mistake_is_named_and_never_skipped(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        edits_in(tmp_path, content)
