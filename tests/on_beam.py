"""Makes a test's little work look large, so that the engine sends it to Beam.

As a program, it is `premise` with the stages first: `python -P on_beam.py score,pages rank`, or `all`.
"""

import math
import sys
from unittest.mock import patch

from pipelines.engine.engine import Engine

PROGRAM = [sys.executable, "-P", __file__]


def on_beam(*stages):
    """A context in which these stages go to Beam, or all if none is named."""
    real = Engine.run

    def enlarged(engine, stage, perform, items, unit, cost):
        is_chosen = stage in stages or not stages
        with patch.object(engine, "_seconds_on_beam", 0):  # Or the run would look large from here on.
            return real(engine, stage, perform, items, unit, cost._replace(seconds=math.inf) if is_chosen else cost)

    return patch.object(Engine, "run", enlarged)


if __name__ == "__main__":
    from flows.cli import main

    with on_beam(*set(sys.argv.pop(1).split(",")) - {"all"}):
        main()
