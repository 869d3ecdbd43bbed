import codecs
import gzip

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats
from sklearn import metrics

from model.errors import UserError
from model.study.bootstrap import corrected
from model.study.deletion import sentence_pairs
from model.study.domain import Reviews
from model.study.labels import Labelling, labels_of
from model.study.lexicon_files import read_lexicon
from model.study.scores import figures
from model.study.texts import PLACES, Texts
from model.study.weights import Weights

UP, OTHER = np.array([0.0, 1, 3, 7]), np.array([4.0, 0, 1, 0])
LEXICONS = {
    "inquirer": ("Entry,Source,Positiv,Negativ\nGOOD#1,H4,Positiv,\nGOOD#2,H4,,Negativ\n", "inquirer:Positiv"),
    "nrc": ("good\tjoy\t1\ngood\tfear\t0\n", "nrc:joy"),
    "mpqa": ("type=weaksubj len=1 word1=good pos1=adj stemmed1=n priorpolarity=positive\n", "mpqa:positive"),
}


@pytest.mark.parametrize(
    ("labelling", "values", "helpful"),
    [
        (Labelling("ratio", helpful_above=0.75), [0, np.nan, 0.75, 1], [0, 0, 0, 1]),
        (Labelling("useful-share", least_votes=1), [0, 1, 0.75, 1], [0, 1, 0, 1]),
        (Labelling("threshold", threshold=1), [0, 1, 1, 1], [0, 1, 1, 1]),
        (Labelling("log-votes"), [0, 1, 2, 3], [0, 0, 1, 1]),
    ],
)
def test_labels(labelling, values, helpful):
    found = labels_of(labelling, UP, OTHER, np.ones(4, bool))
    np.testing.assert_array_equal(found.values, values)
    assert found.helpful.tolist() == helpful


def test_figures_equal_scikit_learns():
    truth, noise = np.random.default_rng(0).normal(size=(2, 200))
    guess, facts = truth + noise, {"product_id": np.arange(200) // 5, "value": truth, "helpful": truth > 0.3}
    found = figures(Reviews(None, pa.table(facts | {"votes": np.arange(200)}), None), guess, guess > 0)
    expected = {
        "pearson": stats.pearsonr(truth, guess)[0],
        "rmse": metrics.root_mean_squared_error(truth, guess),
        "mse": metrics.mean_squared_error(truth, guess),
        "mae": metrics.mean_absolute_error(truth, guess),
    }
    for name in ("precision", "recall", "f1", "balanced_accuracy"):
        expected[name] = getattr(metrics, f"{name}_score")(truth > 0.3, guess > 0)
    assert {name: found[name][0] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("separator", ["\t", ";", ", ", " ,"])
def test_the_inquirer_reads_the_same_with_any_separator(tmp_path, separator):
    text, category = LEXICONS["inquirer"]
    (tmp_path / "inquirer.csv").write_text(text.replace(",", separator))
    assert read_lexicon("inquirer", tmp_path / "inquirer.csv") == [(category, "sentiment", {"good"})]


def test_holms_correction():
    rows = corrected([{"p_value": p} for p in (0.04, 0.01, 0.03, 0.005)])
    assert [row["p_adjusted"] for row in rows] == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert [row["is_significant"] for row in rows] == [False, True, False, True]


def test_a_text_after_its_title_is_cut_into_thirds():
    texts = Texts.of(pa.table({"title": ["Good lamp", None], "text": ["a b c d e f", "a"]}))
    expected = ["title"] * 2 + ["beginning"] * 2 + ["middle"] * 2 + ["end"] * 2 + ["middle"]
    assert [PLACES[place] for place in texts.places] == expected


@pytest.mark.parametrize(("model", "weights"), [("han", [1 / 2] + [1 / 12] * 6), ("bert", [1 / 7] * 7)])
def test_attention_that_prefers_nothing_has_no_lift(model, weights):
    texts = Texts.of(pa.table({"title": ["Good"] * 30, "text": ["a b c d e f"] * 30}))
    found = Weights(
        Reviews(texts, pa.table({"product_id": np.arange(30)}), None), np.tile(weights, 30), model
    ).by_place()
    assert [row["value"] for row in found] == pytest.approx([1] * 4)


def test_the_heaviest_sentence_is_never_compared_with_a_shorter_one():
    texts = Texts.of(pa.table({"title": ["a b c d e"] * 2, "text": ["a b c d", "a b c d e"]}))
    assert sentence_pairs(texts, np.ones(len(texts.tokens))).tolist() == [[1, 0, 1]]


@pytest.mark.parametrize("kind", LEXICONS)
def test_a_lexicon_reads_alike_however_it_was_saved(kind, tmp_path):
    (text, name), path = LEXICONS[kind], tmp_path / "lexicon"
    plain, found = text.encode(), []
    for content in (plain, codecs.BOM_UTF8 + plain.replace(b"\n", b"\r\n"), gzip.compress(plain), plain + b"\n\n"):
        path.write_bytes(content)
        found.append(read_lexicon(kind, path))
    assert all(one == found[0] for one in found)
    assert (found[0][0].name, found[0][0].words, len(found[0])) == (name, {"good"}, 1 + (kind == "mpqa"))
    for content in (b"", text.encode("utf-16"), gzip.compress(plain)[:-9]):
        path.write_bytes(content)
        with pytest.raises(UserError, match="Name "):
            read_lexicon(kind, path)
