"""From a study's plan to its domains. Another workspace is only read."""

from collections.abc import Iterator
from contextlib import contextmanager

from flows.runtime.passwords import password_in
from flows.runtime.run import Run
from flows.settings import settings_file
from flows.settings.settings import Settings
from flows.settings.study_plan import OWN_DATA, StudyPlan
from flows.tasks.ingest import ingest_step
from model.errors import UserError
from model.study.domain import Domain
from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.ingest import ingest
from pipelines.sources.context import ContextReading
from pipelines.sources.settings import SourceSettings
from pipelines.study.domains import DataSet
from pipelines.workspace.workspace import Workspace

# The shards have no column for these. As the workspace's own down votes, they would move the display order.
YELP_VOTES = {"down_votes": "funny + cool"}


def domains_of(run: Run, plan: StudyPlan) -> list[Domain]:
    plan.require_known_data()
    domains = []
    missing = set(plan.categories)
    for name, place in (plan.data or {OWN_DATA: "."}).items():
        kind = plan.kind_for(name)
        with _catalogue(run, name, place, YELP_VOTES if kind == "useful-share" else {}) as (catalogue, is_synthetic):
            data = DataSet(name, catalogue, is_synthetic, plan.most_reviews)
            labelling = plan.labelling(kind) if kind else data.usual_labelling(plan.labelling("ratio"))
            named = [category for category in dict.fromkeys(plan.categories) if data.has_category(category)]
            domains += data.domains(labelling, named, plan.largest_categories)
            missing -= set(named)
    if missing:
        raise UserError(
            f"No review has the category {min(missing)!r}. Give it exactly as the sources write it, "
            "or let --largest-categories choose."
        )
    return domains


@contextmanager
def _catalogue(run: Run, name: str, place: str, mapping: dict[str, str]) -> Iterator[tuple[Catalogue, bool]]:
    """Yields a data set's catalogue, and whether it is synthetic."""
    path = run.workspace.local(place)
    other = Workspace(path)
    if other.root == run.workspace.root:
        settings, base = run.settings, other.root
        if not mapping:
            yield ingest_step(run), settings.sources.synthetic
            return
        if run.unsaved:  # Sources that the command named are saved once they have been read as a night would.
            ingest_step(run)
    elif other.settings.is_file():
        settings, base = settings_file.load_as_it_is(other), other.root
    else:
        settings, base = Settings(sources=SourceSettings(reviews=[str(path)])), run.workspace.root
    sources, context = settings.sources, ContextReading(wanted=settings.signals.columns)
    with run.workspace.scratch() as scratch:
        try:
            mapped = sources.model_copy(update={"map": sources.map | mapping})
            password = password_in(sources.password_block)
            catalogue = ingest(
                Workspace(scratch), mapped, run.settings.shards, base=base, password=password, context=context
            )
        except UserError as error:
            remedy = (
                "The label useful-share needs Yelp's columns funny and cool."
                if mapping
                else "For files that need such options, run `premise ingest` and give --data that workspace."
            )
            raise UserError(f"Cannot read {name}: {error} {remedy}") from error
        for warning in catalogue.contents.warnings:
            run.warn(f"{name}: {warning}")
        yield catalogue, sources.synthetic
