import pytest
import torch
import transformers

from flows.settings.study_plan import StudyPlan, checked_plan
from model.errors import UserError
from model.study import bert
from tests.files import read_csv, write_csv
from tests.planted_reviews import CAUSES, DECOYS, FILLER, write_planted

QUICK = {"without": ["bert", "han"]}
TESTED = ("leads", "ablations", "contrasts", "weights", "agreements")


def study(shop, **wishes):
    return shop.flow("study", plan=StudyPlan(**wishes)).result()


def first(shop, table, column, where="true"):
    found = shop.query(f"SELECT {column} FROM study_{table} WHERE is_significant AND {where} ORDER BY value DESC")
    return found[0][0]


@pytest.fixture
def small_encoder(tmp_path, monkeypatch):
    """Random weights, which need a higher learning rate than pretrained ones."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *FILLER, *DECOYS, *CAUSES["fear"], *CAUSES["contrast"]]
    folder = tmp_path / "encoder"
    transformers.BertTokenizer({piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    monkeypatch.setattr(bert, "SCHEDULE", bert.SCHEDULE._replace(learning_rate=1e-2, epochs=4))
    return str(folder)


def test_every_model_finds_the_planted_cause(shop, small_encoder):
    write_planted(shop.reviews_file)
    shop.set({"sources.products": None, "sources.synthetic": True})
    summary = study(shop, encoder=small_encoder)

    ahead = "SELECT DISTINCT model FROM study_leads WHERE is_significant AND baseline = 'length' AND value > 0.3"
    assert set(shop.query(ahead)) == {("svm",), ("tfidf",), ("han",), ("bert",)}
    assert first(shop, "contrasts", "feature") == "empath:fear"
    assert shop.query("SELECT is_significant FROM study_ablations WHERE name = 'emotion' AND change = 'added'")[0][0]
    for model in ("tfidf", "han", "bert"):
        assert first(shop, "weights", "name", f"model = '{model}' AND kind = 'position'") == "end"
        assert first(shop, "weights", "rank", f"model = '{model}' AND name = 'empath:fear' AND value > 2") <= 8
    assert first(shop, "deletions", "value", "model = 'tfidf' AND effect = 'drop'") > 0.1
    assert "empath:fear" in summary.notes[-2]
    assert "are synthetic" in (shop.root / "studies" / "study.html").read_text()


def test_with_shuffled_labels_it_finds_nothing(shop, tmp_path):
    summary = study(shop, data={"shuffled": str(write_planted(tmp_path / "r.csv", shuffled=True))}, without=["bert"])
    for table in TESTED:
        ((tests, found),) = shop.query(f"SELECT count(*), count(*) FILTER (is_significant) FROM study_{table}")
        assert (tests > 0, found) == (True, 0), table
    assert "finds nothing" in summary.notes[0]


def test_categories_get_their_own_causes_which_do_not_carry_over_and_a_study_resumes(shop):
    write_planted(shop.reviews_file, ("fear", "contrast"))
    assert study(shop, **QUICK).counts["fits_run"] == 12
    for category, feature in (("fear", "empath:fear"), ("contrast", "grammar:contrast")):
        assert first(shop, "contrasts", "feature", f"domain = 'all reviews: {category}'") == feature
    matrix = "SELECT tested_on, value FROM study_scores WHERE metric = 'pearson' AND model = 'tfidf' AND domain = "
    matrix = dict(shop.query(f"{matrix} 'all reviews: fear'"))
    assert matrix["all reviews: fear"] > 0.7 > matrix["all reviews"] > 0.2 > abs(matrix["all reviews: contrast"])

    before = shop.query("FROM study_scores ORDER BY ALL")
    assert "fits_run" not in study(shop, categories=["contrast"], largest=1, **QUICK).counts
    assert shop.query("FROM study_scores ORDER BY ALL") == before
    study(shop, name="second", largest=0, threshold=6, **QUICK)
    assert shop.query("SELECT study, label, count(*) FROM study_domains GROUP BY ALL ORDER BY ALL") == [
        ("second", "threshold", 1),
        ("study", "ratio", 3),
    ]
    shop.night()
    shop.clean()
    assert shop.query("FROM study_scores WHERE study = 'study' ORDER BY ALL") == before


def test_the_command_studies_yelps_share_and_a_users_lexicon_with_no_sources_of_its_own(shop, tmp_path):
    rows = read_csv(write_planted(tmp_path / "r.csv"))
    yelp = [{"funny": row.pop("down_votes"), "cool": 0} | row for row in rows]
    write_csv(tmp_path / "y.csv", yelp)
    (tmp_path / "nrc.txt").write_text("".join(f"{word}\tfear\t1\r\n{word}\tjoy\t0\r\n" for word in CAUSES["fear"]))
    shop.workspace.settings.unlink()
    options = ["--data", "yelp=y.csv", "--label", "yelp=useful-share", "--lexicon", "nrc=nrc.txt", "--out", "s.html"]
    done = shop.command("study", *options, "--without", "bert", "--without", "han", cwd=tmp_path)
    assert "nrc:fear" in done.stdout
    assert "useful / (useful + funny + cool)" in (tmp_path / "s.html").read_text()


def test_mistakes_name_their_remedy(shop, tmp_path):
    def failure(**wishes):
        return shop.flow("study", plan=StudyPlan(**wishes)).message

    assert "Too few reviews to study" in failure()
    write_planted(shop.reviews_file)
    shop.set({"sources.map.rating": "NULL"})
    assert "No review has the category 'Toys'" in failure(categories=["Toys"])
    assert "funny and cool" in failure(label="useful-share")
    assert "--without bert" in failure(encoder=str(tmp_path))
    assert "holds no entry of the mpqa lexicon" in failure(lexicons={"mpqa": str(shop.reviews_file)})
    assert "Cannot read other" in failure(data={"other": "missing.csv"})
    saved = shop.workspace.settings.read_text()
    refused = shop.command("study", "--data", f"other={shop.reviews_file}", "--where", "votes > 0", status=1)
    assert ("premise ingest" in refused.stderr, shop.workspace.settings.read_text()) == (True, saved)
    for labels, wishes, expected in (
        (["stars"], {}, "--label does not take 'stars'"),
        (["a=ratio"], {}, "--data NAME=PATH"),
        ([], {"name": "../up"}, "Use letters"),
    ):
        with pytest.raises(UserError, match=expected):
            checked_plan(labels, **wishes)
