"""What `premise compare` was asked for, as a list of variants to train."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from flows.settings import settings_file
from flows.settings.presets import PRESETS
from flows.settings.settings import Settings
from model.errors import UserError
from model.metrics.baselines import BASELINES, YARDSTICKS
from model.networks.settings import PHOTO_SCALES, TEXT_SCALES
from model.rankers.specs import RANKERS
from pipelines.workspace.workspace import Workspace

USUAL_RANKERS = ["premise-plus", "premise", "lambdamart"]
# The rows of the paper's table 5.
LEFT_OUT_SCALES = (
    ("tokens",),
    ("sentences",),
    ("sentence_ngrams",),
    ("regions",),
    ("photos",),
    ("tokens", "regions"),
    ("sentence_ngrams", "photos"),
)
PLUS_ABLATIONS: dict[str, dict[str, Any]] = {
    "without matching": {"encoders.enabled": False},
    "without training the network": {"plus.network": False},
    "without context": {"signals.records": False, "signals.columns": []},
    "without the exposure term": {"plus.exposure": False},
}


class Plan(BaseModel):
    rankers: list[str]
    ablate: bool = False
    sweeps: dict[str, list[Any]] = {}
    seeds: int = 1
    folds: int | None = None
    sample: float = 1
    split: Literal["dev", "test"] = "test"
    name: str | None = None
    is_paper: bool = False  # Then premise-bert has the paper's own settings, where the paper gives them.


class Variant(NamedTuple):
    name: str
    ranker: str
    changes: dict[str, Any]
    swept: str | None = None  # the key of a sweep

    @property
    def overrides(self) -> dict[str, Any]:
        """They name the ranker too, since it has defaults of its own."""
        return ({"ranker": self.ranker} if self.ranker in RANKERS else {}) | self.changes


def checked_plan(workspace: Workspace, overrides: dict[str, Any], rankers: list[str] | None, **wishes: Any) -> Plan:
    """Builds the plan from the command's options, and finds a mistake now and not after hours of training."""
    named = [name.strip() for given in rankers or USUAL_RANKERS for name in given.split(",")]
    plan = Plan(rankers=list(dict.fromkeys(named)), **wishes)
    for name in plan.rankers:
        if name not in RANKERS | YARDSTICKS:
            raise UserError(f"There is no ranker {name!r}. The rankers are {', '.join(RANKERS | YARDSTICKS)}.")
    if plan.name is not None and not re.fullmatch(r"\w[\w.-]{0,99}", plan.name):
        raise UserError(f"--name {plan.name!r} cannot name a folder. Use letters, digits, dots and dashes.")
    variants = variants_of(plan, lambda changes: settings_file.load(workspace, overrides | changes), True, True)
    for key in plan.sweeps:
        if key == "training.seed" or key.startswith("labels."):
            raise UserError(f"{key} cannot be swept. Use --seeds, or one comparison for each kind of label.")
        if not any(variant.swept == key for variant in variants):
            raise UserError(f"--sweep {key} changes none of {', '.join(plan.rankers)}. Check --ranker and the values.")
    return plan


def variants_of(
    plan: Plan, settings_with: Callable[[dict[str, Any]], Settings], has_photos: bool, has_dates: bool
) -> list[Variant]:
    """Lists each ranker with its variants, then the baselines. A change that alters no setting is left out."""
    settings = settings_with({})
    variants = {}
    for ranker in dict.fromkeys([*plan.rankers, *BASELINES, *YARDSTICKS]):
        if ranker not in YARDSTICKS or has_dates:
            variants[ranker] = Variant(ranker, ranker, _own_preset(ranker, settings) if plan.is_paper else {})
        changed = [*(_ablations(ranker, settings, has_photos) if plan.ablate else []), *_sweeps(ranker, plan)]
        for variant in changed:
            if settings_with(variant.overrides) != settings_with(variant._replace(changes={}).overrides):
                variants[variant.name] = variant
    return list(variants.values())


def _own_preset(ranker: str, settings: Settings) -> dict[str, Any]:
    preset = f"{settings.preset}-bert"
    return {"preset": preset} if ranker == "premise-bert" and preset in PRESETS else {}


def _ablations(ranker: str, settings: Settings, has_photos: bool) -> Iterator[Variant]:
    if ranker == "premise-plus":
        yield from (Variant(f"{ranker} {name}", ranker, changes) for name, changes in PLUS_ABLATIONS.items())
    elif ranker == "premise-zero":
        yield Variant(f"{ranker} without matching", ranker, {"encoders.enabled": False})
    elif ranker in ("premise", "premise-bert"):
        for scales in LEFT_OUT_SCALES:
            kept = [scale for scale in settings.network.scales if scale not in scales]
            if set(kept) & set(TEXT_SCALES) and (has_photos or not set(scales) & set(PHOTO_SCALES)):
                yield Variant(f"{ranker} without {' and '.join(scales)}", ranker, {"network.scales": kept})


def _sweeps(ranker: str, plan: Plan) -> Iterator[Variant]:
    for key, values in plan.sweeps.items():
        if ranker in RANKERS and key.partition(".")[0] in RANKERS[ranker].swept_tables:
            for value in values:
                written = value if isinstance(value, str) else json.dumps(value)
                yield Variant(f"{ranker} {key}={written}", ranker, {key: value}, key)
