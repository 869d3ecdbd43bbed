"""The study flow."""

from typing import TYPE_CHECKING, Any

from flows.cli.arguments import require_replaceable
from flows.runtime.run import Run, step, workspace_flow
from flows.runtime.summary import Summary
from flows.settings.study_plan import StudyPlan
from model.progress import log

if TYPE_CHECKING:
    from model.study.domain import Domain
    from pipelines.study.outcomes import Outcomes


@step("fit")
def fit_step(run: Run, outcomes: "Outcomes", domain: "Domain", model: str, force: bool) -> None:
    run.summary.count("fits_run" if outcomes.obtain(domain, model, force) else "fits_reused", 1)


@workspace_flow("study")
def study(
    workspace: str,
    plan: StudyPlan | None = None,
    out: str | None = None,
    force: bool = False,
    settings: dict[str, Any] | None = None,
) -> Summary:
    """Finds what makes reviews helpful, in each category or data set. It changes no model and no ranking."""
    # Every flow's start imports this module, and a night should not wait for scikit-learn and Matplotlib.
    from flows.reports.pages.study import scores_table, write_study
    from flows.tasks.study_data import domains_of
    from model.study.findings import findings_of
    from model.study.fits import MODELS, BertSample
    from model.study.lexicon_files import read_lexicon
    from model.study.lexicons import Lexicon
    from pipelines.study.outcomes import Outcomes
    from pipelines.study.tables import store_study

    run, plan = Run(workspace, settings), plan or StudyPlan()
    page = run.workspace.local(out) if out else run.workspace.root / "studies" / f"{plan.name}.html"
    require_replaceable(page, run.workspace)
    added = [one for kind, path in plan.lexicons.items() for one in read_lexicon(kind, run.workspace.local(path))]
    domains, analyses = domains_of(run, plan), []
    models = [model for model in MODELS if model not in plan.without]
    with run.workspace.lock("study"):
        bert = BertSample(plan.encoder, plan.bert_reviews)
        outcomes = Outcomes(run.workspace.shard_folder, domains, Lexicon(added), bert)
        if "bert" in models:
            outcomes.require_encoder(force)
        for number, domain in enumerate(domains, 1):
            for model in models:
                log.info("study: %s (%d of %d), %s", domain.name, number, len(domains), model)
                fit_step(run, outcomes, domain, model, force)
            analyses.append(outcomes.analysis(domain))

    run.summary.synthetic = any(domain.is_synthetic for domain in domains)
    write_study(page, plan.name, analyses, run.summary.synthetic)
    store_study(run.workspace, plan.name, analyses, run.settings.warehouse.wait_seconds)
    run.summary.tables = [scores_table(analyses)]
    run.summary.notes += [f"{one.name}: {' '.join(findings_of(one))}" for one in analyses]
    run.summary.notes.append(f"The study is in the tables study_*, and with plots in {page}")
    return run.finish()
