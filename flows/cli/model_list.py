"""`premise models`: the workspace's models, and going back to one."""

from typing import Any

from flows.cli.printing import print_table
from flows.settings import settings_file
from model.errors import UserError
from pipelines.registry.models import Model, Models
from pipelines.workspace.workspace import Workspace

SHOWN = {"dev MAP": "map", "dev NDCG@5": "ndcg@5", "dev neighbour accuracy": "neighbour_accuracy"}


def manage_models(workspace: Workspace, overrides: dict[str, Any], rollback: bool, use: str | None) -> None:
    """Lists the models, after pinning the previous one for `rollback` or the one that `use` names."""
    if rollback and use is not None:
        raise UserError("Give either --rollback or --use, not both.")
    settings = settings_file.load(workspace, overrides)
    models = Models(workspace)
    stored = {model.id: model for model in models.all()}
    if not stored:
        raise UserError(f"{workspace.root} has no model yet. Run `premise rank`, or check --workspace.")
    if rollback:
        earlier = [model for model in models.earlier() if model.suits(settings.sources.synthetic)]
        if not earlier:
            raise UserError("No model was current before this one. `premise models` lists them, and --use picks one.")
        _pin(workspace, earlier[-1], undo=True)
    elif use is not None:
        if use not in stored:
            raise UserError(f"There is no model {use!r}. `premise models` lists their ids.")
        _pin(workspace, stored[use], undo=False)

    current = models.current()
    pinned = settings_file.load(workspace).model.pinned
    states = {}
    if current:
        states[current.id] = "current"
    if pinned:
        states[pinned] = "pinned"
    rows = [[model.id, states.get(model.id, ""), *_facts(model)] for model in stored.values()]
    print_table(["model", "state", "ranker", "made (UTC)", *(f"{name} (length's)" for name in SHOWN)], rows)


def _pin(workspace: Workspace, model: Model, undo: bool) -> None:
    changes: dict[str, Any] = {"model.pinned": model.id, "model.copied_from": None}
    named = settings_file.load(workspace).ranker
    if named not in ("auto", model.card.ranker):
        changes["ranker"] = "auto"
        print(f"The setting ranker is now auto and not {named}, since this is a {model.card.ranker} model.")
    settings_file.save(workspace, changes)
    Models(workspace).make_current(model, undo)
    print(f"{model.id} ranks from the next run on, until `premise train`. To publish with it now: premise publish\n")


def _facts(model: Model) -> list[str]:
    """Returns a model's cells: its ranker, when it was trained, and each dev metric beside the length baseline's."""
    card = model.card
    own = card.dev.get(card.ranker, {})
    length = card.dev.get("length", {})
    metrics = [f"{100 * own[name]:.1f} ({100 * length[name]:.1f})" if name in own else "" for name in SHOWN.values()]
    ranker = card.ranker if model.suits(synthetic=False) else f"{card.ranker}, on synthetic data"
    created = f"{card.created_at:%Y-%m-%d %H:%M}" if card.recipe else ""
    return [ranker, created, *metrics]
