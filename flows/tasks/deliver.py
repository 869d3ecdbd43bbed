"""Delivers the published pages to the shop."""

from flows.runtime.decorators import step
from flows.runtime.last_failure import DELIVERY_FAILED
from flows.runtime.passwords import password_in
from flows.runtime.retries import with_retries
from flows.runtime.run import Run
from model.errors import StageError, UserError
from pipelines.delivery.outcome import Outcome
from pipelines.delivery.settings import Destination
from pipelines.publishing.steering import apply_hides


def deliver_if_set(run: Run) -> None:
    if run.settings.export.destinations:
        deliver_step(run)


@step("deliver")
def deliver_step(run: Run, take_over: bool = False) -> None:
    """A destination that fails does not keep the pages, or a hide, from the others."""
    for flag in apply_hides(run.workspace, run.settings.warehouse.wait_seconds).flags:
        run.flag(flag)
    failures, written, seen = [], 0, set[str]()
    for destination in run.settings.export.destinations or [run.settings.export]:
        try:
            outcome = _deliver_once(run, destination, seen, take_over)
        except (UserError, StageError) as error:
            failures.append(str(error).rstrip("."))
            continue
        run.summary.notes.append(str(outcome))
        written += outcome.written
    if failures:
        run.finish()
        raise UserError(
            f"{DELIVERY_FAILED}: {'. '.join(failures)}. The warehouse is up to date, and every page that was not "
            "delivered stays as it was. To try again without ranking, run `premise deliver`."
        )
    run.summary.counts["pages_delivered"] = written


def _deliver_once(run: Run, destination: Destination, seen: set[str], take_over: bool) -> Outcome:
    """Retries by itself, since the whole night need not be repeated for a database that was restarting."""
    from pipelines.delivery.deliver import deliver, name_of  # Most nights deliver nothing, and need no templates.

    name = name_of(run.workspace, destination)
    if name in seen:
        raise UserError(f"Two destinations in [export] are both {name}. Give each a folder or a table of its own.")
    seen.add(name)
    sources, is_balanced = run.settings.sources, run.settings.display.balanced
    password = password_in(destination.password_block)
    sources_password = password_in(sources.password_block if destination.keep else None)
    return with_retries(
        lambda: deliver(run.workspace, destination, sources, password, sources_password, take_over, is_balanced),
        run.settings.retry,
    )
