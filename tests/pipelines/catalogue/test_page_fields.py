"""The fields that shape a page and no score: group_id, language, verified and reply."""

import pytest

from tests.files import ingested, rows_of, values, write_csv

GERMAN = "Der Wasserkocher ist schnell und schaltet sich zuverlässig ab."


def read(workspace, tmp_path, rows, **options):
    rows = [{"product_id": "p", "review_id": f"{number:02}", "text": GERMAN} | row for number, row in enumerate(rows)]
    return ingested(workspace, write_csv(tmp_path / "reviews.csv", rows), **options)


def test_a_stated_language_is_believed_and_any_other_is_detected(workspace, tmp_path):
    stated = {"en": "en", "pt-BR": "pt", "ZH_tw": "zh", "French": "fr", "iw": "he", "": "de", "unknown": "de"}
    catalogue = read(workspace, tmp_path, [{"language": language} for language in stated])
    assert values(catalogue, "language") == [(code,) for code in stated.values()]


def test_languages_are_detected_in_any_script_and_beside_control_characters(workspace, tmp_path):
    texts = {
        "The kettle boils quickly \x01\x7f\ufffe and it is quiet.": "en",
        "Las botas son muy cómodas desde el primer día.": "es",
        "Чайник быстро закипает и очень тихо работает.": "ru",
        "물이 빨리 끓고 조용해서 좋아요": "ko",
        "这个水壶烧水很快，声音也很小。": "zh",
        "👍👍 10/10": None,
    }
    catalogue = read(workspace, tmp_path, [{"text": text} for text in texts])
    assert values(catalogue, "language") == [(code,) for code in texts.values()]


@pytest.mark.parametrize("column", ["verified", "Verified Purchase"])
def test_verified_is_read_in_the_words_that_shops_use(workspace, tmp_path, column):
    cells = {"TRUE": True, "Y": True, "Verified Buyer": True, "0": False, "unverified": False, "Not verified": False}
    catalogue = read(workspace, tmp_path, [{column: cell} for cell in [*cells, ""]])
    assert values(catalogue, "verified") == [(truth,) for truth in [*cells.values(), None]]


def test_a_reply_is_kept_apart_from_the_review(workspace, tmp_path):
    answered, plain = rows_of(read(workspace, tmp_path, [{"reply": "<p>Thank you!</p>"}, {}]))
    assert (answered["reply"], plain["reply"]) == ("Thank you!", None)
    assert (answered["text"], answered["text_key"]) == (plain["text"], plain["text_key"])


def test_variants_lie_in_one_bucket_and_the_products_file_knows_their_group_best(workspace, tmp_path):
    products = write_csv(tmp_path / "products.csv", [{"product_id": f"p{n}", "group_id": "007"} for n in range(6)])
    rows = [{"product_id": f"p{n}", "group_id": group} for n, group in enumerate(["", "other", "", "", "", "", "007"])]
    catalogue = read(workspace, tmp_path, rows, products=products, buckets=16)
    assert values(catalogue, "group_id") == [("007",)] * 7
    assert catalogue.buckets == [catalogue.bucket_with("p3")]
