"""Fuzzes the readers of users' files. A case passes if it is read, or refused with a UserError or a StageError."""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable

from tests.fuzz.cases import Case, case_of
from tests.fuzz.child import FINDINGS, VERDICTS, Caps, outcomes
from tests.fuzz.reading import read_case

CASES_BETWEEN_REPORTS = 500


def fuzz(seed: int, numbers: range, caps: Caps, perform: Callable[[Case], object] = read_case) -> int:
    """Prints each finding and the counts, and returns the exit status."""
    counts: Counter[str] = Counter()
    started = time.monotonic()
    cases = (case_of(seed, number) for number in numbers)
    for number, (verdict, detail) in zip(numbers, outcomes(perform, cases, caps), strict=True):
        counts[verdict] += 1
        if verdict in FINDINGS:
            again = f"--seed {seed} --first {number} --cases 1"
            print(f"{verdict}: {case_of(seed, number).kind}, {again}\n{detail[:2000]}", flush=True)
        if counts.total() % CASES_BETWEEN_REPORTS == 0 or number == numbers[-1]:
            tally = ", ".join(f"{counts[name]:,} {name}" for name in VERDICTS)
            print(f"{counts.total():,} cases in {time.monotonic() - started:.0f} s: {tally}", flush=True)
    return int(any(counts[verdict] for verdict in FINDINGS))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    parser.add_argument("--seconds", type=float, default=Caps().seconds, help="the cap on a case's time")
    parser.add_argument("--megabytes", type=int, default=Caps().megabytes, help="the cap on resident memory, in MiB")
    options = parser.parse_args()
    print(f"Seed {options.seed}. A case may take {options.seconds:g} s and {options.megabytes:,} MiB.", flush=True)
    numbers = range(options.first, options.first + options.cases)
    return fuzz(options.seed, numbers, Caps(options.seconds, options.megabytes))


if __name__ == "__main__":
    sys.exit(main())
