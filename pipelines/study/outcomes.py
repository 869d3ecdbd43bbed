"""Caches the study's fits in the shards, so a study can resume. A fit holds numbers only, and no review text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from model.keys import file_key, fingerprint
from model.study.analysis import Analysis, analyse
from model.study.domain import Domain
from model.study.features import Features
from model.study.fits import BertSample, Outcome, fit
from model.study.lexicons import Lexicon
from pipelines.shards.folder import ShardFolder

VERSION = 2  # Raise it when a model's training changes, or stored fits are reused for the new code.
# Every night's votes make new data, whose fits would pile up.
DATA_KEPT = 4


class Outcomes:
    """Fits the study's models or reads their stored fits. The caller must hold the lock `study`."""

    def __init__(self, shards: ShardFolder, domains: Sequence[Domain], lexicon: Lexicon, bert: BertSample) -> None:
        self.domains = domains
        self.features = Features(lexicon)
        self.bert = bert
        self._found: dict[str, dict[str, Outcome]] = {domain.name: {} for domain in domains}
        # The fingerprint covers all the domains, since each fit is also tested on the others.
        data = fingerprint(VERSION, sorted((one.name, [split.digest for split in one.splits]) for one in domains))
        self.folder = shards / "study" / data
        _keep_latest(shards / "study", data)

    def require_encoder(self, force: bool) -> None:
        """Loads BERT's encoder if it will be needed, so that a wrong name fails before the other models train."""
        if force or any(self.folder.rows_in(self._file(domain, "bert")) is None for domain in self.domains):
            from model.study.bert import load_encoder

            load_encoder(self.bert.encoder)

    def obtain(self, domain: Domain, model: str, force: bool) -> bool:
        """Fits the model on the domain, or reads its stored fit. Returns whether it was fitted anew."""
        file = self._file(domain, model)
        is_new = force or self.folder.rows_in(file) is None
        if is_new:
            outcome = fit(model, domain, self.domains, self.features, self.bert)
            numbers = pa.array([values.astype(float) for values in outcome.values()], pa.large_list(pa.float64()))
            self.folder.write(file, pa.table({"name": list(outcome), "numbers": numbers}))
        rows = self.folder.read(file)
        arrays = (np.asarray(numbers.values) for numbers in rows["numbers"])
        self._found[domain.name][model] = dict(zip(rows["name"].to_pylist(), arrays, strict=True))
        return is_new

    def analysis(self, domain: Domain) -> Analysis:
        return analyse(domain, self.domains, self._found.pop(domain.name), self.features, self.bert)

    def _file(self, domain: Domain, model: str) -> str:
        return f"{model}-{fingerprint(domain.name, self._facts(model))}.parquet"

    def _facts(self, model: str) -> object:
        """Returns what a model's fit depends on besides the data."""
        if model == "bert":
            folder = Path(self.bert.encoder)
            files = sorted(path for path in folder.iterdir() if path.is_file()) if folder.is_dir() else []
            return self.bert.encoder, self.bert.train, [file_key(path).hex() for path in files]
        return self.features.lexicon.id if model == "svm" else None


def _keep_latest(folder: ShardFolder, data: str) -> None:
    """Marks `data` as the most recently used, and removes the fits of all but the last DATA_KEPT."""
    earlier = (folder.manifest() or {}).get("data", [])
    kept = list(dict.fromkeys([data, *earlier]))[:DATA_KEPT]
    folder.write_manifest({"data": kept})
    for old in set(folder.folders()) - set(kept):
        folder.remove_folder(old)
