"""A domain's results in a few sentences. They rest only on tests that stay significant after correction."""

from model.study.analysis import Analysis
from model.study.bootstrap import Row

NAMES = {
    "constant": "the mean",
    "length": "length alone",
    "svm": "SVM",
    "tfidf": "tf-idf",
    "han": "attention network",
    "bert": "BERT",
    "ablation": "ablation",
}
LISTED = 4


def findings_of(analysis: Analysis) -> list[str]:
    if not analysis.predicting:
        return ["No model predicts helpfulness better than chance, so the study finds nothing."]
    model = analysis.about["chosen_model"]
    score = analysis.score(model, "pearson")
    (lead,) = analysis.rows("leads", model=model, baseline="length", sample="test", metric="pearson")
    if not lead["is_significant"]:
        verdict = "no clear gap to"
    elif lead["value"] > 0:
        verdict = "ahead of"
    else:
        verdict = "behind"
    found = [
        f"The model that is best on dev, {NAMES[model]}, correlates {figure(score)} with the label on test: "
        f"{verdict} length alone, {figure(lead, '+')}.",
        # Much of the overall correlation can come from knowing which products draw votes.
        f"Among the reviews of one product, the correlation is {figure(analysis.score(model, 'pearson_within'))}.",
    ]
    ablations = analysis.rows("ablations", kind="group", metric="pearson")
    contrasts = [row for row in analysis.rows("contrasts") if row["feature_group"] != "length"]
    lists = {
        "Of the SVM's groups of features, these add to length": _leading(
            [row for row in ablations if row["change"] == "added"], "name"
        ),
        "At equal length, helpful reviews of a product have more or higher": _leading(contrasts, "feature"),
        "They have less or lower": _leading(contrasts, "feature", -1),
    }
    return found + [f"{start}: {', '.join(names)}." for start, names in lists.items() if names]


def figure(row: Row, sign: str = "", digits: int = 2) -> str:
    """Formats a row's value and interval, as "0.41 (0.38, 0.44)"."""
    if row["value"] is None:
        return "undefined"
    value, low, high = (f"{row[column]:{sign}z.{digits}f}" for column in ("value", "ci_low", "ci_high"))
    return f"{value} ({low}, {high})"


def strongest(rows: list[Row], sign: int = 1, null: float = 0) -> list[Row]:
    """Returns the significant rows on one side of `null`, the furthest first."""
    kept = [row for row in rows if row["is_significant"] and sign * (row["value"] - null) > 0]
    return sorted(kept, key=lambda row: -sign * row["value"])


def _leading(rows: list[Row], column: str, sign: int = 1) -> list[str]:
    return [row[column] for row in strongest(rows, sign)[:LISTED]]
