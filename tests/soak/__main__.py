"""Plays nights on a small synthetic shop, with kills, damage, changing sources and overrides.

After each night, the published ranking and the delivered pages must be the last good ones, or equal those of a run
from scratch. Run it with `python -m tests.soak`.
"""

import argparse
import os
import random
import shutil
import signal
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from tests import servers
from tests.forked import ForkedCommand
from tests.soak.damage import Damage
from tests.soak.results import DAMAGED, delivered, from_scratch, published
from tests.soak.world import World

FIRST_NIGHT = date(2025, 1, 1)
CHANCES = {"kill": 0.25, "damage": 0.35, "broken export": 0.05, "beam": 0.1, "training": 0.03, "clean": 0.04}
# About how long a night takes, so that a kill can land anywhere in it.
SECONDS = {"inline": 4, "beam": 25, "training": 10, "clean": 1}


class Soak:
    def __init__(self, folder, premise, seed):
        self.random = random.Random(seed)
        self.premise = premise
        self.world = World(folder, self.random)
        self.damage = Damage(self.world.workspace, self.random)
        self.counts = Counter()
        self.last_events = []
        self.last_published = self.last_delivered = None

    def happens(self, event):
        return self.random.random() < CHANCES[event]

    def command(self, kind, *arguments, may_be_killed=True):
        kill_after = self.random.uniform(0, SECONDS[kind]) if self.happens("kill") and may_be_killed else 600
        done = self.premise.run(
            *arguments, workspace=self.world.workspace.root, kill_after=kill_after, with_beam=kind == "beam"
        )
        assert "Traceback" not in done.stderr, done.stderr
        is_killed = done.returncode == -signal.SIGKILL and kill_after < 600
        assert done.returncode in (0, 1) or is_killed, f"It hung or aborted:\n{done.stderr}"
        return done

    def night(self, day, is_first):
        events = [] if is_first else self.before_the_night()
        kind = "beam" if self.happens("beam") else "inline"
        done = self.command(kind, "rank", "--as-of", day, may_be_killed=not is_first)
        outcome = {0: "published", 1: "refused"}.get(done.returncode, "killed")
        self.check(day, outcome, done.stderr)
        if outcome == "refused":
            outcome += f": {self.mend(done.stderr, events)}"
        self.world.export()
        self.last_events = events
        self.counts.update([f"night {outcome}", *events, *(["real Beam"] if kind == "beam" else [])])
        return f"{outcome} ({', '.join(events)})"

    def before_the_night(self):
        events = self.world.change()
        for event, arguments in (("training", ["train", "--force"]), ("clean", ["clean"])):
            if self.happens(event):
                if (done := self.command(event, *arguments)).returncode == 1:
                    self.counts[f"{event} refused: {self.mend(done.stderr, self.last_events)}"] += 1
                events.append(event)
        if self.happens("broken export"):
            self.world.export(share=0.4)
            events.append("broken export")
        if self.happens("damage"):
            events += [f"damage: {part}" for part in self.damage.do()]
        return events

    def check(self, day, outcome, log):
        ranking, pages = published(self.world.workspace), delivered(self.world.workspace)
        if ranking is DAMAGED:
            assert self.damage.has_hit_the_warehouse, log
            self.counts["warehouse found damaged by its reader"] += 1
        is_kept = ranking in (self.last_published, DAMAGED) and pages == self.last_delivered
        if outcome == "published" or not is_kept:
            right_ranking, right_pages = from_scratch(self.world, self.damage, self.premise, day)
            self.counts["compared with a run from scratch"] += 1
            may_stay = outcome != "published"
            assert ranking in (right_ranking, DAMAGED) or (may_stay and ranking == self.last_published), log
            assert pages == right_pages or (may_stay and pages == self.last_delivered), log
        self.last_delivered = pages
        if ranking is not DAMAGED:
            self.last_published = ranking

    def mend(self, log, events):
        """Does what the error tells the operator to do. Any other error is a finding."""
        error = log.rpartition("Error: ")[2]
        if "sources shrank" in error and "broken export" in events:
            return "guard"
        if self.damage.has_hit_the_warehouse and "move it away and run `premise publish`" in error:
            self.damage.move_the_warehouse_away()
            self.last_published = None
            return "damaged warehouse"
        assert self.damage.of_models, log
        assert "is damaged" in error or "is missing" in error, log
        self.damage.restore_models(self.world.workspace.models)
        return "damaged model"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    folder = Path(tempfile.mkdtemp(prefix="premise-soak-"))
    print(f"Working in {folder}, which stays if a night goes wrong", file=sys.stderr)
    (folder / "prefect").mkdir()
    with servers.prefect(folder / "prefect") as environment:
        soak = Soak(folder, ForkedCommand(environment), options.seed)
        for number in range(options.nights):
            outcome = soak.night(FIRST_NIGHT + timedelta(days=number), is_first=number == 0)
            print(f"Night {number + 1}: {outcome}", file=sys.stderr)
    for name, count in sorted(soak.counts.items()):
        print(f"{count:5} {name}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
